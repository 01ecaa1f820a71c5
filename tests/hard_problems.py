"""Seeded problems that cross the ways in which data can be awkward, and an independent judge of a fit."""

import time
import warnings
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse

import logitbench as lb

# Rows, columns and classes. Between them they reach every method of `auto`.
SHAPES = {
    "small": [(200, 5, 2), (60, 20, 2), (300, 12, 3), (300, 150, 2), (300, 150, 3), (500, 8, 7)],
    "quick": [(200, 5, 2), (60, 20, 2), (300, 12, 3), (500, 8, 7), (60, 400, 2), (3000, 30, 2), (600, 60, 9)],
    "tall": [(20_000, 20, 2), (10_000, 200, 2), (20_000, 20, 5)],
    "wide": [(100, 3000, 2), (60, 2000, 3), (700, 600, 2)],
    "classes": [(1500, 100, 12), (2000, 4, 400), (3000, 60, 40)],
}
SLACK = 1e-11  # of the null cost: the judge's own error


class Case(NamedTuple):
    X: object
    y: np.ndarray
    weights: np.ndarray | None
    settings: dict
    traits: list[str]
    ordinary_rows: np.ndarray
    is_beyond_float64: bool


def _with_trait(trait, rng, X, ordinary):
    """Changes X in place. Returns whether float64 may be unable to hold or to prove the optimum."""
    n, p = X.shape
    some = rng.choice(p, rng.choice([1, p]), replace=False)
    if trait == "offset":
        size = 10.0 ** rng.choice([2, 4, 6, 9, 12, 13])
        X[:, some] += size * np.abs(X[:, some]).max(axis=0) / 4 * rng.uniform(0.5, 2, len(some))
        return size > 1e9
    if trait == "time stamp":
        X[:, some[0]] = np.round(1.7e12 + 10.0 ** rng.uniform(6, 10) * X[:, some[0]].clip(-5, 5))
    if trait == "scale":
        X[:, some] *= 10.0 ** rng.uniform(-8, 8, len(some))
    if trait == "outliers":
        rows = rng.choice(n, 3, replace=False)
        X[rows, rng.choice(p, 3)] = rng.choice([1e6, 999999999, 1e12])
        ordinary[rows] = False
    if trait == "duplicate":
        X[:, -1] = X[:, 0]
    if trait == "one-hot":
        X[:, -3:] = np.eye(3)[rng.integers(0, 3, n)]
    if trait == "nearly duplicate":
        difference = 10.0 ** rng.choice([-3, -6, -9, -12])
        X[:, -1] = X[:, 0] + difference * X[:, 1]
        X[:, 1] = rng.normal(size=n)
        return difference < 1e-4
    return False


def hard_case(seed, sizes=("small",) * 14 + ("tall", "wide") * 2 + ("classes",)):
    rng = np.random.default_rng(seed)
    shapes = SHAPES[rng.choice(sizes)]
    n, p, classes = shapes[rng.integers(len(shapes))]
    is_thin = p > 10 and rng.random() < 0.25
    X = rng.normal(size=(n, p)) * (rng.random((n, p)) < (rng.choice([0.02, 0.1]) if is_thin else 1))
    scores = X[:, :20] @ rng.normal(size=(min(p, 20), classes))
    y = (rng.choice([1, 3]) * scores / scores.std() + rng.gumbel(size=scores.shape)).argmax(axis=1)
    y[:classes] = np.arange(classes)
    order = ["duplicate", "one-hot", "nearly duplicate", "scale", "time stamp", "offset", "outliers"]
    traits, ordinary = [trait for trait in order if rng.random() < 0.17], np.ones(n, bool)
    is_beyond = any([_with_trait(trait, rng, X, ordinary) for trait in traits])  # noqa: C419

    weights, settings = None, {"fit_intercept": bool(rng.random() < 0.9)}
    if (kind := rng.choice(["none"] * 4 + ["uneven", "heavy", "zeros", "classes"])) == "classes":
        settings["class_weight"] = {0: 1, 1: 20}
    elif kind != "none":
        weights = {
            "uneven": rng.lognormal(0, 2, n),
            "heavy": np.ones(n),
            "zeros": 1.0 * (rng.random(n) < 0.7),
        }[kind]
        weights[rng.choice(n, 10)] = 1e8 if kind == "heavy" else 1
        weights[:classes] = 1
    settings["penalty"] = str(rng.choice(["l2", "l1", "elasticnet", "none"]))
    if settings["penalty"] != "none":
        settings["C"] = 10.0 ** rng.choice([-2, 0, 0, 2, 6, 8])
    form = rng.choice([np.asarray, np.asarray, np.asfortranarray, sparse.csr_array, sparse.csc_array])
    # Columns that are far from zero are nearly parallel, and only an intercept can take that up.
    has_offset = bool({"offset", "time stamp"} & set(traits))
    is_beyond |= has_offset and (
        not settings["fit_intercept"] or bool({"duplicate", "one-hot", "outliers"} & set(traits))
    )
    return Case(form(X), y, weights, settings, [*traits, str(kind), form.__name__], ordinary, is_beyond)


class Judge:
    """Scores in extended precision, on exactly centred columns, and looks for a better model with SciPy."""

    def __init__(self, case):
        X = case.X.toarray() if sparse.issparse(case.X) else np.asarray(case.X)
        weights = np.ones(len(X)) if case.weights is None else case.weights.copy()
        weights[case.y == 1] *= case.settings.get("class_weight", {1: 1})[1]
        self.y, self.shares, self.case = case.y, weights / weights.sum(), case
        self.has_intercept, self.classes = case.settings["fit_intercept"], case.y.max() + 1
        self.origin = np.sort(X, axis=0)[len(X) // 2] * self.has_intercept
        self.X = X.astype(np.longdouble) - self.origin
        alpha = 1 / (case.settings.get("C", np.inf) * weights.sum())
        ratio = {"l1": 1, "elasticnet": 0.5}.get(case.settings["penalty"], 0)
        self.l1, self.l2 = alpha * ratio, alpha * (1 - ratio)
        priors = np.bincount(self.y, self.shares)
        self.null_cost = -priors @ np.log(priors + 1e-300) if self.has_intercept else np.log(self.classes)

    def centred(self, coef, intercept):
        origin = [Fraction(value) for value in self.origin]
        exact = [
            Fraction(b) + sum(Fraction(w) * x for w, x in zip(row, origin, strict=True) if w and x)
            for row, b in zip(coef.tolist(), intercept.tolist(), strict=True)
        ]
        return np.array([float(value - (exact[0] if len(exact) > 1 else 0)) for value in exact])

    def loss(self, margins, shares):
        by_class = np.hstack([0 * margins, margins]) if self.classes == 2 else margins
        by_class = by_class - by_class.max(axis=1, keepdims=True)
        odds, rows = np.exp(by_class), np.arange(len(self.y))
        errors = odds / odds.sum(axis=1, keepdims=True)
        errors[rows, self.y] -= 1
        value = shares @ (np.log(odds.sum(axis=1)) - by_class[rows, self.y])
        return value, (shares[:, None] * errors)[:, -margins.shape[1] :]

    def cost(self, coef, intercept):
        value = self.loss(self.X @ coef.T.astype(np.longdouble) + intercept, self.shares)[0]
        return float(value + self.l1 * np.abs(coef).sum() + self.l2 / 2 * (coef**2).sum())

    def rival(self, coef, intercept, rows):
        """L-BFGS-B from this model on these rows, in coordinates that make the columns alike."""
        X, shares = self.X.astype(float) * rows[:, None], self.shares * rows
        basis = np.diag(1 / np.sqrt(shares @ X**2 + self.l2 + 1e-300).clip(1e-100))
        if not self.l1 and X.shape[1] <= 200:  # orthogonal columns bring hidden directions out
            stacked = np.vstack([np.sqrt(shares)[:, None] * X, np.sqrt(self.l2) * np.eye(X.shape[1])]) @ basis
            _, sizes, directions = np.linalg.svd(stacked, full_matrices=False)
            basis = basis @ (directions[sizes > 1e-13].T / sizes[sizes > 1e-13])
        turned, outputs, scales = X @ basis, len(coef), basis.diagonal()
        shape, margins = (2 if self.l1 else 1, outputs, basis.shape[1]), X @ coef.T + intercept
        start = np.stack([coef.clip(0), (-coef).clip(0)]) / scales if self.l1 else np.zeros(shape)

        def model(x):
            move = x[:-outputs].reshape(shape) - start
            move = move[0] - move[1] if self.l1 else move[0]
            return move, coef + move @ basis.T, x[-outputs:] * self.has_intercept

        def value_and_gradient(x):
            move, new, shift = model(x)
            value, errors = self.loss(margins + turned @ move.T + shift, shares)
            slope = errors.T @ turned + self.l2 * new @ basis
            slopes = np.stack([slope, -slope]) + self.l1 * scales if self.l1 else slope
            value += self.l2 / 2 * (new**2).sum() + (
                self.l1 and self.l1 * (x[:-outputs].reshape(shape) * scales).sum()
            )
            return value, np.r_[slopes.ravel(), errors.sum(axis=0) * self.has_intercept]

        bounds = optimize.Bounds(
            np.r_[np.full(start.size, 0 if self.l1 else -np.inf), np.full(outputs, -np.inf)]
        )
        options = {"maxiter": 40, "ftol": 0, "gtol": 0}
        x = np.r_[start.ravel(), np.zeros(outputs)]
        with np.errstate(all="ignore"):
            x = optimize.minimize(
                value_and_gradient, x, jac=True, method="L-BFGS-B", bounds=bounds, options=options
            ).x
        _, new, shift = model(x)
        return new, intercept + shift

    def known_gap(self, model):
        """A lower bound on the model's gap: how much better a model the judge can find."""
        coef, intercept = model.coef_, self.centred(model.coef_, model.intercept_)
        rivals = [self.rival(coef, intercept, np.ones(len(self.y), bool))]
        if not self.case.ordinary_rows.all():
            rivals.append(self.rival(coef, intercept, self.case.ordinary_rows))
        return (
            self.cost(coef, intercept) - np.nanmin([self.cost(*rival) for rival in rivals])
        ) / self.null_cost


class Verdict(NamedTuple):
    outcome: str  # proven, separable, beyond float64, short, needless warning, or false proof
    seconds: float
    claimed_gap: float
    known_gap: float


def verdict(case):
    started = time.process_time()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model = lb.LogitClassifier(**case.settings).fit(case.X, case.y, case.weights)
    seconds, known = time.process_time() - started, Judge(case).known_gap(model)
    if known > model.gap_ + SLACK or (model.gap_ > model.tol and not caught):
        outcome = "false proof"
    elif not caught:
        outcome = "proven"
    elif "separable" in str(caught[0].message):
        outcome = "separable"
    elif case.is_beyond_float64:
        outcome = "beyond float64"
    else:
        outcome = "short" if known > model.tol else "needless warning"
    return Verdict(outcome, seconds, model.gap_, known)
