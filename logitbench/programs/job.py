"""One problem as a program sees it: the settings and binary files that go in, and those that come back."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse
from threadpoolctl import ThreadpoolController

from logitbench.contract import Refusal
from logitbench.errors import InputError
from logitbench.programs.connection import Connection, connect
from logitbench.programs.errors import ProgramError

if TYPE_CHECKING:
    from logitbench.problem import Array, Indices, Objective

DOUBLE, INTEGER = np.dtype("<f8"), np.dtype("<i4")


@cache
def _thread_pools() -> list[Any]:
    return list(ThreadpoolController().lib_controllers)


def allowed_threads() -> int:
    """The limit that this process works under, however that was set."""
    limits = [pool.num_threads for pool in _thread_pools()]
    return min(limits) if limits else int(os.environ.get("OMP_NUM_THREADS", "1"))


class Job:
    def __init__(
        self,
        command: Sequence[str],
        objective: Objective,
        options: Mapping[str, Any],
        *,
        layout: str,
        dtype: str,
        alphas: Array | None = None,
        fold_of_row: Indices | None = None,
    ) -> None:
        self._command, self._objective, self._options, self._dtype = command, objective, options, dtype
        self._alphas, self._fold_of_row = alphas, fold_of_row
        self._by_rows = layout == "rows"
        self._threads = allowed_threads()

    def load(self) -> Connection:
        """The program, holding this problem. It holds one at a time, and another may have come between."""
        program = connect(self._command, self._threads)
        if program.loaded is not self:
            program.loaded = None
            try:
                for name, array in self._arrays().items():
                    array.tofile(program.folder / name)
                program.ask("load", self._settings())
            finally:
                _empty(program.folder)
            program.loaded = self
        return program

    def fit(self, level: float | None) -> tuple[float, int | None]:
        """The seconds to charge, and the iterations."""
        program = self.load()
        request = "fit default" if level is None else f"fit {level!r}"
        timed = program.timed(request)
        while program.clock.doubts:  # either the machine was busy or its clock is wrong; more fits will tell
            timed = program.timed(request)
        assert timed
        return timed

    def fetch(self, count: int) -> tuple[Any, str]:
        """The latest answer, with a row for each of `count` iterates, and what the program said with it."""
        program = self.load()
        try:
            remark = program.ask("write")
            return _read_iterates(program.folder, (count, self._objective.size)), remark
        finally:
            _empty(program.folder)

    def _settings(self) -> dict[str, str]:
        objective = self._objective
        storages = ("csr", "csc") if objective.is_sparse else ("rows", "columns")
        settings = {
            "task": "fit" if self._alphas is None else "path" if self._fold_of_row is None else "cv",
            "n": objective.n_samples,
            "p": objective.n_features,
            "classes": objective.n_classes,
            "storage": storages[0] if self._by_rows else storages[1],
            "dtype": self._dtype,
            "intercept": objective.fit_intercept,
            "alpha": objective.alpha,
            "l1_ratio": objective.l1_ratio,
            "seed": (objective.seed or 0) % 2**31,
            "threads": self._threads,
            **{f"option.{name}": value for name, value in self._options.items()},
        }
        return {name: _as_text(name, value) for name, value in settings.items()}

    def _arrays(self) -> dict[str, Any]:
        objective = self._objective
        X, real = objective.X, np.dtype(self._dtype).newbyteorder("<")
        arrays = {
            "y": objective.y.astype(INTEGER),
            "weights": objective.sample_weight.astype(DOUBLE),
            "start": objective.start().astype(DOUBLE),
        }
        if not objective.is_sparse:
            arrays["X"] = X.ravel("C" if self._by_rows else "F").astype(real, copy=False)
        elif X.nnz > np.iinfo(INTEGER).max:
            raise Refusal("The data has more non-zeros than a program's 32-bit indices can count.")
        else:
            X = X.tocsr() if self._by_rows else X.tocsc()
            arrays["X"] = X.data.astype(real, copy=False)
            arrays["X.indices"] = X.indices.astype(INTEGER, copy=False)
            arrays["X.starts"] = X.indptr.astype(INTEGER, copy=False)
        if self._alphas is not None:
            arrays["alphas"] = np.asarray(self._alphas, DOUBLE)
        if self._fold_of_row is not None:
            arrays["folds"] = self._fold_of_row.astype(INTEGER)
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


def dense_row(iterates: Any, index: int) -> Array:
    return iterates[[index]].toarray()[0] if sparse.issparse(iterates) else iterates[index]


def split_path(iterates: Any, objective: Objective) -> tuple[Any, Array]:
    """The coefficients, still sparse if they were, and the intercepts."""
    coefs, intercepts = iterates[:, : objective.n_coefficients], iterates[:, objective.n_coefficients :]
    return coefs, intercepts.toarray() if sparse.issparse(intercepts) else intercepts
