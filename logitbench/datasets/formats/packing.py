"""Compressed files, and zip and tar archives."""

import bz2
import gzip
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any

from logitbench.errors import InputError, unknown_name
from logitbench.wording import listed, quoted

# zipfile raises RuntimeError for a password, and for a method of compression that it lacks.
_FAULTS = (OSError, EOFError, RuntimeError, lzma.LZMAError, zlib.error, zipfile.BadZipFile, tarfile.TarError)
_NOT_DATA = (".", "readme", "license", "licence")  # macOS adds hidden files to the archives that it makes


def _open_zstd(packed: IO[bytes]) -> Any:
    import pyarrow as pa

    return pa.CompressedInputStream(packed, "zstd")


_OPENERS: dict[str, Any] = {
    ".gz": gzip.open,
    ".gzip": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": _open_zstd,
}


@contextmanager
def unpacking(path: Path, packed: IO[bytes], member: str | None) -> Iterator[tuple[str, IO[bytes]]]:
    """The name and the bytes of what is inside `packed`, which is the open file `path`."""
    ending = path.suffix.lower()
    try:
        if ending == ".zip":
            with zipfile.ZipFile(packed) as zipped:
                name = _chosen(
                    [info.filename for info in zipped.infolist() if not info.is_dir()], member, path
                )
                with zipped.open(name) as content:
                    yield name, content
        elif ending in (".tar", ".tgz") or path.stem.lower().endswith(".tar"):
            with tarfile.open(fileobj=packed) as tar:
                name = _chosen([info.name for info in tar if info.isfile()], member, path)
                yield name, tar.extractfile(name)  # type: ignore[misc]
        else:
            with _OPENERS[ending](packed) as content:
                yield path.stem, content
    except _FAULTS as error:
        raise InputError(f"{path}: cannot unpack it: {error}") from None


def _chosen(names: list[str], member: str | None, path: Path) -> str:
    names = [name for name in names if not PurePosixPath(name).name.lower().startswith(_NOT_DATA)]
    if member in names:
        return member
    found = [name for name in names if member in (None, PurePosixPath(name).name)]
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(
            f"{path}: the archive holds {listed(map(quoted, found), 20)}; name one of them with `member` "
            "(or for the test file, `test_member`)"
        )
    raise InputError(f"{path}: {unknown_name('member', member, names) if member else 'the archive is empty'}")
