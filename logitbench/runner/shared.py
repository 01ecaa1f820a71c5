"""Arrays in a file that every worker maps. The system holds one copy, and lets nobody write to it."""

import mmap
import os
import pickle
from pathlib import Path
from typing import Any

_ALIGNMENT = 64
_LENGTH_BYTES = 8


def share(value: object, file: Path) -> None:
    buffers: list[pickle.PickleBuffer] = []
    skeleton = pickle.dumps(value, protocol=5, buffer_callback=buffers.append)
    draft = file.with_suffix(f".{os.getpid()}")
    with draft.open("wb") as out:
        spans = []
        for buffer in buffers:
            out.write(bytes(-out.tell() % _ALIGNMENT))
            spans.append((out.tell(), out.write(buffer.raw())))
        index = pickle.dumps((skeleton, spans))
        out.write(index + len(index).to_bytes(_LENGTH_BYTES))
    try:
        draft.replace(file)
    except PermissionError:  # Windows, where another worker has made the file and mapped it
        draft.unlink()


class Shared:
    def __init__(self, file: Path) -> None:
        with file.open("rb") as opened:
            self._memory = mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ)
        length = int.from_bytes(self._memory[-_LENGTH_BYTES:])
        self._skeleton, self._spans = pickle.loads(self._memory[-_LENGTH_BYTES - length : -_LENGTH_BYTES])

    def load(self) -> Any:
        """New Python objects on the same memory, so that what a solver does to one dies with it."""
        view = memoryview(self._memory)
        return pickle.loads(
            self._skeleton, buffers=[view[start : start + size] for start, size in self._spans]
        )
