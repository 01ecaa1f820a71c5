"""The workers that measure one problem at a time: one for each interpreter and number of threads."""

from collections.abc import Callable, Mapping
from pathlib import Path

from logitbench.runner.host.process import Worker
from logitbench.runner.messages import Inventory, Place


class Crew:
    def __init__(
        self, folder: Path, first: Place, variables: Mapping[str, str], tell_guard: Callable[[str], None]
    ) -> None:
        """The `first` worker starts now, and the others when they are first asked for."""
        folder.mkdir()
        self._folder, self._variables, self._tell_guard = folder, variables, tell_guard
        self.inventories: dict[Place, Inventory] = {}  # taken once, as that starts each program
        self._workers: dict[Place, Worker] = {}
        self.worker(first)

    def worker(self, place: Place) -> Worker:
        if place not in self._workers:
            folder = self._folder / str(len(self._workers))
            self._workers[place] = Worker(folder, place, self._variables, self._tell_guard)
        return self._workers[place]

    def close(self) -> None:
        for worker in self._workers.values():
            worker.close()
