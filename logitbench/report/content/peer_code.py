"""Each peer's own code for a job. With no tolerance, it is the call that its `defaults: true` row times."""

import textwrap
from collections.abc import Callable
from functools import partial
from typing import Any

from logitbench.report.content.job import Job, call

# What a reader most likely runs today, in order.
USUAL_SOLVERS = ("sklearn-lbfgs", "sklearn-liblinear", "sklearn-saga")
_SKLEARN_METHODS = ("lbfgs", "newton-cg", "newton-cholesky", "sag", "saga", "liblinear")
_TIGHT, _TIGHT_SQUARED = 1e-8, 1e-12  # the second is for tolerances on the square of a step
_BEYOND_THE_LEVEL = 100  # times tighter than the tolerance that reached the target on these rows
_SHORT_PATH = 7  # strengths, each a tenth of the last, by which the adapters lead a path solver to one fit
_R_LINE = 76

Writer = Callable[[Job, str], str]  # of a job and a tolerance, which is empty for the library's default


def peer_code(job: Job, run: Any, at_defaults: bool) -> str:
    """The code, or "" if there is none for this peer and job."""
    writer, tasks, tight = _WRITERS.get(run.solver, (None, (), 0.0))
    if writer is None or job.task not in tasks or run.options or job.is_ovr:
        return ""
    has_weights = "weight" in job.settings or "class_weight" in job.settings
    if has_weights and not run.solver.startswith("sklearn-"):
        return ""
    return writer(job, "" if at_defaults else f"{min(tight, run.level / _BEYOND_THE_LEVEL):.1g}")


def _limits(tolerance: str, name: str = "tol", **more: str) -> dict[str, str]:
    return {name: tolerance, **more} if tolerance else {}


def _sklearn(method: str, job: Job, tolerance: str) -> str:
    if job.task == "cv":
        name = "LogisticRegressionCV"
        keys = {"Cs": job.Cs, "l1_ratios": f"[{job.l1_ratio:g}]", "cv": str(job.folds)}
        keys |= {"scoring": "'neg_log_loss'", "use_legacy_attributes": "False"}
    else:
        name, keys = "LogisticRegression", {"C": job.C, "l1_ratio": f"{job.l1_ratio:g}"}
    keys |= {"solver": repr(method)} | job.shared_keys | _limits(tolerance, max_iter="100_000")
    return job.script([f"from sklearn.linear_model import {name}"], call(name, keys))


def _skglm(job: Job, tolerance: str) -> str:
    imports = [
        "from skglm import GeneralizedLinearEstimator",
        "from skglm.datafits import Logistic",
        "from skglm.penalties import L1_plus_L2",
        "from skglm.solvers import ProxNewton",
    ]
    penalty = f"L1_plus_L2({job.alpha}, {float(job.l1_ratio)})"
    solver = call("ProxNewton", job.shared_keys | _limits(tolerance, max_iter="1000"))
    return job.script(imports, call("GeneralizedLinearEstimator", {}, "Logistic()", penalty, solver))


def _glum(job: Job, tolerance: str) -> str:
    strength = (
        {"alpha": job.alpha} if job.task == "fit" else {"alpha": f"list({job.grid})", "alpha_search": "True"}
    )
    keys = {"family": "'binomial'", **strength, "l1_ratio": f"{job.l1_ratio:g}", **job.shared_keys}
    model = call("GeneralizedLinearRegressor", keys | _limits(tolerance, "gradient_tol", max_iter="1000"))
    return job.script(["from glum import GeneralizedLinearRegressor"], model, needs_numbers=True)


def _celer(job: Job, tolerance: str) -> str:
    model = call("LogisticRegression", {"C": job.C} | _limits(tolerance, max_iter="1000"))
    return job.script(["from celer import LogisticRegression"], model)


def _cyanure(job: Job, tolerance: str) -> str:
    if job.n_classes > 2 or job.penalty not in ("l1", "l2"):  # there its adapter may choose another method
        return ""
    keys = {"loss": "'logistic'", "penalty": repr(job.penalty), "lambda_1": job.alpha}
    keys |= {"fit_intercept": str(job.fit_intercept), "verbose": "False"}
    model = call("Classifier", keys | _limits(tolerance, max_iter="10_000"))
    return job.script(["from cyanure.estimators import Classifier"], model, needs_numbers=True)


def _liblinear(job: Job, tolerance: str) -> str:
    flags = ["-q", "-s 6" if job.penalty == "l1" else "-s 0", "-c {C}"]
    flags += ["-B 1 -R"] if job.fit_intercept else []
    flags += [f"-e {tolerance}"] if tolerance else []
    imports = ["from liblinear.liblinearutil import train", "from scipy.sparse import csr_matrix"]
    lines = [f"C = {job.C}", f"model = train(np.asarray(y), csr_matrix(X), f{' '.join(flags)!r})"]
    return job.script_on_matrix(imports, lines, needs_numbers=True)


def _leading_path(job: Job) -> str:
    return job.grid if job.task != "fit" else f"({job.alpha}) * 10.0 ** np.arange({_SHORT_PATH})[::-1]"


def _python_glmnet(job: Job, tolerance: str) -> str:
    keys = {"alpha": f"{job.l1_ratio:g}", "lambda_path": "np.array(strengths)", "standardize": "False"}
    keys |= {"n_splits": "0"} | job.shared_keys | _limits(tolerance, max_iter="10**8")
    lines = [
        f"strengths = {_leading_path(job)}",
        f"model = {call('LogitNet', keys)}.fit(X, y)",
        "coef = model.coef_path_[..., -1]  # at the last strength",
    ]
    return job.script_on_matrix(["from glmnet import LogitNet"], lines)


def _adelie(job: Job, tolerance: str) -> str:
    keys = {"alpha": f"{job.l1_ratio:g}", "lmda_path": "np.array(strengths)"}
    keys |= {"intercept": str(job.fit_intercept), "early_exit": "False"} | _limits(
        tolerance, irls_tol=tolerance
    )
    fit = call("adelie.grpnet", keys, "np.asfortranarray(X)", "adelie.glm.binomial(y.astype(float))")
    lines = [
        "import adelie",
        "import numpy as np",
        "",
        f"# In adelie's environment. X holds {job.whose_rows}; y is 0 or 1.",
        f"strengths = {_leading_path(job)}",
        f"model = {fit}",
        "coef = model.betas[-1]  # at the last strength",
    ]
    return "\n".join(lines)


def _r_glmnet(job: Job, tolerance: str) -> str:
    if job.task == "fit":
        strengths = f"({job.alpha.replace('len(y)', 'length(y)')}) * 10^({_SHORT_PATH - 1}:0)"
    else:
        strengths = f"c({', '.join(f'{alpha:.6g}' for alpha in job.alphas)})"
    keys = {"family": "'binomial'" if job.n_classes == 2 else "'multinomial'", "alpha": f"{job.l1_ratio:g}"}
    keys |= {"lambda": "strengths", "standardize": "FALSE", "intercept": str(job.fit_intercept).upper()}
    keys |= ({"nfolds": str(job.folds)} if job.task == "cv" else {}) | _limits(tolerance, "thresh")
    arguments = ", ".join(["X", "y", *(f"{key} = {value}" for key, value in keys.items())])
    statements = [
        f"strengths <- {strengths}",
        f"model <- {'cv.glmnet' if job.task == 'cv' else 'glmnet'}({arguments})",
    ]
    wrapped = (
        textwrap.fill(each, _R_LINE, subsequent_indent="  ", break_on_hyphens=False) for each in statements
    )
    return "\n".join([f"# In R. X holds {job.whose_rows}, and y their labels.", "library(glmnet)", *wrapped])


# For each peer: what writes its code, the tasks that it is written for, and a tight tolerance.
_WRITERS: dict[str, tuple[Writer, tuple[str, ...], float]] = {
    **{
        f"sklearn-{method}": (partial(_sklearn, method), ("fit", "cv"), _TIGHT) for method in _SKLEARN_METHODS
    },
    "skglm": (_skglm, ("fit",), _TIGHT),
    "glum": (_glum, ("fit", "path"), _TIGHT),
    "celer": (_celer, ("fit",), _TIGHT),
    "cyanure": (_cyanure, ("fit",), _TIGHT),
    "liblinear": (_liblinear, ("fit",), _TIGHT),
    "glmnet": (_python_glmnet, ("fit", "path"), _TIGHT_SQUARED),
    "adelie": (_adelie, ("fit", "path"), _TIGHT_SQUARED),
    "r-glmnet": (_r_glmnet, ("fit", "path", "cv"), _TIGHT_SQUARED),
}
