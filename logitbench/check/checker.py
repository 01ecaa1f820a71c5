"""Takes a solver through every case that it accepts, and gathers its faults."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from pathlib import Path
from traceback import extract_tb
from typing import Any

import numpy as np

from logitbench.check.cases import CASES, SPARSE, Case, optimum_of
from logitbench.check.diagnosis import explain
from logitbench.check.extras import extra_jobs
from logitbench.check.observation import MIN_STAGES, Budget, Fault, Observation, observe
from logitbench.check.repeatability import check_repeatable
from logitbench.contract import Refusal, Solver
from logitbench.errors import InputError
from logitbench.problem import Objective
from logitbench.registry import Registry
from logitbench.trial.judge import Judge

FIRST_LOOK = Budget(steps=512, seconds=0.1)
SECOND_LOOK = Budget(steps=8192, seconds=1.5)  # before a solver that is still moving is judged
OPENING = Budget(steps=np.inf, stages=3)
NOISE_FLOOR = 1e-3  # a stochastic method with a constant step hovers below this gap
CHANGES_DATA = "changes X (or y, or the weights), which is read-only; work on a copy"


@dataclass
class Findings:
    solver: str
    faults: dict[str, list[Case]] = field(default_factory=dict)  # each with the cases that show it
    passed: int = 0
    current: Case | None = None

    def add(self, fault: str, case: Case) -> None:
        self.faults.setdefault(fault, []).append(case)

    def __str__(self) -> str:
        if not self.faults:
            return f"{self.solver} passes on all {self.passed} problems that it accepts."
        return "\n".join(f"{self.solver} {fault} [{_where(cases)}]" for fault, cases in self.faults.items())


def _where(cases: list[Case]) -> str:
    return f"{cases[0]}" + (f"; and {len(cases) - 1} more" if cases[1:] else "")


def check_solver(solver: Solver | str, /, **options: Any) -> None:
    """Raise AssertionError, naming the faults, unless `solver` keeps the contract and solves our problem."""
    __tracebackhide__ = True
    findings = check(Registry().solver(solver) if isinstance(solver, str) else solver, options)
    if findings.faults:
        raise AssertionError(str(findings))


def check(
    solver: Solver, options: Mapping[str, Any], report: Callable[[Findings], None] = lambda findings: None
) -> Findings:
    """Check `solver` in this process. `report` is shown the findings so far before each case."""
    if not isinstance(solver, Solver):
        raise InputError(f"{solver!r} is not a solver; decorate it with @lb.solver(...)")
    options = solver.checked_options(options)
    findings = Findings(solver.name)
    refusals = []
    failed: list[Case] = []
    covered: set[str] = set()  # the penalties and traits on which the extras have been checked
    for case in CASES:
        if len(case.traits) > 1 and any(f.penalty == case.penalty and f.traits < case.traits for f in failed):
            continue  # it would only show the same fault again
        findings.current = case
        report(findings)
        try:
            faults = _faults(solver, options, case)
        except Refusal as refusal:
            refusals.append(str(refusal))
            continue
        is_plain = not case.traits
        is_news = case.penalty != "none" and not {case.penalty, *case.traits} <= covered
        if not faults and (is_plain or is_news):
            faults = _faults_of_extras(solver, options, case)
            if case.penalty != "none":  # which has no path
                covered |= {case.penalty, *case.traits}
        findings.passed += not faults
        for fault in faults:
            failed.append(case)
            findings.add(fault, case)
        if any(fault.startswith("keeps state") for fault in faults):
            break  # whatever it does from here on may be left over from an earlier case
    if not findings.passed and not findings.faults:
        raise InputError(f"solver {solver.name!r} cannot be checked. {refusals[0]}")
    return findings


def _faults(solver: Solver, options: Mapping[str, Any], case: Case) -> list[str]:
    truth = case.objective()
    judge = Judge(truth, optimum_of(case))

    def run(objective: Objective, budget: Budget) -> Observation:
        objective = objective.fresh(layout=solver.layout)
        before = _contents(objective)
        seen = observe(solver, options, objective, judge, budget)
        if _contents(objective) != before:
            raise Fault(CHANGES_DATA)
        return seen

    faults = []
    try:
        if reason := solver.refusal(case.objective()):
            raise Refusal(reason)
        seen = run(case.objective(), FIRST_LOOK)
        try:
            check_repeatable(solver, case, partial(run, budget=OPENING), seen)
        except Fault as fault:
            faults.append(str(fault))
        # Far from the optimum, a solver of the wrong problem closes in just as a right one does.
        is_too_early = len(case.traits) <= 1 and seen.stages[-1].gap > NOISE_FLOOR
        if seen.is_cut_short and (is_too_early or _wrong_answer(truth, seen)):
            seen = run(case.objective(), SECOND_LOOK)
        faults += _wrong_answer(truth, seen)
    except Refusal:
        raise
    except Fault as fault:
        faults.append(str(fault))
    except (Exception, SystemExit) as error:
        faults.append(_failure(solver, case, error))
    return faults


def _faults_of_extras(solver: Solver, options: Mapping[str, Any], case: Case) -> list[str]:
    for where, job in extra_jobs(solver, options, case):
        try:
            job()
        except Fault as fault:
            return [f"{where} {fault}".strip()]
        except (Exception, SystemExit) as error:
            return [f"{where} {_failure(solver, case, error)}".strip()]
    return []


def _contents(objective: Objective) -> list[bytes]:
    X = objective.fresh().X
    arrays = (X.data, X.indices, X.indptr) if objective.is_sparse else (X,)
    return [array.tobytes() for array in (*arrays, objective.y, objective.sample_weight)]


def _wrong_answer(truth: Objective, seen: Observation) -> list[str]:
    if seen.has_converged or (seen.is_cut_short and _is_closing_in(seen)):
        return []
    last = seen.stages[-1]
    if claims := explain(truth, last.w):
        return claims
    if seen.is_cut_short and last.gap < NOISE_FLOOR:
        return []
    if last.gap > max(seen.stages[0].gap, 1.0):
        return ["diverges: its cost ends far above that at w = 0"]
    how = "stops making progress" if seen.is_cut_short else "stops"
    return [f"{how} short of the optimum, at a gap above {10 ** np.floor(np.log10(last.gap)):g}"]


def _is_closing_in(seen: Observation) -> bool:
    """Whether its gap is heading for zero. Heading for another problem's optimum, it would level off."""
    gaps = [stage.gap for stage in seen.stages[-MIN_STAGES:]]
    early, middle, late = gaps[::2]
    first_gain, second_gain = early - middle, middle - late
    # If the gains go on shrinking at this rate, they add up to over half of the gap that is left.
    gains_enough = second_gain**2 > (first_gain - second_gain) * late / 2
    return late < 0.6 * middle or (gains_enough and all(a > b for a, b in pairwise(gaps)))


def _failure(solver: Solver, case: Case, error: BaseException) -> str:
    if re.search("read-?only|property 'X' .* has no setter", str(error)):
        return CHANGES_DATA
    frames = extract_tb(error.__traceback__)
    own_file = getattr(getattr(solver.function, "__code__", None), "co_filename", None)
    own = [f" (at {Path(f.filename).name}:{f.lineno})" for f in frames if f.filename == own_file]
    message = str(error).strip().partition("\n")[0]
    what = "fails on sparse data" if SPARSE in case.traits else "fails"
    return f"{what}: {type(error).__name__}: {message}{own[-1] if own else ''}"
