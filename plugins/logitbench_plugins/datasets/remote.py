"""Public collections, by name. Each file is downloaded once, and then read like any other file."""

import bz2
import hashlib
import json
import lzma
import re
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any
from urllib.parse import quote

import logitbench as lb
from logitbench_plugins.datasets.downloads import NotThereError, WrongReplyError, cache_folder, download

_OPENML_URL = "https://www.openml.org"
_LIBSVM_URL = "https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets"
_OPENERS: dict[str, Callable[..., Any]] = {"": open, ".bz2": bz2.open, ".xz": lzma.open}
_LIBSVM_ROW = re.compile(rb"^[ \t]*[-+.\deE]+[ \t]+(qid:\d+[ \t]+)?\d+:[-+.\d]", re.MULTILINE)
_BLOCK = 1 << 20


@lb.dataset("openml")
def openml(*, dataset: int | str, version: int | None = None, url: str = _OPENML_URL) -> dict[str, Any]:
    """A data set from OpenML, by name or by ID, with its default target. `url` names a mirror."""
    server = _OpenML(url.rstrip("/"))
    try:
        number = server.number_of(dataset, version)
        features, path = server.features(number), server.arff(number)
    except lb.InputError as error:
        raise lb.InputError(f"OpenML could not give {dataset!r}: {error}") from None
    targets = [feature["name"] for feature in features if feature.get("is_target") == "true"]
    unwanted = [f["name"] for f in features if "true" in (f.get("is_ignore"), f.get("is_row_identifier"))]
    return {
        "path": path,
        "target": targets[0] if len(targets) == 1 else None,
        "drop": [name for name in unwanted if name not in targets],
    }


class _OpenML:
    def __init__(self, url: str) -> None:
        self._url, self._folder = url, cache_folder("openml", url)

    def number_of(self, dataset: int | str, version: int | None) -> int:
        if isinstance(dataset, int):
            if version is not None:
                raise lb.InputError("an ID stands for one version already, so it takes no `version`")
            return dataset
        search = f"list/data_name/{quote(dataset.lower(), safe='')}/limit/2"

        def first(answer: Any) -> int:
            return int(answer["data"]["dataset"][0]["did"])

        if version is None:
            return self._ask(f"{search}/status/active/", first)
        try:
            return self._ask(f"{search}/data_version/{version}", first)
        except NotThereError:
            return self._ask(f"{search}/data_version/{version}/status/deactivated", first)

    def features(self, number: int) -> list[dict[str, str]]:
        return self._ask(f"features/{number}", lambda answer: answer["data_features"]["feature"])

    def arff(self, number: int) -> Path:
        file = self._folder / f"{number}.arff"
        if file.is_file():
            return file
        address, checksum = self._ask(
            str(number),
            lambda answer: [answer["data_set_description"][key] for key in ("url", "md5_checksum")],
        )

        def check(path: Path) -> None:
            with path.open("rb") as stream:
                digest = hashlib.file_digest(stream, partial(hashlib.md5, usedforsecurity=False))
            if digest.hexdigest() != checksum:
                raise ValueError("does not have the checksum that OpenML gives for it")

        return download(address, file, check)

    def _ask(self, question: str, pick: Callable[[Any], Any]) -> Any:
        def read(path: Path) -> Any:
            try:
                return pick(json.loads(path.read_bytes()))
            except (ValueError, LookupError, TypeError):
                raise ValueError("is not an answer of OpenML's") from None

        file = self._folder / f"{hashlib.sha256(question.encode()).hexdigest()[:16]}.json"
        return read(
            file if file.is_file() else download(f"{self._url}/api/v1/json/data/{question}", file, read)
        )


@lb.dataset("libsvm")
def libsvm(*, dataset: str, test: str | None = None, url: str = _LIBSVM_URL) -> dict[str, Any]:
    """A file of the LIBSVM collection, such as a9a. `test` names its test file, and `url` a mirror."""
    path, test_path = (
        None if name is None else _libsvm_file(name, url.rstrip("/")) for name in (dataset, test)
    )
    return {"path": path, "test_path": test_path, "format": "libsvm"}


def _libsvm_file(name: str, url: str) -> Path:
    if not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", name):
        raise lb.InputError(f"{name!r} is not the name of a file in the LIBSVM collection")
    files = {end: cache_folder("libsvm", url) / (name.replace("/", "+") + end) for end in _OPENERS}
    for file in filter(Path.is_file, files.values()):
        try:
            _check_libsvm(file, to_the_end=False)
            return file
        except ValueError:
            file.unlink()
    faults = []
    # The collection files a name under one of two tasks, and packs only the larger files.
    for task, end in product(("binary", "multiclass"), _OPENERS):
        try:
            return download(f"{url}/{task}/{name}{end}", files[end], _check_libsvm)
        except NotThereError:
            pass
        except WrongReplyError as error:  # some servers send a page with status 200 for every absent file
            faults.append(error)
    if faults:
        raise faults[0]
    raise lb.InputError(f"there is no file called {name!r} under {url}/binary or {url}/multiclass")


def _check_libsvm(path: Path, to_the_end: bool = True) -> None:
    """A proxy or a login page may answer with status 200, and a reply of unstated length may stop early."""
    try:
        with _OPENERS.get(path.suffix, open)(path, "rb") as stream:
            start = stream.read(_BLOCK)
            while to_the_end and stream.read(_BLOCK):
                pass
    except (OSError, EOFError, lzma.LZMAError):
        raise ValueError("cannot be unpacked (it is cut short, or is a web page)") from None
    if start.lstrip().startswith(b"<") or not _LIBSVM_ROW.search(start):
        raise ValueError("is not LIBSVM data (it may be a web page in HTML)")
