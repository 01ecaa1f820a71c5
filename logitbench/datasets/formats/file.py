"""A file on disk, as plain bytes or as UTF-8 text, whatever its compression and encoding."""

import bz2
import codecs
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from typing import Any, TextIO

from logitbench.datasets.text import decoded
from logitbench.errors import InputError

BLOCK = 1 << 22
_SLOW_SIZE = 20_000_000  # bytes; a smaller file is read before a progress bar could be seen
_OPENERS: dict[str, Any] = {".gz": gzip.open, ".gzip": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


class DataFile:
    """Readers look at a file more than once, so it is unpacked and transcoded once, into a scratch folder."""

    def __init__(self, path: Path, encoding: str | None, open_files: ExitStack, progress: bool) -> None:
        self.path, self.notes = path, list[str]()
        self._encoding, self._open_files, self._shows_progress = encoding, open_files, progress
        try:
            with path.open("rb") as stream:
                first_byte = stream.read(1)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        if not first_byte:
            raise InputError(f"{path}: the file is empty")

    def __str__(self) -> str:
        return str(self.path)

    @cached_property
    def unpacked(self) -> Path:
        opener = _OPENERS.get(self.path.suffix.lower())
        if opener is None:
            return self.path
        copy = self._scratch()
        try:
            with (
                self.path.open("rb") as packed,
                opener(packed) as source,
                copy.open("wb") as target,
                self.progress("Unpacking", self.path) as reached,
            ):
                while block := source.read(BLOCK):
                    target.write(block)
                    reached(packed.tell())
        except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
            raise InputError(f"{self}: cannot unpack it: {error}") from None
        return copy

    @cached_property
    def utf8(self) -> Path:
        """The text in UTF-8, perhaps after a byte-order mark."""
        with self.unpacked.open("rb") as stream:  # most large files are ASCII, and need never be held whole
            if not self._encoding and all(map(bytes.isascii, iter(lambda: stream.read(1 << 18), b""))):
                return self.unpacked
        try:
            encoding = codecs.lookup(
                self._encoding or decoded(self.unpacked.read_bytes()).original_encoding or ""
            ).name
            if encoding == "utf-8":
                return self.unpacked
            copy = self._scratch()
            with self.unpacked.open(encoding=encoding) as source, copy.open("w", encoding="utf-8") as target:
                copyfileobj(source, target)
        except (LookupError, UnicodeError) as error:
            raise self._undecodable(error) from None
        self.notes.append(f"Decoded {self.path.name} as {encoding}.")
        return copy

    @contextmanager
    def text(self) -> Iterator[TextIO]:
        try:
            with self.utf8.open(encoding="utf-8-sig") as stream:
                yield stream
        except UnicodeError as error:
            raise self._undecodable(error) from None

    @contextmanager
    def progress(self, verb: str, path: Path, shown: bool = True) -> Iterator[Callable[[int], object]]:
        """Gives a function to be told how many bytes of `path` are done."""
        size = path.stat().st_size
        if not (shown and self._shows_progress) or size < _SLOW_SIZE:
            yield lambda done: None
            return
        from rich.console import Console
        from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn

        columns = TextColumn("{task.description}", markup=False), BarColumn(), DownloadColumn()
        with Progress(*columns, console=Console(stderr=True)) as bar:
            task = bar.add_task(f"{verb} {self.path.name!r}", total=size)
            yield lambda done: bar.update(task, completed=min(done, size))

    def _undecodable(self, error: Exception) -> InputError:
        return InputError(
            f"{self}: cannot read it as text ({error}); set encoding, or if it is packed or is not text, "
            "give it the usual ending or set format"
        )

    def _scratch(self) -> Path:
        return Path(self._open_files.enter_context(TemporaryDirectory(prefix="logitbench-"))) / "data"
