"""What a worker can be asked to do. It holds the plugins and one problem."""

import pickle
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from logitbench.contract import Refusal
from logitbench.optimum import Optimum, certify_optimum
from logitbench.problem import Array, Objective
from logitbench.results.reading import CostGrid
from logitbench.runner import provenance
from logitbench.runner.beacon import Beacon
from logitbench.runner.messages import Certificate, Entry, Inventory, Problem
from logitbench.runner.plugins import PluginBundle
from logitbench.runner.scoring import cost_grid, final_scores
from logitbench.runner.shared import Shared, share
from logitbench.trial import Checkpoint, Clock, Limits, Outcome, Repeat, Trial
from logitbench.trial.judge import Judge


class Bench:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._beacon = Beacon(folder)
        self._inventory: Inventory | None = None

    def load_plugins(self, plugins: PluginBundle, solvers: Sequence[str]) -> Inventory:
        if self._inventory is None:  # a worker serves one command, so they never change
            self._registry = plugins.load(self._folder / "plugins")
            present = [self._registry.solvers[name] for name in solvers if name in self._registry.solvers]
            packages, digests = provenance.core_packages(), {}
            extras = {module for solver in self._registry.solvers.values() for module in solver.requires}
            for solver in present:
                digests[solver.name], used = provenance.solver_provenance(
                    solver, extras, plugins.objects.get(solver.name, b"")
                )
                packages |= used
            self._inventory = Inventory(
                provenance.host_name(),
                provenance.describe_machine(),
                packages,
                provenance.core_digest(),
                digests,
                {solver.name: solver.ladder for solver in present},
                self._registry.faults,
            )
        return self._inventory

    def open_problem(self, problem: Problem, data: Path, optima: Sequence[bytes]) -> None:
        """`optima` are those of `certify`, or none if it is yet to be called."""
        self._problem, self._data = problem, data
        self._layouts = {"rows": Shared(data / "rows")}
        self._warm: set[tuple[Entry, int]] = set()
        train, test = self._layouts["rows"].load(), Shared(data / "test").load()
        whole = self._whole(train)
        alpha, l1_ratio = whole.strength(**problem.strength, ovr=problem.multiclass == "ovr")
        self._strength: dict[str, Any] = {"alpha": alpha, "l1_ratio": l1_ratio}
        self._labels = (whole.y, test[1] if test else None)
        self._train = self._parts(whole.fresh(alpha=alpha, l1_ratio=l1_ratio))
        self._test = self._parts(self._whole(test)) if test else []
        self._optima: list[Optimum] = [pickle.loads(optimum) for optimum in optima]
        if self._optima:  # the judge's kernels must not be loaded at some solver's expense
            self._judge(0).score(self._train[0].zeros() + 1, 0.0, 0, 0.0)

    def certify(self, target_gap: float, budget: float, compile_limit: float) -> Certificate:
        optima: list[Optimum] = []
        with Clock(self._beacon, 2 * budget + compile_limit, compile_limit).ignoring_compilation() as clock:
            for left, part in zip(range(len(self._train), 0, -1), self._train, strict=True):
                share_of_budget = max(budget - clock.elapsed, 0.1 * budget) / left
                for _ in range(2):
                    compilations = len(clock.pauses)
                    clock.start()
                    optimum = certify_optimum(
                        part.fresh(), target_gap=target_gap, time_budget=share_of_budget
                    )
                    clock.stop()
                    if optimum.is_certified(target_gap) or len(clock.pauses) == compilations:
                        break  # or else compiling may have eaten its budget
                optima.append(optimum)
        separations = {optimum.separation for optimum in optima}
        columns = {
            **self._strength,
            "optimum": sum(optimum.cost for optimum in optima),
            "optimum_error": sum(optimum.error for optimum in optima),
            "lower_bound": sum(optimum.lower_bound for optimum in optima),
            "null_cost": sum(optimum.null_cost for optimum in optima),
            "certified": all(optimum.is_certified(target_gap) for optimum in optima),
            "separation": separations.pop() if len(separations) == 1 else "quasi",
        }
        return Certificate(columns, [pickle.dumps(optimum) for optimum in optima])

    def search(
        self,
        entry: Entry,
        part: int,
        limits: Limits,
        memory_limit: float,
        fits: Sequence[Checkpoint],
        unreliable: Checkpoint | None,
    ) -> Outcome:
        solver = self._registry.solvers[entry.solver]
        if refusal := solver.refusal(self._objective("rows", part), memory_limit):
            return Outcome("skipped", refusal)
        try:
            found = self._trial(entry, part, limits).search(fits, unreliable)
        except Refusal as refused:
            return Outcome("skipped", str(refused))
        self._warm.add((entry, part))
        return found

    def repeat(
        self, entry: Entry, part: int, limits: Limits, found: Checkpoint, steps: Sequence[int]
    ) -> Repeat:
        warnings.simplefilter("ignore")  # the search has logged them, and printing would be on the clock
        trial = self._trial(entry, part, limits)
        if (entry, part) not in self._warm:  # the search was in a worker that has since died
            trial.warm_up()
            trial.repeat(found)
            self._warm.add((entry, part))
        return trial.repeat(found, steps)

    def score(self, iterates: Sequence[Array]) -> dict[str, float | None]:
        return final_scores(self._train, self._test, self._labels, iterates, self._registry.metrics)

    def grid(self, paths: Sequence[tuple[float, float]]) -> CostGrid:
        return cost_grid(self._train[0], self._optima[0].w, paths)

    def _trial(self, entry: Entry, part: int, limits: Limits) -> Trial:
        solver = self._registry.solvers[entry.solver]
        objective = self._objective(solver.layout, part)
        return Trial(solver, pickle.loads(entry.options), objective, self._judge(part), limits, self._beacon)

    def _judge(self, part: int) -> Judge:
        return Judge(self._train[part], self._optima[part], self._test[part] if self._test else None)

    def _objective(self, layout: str, part: int) -> Objective:
        """An objective that shares nothing with any other but memory that cannot be written."""
        if layout not in self._layouts:
            if not (self._data / layout).exists():
                rows = self._layouts["rows"].load()
                share((self._whole(rows).fresh(layout=layout).X, *rows[1:]), self._data / layout)
            self._layouts[layout] = Shared(self._data / layout)
        return self._parts(self._whole(self._layouts[layout].load(), **self._strength))[part]

    def _whole(self, rows: tuple[Any, Any, Any], **strength: Any) -> Objective:
        X, y, weights = rows
        problem = self._problem
        return Objective(
            X,
            y,
            sample_weight=weights,
            fit_intercept=problem.fit_intercept,
            n_classes=problem.n_classes,
            seed=problem.seed,
            **strength,
        )

    def _parts(self, whole: Objective) -> list[Objective]:
        return whole.one_vs_rest() if self._problem.multiclass == "ovr" else [whole]
