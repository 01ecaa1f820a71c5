"""One command's run from start to finish: its processes, its data and its folder."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from logitbench.datasets import Dataset
from logitbench.errors import InputError
from logitbench.registry import Registry
from logitbench.results import read_run
from logitbench.results.format import PENDING_FILE, TABLE_FILE
from logitbench.results.writing import ResultsWriter, locked, new_folder, refuse_results_in
from logitbench.runner.coordinator.backend import Backend, LocalBackend
from logitbench.runner.coordinator.dispatch import Coordinator
from logitbench.runner.coordinator.display import Display
from logitbench.runner.coordinator.folder import save_plugins, save_suite
from logitbench.runner.coordinator.inputs import Inputs
from logitbench.runner.coordinator.record import run_record
from logitbench.runner.coordinator.settings import settings_for
from logitbench.runner.messages import Settings
from logitbench.suite import Suite

RESULTS_ROOT = Path("results")
_LOCKED_OUT = (
    f"Another program has {TABLE_FILE} open, so the rows are in {PENDING_FILE}, where logitbench reads them. "
    "Close it and run with --resume {folder} to move them back."
)


@dataclass(frozen=True)
class Session:
    """Where a run's work is done, and where its results go."""

    registry: Registry
    display: Display
    out: Path | None = None
    resume: Path | None = None
    jobs: int = 1
    scheduler: Any = None  # an address, or a Dask client
    environments: Mapping[str, str] = field(default_factory=dict)  # the interpreter of each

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
        self,
        suite: Suite,
        loaded: Mapping[str, Dataset] | None = None,
        missing: Mapping[str, str] | None = None,
    ) -> Path:
        """Measure what the folder lacks, and return the folder.

        `loaded` are data sets that the caller has read. `missing` are peers that it left out of the suite.
        """
        settings = settings_for(suite, self.registry, self.environments)
        with closing(
            self._backend(suite, settings)
        ) as backend:  # first, so that workers import while the data loads
            inputs = Inputs(suite, self.registry, self.display, loaded)
            folder = self.resume or self.out or new_folder(RESULTS_ROOT, suite.name)
            folder.mkdir(parents=True, exist_ok=True)
            with locked(folder):
                if not self.resume:
                    refuse_results_in(folder)  # again, now that nobody else can write to it
                earlier = read_run(folder) if self.resume else {}
                run = run_record(suite, self.registry, inputs.records, dict(missing or {}), earlier)
                try:
                    writer = ResultsWriter(folder, run, [f"test_{name}" for name in self.registry.metrics])
                    save_suite(folder, run["suite_yaml"], earlier.get("suite_yaml"))
                    save_plugins(folder, settings.plugins)
                    Coordinator(settings, backend, writer, run, inputs, self.display).run()
                    if writer.is_locked_out:
                        self.display.say(_LOCKED_OUT.format(folder=folder))
                except KeyboardInterrupt:
                    self.display.say(_how_to_resume(folder))
                    raise
                except OSError as error:
                    raise InputError(f"the run had to stop: {error}. {_how_to_resume(folder)}") from error
        return folder

    def _backend(self, suite: Suite, settings: Settings) -> Backend:
        if self.scheduler is not None:
            from logitbench.runner.coordinator.cluster import ClusterBackend

            cluster = ClusterBackend(self.scheduler)
            if cluster.has_room() and not cluster.jobs:
                self.display.say("The cluster has no worker yet; waiting for one.")
            return cluster
        return LocalBackend(self._affordable_jobs(suite) if self.jobs > 1 else 1, settings)

    def _affordable_jobs(self, suite: Suite) -> int:
        from joblib import cpu_count  # it heeds affinity and a container's quota

        threads = max(spec.threads or suite.threads for spec in suite.solvers)
        wanted, room = min(self.jobs, len(suite.problems())), max(cpu_count() // threads, 1)
        if room < wanted:
            self.display.say(f"Running {room} at a time, not {wanted}: there are no cores for more.")
        return min(wanted, room)


def _how_to_resume(folder: Path) -> str:
    return f"Finished runs are saved; to go on, add --resume {folder}"
