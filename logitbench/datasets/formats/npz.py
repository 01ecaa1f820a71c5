"""NumPy archives: `X` and `y`, or the arrays of `scipy.sparse.save_npz` and `y`."""

from typing import Any
from zipfile import BadZipFile
from zlib import error as ZlibError

import numpy as np

from logitbench.datasets.arrays import Arrays
from logitbench.datasets.formats.file import DataFile
from logitbench.datasets.spec import DatasetSpec
from logitbench.errors import InputError
from logitbench.wording import listed

_LABEL_NAMES = ("y", "target", "label", "labels", "arr_1")
_WEIGHT_NAMES = ("sample_weight", "weight", "weights")


def read(file: DataFile, spec: DatasetSpec) -> Arrays:
    try:
        # Unpickling would run whatever code the file holds.
        with file.binary.open("rb") as stream, np.lib.npyio.NpzFile(stream, allow_pickle=False) as archive:
            names = {name.lower(): name for name in archive.files}

            def first(*candidates: object) -> Any:
                found = [names[key] for name in candidates if (key := str(name).lower()) in names]
                return archive[found[0]] if found else None

            is_sparse = "indptr" in names or {"format", "shape"} <= names.keys()
            X = _sparse(file, archive) if is_sparse else first("x", "data", "features", "arr_0")
            y = first(*(_LABEL_NAMES if spec.target is None else [spec.target]))
            weights = first(*(_WEIGHT_NAMES if spec.weight is None else [spec.weight]))
            feature_names = first("feature_names")
    except (OSError, ValueError, KeyError, NotImplementedError, BadZipFile, ZlibError) as error:
        raise InputError(f"{file}: cannot read it as npz: {error}") from None
    for wanted, array in (("X", X), (spec.target or "y", y), (spec.weight, weights)):
        if wanted and array is None:
            raise InputError(
                f"{file}: there is no array called {wanted}, only {listed(list(names.values()))}"
            )
    notes = [] if weights is None else ["Took sample weights from the archive."]
    return Arrays(
        str(file),
        X,
        y,
        weights,
        feature_names,
        notes=[*file.notes, *notes],
        has_chosen_columns=True,
        is_exact=True,
    )


def _sparse(file: DataFile, archive: Any) -> Any:
    from scipy.sparse import csr_array, load_npz

    if "format" in archive:
        X = load_npz(file.binary)
    else:
        X = csr_array((archive["data"], archive["indices"], archive["indptr"]), shape=tuple(archive["shape"]))
    if hasattr(X, "indptr"):
        X.check_format(full_check=True)  # an index out of range would be read past the end of an array
    return X
