"""glmnet (Friedman et al., 2010): the R package, and its older Fortran code through python-glmnet."""

from __future__ import annotations

from typing import Any, Literal

import logitbench as lb
from logitbench_plugins.peers import common
from logitbench_plugins.peers.r import rscript

# A single fit can go straight to alpha, or down a short path. Warm starts save it severalfold on wide or
# unscaled data; shorter steps add more passes than they save.
PATH_RATIO, PATH_LENGTH = 10.0, 7
INSTALL_GLMNET = (
    "install R and glmnet, with apt install r-cran-glmnet or conda install -c conda-forge r-glmnet"
)


def single_fit_methods(objective: lb.Objective, task: str) -> tuple[str, ...]:
    return ("short-path", "direct") if task == "fit" and objective.alpha else ()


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


def _fitter(objective: lb.Objective, alphas: Any) -> Any:
    """A function of the tolerance that gives the fitted model."""
    from glmnet import LogitNet

    X, y, weights = common.own_copy(objective), objective.y, common.weights(objective)

    @common.quiet
    def fitted(tolerance: common.Level) -> Any:
        limits = {"tol": tolerance, "max_iter": 100 * common.UNLIMITED} if tolerance else {}
        model = LogitNet(
            alpha=objective.l1_ratio,
            lambda_path=alphas.copy(),
            standardize=False,
            fit_intercept=objective.fit_intercept,
            n_splits=0,
            **limits,
        )
        return model.fit(X, y, sample_weight=weights)

    return fitted


def _single(
    objective: lb.Objective,
    *,
    method: Literal["short-path", "direct"] = "short-path",
    path_length: int = PATH_LENGTH,
) -> common.Fitter:
    import numpy as np

    if path_length < 1:
        raise lb.InputError(f"path_length is {path_length}; it must be at least 1")
    steps_left = np.arange(path_length if objective.alpha and method == "short-path" else 1)[::-1]
    fitted = _fitter(objective, objective.alpha * PATH_RATIO**steps_left)

    def fit(tolerance: common.Level) -> lb.Fit:
        model = fitted(tolerance)
        return lb.Fit(objective.pack(model.coef_path_[..., -1], model.intercept_path_[..., -1]))

    return fit


@lb.path_solver(
    "glmnet",
    common.SQUARED_TOLERANCES,
    single=_single,
    layout="columns",
    refuses=_drops_a_column,
    requires={"glmnet": "python-glmnet"},
    role="peer",
    storages=common.UNCENTRED,
    methods=single_fit_methods,
    has_defaults=True,
    own_worker=True,  # a slow fit can only be killed
)
def glmnet(objective: lb.Objective, alphas: Any) -> common.PathFitter:
    """glmnet's older Fortran code, through python-glmnet: coordinate descent along a path of strengths."""
    import numpy as np

    fitted = _fitter(objective, np.array(alphas, float))

    def fit(tolerance: common.Level) -> lb.PathFit:
        model = fitted(tolerance)
        coefs, intercepts = np.moveaxis(model.coef_path_, -1, 0), model.intercept_path_.T
        if len(coefs) < len(alphas):  # it gave up early, and predicts with its last fit from there on
            rows = np.minimum(np.arange(len(alphas)), len(coefs) - 1)
            coefs, intercepts = coefs[rows], intercepts[rows]
        return lb.PathFit(coefs, intercepts)

    return fit


r_glmnet = lb.command_solver(
    "r-glmnet",
    rscript("glmnet.R"),
    common.SQUARED_TOLERANCES,
    tasks=("fit", "path", "cv"),
    install=INSTALL_GLMNET,
    options={"method": ("short-path", "direct"), "path_length": PATH_LENGTH},
    summary="R's glmnet and cv.glmnet: coordinate descent along a path of strengths.",
    layout="columns",
    refuses=_drops_a_column,
    role="peer",
    storages=common.UNCENTRED,
    methods=single_fit_methods,
    has_defaults=True,
)
