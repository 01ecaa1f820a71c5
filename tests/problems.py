"""Small problems, and an independent statement of the objective to hold ours against."""

import numpy as np
from scipy import sparse
from scipy.special import expit, logsumexp

import logitbench as lb

STRENGTHS = {"none": (0.0, 0.0), "l2": (0.02, 0.0), "l1": (0.02, 1.0), "elasticnet": (0.02, 0.5)}
STORAGES = {"dense": np.array, "fortran": np.asfortranarray, "csr": sparse.csr_array, "csc": sparse.csc_array}


def small_problem(
    penalty="l2", classes=2, storage="dense", weighted=False, intercept=True, seed=0, n=120, p=6
):
    rng = np.random.default_rng(seed)
    X = (rng.normal(size=(n, p)) + 0.3) * (rng.random((n, p)) < 0.6)
    y = (X @ rng.normal(size=(p, classes)) * 0.5 + rng.gumbel(size=(n, classes))).argmax(axis=1)
    weights = rng.integers(0, 4, n).astype(float) if weighted else None
    alpha, l1_ratio = STRENGTHS[penalty]
    return lb.Objective(
        STORAGES[storage](X),
        y,
        alpha=alpha,
        l1_ratio=l1_ratio,
        fit_intercept=intercept,
        sample_weight=weights,
    )


def plain_cost(X, y, coef, intercept, alpha=0.0, l1_ratio=0.0, weights=None):
    coef = np.atleast_2d(coef)
    margins = X @ coef.T + intercept
    if len(coef) == 1:
        margins = np.hstack([0 * margins, margins])
    losses = logsumexp(margins, axis=1) - margins[np.arange(len(y)), np.asarray(y, int)]
    penalty = l1_ratio * np.abs(coef).sum() + (1 - l1_ratio) / 2 * (coef**2).sum()
    return np.average(losses, weights=weights) + alpha * penalty


def plain_value(objective, w):
    o = objective
    return plain_cost(o.X, o.y, *o.unpack(w), o.alpha, o.l1_ratio, o.sample_weight)


def base_data():
    """The data that the hard numerical cases start from."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 5))
    return X, rng.random(200) < expit(X[:, 0] - X[:, 1])


def standardised(loader):
    X, y = loader(return_X_y=True)
    return (X - X.mean(axis=0)) / X.std(axis=0), y
