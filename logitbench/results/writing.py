"""Writes a results folder so that it is whole at every moment."""

from __future__ import annotations

import io
import json
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from hashlib import sha256
from itertools import count
from pathlib import Path
from time import monotonic
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from logitbench.errors import InputError
from logitbench.results import format as names
from logitbench.results.curves import Curve, current_curves, journal_line, schema
from logitbench.results.format import COLUMNS, KEY, Key
from logitbench.results.paths import ReferencePath
from logitbench.results.planes import Plane
from logitbench.results.reading import CostGrid
from logitbench.results.table import header_line, read_columns, read_rows, row_line

_RESULTS = (names.RUN_FILE, names.TABLE_FILE, names.CURVES_FILE, names.JOURNAL_FILE, "report.html")
_SYNC_SECONDS = 1.0  # a power cut can cost this much; a killed process costs nothing


def new_folder(root: Path, suite_name: str) -> Path:
    """Make `root/<suite>/<UTC time>`, with a number added if that is taken."""
    stem = datetime.now(UTC).strftime("%Y-%m-%dT%H-%M-%SZ")
    numbers = count(2)
    folder = root / _file_name(suite_name) / stem
    folder.parent.mkdir(parents=True, exist_ok=True)
    while True:
        try:
            folder.mkdir()
        except FileExistsError:
            folder = folder.with_name(f"{stem}-{next(numbers)}")
        else:
            return folder


def refuse_results_in(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, not a folder")
    if found := next((name for name in _RESULTS if (folder / name).exists()), None):
        raise InputError(
            f"{folder} already holds results ({found}); name another, or add to it with --resume"
        )


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold `folder` against other runs. The system lets go of it when a process dies."""
    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise InputError(f"another run is writing to {folder}") from None
    try:
        yield
    finally:
        lock.release()


def key_of(row: Mapping[str, Any]) -> Key:
    return tuple(row[name] for name in KEY)


class ResultsWriter:
    """Adds to a folder that the caller has locked."""

    def __init__(self, folder: Path, run: Mapping[str, Any], extra_columns: Iterable[str] = ()) -> None:
        self.folder = folder
        self._table = names.table_file(folder)
        self._synced = monotonic()
        is_new = not self._table.exists()
        self._columns = list(
            dict.fromkeys([*COLUMNS, *([] if is_new else read_columns(self._table)), *extra_columns])
        )
        self.save_run(run)  # first: with this file alone, the folder opens and resumes
        self._rewrite([] if is_new else self.rows())  # also drops a line that was cut short

    @property
    def is_locked_out(self) -> bool:
        """Whether another program, such as Excel on Windows, has kept the rows out of their usual file."""
        return self._table.name == names.PENDING_FILE

    def rows(self) -> Iterator[dict[str, Any]]:
        return read_rows(self._table)

    def save_run(self, run: Mapping[str, Any]) -> None:
        text = json.dumps({"format_version": names.FORMAT_VERSION, **run}, indent=1, default=repr)
        with _replacing(self.folder / names.RUN_FILE) as file:
            file.write(text.encode() + b"\n")

    def add(
        self, row: Mapping[str, Any], curve: Curve, output: str = "", arrays: Mapping[str, Any] | None = None
    ) -> None:
        """Save a finished run. Its row goes last, so a row always has its curve, its log and its model."""
        key = key_of(row)
        stem = f"{_file_name(row['solver'])}-{_digest(key)}"
        if output:
            log = f"{names.LOGS_FOLDER}/{stem}.log"
            with _replacing(self.folder / log) as file:
                file.write(output.encode("utf-8", errors="backslashreplace"))
            row = {**row, "log": log}
        if arrays:
            row = {**row, "coefficients": f"{names.COEFFICIENTS_FOLDER}/{stem}.npz"}
            _save_arrays(self.folder / row["coefficients"], arrays, sync=False)
        sync = monotonic() - self._synced > _SYNC_SECONDS
        _append(self.folder / names.JOURNAL_FILE, journal_line(key, curve), sync)
        try:
            _append(self._table, row_line(self._columns, row), sync)
        except PermissionError:
            self._rewrite([*self.rows(), row])
        if sync:
            self._synced = monotonic()

    def supersede(self, keys: Collection[Key]) -> None:
        """Move rows out of the table, into a file that no report reads."""
        file = self.folder / names.SUPERSEDED_FILE
        stale = [row for row in self.rows() if key_of(row) in keys]
        if file.exists() and read_columns(file) == list(COLUMNS):
            _append(file, b"".join(row_line(list(COLUMNS), row) for row in stale), sync=True)
        else:  # it is new, or has the columns of an older format
            stale = [*(read_rows(file) if file.exists() else ()), *stale]
            with _replacing(file) as replacement:
                replacement.write(header_line(list(COLUMNS)))
                replacement.writelines(row_line(list(COLUMNS), row) for row in stale)
        self._rewrite(row for row in self.rows() if key_of(row) not in keys)

    def amend(self, problem: str, columns: Mapping[str, Any]) -> None:
        self._rewrite({**row, **columns} if row["problem"] == problem else row for row in self.rows())

    def save_grid(self, problem: str, grid: CostGrid) -> None:
        file = self.folder / names.GRIDS_FOLDER / f"{_digest(problem)}.npz"
        _save_arrays(file, {"problem": problem, **grid._asdict()})

    def save_path(self, problem: str, path: ReferencePath) -> None:
        file = self.folder / names.PATHS_FOLDER / f"{_digest(problem)}.npz"
        _save_arrays(file, {"problem": problem, **path._asdict()})

    def save_plane(self, problem: str, plane: Plane) -> None:
        file = self.folder / names.PLANES_FOLDER / f"{_digest(problem)}.npz"
        _save_arrays(file, {"problem": problem, **plane._asdict()})

    def finish(self, position: Callable[[Key], Any]) -> None:
        """Sort the table by `position`, and move the journal into the Parquet file."""
        import pyarrow.parquet as pq

        lines = {key_of(row): row_line(self._columns, row) for row in self.rows()}
        self._write_table(lines[key] for key in sorted(lines, key=position))
        with (
            _replacing(self.folder / names.CURVES_FILE) as file,
            pq.ParquetWriter(file, schema(), compression="zstd") as parquet,
        ):
            for batch in current_curves(self.folder, lines):
                parquet.write_batch(batch)
        (self.folder / names.JOURNAL_FILE).unlink(missing_ok=True)

    def _rewrite(self, rows: Iterable[Mapping[str, Any]]) -> None:
        self._write_table(row_line(self._columns, row) for row in rows)

    def _write_table(self, lines: Iterable[bytes]) -> None:
        """Through the stand-in, which is left in use if the table cannot be replaced."""
        pending = self.folder / names.PENDING_FILE
        with _replacing(pending) as file:
            file.write(header_line(self._columns))
            file.writelines(lines)
        try:
            self._table = pending.replace(self.folder / names.TABLE_FILE)
        except PermissionError:
            self._table = pending


def _save_arrays(path: Path, arrays: Mapping[str, Any], sync: bool = True) -> None:
    import numpy as np

    with _replacing(path, sync) as file:
        np.savez_compressed(file, **arrays)


@contextmanager
def _replacing(path: Path, sync: bool = True) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole."""
    path.parent.mkdir(exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            if sync:
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _append(path: Path, data: bytes, sync: bool) -> None:
    """Add all of `data` to the file, or none of it."""
    with io.FileIO(path, "a") as file:
        size = file.tell()
        try:
            while data:
                data = data[file.write(data) :]
        except BaseException:
            file.truncate(size)
            raise
        if sync:
            os.fsync(file.fileno())


def _file_name(text: str) -> str:
    return re.sub(r"[^\w-]+", "_", text)[:50] or "_"


def _digest(value: object) -> str:
    return sha256(ascii(value).encode()).hexdigest()[:12]
