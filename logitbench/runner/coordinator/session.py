"""One command's run from start to finish: its processes, its data and its folder."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from logitbench.datasets import Dataset
from logitbench.errors import InputError
from logitbench.registry import Registry
from logitbench.results import read_run
from logitbench.results.format import SUITE_FILE
from logitbench.results.writing import ResultsWriter, locked, new_folder, refuse_results_in
from logitbench.runner.coordinator.backend import Backend, LocalBackend
from logitbench.runner.coordinator.dispatch import Coordinator
from logitbench.runner.coordinator.display import Display
from logitbench.runner.coordinator.inputs import Inputs
from logitbench.runner.coordinator.record import run_record
from logitbench.runner.messages import Entry, Settings
from logitbench.runner.plugins import PluginBundle, pickled
from logitbench.suite import Suite
from logitbench.trial import Limits

RESULTS_ROOT = Path("results")


@dataclass(frozen=True)
class Session:
    """Where a run's work is done, and where its results go."""

    registry: Registry
    display: Display
    out: Path | None = None
    resume: Path | None = None
    jobs: int = 1
    scheduler: Any = None  # an address, or a Dask client

    def __post_init__(self) -> None:
        if self.out and self.resume and self.out.resolve() != self.resume.resolve():
            raise InputError("give --out or --resume, not both: a resumed run adds to its own folder")
        if self.jobs < 1:
            raise InputError(f"jobs is {self.jobs}; it must be at least 1")
        if self.jobs > 1 and self.scheduler is not None:
            raise InputError("give --jobs or --scheduler, not both: a cluster runs a problem on each worker")
        if self.resume:
            read_run(self.resume)
        elif self.out:
            refuse_results_in(self.out)

    def run(
        self, suite: Suite, loaded: Mapping[str, Dataset] | None = None, saves_suite: bool = False
    ) -> Path:
        """Measure what the folder lacks, and return the folder."""
        settings = _settings(suite, self.registry)
        with closing(self._backend(suite)) as backend:  # first, so that workers import while the data loads
            inputs = Inputs(suite, self.registry, self.display, loaded)
            folder = self.resume or self.out or new_folder(RESULTS_ROOT, suite.name)
            folder.mkdir(parents=True, exist_ok=True)
            with locked(folder):
                if not self.resume:
                    refuse_results_in(folder)  # again, now that nobody else can write to it
                    if saves_suite:
                        with (folder / SUITE_FILE).open("x", encoding="utf-8") as file:
                            file.write(suite.to_yaml())
                run = run_record(
                    suite, self.registry, inputs.records, read_run(folder) if self.resume else {}
                )
                try:
                    writer = ResultsWriter(folder, run, [f"test_{name}" for name in self.registry.metrics])
                    Coordinator(settings, backend, writer, run, self.display).run(inputs)
                except KeyboardInterrupt:
                    self.display.say(_how_to_resume(folder))
                    raise
                except OSError as error:
                    raise InputError(f"the run had to stop: {error}. {_how_to_resume(folder)}") from error
        return folder

    def _backend(self, suite: Suite) -> Backend:
        if self.scheduler is not None:
            from logitbench.runner.coordinator.cluster import ClusterBackend

            cluster = ClusterBackend(self.scheduler)
            if cluster.has_room() and not cluster.jobs:
                self.display.say("The cluster has no worker yet; waiting for one.")
            return cluster
        return LocalBackend(self._affordable_jobs(suite) if self.jobs > 1 else 1, suite.threads)

    def _affordable_jobs(self, suite: Suite) -> int:
        from joblib import cpu_count  # it heeds affinity and a container's quota

        wanted, room = min(self.jobs, len(suite.problems())), max(cpu_count() // suite.threads, 1)
        if room < wanted:
            self.display.say(f"Running {room} at a time, not {wanted}: there are no cores for more.")
        return min(wanted, room)


def _how_to_resume(folder: Path) -> str:
    return f"Finished runs are saved; to go on, add --resume {folder}"


def _settings(suite: Suite, registry: Registry) -> Settings:
    entries = [
        Entry(spec.name, spec.params, pickled(spec.options, spec.label), registry.solvers[spec.name].timing)
        for spec in suite.solvers
    ]
    return Settings(
        entries,
        PluginBundle.of(registry, {spec.name for spec in suite.solvers}),
        Limits(suite.target_gap, suite.timeout, suite.warmup_timeout, suite.max_iter),
        suite.optimum_timeout,
        suite.repeats,
        suite.threads,
        suite.memory_limit,
    )
