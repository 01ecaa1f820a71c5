"""What a worker can be asked to do. It holds the plugins and one problem."""

import pickle
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from logitbench.contract import Refusal, Setup, Solver
from logitbench.problem import Array
from logitbench.programs import ProgramSolver, stop_all
from logitbench.results.paths import ReferencePath
from logitbench.results.reading import CostGrid
from logitbench.runner.beacon import Beacon
from logitbench.runner.messages import Attempt, Certificate, Entry, Inventory, Scored
from logitbench.runner.plugins import PluginBundle
from logitbench.runner.shared import Shared, share
from logitbench.runner.worker.figures import cost_grid, reference_path
from logitbench.runner.worker.inventory import take_inventory
from logitbench.tasks.build import build_task
from logitbench.tasks.fit import FitTask
from logitbench.tasks.path import PathTask
from logitbench.tasks.scores import Model
from logitbench.tasks.spec import Arrays, TaskSpec
from logitbench.trial import Checkpoint, Clock, Contestant, Limits, Outcome, Repeat, Work
from logitbench.trial.entering import Stored, contestant_for, setups_of, stored, trial_for
from logitbench.trial.forgetting import FirstState

BRIEF = 0.3  # seconds; a longer run does not notice that it is the first in its process


class Bench:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._beacon = Beacon(folder)
        self._beacon.accept_interruptions()
        self._beacon.sign()
        self._plugins: PluginBundle | None = None

    def load_plugins(self, plugins: PluginBundle, solvers: Sequence[tuple[str, str]]) -> None:
        """`solvers` are names, each with the environment that the suite gives it."""
        if self._plugins is None:  # a worker serves one command, so they never change
            self._registry = plugins.load(self._folder / "plugins")
            known = self._registry.solvers
            self._solvers = {(name, env): _in_env(known[name], env) for name, env in solvers if name in known}
            self._first_states = {key: FirstState(solver) for key, solver in self._solvers.items()}
            self._plugins = plugins

    def inventory(self) -> Inventory:
        assert self._plugins
        return take_inventory(self._registry, self._solvers, self._plugins)

    def open_problem(self, spec: TaskSpec, data: Path, references: bytes | None) -> None:
        """`references` are those of `certify`, or None if it is yet to be called."""
        stop_all()  # an idle program would hold the last problem's data against this one's memory limit
        self._data = data
        self._rows = Shared(data / "rows")
        self._copies: dict[str, Shared] = {}
        self._warm: set[tuple[Attempt, int]] = set()
        self._task = build_task(spec, Arrays(self._rows.load(), Shared(data / "test").load()))
        if references:
            self._task.references = pickle.loads(references)
            objective = self._task.parts[0]
            objective.predict(
                objective.zeros() + 1
            )  # the judge's kernels must not load at a solver's expense

    def certify(self, target_gap: float, budget: float, compile_limit: float) -> Certificate:
        with Clock(self._beacon, 2 * budget + compile_limit, compile_limit).ignoring_compilation() as clock:
            clock.start()
            self._task.certify(target_gap, budget, lambda: len(clock.pauses))
        columns = self._task.columns(target_gap) | {"optimum_time": clock.elapsed}
        return Certificate(columns, pickle.dumps(self._task.references))

    def setups(self, entry: Entry) -> list[Setup] | str:
        """The entry's set-ups, or why it has none."""
        solver, options = self._solvers[entry.solver, entry.env], pickle.loads(entry.options)
        try:
            return setups_of(solver, options, self._task, entry.dtype, entry.storage, entry.uses_defaults)
        except Refusal as refused:
            return str(refused)

    def search(
        self,
        attempt: Attempt,
        part: int,
        limits: Limits,
        memory_limit: float,
        fits: Sequence[Checkpoint],
        unreliable: Work | None,
        twin: Checkpoint | None,
    ) -> Outcome:
        asked = self._contestant(attempt, part, layout="rows")  # a copy in its layout may not be needed
        if refusal := asked.solver.refusal(asked.objective, memory_limit):
            return Outcome("skipped", refusal)
        trial = trial_for(self._task, part, self._contestant(attempt, part), limits, self._beacon)
        try:
            with self._cooled_by_failure(attempt.entry):
                found = trial.search(fits, unreliable, twin)
        except Refusal as refused:
            return Outcome("skipped", str(refused))
        self._warm.add((attempt, part))
        return found

    def repeat(self, attempt: Attempt, part: int, limits: Limits, work: Work) -> Repeat:
        warnings.simplefilter("ignore")  # the search has logged them, and printing would be on the clock
        trial = trial_for(self._task, part, self._contestant(attempt, part), limits, self._beacon)
        with self._cooled_by_failure(attempt.entry):
            if (attempt, part) not in self._warm:  # the search was in a process that has since died
                trial.warm_up()
                if work.time < BRIEF:
                    trial.repeat(work)
                self._warm.add((attempt, part))
            return trial.repeat(work)

    def score(self, iterates: Sequence[Array], points: Sequence[int | None]) -> Scored:
        model = Model(self._task.parts, self._task.parts[0].y, iterates)
        return Scored(
            self._task.scores(iterates, points, self._registry.metrics), model.coef, model.intercept
        )

    def grid(self, paths: Sequence[tuple[float, float]]) -> CostGrid:
        assert isinstance(self._task, FitTask)
        return cost_grid(self._task, paths)

    def reference_path(self) -> ReferencePath:
        assert isinstance(self._task, PathTask)
        return reference_path(self._task)

    @contextmanager
    def _cooled_by_failure(self, entry: Entry) -> Iterator[None]:
        """A failure ends a program, and the one that takes its place needs a warm-up for every set-up."""
        try:
            yield
        except BaseException:
            if entry.is_program:
                self._warm = {(done, part) for done, part in self._warm if done.entry.solver != entry.solver}
            raise

    def _contestant(self, attempt: Attempt, part: int, layout: str | None = None) -> Contestant:
        """Its objective shares nothing with any other but memory that cannot be written."""
        entry, setup = attempt.entry, attempt.setup
        solver = self._solvers[entry.solver, entry.env]
        return contestant_for(
            self._task,
            part,
            solver,
            setup.options(pickle.loads(entry.options)),
            self._stored(setup.storage, layout or solver.layout),
            draw=attempt.draw,
            uses_defaults=entry.uses_defaults,
            forget=self._first_states[entry.solver, entry.env].restore,
            ends_along_path=setup.ends_along_path,
        )

    def _stored(self, storage: str | None, layout: str) -> Stored:
        """Each copy of X is made once on a host, in a file that all of its workers map."""
        objective = self._task.parts[0]
        as_loaded = "sparse" if objective.is_sparse else "dense"
        if (storage or as_loaded, layout) == (as_loaded, "rows"):
            return Stored(self._rows.load().X)
        name = f"{storage or as_loaded}-{layout}"
        if name not in self._copies:
            if not (self._data / name).exists():
                share(stored(objective, storage, layout), self._data / name)
            self._copies[name] = Shared(self._data / name)
        return self._copies[name].load()


def _in_env(solver: Solver, env: str) -> Solver:
    """A program runs under the environment's interpreter. Any other solver has a whole worker there."""
    return replace(solver, env=env) if env and isinstance(solver, ProgramSolver) else solver
