"""`lb.logit_path`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from sklearn.utils import assert_all_finite

from logitbench.errors import InputError
from logitbench.estimator import inputs
from logitbench.estimator.grid import default_grid, given_grid
from logitbench.estimator.parameters import check_values, l1_share
from logitbench.estimator.path_result import LogitPath
from logitbench.estimator.path_solving import PathSolver, report_shortfall
from logitbench.estimator.progress import PointCounter, announce_compilation
from logitbench.estimator.threads import limited_threads
from logitbench.estimator.training import Training
from logitbench.kernels.threads import own_threads

N_ALPHAS = 100


def logit_path(
    X: Any,
    y: Any,
    penalty: str = "l1",
    *,
    alphas: Any = None,
    Cs: Any = None,
    n_alphas: int = N_ALPHAS,
    min_ratio: float | None = None,
    l1_ratio: float | None = None,
    fit_intercept: bool = True,
    multiclass: str = "multinomial",
    sample_weight: Any = None,
    class_weight: Mapping[Any, float] | str | None = None,
    tol: float = 1e-8,
    n_jobs: int | None = None,
    verbose: int = 0,
) -> LogitPath:
    """Fit a logistic regression at each of a series of strengths, and prove each fit's gap.

    Parameters
    ----------
    X, y, sample_weight
        As for `LogitClassifier.fit`. The columns are not standardised.
    penalty : "l1", "l2" or "elasticnet"
    alphas, Cs : lists of numbers
        The strengths, in any order; give at most one. alpha=0 and C=inf mean no penalty.
    n_alphas, min_ratio
        The length of the default grid, and its last alpha as a share of its first. With an l1 term the grid
        is glmnet's: it starts at the smallest alpha that gives w = 0, and `min_ratio` is 0.01 if there are
        fewer rows than columns and 0.0001 otherwise. Under l2 it runs from C=1e-4 to C=1e4.
    l1_ratio, fit_intercept, multiclass, class_weight, tol, n_jobs, verbose
        As for `LogitClassifier`.

    Returns
    -------
    LogitPath
        `alphas`, `coefs`, `intercepts` and `gaps`, strongest penalty first.
    """
    check_values(locals())
    share = path_l1_share(penalty, l1_ratio)
    grid = given_grid(alphas, Cs)
    announce_compilation()
    X = inputs.matrix(X)
    assert_all_finite(X, input_name="X")
    training = Training.of(
        X,
        y,
        sample_weight=sample_weight,
        class_weight=class_weight,
        fit_intercept=fit_intercept,
        multiclass=multiclass,
    )
    with limited_threads(n_jobs), own_threads(training.objective.nnz):
        grid = grid or default_grid(training, share, n_alphas or N_ALPHAS, min_ratio)
        progress = PointCounter("logit_path", len(grid.values) * len(training.problems)) if verbose else None
        (path,) = PathSolver(grid, share, tol, progress).paths(training, [None])
    report_shortfall(path.gaps, path.separated_rows, tol)
    return path


def path_l1_share(penalty: str | None, l1_ratio: float | None) -> float:
    share = l1_share(penalty, l1_ratio)
    if share is None:
        raise InputError("With no penalty there is no strength to vary. Use LogitClassifier(penalty=None).")
    return share
