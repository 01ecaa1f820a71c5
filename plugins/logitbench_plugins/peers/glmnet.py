"""glmnet (Friedman et al., 2010): the Fortran code, through python-glmnet."""

from __future__ import annotations

import logitbench as lb
from logitbench_plugins.peers import common

# Warm starts save it severalfold on wide or unscaled data; shorter steps add more passes than they save.
PATH_RATIO = 10.0


def _drops_a_column(objective: lb.Objective) -> str | None:
    """It leaves out constant columns, which is harmless only if they are zero or there is an intercept."""
    if objective.fit_intercept:
        return None
    lowest, highest = objective.X.min(axis=0), objective.X.max(axis=0)
    if objective.is_sparse:
        lowest, highest = lowest.toarray(), highest.toarray()
    if ((lowest == highest) & (highest != 0)).any():
        return "It drops constant columns, and without an intercept that changes the problem."
    return None


@lb.refit_solver(
    "glmnet",
    lb.Ladder("tolerance", 1.0, 1e-20),  # it bounds squared changes
    refuses=_drops_a_column,
    requires={"glmnet": "python-glmnet"},
)
def glmnet(objective: lb.Objective, *, path_length: int = 7) -> common.Fitter:
    """glmnet: coordinate descent along a short path of penalties that ends at alpha."""
    import numpy as np
    from glmnet import LogitNet

    if path_length < 1:
        raise lb.InputError(f"path_length is {path_length}; it must be at least 1")
    X, y, weights = common.own_copy(objective), objective.y, common.weights(objective)
    steps_left = np.arange(path_length if objective.alpha else 1)[::-1]
    model = LogitNet(
        alpha=objective.l1_ratio,
        lambda_path=objective.alpha * PATH_RATIO**steps_left,
        standardize=False,
        fit_intercept=objective.fit_intercept,
        n_splits=0,
        max_iter=100 * common.UNLIMITED,
    )

    @common.quiet
    def fit(tolerance: float) -> lb.Fit:
        model.tol = tolerance
        model.fit(X, y, sample_weight=weights)
        return lb.Fit(objective.pack(model.coef_path_[..., -1], model.intercept_path_[..., -1]))

    return fit
