"""Reads the .npz files of a results folder."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from logitbench.errors import InputError
from logitbench.results.format import COEFFICIENTS_FOLDER


def read_arrays(folder: Path, cell: str, names: Iterable[str]) -> dict[str, Any]:
    """Those of `names` that are in the file named in a row's `coefficients`; none if it has gone."""
    file = folder / COEFFICIENTS_FOLDER / Path(cell).name
    return _read(file, names) if cell and file.is_file() else {}


def read_by_problem(
    folder: Path, problems: Collection[str], names: Iterable[str]
) -> dict[str, dict[str, Any]]:
    """The arrays in a folder that has a file for each problem."""
    files = (_read(file, ["problem", *names]) for file in sorted(folder.glob("*.npz")))
    by_problem = {str(arrays.pop("problem")): arrays for arrays in files}
    return {problem: arrays for problem, arrays in by_problem.items() if problem in problems}


def _read(file: Path, names: Iterable[str]) -> dict[str, Any]:
    import numpy as np

    try:
        with np.load(file) as saved:
            return {name: saved[name][()] for name in names if name in saved}
    except (OSError, ValueError, EOFError, BadZipFile) as error:
        raise InputError(f"{file} cannot be read: {error}") from None
