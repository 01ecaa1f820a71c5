"""Which reader takes which file."""

import re
from contextlib import ExitStack
from importlib import import_module
from typing import Any

from logitbench.datasets.formats.file import DataFile
from logitbench.datasets.spec import SUFFIXES, DatasetSpec, Format
from logitbench.errors import InputError

_READERS = {  # each format's module and function
    "csv": ("delimited", "read"),
    "xlsx": ("workbook", "read"),
    "parquet": ("columnar", "read_parquet"),
    "feather": ("columnar", "read_feather"),
    "stata": ("statistical", "read_stata"),
    "sas": ("statistical", "read_sas"),
    "arff": ("arff", "read"),
    "libsvm": ("libsvm", "read_together"),
    "npz": ("npz", "read"),
}
_HEAD_SIZE = 1 << 18
_ARFF_LINE = re.compile(r"^[ \t]*@(relation|attribute)\s", re.IGNORECASE | re.MULTILINE)
_LIBSVM_LINE = re.compile(
    r"^[ \t]*[-+.,\w]+[ \t]+(qid:\d+[ \t]+)?\d+:[^\s,;:]+([ \t]+\d+:|[ \t]*(#|$))", re.MULTILINE
)


def read_files(spec: DatasetSpec, open_files: ExitStack, progress: bool) -> tuple[Any, Any]:
    """The training file's rows, and the test file's or None."""
    files = [
        DataFile(path, open_files, encoding=spec.encoding, member=member, progress=progress)
        for path, member in ((spec.path, spec.member), (spec.test_path, spec.test_member))
        if path
    ]
    formats = [spec.format or _format_of(file) for file in files]
    if set(formats) == {"libsvm"}:
        parts = _reader("libsvm")(files, spec)
    elif "libsvm" in formats:
        raise InputError(f"{files[0]} and {files[1]}: either both are LIBSVM files or neither is")
    else:
        parts = [_reader(name)(file, spec) for name, file in zip(formats, files, strict=True)]
    if type(parts[0]) is not type(parts[-1]):
        raise InputError(f"{files[0]} and {files[1]}: one is a table and the other a matrix")
    return parts[0], parts[1] if spec.test_path else None


def _reader(name: str) -> Any:
    module, function = _READERS[name]
    return getattr(import_module(f"{__package__}.{module}"), function)


def _format_of(file: DataFile) -> Format:
    if known := SUFFIXES.get(file.ending):
        return known
    with file.text() as stream:
        head = stream.read(_HEAD_SIZE)
    if _ARFF_LINE.search(head):
        return "arff"
    return "libsvm" if _LIBSVM_LINE.search(head) else "csv"
