"""One problem as a program sees it: the settings and binary files that go in, and those that come back."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zlib import crc32

import numpy as np
from scipy import sparse

from logitbench.contract import Refusal
from logitbench.errors import InputError
from logitbench.kernels.threads import thread_limit
from logitbench.programs.caching import check_with_controls, is_suspect
from logitbench.programs.connection import Connection, Timed, connect
from logitbench.programs.errors import ProgramError

if TYPE_CHECKING:
    from logitbench.problem import Array, Indices, Objective

DOUBLE, INTEGER = np.dtype("<f8"), np.dtype("<i4")

BRIEF_SECONDS = 0.015  # in a longer fit, cold processor caches cost under 2%
WARM_FITS = 2  # in a row, of which the last is timed
LEAST_WARM_SHARE = 0.7  # of the cold time; a greater gain may come from work that the program has kept


@dataclass(eq=False)
class Job:
    command: Sequence[str]
    objective: Objective
    options: Mapping[str, Any]
    layout: str
    dtype: str
    alphas: Array | None = None
    fold_of_row: Indices | None = None
    threads: int = field(default_factory=thread_limit)
    _checksum: int = field(default=0, init=False)

    def load(self) -> Connection:
        """The program, holding this problem. It holds one at a time, and another may have come between."""
        program = connect(self.command, self.threads)
        if program.loaded is not self:
            program.loaded = None
            settings = self._settings()
            self._checksum = crc32(repr(settings).encode())
            try:
                for name, array in self._arrays().items():
                    array.tofile(program.folder / name)
                    self._checksum = crc32(np.ascontiguousarray(array).data, self._checksum)
                program.ask("load", settings)
            finally:
                _empty(program.folder)
            program.loaded = self
        return program

    def fit(self, level: float | None) -> Timed:
        timed = self.fit_once(level)
        program = self.load()
        key = self._checksum, level
        if is_suspect(program.first_times.setdefault(key, timed.undisturbed), timed.seconds):
            check_with_controls(self, level, timed.seconds)
            program.first_times[key] = 0.0  # it is cleared of suspicion
            timed = self.fit_once(level)
        while program.clock.doubts:  # either the machine was busy or its clock is wrong; more fits will tell
            program.loaded = None
            timed = self.fit_once(level)
        return timed

    def seconds_when_warm(self, level: float | None, cold: float) -> float:
        """The time of the fit that has just taken `cold` seconds, as a loop inside the program would find it.

        Reading the problem and writing the answer empty the processor's caches, and neither comes between
        these fits.
        """
        if cold >= BRIEF_SECONDS:
            return cold
        warm = [self.fit_once(level).seconds for _ in range(WARM_FITS)]
        return max(warm[-1], LEAST_WARM_SHARE * cold)

    def fit_once(self, level: float | None) -> Timed:
        timed = self.load().timed("fit default" if level is None else f"fit {level}")
        assert timed
        return timed

    def fetch(self) -> tuple[Any, str]:
        """The latest answer, with a row for each of its iterates, and what the program said with it."""
        count = 1 if self.alphas is None else len(self.alphas)
        if self.fold_of_row is not None:
            count = count * (int(self.fold_of_row.max()) + 1) + 1
        program = self.load()
        try:
            remark = program.ask("write")
            return _read_iterates(program.folder, (count, self.objective.size)), remark
        finally:
            _empty(program.folder)

    def disguised(self, shift: int) -> Job:
        """A job of the same work: the rows are rotated by `shift`, and the classes reversed."""
        order = np.roll(np.arange(self.objective.n_samples), shift)
        rotated = self.objective.on_rows(order)
        folds = None if self.fold_of_row is None else self.fold_of_row[order]
        return replace(self, objective=rotated.fresh(y=rotated.n_classes - 1 - rotated.y), fold_of_row=folds)

    def _settings(self) -> dict[str, str]:
        objective = self.objective
        storages = ("csr", "csc") if objective.is_sparse else ("rows", "columns")
        settings = {
            "task": "fit" if self.alphas is None else "path" if self.fold_of_row is None else "cv",
            "n": objective.n_samples,
            "p": objective.n_features,
            "classes": objective.n_classes,
            "storage": storages[0] if self.layout == "rows" else storages[1],
            "dtype": self.dtype,
            "intercept": objective.fit_intercept,
            "alpha": objective.alpha,
            "l1_ratio": objective.l1_ratio,
            "seed": (objective.seed or 0) % 2**31,
            "threads": self.threads,
            **{f"option.{name}": value for name, value in self.options.items()},
        }
        return {name: _as_text(name, value) for name, value in settings.items()}

    def _arrays(self) -> dict[str, Any]:
        objective = self.objective
        X, real = objective.X, np.dtype(self.dtype).newbyteorder("<")
        arrays = {
            "y": objective.y.astype(INTEGER),
            "weights": objective.sample_weight.astype(DOUBLE),
            "start": objective.start().astype(DOUBLE),
        }
        if not objective.is_sparse:
            arrays["X"] = X.ravel("C" if self.layout == "rows" else "F").astype(real, copy=False)
        elif X.nnz > np.iinfo(INTEGER).max:
            raise Refusal("The data has more non-zeros than a program's 32-bit indices can count.")
        else:
            X = X.tocsr() if self.layout == "rows" else X.tocsc()
            arrays["X"] = X.data.astype(real, copy=False)
            arrays["X.indices"] = X.indices.astype(INTEGER, copy=False)
            arrays["X.starts"] = X.indptr.astype(INTEGER, copy=False)
        if self.alphas is not None:
            arrays["alphas"] = np.asarray(self.alphas, DOUBLE)
        if self.fold_of_row is not None:
            arrays["folds"] = self.fold_of_row.astype(INTEGER)
        return arrays


def _as_text(name: str, value: Any) -> str:
    text = str(int(value) if isinstance(value, bool) else value)
    if not text.isprintable():
        raise InputError(f"{name} is {value!r}; a program can be given only one line of printable text")
    return text


def _empty(folder: Path) -> None:
    """A stale file must not pass for an answer, and a copy of the data must not outlast its use."""
    for file in folder.glob("*"):
        if file.is_file():
            file.unlink()


def _read_iterates(folder: Path, shape: tuple[int, int]) -> Any:
    if not (folder / "w").exists():
        raise ProgramError("the program answered 'write' without writing the file w")
    if not (folder / "w.starts").exists():
        written, expected = (folder / "w").stat().st_size, shape[0] * shape[1]
        if written != expected * DOUBLE.itemsize:
            raise ProgramError(
                f"the program wrote a w of the wrong size: {written / DOUBLE.itemsize:,g} numbers, "
                f"not {expected:,}"
            )
        return np.fromfile(folder / "w", DOUBLE).reshape(shape)
    try:
        indices, starts = (np.fromfile(folder / name, INTEGER) for name in ("w.indices", "w.starts"))
        iterates = sparse.csr_array((np.fromfile(folder / "w", DOUBLE), indices, starts), shape=shape)
        iterates.check_format()
    except (ValueError, OSError) as error:
        raise ProgramError(
            f"the program wrote a sparse w that is not {shape[0]:,} by {shape[1]:,}: {error}"
        ) from None
    return iterates
