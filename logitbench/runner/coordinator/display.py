"""What a run says while it goes: the notes on its data, and a progress bar."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from logitbench.results.format import SUPERSEDED_FILE

if TYPE_CHECKING:
    from rich.progress import Progress

    from logitbench.datasets import Dataset
    from logitbench.runner.messages import Name

DATASETS_DESCRIBED = 20


class Display:
    def __init__(self, say: Callable[[str], None], shows_progress: bool) -> None:
        """`say` prints one line of text that may hold anything."""
        self.say, self.shows_progress = say, shows_progress
        self._datasets = 0
        self._bar: Progress | None = None

    def dataset(self, label: str, dataset: Dataset) -> None:
        self._datasets += 1
        if self._datasets == DATASETS_DESCRIBED + 1:
            self.say("The notes on the other data sets are in run.json.")
        if self._datasets <= DATASETS_DESCRIBED:
            rows, columns = dataset.X.shape
            self.say(f"{label}: {rows:,} training rows, {columns:,} features, {len(dataset.classes)} classes")
            for note in dataset.notes:
                self.say(f"  {note}")

    def superseded(self, label: str, stale: Sequence[Name], planned: Collection[Name]) -> None:
        """Rows that are about to be measured again need no word; those that only leave the table do."""
        if gone := [solver for solver, params in stale if (solver, params) not in planned]:
            self.say(
                f"{label}: the rows of {', '.join(dict.fromkeys(gone))} are of other data, settings "
                f"or hardware, and have moved to {SUPERSEDED_FILE}. --resume alone measures them again."
            )

    @contextmanager
    def progress(self, runs: int) -> Iterator[None]:
        if not self.shows_progress:
            yield
            return
        from rich import progress
        from rich.console import Console
        from rich.table import Column

        columns = (
            progress.BarColumn(20),
            progress.MofNCompleteColumn(),
            progress.TimeElapsedColumn(),
            progress.TextColumn(
                "{task.description}", markup=False, table_column=Column(no_wrap=True, ratio=1)
            ),
        )
        # Drawing takes a core's attention, so it is done seldom.
        console = Console(stderr=True, force_jupyter=False)
        self._bar = progress.Progress(
            *columns, console=console, transient=True, expand=True, refresh_per_second=2
        )
        self._bar.add_task("starting", total=runs)
        with self._bar:
            yield
        self._bar = None

    def update(self, activity: str | None = None, finished: int = 0) -> None:
        if self._bar:
            shown = activity and "".join(filter(str.isprintable, activity))
            self._bar.update(self._bar.task_ids[0], description=shown, advance=finished)
