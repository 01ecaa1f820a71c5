"""Code that does a run's job as a careful person would ship it.

The strength is as the suite wrote it. The tolerance is never the one that the harness found, which was chosen
with knowledge of the optimum and holds only for these rows.
"""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from logitbench.report.content.job import Job, call, job_of
from logitbench.report.content.peer_code import peer_code
from logitbench.results import Results

_PROVEN = "It stops only when it has proved its accuracy, so it is safe on new data."
_NOT_INSTALLED = (
    "The solver came from a plugin file, and this code finds only installed ones: 'logitbench new-plugin' "
    "makes a package to put it in."
)
_SUFFICES = "Its default tolerance was enough here, but that is no guarantee for other data."
_TIGHTENED = "Its tolerance is set tight, to leave a margin on new data."


@dataclass(frozen=True)
class Recipe:
    code: str  # empty if there is none for this solver and task
    safety: str = ""  # why its tolerance can be trusted
    is_at_defaults: bool = False  # whether it is what the solver's `defaults: true` row timed
    compiles: bool = False


def recipe(results: Results, run: Any, defaults_suffice: bool) -> Recipe:
    job = job_of(results, run)
    if run.role == "peer" and (code := peer_code(job, run, defaults_suffice)):
        return Recipe(code, _SUFFICES if defaults_suffice else _TIGHTENED, defaults_suffice)
    is_our_fit = run.role == "ours" and run.timing == "fit"
    if job.task != "fit" and not is_our_fit:
        return Recipe("")
    keys = _our_keys(job) | (_options(run.options) if is_our_fit else _through_adapter(run))
    if job.task == "path":
        keys |= {"sample_weight": "weights"} if job.is_weighted else {}
        code = job.script_on_matrix([], [f"path = {call('lb.logit_path', keys, 'X', 'y')}"])
        return Recipe(code, _PROVEN, is_our_fit, compiles=True)
    name = "lb.LogitClassifierCV" if job.task == "cv" else "lb.LogitClassifier"
    is_from_file = results.run["solvers"].get(run.solver, {}).get("from_file")
    safety = f"{_PROVEN} {_NOT_INSTALLED}" if is_from_file else _PROVEN
    return Recipe(job.script([], call(name, keys)), safety, is_our_fit, compiles=True)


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
    return keys | job.shared_keys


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
