"""Checks what a solver offers beyond its plain fit: set-ups, defaults, a path and a cross-validation."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from logitbench.check.cases import ALPHA, Case
from logitbench.check.diagnosis import explain
from logitbench.check.observation import TARGET_GAP, Fault
from logitbench.contract import CrossValidation, Fit, Fold, PathFit, Refusal, Solver
from logitbench.optimum import Optimum, certify_optimum
from logitbench.problem import Array, Objective
from logitbench.trial.judge import Judge

ALPHAS = ALPHA * np.array([1.0, 0.3, 0.1])
FOLDS = 3
SECONDS, MOST_ITERATIONS = 5.0, 4096  # for the ladder of one job
STILL_GAINING = 0.9  # the most that a gap may keep of itself over two levels, in a solver that is merely slow
CLOSE_ENOUGH = 1e-3  # a gap that rounding or slowness can explain, and a wrong problem cannot
CLEARLY_WORSE = 1.02  # of a held-out loss; libraries differ a little in how they average and clip it


class _Point(NamedTuple):
    """One problem of a job, with its optimum."""

    objective: Objective
    optimum: Optimum

    def gap(self, w: Array) -> float:
        return Judge(self.objective, self.optimum).gap(w)


def _point(objective: Objective, alpha: float) -> _Point:
    at_alpha = objective.fresh(alpha=float(alpha))
    return _Point(at_alpha, certify_optimum(at_alpha))


Job = Callable[[Solver, Mapping[str, Any], Case], None]  # raises Fault


def extra_jobs(
    solver: Solver, options: Mapping[str, Any], case: Case
) -> Iterator[tuple[str, Callable[[], None]]]:
    """Each further check, with the words that say where a fault in it lies."""
    jobs: list[tuple[str, str, Job]] = []
    if solver.timing == "fit" and (solver.float32 or solver.methods):
        jobs.append(("", "fit", _check_fit))
    if solver.path_function and case.penalty != "none":
        jobs.append(("on a path", "path", _check_path))
    if solver.cv_function and case.penalty != "none":
        jobs.append(("in cross-validation", "cv", _check_cv))
    for where, task, job in jobs:
        # Storage is left out: the harness makes it, and the cases cover both kinds.
        setups = {(s.dtype, s.method): s for s in solver.setups(case.objective(), options, task=task)}
        for (dtype, method), setup in setups.items():
            is_plain = dtype != "float32" and method in (
                None,
                options.get("method", solver.defaults.get("method")),
            )
            if task == "fit" and is_plain:
                continue  # the main check has run it
            choices = ", ".join(word for word in (dtype, method) if word and len(setups) > 1)
            words = " ".join(filter(None, [where, choices and f"with {choices}"]))
            yield words, partial(_unless_refused, job, solver, setup.options(options), case)
    if solver.has_defaults:
        yield "at its defaults", partial(_unless_refused, _check_defaults, solver, options, case)


def _unless_refused(job: Job, solver: Solver, options: Mapping[str, Any], case: Case) -> None:
    with suppress(Refusal), np.errstate(all="ignore"):
        job(solver, options, case)


def _given(solver: Solver, case: Case) -> Objective:
    return case.objective().fresh(layout=solver.layout)


def _of_type(answer: Any, kind: type) -> Any:
    if not isinstance(answer, kind):
        raise Fault(f"returns {type(answer).__name__} from its fit, not lb.{kind.__name__}")
    return answer


def _iterates(path: Any, objective: Objective) -> Sequence[Array]:
    try:
        iterates = _of_type(path, PathFit).iterates(objective)
    except ValueError as error:
        raise Fault(f"gives the wrong shape: {error}") from None
    if len(iterates) != len(ALPHAS):
        raise Fault(f"gives {len(iterates)} fits for {len(ALPHAS)} strengths")
    return list(iterates)


def _climb(solver: Solver, solve: Callable[[float], list[tuple[_Point, Array]]]) -> None:
    """Go up the ladder until each point is solved. If some never is, name the fault at the worst."""
    deadline, gaps = np.inf, []
    for level in solver.ladder.rungs():
        point, w = max(solve(level), key=lambda pair: pair[0].gap(pair[1]))
        gaps.append(point.gap(w))
        if gaps[-1] <= TARGET_GAP:
            return
        deadline = min(deadline, perf_counter() + SECONDS)  # from the second fit, when compilation is over
        if perf_counter() > deadline or (solver.ladder.kind == "iterations" and level >= MOST_ITERATIONS):
            if gaps[-1] < STILL_GAINING * gaps[-3:][0] or len(gaps) < 3:
                return  # it is slow, which is no fault
            break
    if gaps[-1] == np.inf:
        raise Fault("diverges: an iterate is not finite")
    if gaps[-1] > CLOSE_ENOUGH:
        raise Fault(" and ".join(explain(point.objective, w)) or "stops short of the optimum")


def _check_defaults(solver: Solver, options: Mapping[str, Any], case: Case) -> None:
    objective = _given(solver, case)
    w = _of_type(solver.prepare(objective, options)(None), Fit).w
    if np.shape(w) != (objective.size,):
        raise Fault(f"gives a w of shape {np.shape(w)}, not ({objective.size},)")


def _check_fit(solver: Solver, options: Mapping[str, Any], case: Case) -> None:
    point = _point(case.objective(), case.objective().alpha)
    _climb(solver, lambda level: [(point, solver.prepare(_given(solver, case), options)(level).w)])


def _check_path(solver: Solver, options: Mapping[str, Any], case: Case) -> None:
    truth = case.objective()
    points = [_point(truth, alpha) for alpha in ALPHAS]

    def solve(level: float) -> list[tuple[_Point, Array]]:
        fit = solver.prepare_path(_given(solver, case), ALPHAS.copy(), options)
        if fit is None:
            raise Refusal
        iterates = _iterates(fit(level), truth)
        if all(point.gap(w) <= TARGET_GAP for point, w in zip(points, iterates[::-1], strict=True)):
            raise Fault("gives its fits in reverse order; the strongest penalty comes first")
        return list(zip(points, iterates, strict=True))

    _climb(solver, solve)


def _check_cv(solver: Solver, options: Mapping[str, Any], case: Case) -> None:
    truth = case.objective()
    fold_of_row = np.arange(truth.n_samples) % FOLDS
    splits = [(np.flatnonzero(fold_of_row != k), np.flatnonzero(fold_of_row == k)) for k in range(FOLDS)]
    same_alpha = [Fold(train, test, ALPHAS) for train, test in splits]
    same_C = [
        Fold(train, test, ALPHAS * truth.total_weight / truth.sample_weight[train].sum())
        for train, test in splits
    ]
    for folds in (same_alpha, same_C):
        with suppress(Refusal):
            _check_folds(solver, options, case, folds)


def _check_folds(solver: Solver, options: Mapping[str, Any], case: Case, folds: list[Fold]) -> None:
    truth = case.objective()
    final = [_point(truth, alpha) for alpha in ALPHAS]
    by_fold = [[_point(truth.on_rows(fold.train), alpha) for alpha in fold.alphas] for fold in folds]
    chosen = 0

    def solve(level: float) -> list[tuple[_Point, Array]]:
        nonlocal chosen
        fit = solver.prepare_cv(_given(solver, case), ALPHAS.copy(), folds, options)
        if fit is None:
            raise Refusal
        answer = _of_type(fit(level), CrossValidation)
        chosen = answer.chosen
        if len(answer.folds) != len(folds):
            raise Fault(f"gives {len(answer.folds)} paths for {len(folds)} folds")
        if chosen not in range(len(ALPHAS)):
            raise Fault(f"chooses {chosen!r}, which is not the index of a strength")
        pairs = [(final[chosen], answer.w)]
        for points, path in zip(by_fold, answer.folds, strict=True):
            pairs += zip(points, _iterates(path, truth), strict=True)
        return pairs

    _climb(solver, solve)
    losses = np.zeros(len(ALPHAS))
    for fold, points in zip(folds, by_fold, strict=True):
        held_out = truth.on_rows(fold.test).fresh(alpha=0.0)
        losses += [held_out.value(point.optimum.w) for point in points]
    if losses[chosen] > CLEARLY_WORSE * losses.min():
        raise Fault("does not choose the strength with the lowest held-out log loss")
