"""Public collections, by name. Each file is downloaded once."""

import os
import re
import warnings
from itertools import product
from pathlib import Path

import logitbench as lb

_LIBSVM_URL = "https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets"
_ENDINGS = ("", ".bz2", ".xz")


def _cache(collection: str) -> Path:
    import pooch

    return Path(os.environ.get("LOGITBENCH_CACHE") or pooch.os_cache("logitbench")) / collection


def _unreachable(what: str, error: Exception) -> lb.InputError:
    return lb.InputError(
        f"{what} is not in the cache and cannot be downloaded; is there a network? ({error})"
    )


@lb.dataset("openml")
def openml(*, dataset: int | str, version: int | None = None) -> lb.Data:
    """A data set from OpenML, by name or by ID, with its default target."""
    from urllib.error import HTTPError

    from sklearn.datasets import fetch_openml

    which = {"data_id": dataset} if isinstance(dataset, int) else {"name": dataset}
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "A network error|Invalid cache")
            # The default parser fails under pandas 3.1 on a nominal column whose levels are numbers.
            found = fetch_openml(
                **which,
                version=version or "active",
                data_home=_cache("openml"),
                n_retries=1,
                parser="liac-arff",
            )
    except (HTTPError, ValueError) as error:
        raise lb.InputError(f"OpenML could not give {dataset!r}: {error}") from None
    except OSError as error:
        raise _unreachable(f"OpenML's {dataset!r}", error) from None
    if found.target is None:
        raise lb.InputError(f"OpenML's {dataset!r} has no default target")
    return lb.Data(found.data, found.target, feature_names=found.feature_names)


@lb.dataset("libsvm")
def libsvm(*, dataset: str, url: str = _LIBSVM_URL) -> lb.Data:
    """A file of the LIBSVM collection, such as a9a or rcv1_train.binary. `url` names a mirror."""
    import numpy as np

    if not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", dataset):
        raise lb.InputError(f"{dataset!r} is not the name of a file in the LIBSVM collection")
    data = lb.read_data(_fetch(dataset, url.rstrip("/")), format="libsvm", test_size=0)
    return lb.Data(data.X, np.array(data.classes)[data.y])


def _fetch(name: str, url: str) -> Path:
    from hashlib import sha256

    import pooch
    from requests import HTTPError

    file = _cache("libsvm") / sha256(url.encode()).hexdigest()[:8] / name.replace("/", "+")
    for end in _ENDINGS:
        if (cached := file.with_name(file.name + end)).is_file():
            return cached
    pooch.get_logger().setLevel("WARNING")
    # The collection files a name under one of two tasks, and packs only the larger files.
    for task, end in product(("binary", "multiclass"), _ENDINGS):
        address = f"{url}/{task}/{name}{end}"
        try:
            return Path(pooch.retrieve(address, known_hash=None, fname=file.name + end, path=file.parent))
        except HTTPError as error:
            if error.response is None or error.response.status_code not in (300, 404):
                raise lb.InputError(f"the LIBSVM collection could not give {name!r}: {error}") from None
        except OSError as error:
            raise _unreachable(f"LIBSVM's {name!r}", error) from None
    raise lb.InputError(f"there is no file called {name!r} under {url}/binary or {url}/multiclass")
