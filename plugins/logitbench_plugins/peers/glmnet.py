"""glmnet (Friedman et al., 2010): the R package, and its older Fortran code through python-glmnet."""

from __future__ import annotations

from typing import Any, Literal, get_args

import logitbench as lb
from logitbench_plugins.peers import common
from logitbench_plugins.peers.r import rscript

# A single fit can go straight to alpha, or down a short path. Warm starts save it severalfold on wide or
# unscaled data; shorter steps add more passes than they save.
PATH_RATIO, PATH_LENGTH = 10.0, 7
# It has no line search, so with many classes such long steps can diverge. These paths start at w = 0.
GRADUAL_RATIOS = {"halving-path": 2.0, "fine-path": 1.1}
LEAST_L1_RATIO = 1e-3  # as glmnet takes it, to find the start of a path with no l1 term
Method = Literal["auto", "short-path", "direct", "halving-path", "fine-path"]
INSTALL_GLMNET = (
    "install R and glmnet, with apt install r-cran-glmnet or conda install -c conda-forge r-glmnet"
)


def single_fit_methods(objective: lb.Objective, task: str) -> tuple[str, ...]:
    return ("short-path", "direct") if task == "fit" and objective.alpha else ()


def _methods(objective: lb.Objective, task: str) -> tuple[str, ...]:
    offered = single_fit_methods(objective, task)
    if not offered or objective.n_classes == 2:
        return offered
    return (*GRADUAL_RATIOS, *offered) if objective.l1_ratio else ("halving-path", *offered)


def _strengths(objective: lb.Objective, method: str, path_length: int) -> Any:
    """The path that leads to a single fit, strongest first."""
    import numpy as np

    if method == "auto":
        method = "short-path" if objective.n_classes == 2 else "halving-path"
    if method == "direct" or not objective.alpha:
        return np.array([objective.alpha])
    if method == "short-path":
        return objective.alpha * PATH_RATIO ** np.arange(path_length)[::-1]
    shares = objective.sample_weight / objective.total_weight if objective.is_weighted else None
    labels = np.eye(objective.n_classes)[objective.y]
    means = np.average(labels, axis=0, weights=shares) if objective.fit_intercept else 1 / objective.n_classes
    residuals = (labels - means) * (1 / objective.n_samples if shares is None else shares[:, None])
    strongest = np.abs(objective.X.T @ residuals).max() / max(objective.l1_ratio, LEAST_L1_RATIO)
    strengths = [objective.alpha]
    while strengths[-1] < strongest:
        strengths.append(strengths[-1] * GRADUAL_RATIOS[method])
    return np.array(strengths[::-1])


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
    method: Method = "auto",
    path_length: int = PATH_LENGTH,
) -> common.Fitter:
    if path_length < 1:
        raise lb.InputError(f"path_length is {path_length}; it must be at least 1")
    fitted = _fitter(objective, _strengths(objective, method, path_length))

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
    methods=_methods,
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
    options={"method": get_args(Method), "path_length": PATH_LENGTH},
    summary="R's glmnet and cv.glmnet: coordinate descent along a path of strengths.",
    layout="columns",
    refuses=_drops_a_column,
    role="peer",
    storages=common.UNCENTRED,
    methods=_methods,
    has_defaults=True,
)
