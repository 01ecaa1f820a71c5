"""Paths on sets of rows, for any grid and any kind of classes.

`proven_fold_paths` solves one problem at distinct, positive strengths. This adds what users may also ask for:
a strength of zero, a repeated strength, one-vs-rest, and rows that lack a class.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from logitbench.errors import InputError
from logitbench.estimator.grid import Grid
from logitbench.estimator.path_result import LogitPath
from logitbench.estimator.training import Training
from logitbench.optimum import LEAST_TOL, prove, proven_fold_paths
from logitbench.problem import Array, Indices, Objective

ABSENT_INTERCEPT = -1e9  # gives a class the probability 0, and keeps every margin finite


class _Points(NamedTuple):
    """The solutions of one problem, a row for each strength."""

    coefs: Any
    intercepts: Array
    gaps: Array
    steps: Indices
    separated_rows: int = 0


@dataclass(frozen=True)
class PathSolver:
    grid: Grid
    l1_ratio: float
    tol: float
    progress: Callable[[int], None] | None

    def paths(self, training: Training, row_sets: Sequence[Indices | None]) -> list[LogitPath]:
        """A path for each set of rows. None stands for all rows."""
        apart = {
            place: self._path_apart(training, rows)
            for place, rows in enumerate(row_sets)
            if rows is not None and _is_another_problem(training, rows)
        }
        others = [rows for place, rows in enumerate(row_sets) if place not in apart]
        together = iter(self._paths_together(training, others) if others else [])
        return [apart[place] if place in apart else next(together) for place in range(len(row_sets))]

    def _paths_together(self, training: Training, row_sets: Sequence[Indices | None]) -> list[LogitPath]:
        weights = [training.total_weight(rows) for rows in row_sets]
        with np.errstate(invalid="ignore", over="ignore"):  # report_shortfall names the cause
            by_problem = [self._solve(problem, row_sets, weights) for problem in training.problems]
        paths = []
        for weight, parts in zip(weights, zip(*by_problem, strict=True), strict=True):
            intercepts = _joined([part.intercepts for part in parts], axis=1)
            path = LogitPath(
                alphas=self.grid.alphas(weight),
                Cs=self.grid.Cs(weight),
                flat_coefs=_joined([part.coefs for part in parts], axis=1),
                intercepts=intercepts,
                gaps=np.max([part.gaps for part in parts], axis=0),
                n_iter=np.max([part.steps for part in parts], axis=0),
                classes=training.classes,
                l1_ratio=self.l1_ratio,
                separated_rows=max(part.separated_rows for part in parts),
            )
            paths.append(path)
        return paths

    def _path_apart(self, training: Training, rows: Indices) -> LogitPath:
        own = training.on_rows(rows)
        (path,) = self._paths_together(own, [None])
        self._count(len(path) * (len(training.problems) - len(own.problems)))
        return path if len(own.classes) == len(training.classes) else _among(training.classes, path)

    def _solve(
        self, problem: Objective, row_sets: Sequence[Indices | None], weights: list[float]
    ) -> list[_Points]:
        values = self.grid.values
        is_new = np.concatenate([[True], values[1:] != values[:-1]])
        is_penalised = self.grid.alphas(1.0) > 0
        pieces: list[list[_Points]] = [[] for _ in row_sets]
        if is_penalised.any():
            alphas = [self.grid.alphas(weight)[is_new & is_penalised] for weight in weights]
            penalised = problem.with_penalty(alphas[0][0], self.l1_ratio)
            proven = proven_fold_paths(penalised, row_sets, alphas, self.tol, progress=self.progress)
            for piece, path in zip(pieces, proven, strict=True):
                piece.append(_Points(path.coefs, path.intercepts, path.gaps, path.steps))
        if not is_penalised.all():
            for piece, rows in zip(pieces, row_sets, strict=True):
                piece.append(self._unpenalised(problem if rows is None else problem.on_rows(rows)))
        self._count(len(row_sets) * np.count_nonzero(~is_new))
        repeats = None if is_new.all() else np.cumsum(is_new) - 1
        return [_in_sequence(piece, repeats) for piece in pieces]

    def _unpenalised(self, problem: Objective) -> _Points:
        fit = prove(problem, self.tol)
        self._count(1)
        coef, intercept = problem.unpack(fit.w)
        return _Points(
            coefs=coef.reshape(1, -1),
            intercepts=np.reshape(intercept, (1, -1)),
            gaps=np.array([max(fit.width, 0.0) / problem.null_cost]),
            steps=np.array([fit.steps]),
            separated_rows=fit.separated_rows,
        )

    def _count(self, points: Any) -> None:
        if self.progress and points:
            self.progress(int(points))


def _is_another_problem(training: Training, rows: Indices) -> bool:
    """Whether a fit to these rows has other classes or other class weights than a fit to all."""
    if training.class_weight == "balanced":
        return True
    return bool(np.count_nonzero(training.class_totals(rows)) < np.count_nonzero(training.class_totals(None)))


def _in_sequence(pieces: list[_Points], repeats: Indices | None) -> _Points:
    def joined(blocks: list[Any]) -> Any:
        whole = _joined(blocks, axis=0)
        return whole if repeats is None else whole[repeats]

    return _Points(
        coefs=joined([piece.coefs for piece in pieces]),
        intercepts=joined([piece.intercepts for piece in pieces]),
        gaps=joined([piece.gaps for piece in pieces]),
        steps=joined([piece.steps for piece in pieces]),
        separated_rows=pieces[-1].separated_rows,
    )


def _joined(blocks: list[Any], axis: int) -> Any:
    """The result is sparse if any block is."""
    if len(blocks) == 1:
        return blocks[0]
    if not any(sparse.issparse(block) for block in blocks):
        return np.concatenate(blocks, axis)
    stack = sparse.hstack if axis else sparse.vstack
    return stack([sparse.csr_array(block) for block in blocks], format="csr")


def _among(classes: Any, path: LogitPath) -> LogitPath:
    """The path with an output for each of `classes`. Those that it has not seen get the probability 0."""
    seen, p = np.searchsorted(classes, path.classes), path.n_features
    intercepts = np.full((len(path), len(classes)), ABSENT_INTERCEPT)
    intercepts[:, seen] = 0.0
    blocks = [sparse.csr_array((len(path), p))] * len(classes)
    for output, k in enumerate(seen[-path.n_outputs :]):  # of two classes, only the second has an output
        intercepts[:, k] = path.intercepts[:, output]
        blocks[k] = path.flat_coefs[:, output * p : (output + 1) * p]
    return replace(path, flat_coefs=_joined(blocks, axis=1), intercepts=intercepts, classes=classes)


def report_shortfall(gaps: Array, separated_rows: int, tol: float) -> None:
    """Warn the caller's caller of points that have no optimum, or are not proven to be within `tol` of it."""
    if not np.isfinite(gaps).all():
        raise InputError("The solver diverged: X has values that are too large to square. Scale the columns.")
    if separated_rows:
        message = (
            f"The classes are separable in {separated_rows:,} rows, so the strength alpha=0 (C=inf) has no "
            "optimum: some coefficients grow without bound. Leave it out of the grid."
        )
    elif gaps.max() > max(tol, LEAST_TOL):
        message = (
            f"{np.count_nonzero(gaps > tol):,} of {gaps.size:,} fits ended short of tol={tol:g}: "
            f"the gap may be as large as {gaps.max():.1e}."
        )
    else:
        return
    warnings.warn(message, ConvergenceWarning, stacklevel=3)
