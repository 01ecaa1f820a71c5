"""Solves and scores the path of every fold, and the path on all rows, at one l1 ratio."""

from __future__ import annotations

from concurrent.futures import CancelledError
from dataclasses import replace
from math import ceil
from threading import Event
from typing import Any, NamedTuple

import numpy as np

from logitbench.estimator.folds import Fold
from logitbench.estimator.path_result import LogitPath
from logitbench.estimator.path_solving import PathSolver
from logitbench.estimator.scoring import PathScorer
from logitbench.estimator.threads import run_in_threads
from logitbench.estimator.training import Training
from logitbench.kernels.threads import thread_limit
from logitbench.problem import Array, Indices

BATCH_COEFFICIENTS = 30_000_000  # in the dense paths that one thread holds before it scores and drops them
WORK_FOR_THREADS = 1_000_000  # values of X times strengths, below which starting threads does not pay


class Validated(NamedTuple):
    path: LogitPath  # on all rows
    scores: Array  # (folds, strengths)
    steps: Indices  # (folds, strengths)
    gaps: Array  # (folds + 1, strengths)
    separated_rows: int
    fold_paths: list[LogitPath] | None


def validate(
    solver: PathSolver, training: Training, folds: list[Fold], scorer: PathScorer, keeps_folds: bool
) -> Validated:
    """The folds are solved in batches, so that they can share work, with a thread for each batch."""
    objective, n_strengths, whole = training.objective, len(solver.grid.values), len(folds)
    threads = thread_limit() if objective.nnz * n_strengths >= WORK_FOR_THREADS else 1
    stop = Event()
    if threads > 1:
        solver = _stoppable(solver, stop)
    row_sets = [*(fold.train for fold in folds), None]
    scores, gaps = np.empty((len(folds), n_strengths)), np.empty((len(row_sets), n_strengths))
    steps, separated_rows, kept = np.empty(scores.shape, np.int64), [], {}

    def run(batch: Any) -> None:
        paths = solver.paths(training, [row_sets[place] for place in batch])
        for place, path in zip(batch, paths, strict=True):
            gaps[place] = path.gaps
            separated_rows.append(path.separated_rows)
            if place == whole or keeps_folds:
                kept[place] = path
            if place != whole:
                scores[place], steps[place] = scorer(path, folds[place].test), path.n_iter

    dense_coefficients = 0 if solver.l1_ratio else len(row_sets) * n_strengths * objective.n_coefficients
    n_batches = min(max(threads, ceil(dense_coefficients / BATCH_COEFFICIENTS)), len(row_sets))
    run_in_threads(run, np.array_split(np.arange(len(row_sets)), n_batches), threads, stop)
    fold_paths = [kept[place] for place in range(whole)] if keeps_folds else None
    return Validated(kept[whole], scores, steps, gaps, max(separated_rows), fold_paths)


def _stoppable(solver: PathSolver, stop: Event) -> PathSolver:
    """The solver, which gives up when it next reports progress after `stop` is set."""

    def progress(points: int) -> None:
        if stop.is_set():
            raise CancelledError
        if solver.progress:
            solver.progress(points)

    return replace(solver, progress=progress)
