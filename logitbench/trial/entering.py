"""Enters a solver for a part of a task: its set-ups, its own copy of the data, and its trial."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from logitbench.contract import Refusal, Setup, Solver
from logitbench.contract.setups import LARGEST_DENSE_COPY
from logitbench.problem import Array, Objective
from logitbench.tasks.path import PathTask
from logitbench.tasks.task import Task
from logitbench.trial.clock import Monitor
from logitbench.trial.fit import FitTrial
from logitbench.trial.judge import Judge, shifted
from logitbench.trial.outcome import Limits
from logitbench.trial.path import PathTrial
from logitbench.trial.path_judge import PathJudge
from logitbench.trial.trial import Contestant, Trial


class Stored(NamedTuple):
    """The training rows' X in one storage and layout."""

    X: Any
    offset: Array | None = None  # what has been subtracted from every row


def setups_of(
    solver: Solver,
    options: Mapping[str, Any],
    task: Task[Any],
    dtype: str | None,
    storage: str | None,
    uses_defaults: bool,
) -> list[Setup]:
    """The set-ups to try, the plainest first. Raises Refusal if there is none."""
    setups = _setups_of_a_fit(solver, options, task, dtype, uses_defaults)
    if storage:
        _check_storage(storage, solver, task.parts[0])
        setups = list(dict.fromkeys(replace(setup, storage=storage) for setup in setups))
    if task.spec.penalty.task != "cv" or not solver.path_function:
        return setups
    return [each for setup in setups for each in (setup, replace(setup, ends_along_path=True))]


def _check_storage(storage: str, solver: Solver, objective: Objective) -> None:
    if storage not in (*solver.storages, "dense") or (storage == "sparse" and not solver.sparse):
        raise Refusal(f"It does not take {storage} data.")
    if storage == "centred" and not objective.fit_intercept:
        raise Refusal("With no intercept, centred data is another problem.")
    if storage != "sparse" and objective.is_sparse and not _has_room_for_dense(objective):
        raise Refusal(f"A dense copy of the data would be over {LARGEST_DENSE_COPY / 1e9:g} GB.")


def _has_room_for_dense(objective: Objective) -> bool:
    return 8 * objective.n_samples * objective.n_features <= LARGEST_DENSE_COPY


def _setups_of_a_fit(
    solver: Solver, options: Mapping[str, Any], task: Task[Any], dtype: str | None, uses_defaults: bool
) -> list[Setup]:
    objective = task.parts[0]
    if missing := solver.not_installed():
        raise Refusal(missing)
    if dtype == "float32" and not solver.float32:
        raise Refusal("It does not compute in float32.")
    if uses_defaults and not solver.has_defaults:
        raise Refusal("It has no default tolerance of its own, so `defaults: true` does not apply to it.")
    if objective.is_sparse and not solver.sparse:
        if solver.role == "other" or not _has_room_for_dense(objective):
            raise Refusal("It does not take sparse data.")
        if uses_defaults:
            return [Setup(dtype if solver.float32 else None, "dense")]
    if uses_defaults:
        as_loaded = "float32" if objective.fresh().X.dtype == np.float32 else None
        return [Setup((dtype or as_loaded) if solver.float32 else None)]
    return solver.setups(objective, options, dtype, task.spec.penalty.task)


def stored(objective: Objective, storage: str | None, layout: str) -> Stored:
    """The objective's X, converted. None is the storage that it has."""
    X, offset = objective.fresh().X, None
    if storage == "sparse" and not objective.is_sparse:
        X = sparse.csr_array(X)
    elif storage in ("dense", "centred") and objective.is_sparse:
        X = X.toarray()
    if storage == "centred":
        offset = X.mean(axis=0, dtype=np.float64)
        X = X - offset
    return Stored(Objective(X, objective.y, n_classes=objective.n_classes).fresh(layout=layout).X, offset)


def contestant_for(
    task: Task[Any],
    part: int,
    solver: Solver,
    options: Mapping[str, Any],
    data: Stored,
    *,
    draw: int = 0,
    uses_defaults: bool = False,
    forget: Callable[[], object] = bool,
    ends_along_path: bool = False,
) -> Contestant:
    """Each `draw` gives a stochastic solver another seed."""
    objective = task.part_on(data.X, part, seed=task.spec.seed + draw)
    if objective.warm_start is not None and data.offset is not None:
        objective = objective.fresh(start=shifted(objective, objective.warm_start, data.offset))
    return Contestant(solver, options, objective, data.offset, uses_defaults, forget, ends_along_path)


def trial_for(
    task: Task[Any], part: int, contestant: Contestant, limits: Limits, monitor: Monitor | None = None
) -> Trial:
    objective, reference = task.parts[part], task.references[part]
    if isinstance(task, PathTask):
        return PathTrial(contestant, PathJudge(objective, reference, contestant.offset), limits, monitor)
    test = task.test_parts[part] if task.test_parts else None
    return FitTrial(contestant, Judge(objective, reference, test, contestant.offset), limits, monitor)
