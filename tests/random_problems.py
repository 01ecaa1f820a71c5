"""Seeded problems of the kinds that send `auto` down each of its paths, and that break its guesses."""

import numpy as np
from scipy import sparse


def _size(rng, low, high, scale):
    return max(int(np.exp(rng.uniform(np.log(low), np.log(high))) * scale), min(low, 30))


def _gaussian(rng, n, p):
    X = rng.normal(size=(n, p))
    factors = rng.normal(size=(n, 3)) @ rng.normal(size=(3, p))
    return X + rng.choice([0.0, 0.5, 3.0]) * factors


def _one_hot(rng, n, widths):
    levels = []
    for first, width in zip(np.cumsum(widths) - widths, widths, strict=True):
        odds = np.arange(1.0, width + 1) ** -rng.uniform(1.0, 2.5)
        levels.append(first + rng.choice(width, n, p=odds / odds.sum()))
    rows = np.arange(n).repeat(len(widths))
    return sparse.csr_array((np.ones(len(rows)), (rows, np.ravel(levels, "F"))), (n, widths.sum()))


def _rare_levels(rng, n):
    X = sparse.hstack([_one_hot(rng, n, rng.integers(2, 40, 5)), rng.normal(size=(n, 4))]).tocsr()
    if rng.random() < 0.4:
        return X
    X = X.toarray()
    return (X - X.mean(axis=0)) / np.maximum(X.std(axis=0), 1e-9) if rng.random() < 0.6 else X


def _clicks(rng, n, most_levels):
    return _one_hot(rng, n, np.geomspace(3, most_levels, 15, dtype=int))


def _unscaled(rng, n, p):
    X = _gaussian(rng, n, p)
    X[:, ::3] = np.exp(X[:, ::3] / X[:, ::3].std(axis=0) * 1.5)
    return (X + rng.choice([0, 5, 300], p)) * 10.0 ** rng.uniform(-3, 3, p)


def _text(rng, n, p):
    odds = 1 / np.arange(10.0, p + 10)
    rows = np.arange(n).repeat(np.ceil(rng.lognormal(3.5, 0.8, n)).astype(int))
    X = sparse.csr_array((np.ones(len(rows)), (rows, rng.choice(p, len(rows), p=odds / odds.sum()))), (n, p))
    return X if rng.random() < 0.4 else sparse.diags_array((X * X).sum(axis=1) ** -0.5) @ X


MATRICES = {
    "tiny": lambda rng, s: _gaussian(rng, _size(rng, 30, 600, 1), _size(rng, 1, 30, 1)),
    "tall": lambda rng, s: _gaussian(rng, _size(rng, 5000, 100_000, s), _size(rng, 5, 120, 1)),
    "square": lambda rng, s: _gaussian(rng, _size(rng, 500, 2000, s), _size(rng, 400, 1500, s)),
    "wide": lambda rng, s: _gaussian(rng, _size(rng, 40, 300, s), _size(rng, 2000, 20_000, s)),
    "rare levels": lambda rng, s: _rare_levels(rng, _size(rng, 2000, 50_000, s)),
    "imbalanced": lambda rng, s: _gaussian(rng, _size(rng, 5000, 80_000, s), _size(rng, 10, 80, 1)),
    "unscaled": lambda rng, s: _unscaled(rng, _size(rng, 500, 40_000, s), _size(rng, 5, 80, 1)),
    "text": lambda rng, s: _text(rng, _size(rng, 1000, 15_000, s), _size(rng, 5000, 60_000, s)),
    "clicks": lambda rng, s: _clicks(rng, _size(rng, 10_000, 80_000, s), 20_000 * s),
    "classes": lambda rng, s: _gaussian(rng, _size(rng, 1000, 15_000, s), _size(rng, 8, 150, s)),
}  # fmt: skip


def random_problem(kind, seed, scale=1.0):
    """X, y, sample weights and the settings of a LogitClassifier. `scale` shrinks the larger sizes."""
    rng = np.random.default_rng([seed, list(MATRICES).index(kind)])
    X = MATRICES[kind](rng, scale)
    n, p = X.shape
    classes = rng.integers(5, 25) if kind == "classes" else rng.choice([2, 2, 2, 2, 3, 6])
    truth = rng.normal(size=(p, classes)) * (rng.random((p, 1)) < rng.choice([0.1, 1.0]))
    scores = X @ (truth if sparse.issparse(X) else truth / np.maximum(X.std(axis=0), 1e-9)[:, None])
    scores -= scores.mean(axis=0)
    scores *= rng.choice([0.5, 2.0, 6.0]) / (scores.std() or 1)
    scores += rng.gumbel(size=scores.shape)
    if kind in ("imbalanced", "clicks"):
        lead = scores[:, 1:].max(axis=1) - scores[:, 0]
        scores[:, 0] += np.quantile(lead, 1 - 10 ** rng.uniform(-2.7, -1.3))
    y = scores.argmax(axis=1)
    y[:2] = 0, 1
    y = np.unique(y, return_inverse=True)[1]
    order = np.argsort(y, kind="stable") if rng.random() < 0.3 else np.arange(n)
    weights = rng.lognormal(0, 1, n) if rng.random() < 0.2 else None
    penalty = str(rng.choice(["l2", "l2", "l1", "l1", "elasticnet"]))
    strength = (
        {"C": 10 ** rng.uniform(-2, 2)} if penalty == "l2" else {"alpha_ratio": 10 ** rng.uniform(-2.5, -0.5)}
    )
    return (
        X[order],
        y[order],
        weights,
        {"penalty": penalty, "fit_intercept": bool(rng.random() < 0.85), **strength},
    )
