"""Downloads into the cache. A file gets its name there only once it is whole and has passed its check."""

import os
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

import logitbench as lb

TIMEOUT = 30  # seconds that a server may stay silent
_NOT_THERE = (300, 404, 412)  # Apache offers similar names with 300, and OpenML says "no results" with 412
_BLOCK = 1 << 20


class NotThereError(lb.InputError):
    """The server says that it has no such file."""


class WrongReplyError(lb.InputError):
    """The server sent something else in the file's place."""


def cache_folder(collection: str, url: str) -> Path:
    """Each mirror has a folder of its own."""
    from platformdirs import user_cache_path

    root = Path(os.environ.get("LOGITBENCH_CACHE") or user_cache_path("logitbench"))
    return root / collection / sha256(url.encode()).hexdigest()[:8]


def download(address: str, file: Path, check: Callable[[Path], object]) -> Path:
    """`check` raises a ValueError, with the reason, if what came is not the file that was asked for."""
    import requests

    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=file.parent) as scratch:
            partial = Path(scratch, file.name)
            _save(address, partial)
            try:
                check(partial)
            except ValueError as error:
                raise WrongReplyError(f"the reply from {address} {error}, so it was not kept") from None
            return partial.replace(file)
    except requests.HTTPError as error:
        is_absent = error.response is not None and error.response.status_code in _NOT_THERE
        raise (NotThereError if is_absent else lb.InputError)(f"the server refused: {error}") from None
    except requests.exceptions.ChunkedEncodingError:
        raise lb.InputError(
            f"the reply from {address} was cut short, so it was not kept; try again"
        ) from None
    except requests.RequestException as error:
        raise lb.InputError(
            f"{address} is not in the cache, and the server cannot be reached or was silent for {TIMEOUT} "
            f"seconds; is there a network? ({error})"
        ) from None
    except OSError as error:
        raise lb.InputError(f"cannot write to the cache: {error}; $LOGITBENCH_CACHE moves it") from None


def _save(address: str, file: Path) -> None:
    import requests

    with requests.get(address, stream=True, timeout=TIMEOUT) as reply, file.open("wb") as stream:
        if reply.status_code != 200:
            raise requests.HTTPError(f"status {reply.status_code} for {address}", response=reply)
        for block in reply.iter_content(_BLOCK):
            stream.write(block)
