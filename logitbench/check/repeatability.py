"""Whether a run depends on the problem and the seed alone. Timed repeats rely on that."""

import inspect
import random
from collections.abc import Callable, Iterator
from types import CodeType
from typing import Any

import numpy as np

from logitbench.check.cases import Case
from logitbench.check.observation import Fault, Observation
from logitbench.contract import Solver
from logitbench.problem import Objective

GENERATOR_MAKERS = {"default_rng", "RandomState", "Random"}
IGNORES_SEED = "ignores the seed: {}; draw from objective.rng"

Run = Callable[[Objective], Observation]


def check_repeatable(solver: Solver, case: Case, run: Run, first: Observation) -> None:
    """Raise Fault unless `run` begins as it did in `first`."""
    random.random(), np.random.random()  # so that reseeding these shows as a change too
    shared_state = _shared_random_state()
    again = run(case.objective())
    draws_elsewhere = _shared_random_state() != shared_state or _has_own_generator(solver)
    if again.stages[0].gap < min(first.stages[0].gap / 100, first.stages[-1].gap * 10):
        raise Fault("keeps state between runs: a second run has a head start")
    if not _agree(first, again):
        if draws_elsewhere:
            raise Fault(IGNORES_SEED.format("two runs with one seed differ"))
        raise Fault("keeps state between runs: two runs of one problem differ")
    if any(a.passes != b.passes for a, b in zip(first.stages, again.stages, strict=False)):
        raise Fault("keeps state between runs: a second run counts different work")
    # A fixed seed is harmless where the draws hardly matter. Sampled rows show when the rows are reordered.
    if (
        draws_elsewhere
        and _agree(again, run(case.objective(seed=1)))
        and not _agree(again, run(_reversed_rows(case.objective())), tolerance=1e-3)
    ):
        raise Fault(IGNORES_SEED.format("it samples the same rows whatever the seed"))


def _agree(one: Observation, other: Observation, tolerance: float = 1e-8) -> bool:
    pairs = zip(one.stages, other.stages, strict=False)
    return all(np.allclose(a.w, b.w, rtol=0, atol=tolerance) for a, b in pairs)


def _reversed_rows(objective: Objective) -> Objective:
    order = np.arange(objective.n_samples)[::-1]
    return Objective(
        objective.X[order],
        objective.y[order],
        alpha=objective.alpha,
        l1_ratio=objective.l1_ratio,
        fit_intercept=objective.fit_intercept,
        sample_weight=objective.sample_weight[order] if objective.is_weighted else None,
    )


def _shared_random_state() -> tuple[Any, ...]:
    legacy: Any = np.random.get_state()
    return random.getstate(), legacy[1].tobytes(), legacy[2]


def _has_own_generator(solver: Solver) -> bool:
    """Whether its code, or that of a function it names, makes a random generator or uses a global one."""
    generators = (np.random.Generator, np.random.RandomState, random.Random)
    pending, seen = [solver.function], set()
    while pending:
        function = inspect.unwrap(pending.pop())
        if not inspect.isfunction(function) or function in seen:
            continue
        seen.add(function)
        names = set(_names_in(function.__code__))
        values = [function.__globals__.get(name) for name in names]
        values += inspect.getclosurevars(function).nonlocals.values()
        if names & GENERATOR_MAKERS or any(isinstance(value, generators) for value in values):
            return True
        pending += [value for value in values if callable(value)]
    return False


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)
