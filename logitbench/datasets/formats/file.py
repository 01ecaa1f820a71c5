"""A file on disk, as plain bytes or as UTF-8 text, whatever its compression and encoding."""

import codecs
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from typing import IO, TextIO

from psutil import virtual_memory

from logitbench.datasets.decoding import decoded
from logitbench.datasets.formats.packing import unpacking
from logitbench.datasets.spec import PACKED_ENDINGS
from logitbench.errors import InputError
from logitbench.wording import quoted

BLOCK = 1 << 22
MAX_LINE = 64_000_000  # bytes; a row of a million numbers takes about a third of this
_SLOW_SIZE = 20_000_000  # bytes; a smaller file is read before a progress bar could be seen


class DataFile:
    """Readers look at a file more than once, so it is unpacked and transcoded once, into a scratch folder."""

    def __init__(
        self, path: Path, open_files: ExitStack, *, encoding: str | None, member: str | None, progress: bool
    ) -> None:
        self.path, self.notes = path, list[str]()
        self._encoding, self._member = encoding, member
        self._open_files, self._shows_progress = open_files, progress
        try:
            with path.open("rb") as stream:
                start = stream.read(4)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        if not start:
            raise InputError(f"{path}: the file is empty")
        # A Parquet file is often named for the compression that it uses inside.
        self._is_packed = path.suffix.lower() in PACKED_ENDINGS and start != b"PAR1"

    def __str__(self) -> str:
        return str(self.path)

    @cached_property
    def ending(self) -> str:
        """The ending that tells the format: `.csv` for `A.CSV.gz`, and for an archive of one CSV file."""
        name = self.path.stem if self.path.suffix.lower() in PACKED_ENDINGS else self.path.name
        if self._is_packed:
            with self.path.open("rb") as packed, unpacking(self.path, packed, self._member) as (inner, _):
                if inner != name:
                    self.notes.append(f"Took {quoted(inner)} from {self.path.name}.")
                name = inner
        return Path(name).suffix.lower()

    @cached_property
    def binary(self) -> Path:
        """The unpacked bytes."""
        return self._unpacked(_blocks) if self._is_packed else self.path

    @cached_property
    def utf8(self) -> Path:
        """The text in UTF-8, perhaps after a byte-order mark."""
        plain = self._unpacked(self._blocks_of_text) if self._is_packed else self.path
        if not self._is_packed and plain.stat().st_size > MAX_LINE:
            with plain.open("rb") as stream:
                for _ in self._blocks_of_text(stream):
                    pass
        try:
            encoding = codecs.lookup(self._encoding or self._encoding_of(plain)).name
            if encoding == "utf-8":
                return plain
            copy = self._scratch()
            with plain.open(encoding=encoding) as source, copy.open("w", encoding="utf-8") as target:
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

    def _unpacked(self, blocks: Callable[[IO[bytes]], Iterator[bytes]]) -> Path:
        copy, memory = self._scratch(), virtual_memory().total
        with (
            self.path.open("rb") as packed,
            unpacking(self.path, packed, self._member) as (_, source),
            copy.open("wb") as target,
            self.progress("Unpacking", self.path) as reached,
        ):
            for block in blocks(source):
                target.write(block)
                reached(packed.tell())
                if target.tell() > memory:
                    raise InputError(f"{self}: unpacked, it is larger than this machine's memory")
        return copy

    def _blocks_of_text(self, source: IO[bytes]) -> Iterator[bytes]:
        """Refuses an endless line as soon as it is seen, since every reader holds a whole line at once."""
        unfinished = 0
        for block in _blocks(source):
            last_end = max(block.rfind(b"\n"), block.rfind(b"\r"))
            unfinished = unfinished + len(block) if last_end < 0 else len(block) - last_end
            if unfinished > MAX_LINE:
                raise InputError(f"{self}: a line is longer than {MAX_LINE // 10**6} MB, which is the limit")
            yield block

    def _encoding_of(self, plain: Path) -> str:
        if (text := decoded(plain.read_bytes())) is None:
            raise self._undecodable("it is neither UTF-8 nor Windows-1252")
        return text.encoding

    def _undecodable(self, cause: object) -> InputError:
        return InputError(
            f"{self}: cannot read it as text ({cause}). Set `encoding`, for example to cp1250 or shift_jis. "
            "If the file is packed or is not text, give it the usual ending or set `format`"
        )

    def _scratch(self) -> Path:
        return Path(self._open_files.enter_context(TemporaryDirectory(prefix="logitbench-"))) / "data"


def _blocks(source: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(source.read, BLOCK), b"")
