"""Python that does a run's job as a careful person would ship it.

The strength is as the suite wrote it. The tolerance is never the one that the harness found, which was chosen
with knowledge of the optimum and holds only for these rows.
"""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from logitbench.report.content.job import Job, call, job_of
from logitbench.results import Results

# What a reader most likely runs today, in order.
USUAL_SOLVERS = ("sklearn-lbfgs", "sklearn-liblinear", "sklearn-saga")
_SKLEARN_METHODS = ("lbfgs", "newton-cg", "newton-cholesky", "sag", "saga", "liblinear")
_TIGHT_TOLERANCE = 1e-8
_MANY_ITERATIONS = 100_000

_PROVEN = "It stops only when it has proved its accuracy, so it is safe on new data."
_SUFFICES = "Its default tolerance was enough here, but that is no guarantee for other data."
_TIGHTENED = "Its tolerance is set tight, to leave a margin on new data."


@dataclass(frozen=True)
class Recipe:
    code: str  # empty if there is none for this solver and task
    safety: str = ""  # why its tolerance can be trusted
    is_at_defaults: bool = False  # whether it is what the solver's `defaults: true` row timed
    compiles: bool = False


@dataclass(frozen=True)
class _Model:
    imports: list[str]
    expression: str
    needs_numbers: bool = False  # it takes the labels only as 0 and 1


def recipe(results: Results, run: Any, defaults_suffice: bool) -> Recipe:
    job = job_of(results, run)
    if library := _library_of(run, job):
        tolerance = None if defaults_suffice else min(_TIGHT_TOLERANCE, run.level / 100)
        model = library(job, run.solver, tolerance)
        safety = _SUFFICES if defaults_suffice else _TIGHTENED
        return Recipe(
            job.script(model.imports, model.expression, model.needs_numbers), safety, defaults_suffice
        )
    is_our_fit = run.role == "ours" and run.timing == "fit"
    if job.task != "fit" and not is_our_fit:
        return Recipe("")
    keys = _our_keys(job) | (_options(run.options) if is_our_fit else _through_adapter(run))
    if job.task == "path":
        return Recipe(job.path_script(keys), _PROVEN, is_our_fit, compiles=True)
    name = "lb.LogitClassifierCV" if job.task == "cv" else "lb.LogitClassifier"
    return Recipe(job.script([], call(name, keys)), _PROVEN, is_our_fit, compiles=True)


def _our_keys(job: Job) -> dict[str, str]:
    keys = {"penalty": repr(job.penalty), **job.strength}
    if job.penalty == "elasticnet":
        keys |= (
            {"l1_ratios": f"[{job.l1_ratio:g}]"} if job.task == "cv" else {"l1_ratio": f"{job.l1_ratio:g}"}
        )
    if job.task == "cv":
        keys["cv"] = str(job.folds)
    if job.is_ovr:
        keys["multiclass"] = "'ovr'"
    return keys | _shared_keys(job)


def _shared_keys(job: Job) -> dict[str, str]:
    keys = {} if job.fit_intercept else {"fit_intercept": "False"}
    return keys | ({"class_weight": repr(job.class_weight)} if job.class_weight else {})


def _through_adapter(run: Any) -> dict[str, str]:
    """Our estimator runs any registered solver, and proves the result."""
    options = ", ".join(f"{key!r}: {value}" for key, value in _options(run.options).items())
    return {"solver": repr(run.solver)} | ({"solver_options": f"{{{options}}}"} if options else {})


def _options(written: str) -> dict[str, str]:
    """Each option of a results row, as a Python literal."""
    found = {}
    for pair in filter(None, re.split(r", (?=\w+=)", written)):
        key, _, value = pair.partition("=")
        with suppress(ValueError):  # a word is written with no quotes
            value = json.loads(value)
        found[key] = repr(value)
    return found


def _library_of(run: Any, job: Job) -> Callable[[Job, str, float | None], _Model] | None:
    """The function that writes this peer's own code for the job, if there is one."""
    if run.role != "peer" or run.options or job.is_ovr:
        return None
    if run.solver in [f"sklearn-{method}" for method in _SKLEARN_METHODS] and job.task != "path":
        return _sklearn
    if job.task == "fit" and not job.class_weight:
        return {"skglm": _skglm, "glum": _glum}.get(run.solver)
    return None


def _sklearn(job: Job, solver: str, tolerance: float | None) -> _Model:
    if job.task == "cv":
        name = "LogisticRegressionCV"
        keys = {"Cs": job.Cs, "l1_ratios": f"[{job.l1_ratio:g}]", "cv": str(job.folds)}
        keys |= {"scoring": "'neg_log_loss'", "use_legacy_attributes": "False"}
    else:
        name, keys = "LogisticRegression", {"C": job.C, "l1_ratio": f"{job.l1_ratio:g}"}
    keys |= {"solver": repr(solver.removeprefix("sklearn-"))} | _shared_keys(job)
    if tolerance:
        keys |= {"tol": f"{tolerance:.1g}", "max_iter": f"{_MANY_ITERATIONS:_}"}
    return _Model([f"from sklearn.linear_model import {name}"], call(name, keys))


def _skglm(job: Job, solver: str, tolerance: float | None) -> _Model:
    keys = {"alpha": job.alpha, "l1_ratio": f"{job.l1_ratio:g}"} | _shared_keys(job)
    if tolerance:
        keys |= {"tol": f"{tolerance:.1g}", "max_iter": "1000"}
    return _Model(["from skglm import SparseLogisticRegression"], call("SparseLogisticRegression", keys))


def _glum(job: Job, solver: str, tolerance: float | None) -> _Model:
    keys = {"family": "'binomial'", "alpha": job.alpha, "l1_ratio": f"{job.l1_ratio:g}"} | _shared_keys(job)
    if tolerance:
        keys |= {"gradient_tol": f"{tolerance:.1g}", "max_iter": "1000"}
    expression = call("GeneralizedLinearRegressor", keys)
    return _Model(["from glum import GeneralizedLinearRegressor"], expression, needs_numbers=True)
