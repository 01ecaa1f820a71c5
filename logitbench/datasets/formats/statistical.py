"""Stata and SAS files, which pandas reads."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from logitbench.datasets.formats.file import DataFile
from logitbench.datasets.spec import DatasetSpec
from logitbench.datasets.tables.frames import table_of_frame
from logitbench.datasets.tables.table import Table
from logitbench.errors import InputError

_XPORT_START = b"HEADER RECORD"
_XPORT_ZERO = 16.0**-65  # what pandas makes of a zero in a SAS transport file


def read_stata(file: DataFile, spec: DatasetSpec) -> Table:
    def load() -> pd.DataFrame:
        with file.binary.open("rb") as stream:
            return pd.read_stata(stream)

    return _read(file, "Stata", load)


def read_sas(file: DataFile, spec: DatasetSpec) -> Table:
    def load() -> pd.DataFrame:
        with file.binary.open("rb") as stream:
            is_transport = stream.read(len(_XPORT_START)) == _XPORT_START
            stream.seek(0)
            if not is_transport:
                return pd.read_sas(stream, format="sas7bdat", encoding=spec.encoding or "infer")
            frame = pd.read_sas(stream, format="xport", encoding=spec.encoding or "cp1252")
            return frame.replace(_XPORT_ZERO, 0.0)

    return _read(file, "SAS", load)


def _read(file: DataFile, form: str, load: Callable[[], pd.DataFrame]) -> Table:
    try:
        frame = load()
    except InputError:
        raise
    except Exception as error:  # on a damaged file, pandas lets through whatever its parsing trips over
        raise InputError(f"{file}: cannot read it as a {form} file: {error}") from None
    table = table_of_frame(frame, str(file))
    table.columns = [
        replace(column, declared="text") if column.words is not None and not column.declared else column
        for column in table.columns
    ]
    table.notes = [*file.notes, f"Read as a {form} file."]
    return table
