"""One reader for each file format. Each gives `Arrays` or a `Table`, and is imported only when needed."""

import re
from contextlib import ExitStack
from importlib import import_module
from typing import Any

from logitbench.datasets.formats.file import DataFile
from logitbench.datasets.spec import SUFFIXES, DatasetSpec, Format, plain_suffix
from logitbench.errors import InputError

_MODULES = {"csv": "delimited", "xlsx": "workbook"}
_LIBSVM_LINE = re.compile(
    r"^[ \t]*[-+.,\w]+[ \t]+(qid:\d+[ \t]+)?\d+:[^\s,;:]+([ \t]+\d+:|[ \t]*(#|$))", re.MULTILINE
)


def read_files(spec: DatasetSpec, open_files: ExitStack, progress: bool) -> tuple[Any, Any]:
    """The training file's rows, and the test file's or None."""
    files = [
        DataFile(path, spec.encoding, open_files, progress) for path in (spec.path, spec.test_path) if path
    ]
    formats = [spec.format or _format_of(file) for file in files]
    readers = [import_module(f"{__name__}.{_MODULES.get(name, name)}") for name in formats]
    if set(formats) == {"libsvm"}:
        parts = readers[0].read_together(files, spec)
    elif "libsvm" in formats:
        raise InputError(f"{files[0]} and {files[1]}: either both are LIBSVM files or neither is")
    else:
        parts = [reader.read(file, spec) for reader, file in zip(readers, files, strict=True)]
    if type(parts[0]) is not type(parts[-1]):
        raise InputError(f"{files[0]} and {files[1]}: one is a table and the other a matrix")
    return parts[0], parts[1] if spec.test_path else None


def _format_of(file: DataFile) -> Format:
    if known := SUFFIXES.get(plain_suffix(file.path)):
        return known
    with file.text() as stream:
        head = stream.read(1 << 18)
    if re.search(r"^[ \t]*@(relation|attribute)\s", head, re.IGNORECASE | re.MULTILINE):
        return "arff"
    return "libsvm" if _LIBSVM_LINE.search(head) else "csv"
