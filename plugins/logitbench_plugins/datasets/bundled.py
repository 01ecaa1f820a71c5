"""The small data sets that ship with scikit-learn.

Its files are read directly, because importing it takes far longer than a benchmark on any of them.
"""

from importlib.util import find_spec
from pathlib import Path

import logitbench as lb

_NUCLEUS = (
    "radius,texture,perimeter,area,smoothness,compactness,concavity,concave points,symmetry,fractal dimension"
)
_WINE = (
    "alcohol malic_acid ash alcalinity_of_ash magnesium total_phenols flavanoids nonflavanoid_phenols "
    "proanthocyanins color_intensity hue od280/od315_of_diluted_wines proline"
)


def _read(file: str, feature_names: list[str], header_lines: int = 1) -> lb.Data:
    import numpy as np

    package = find_spec("sklearn")
    assert package and package.origin
    path = Path(package.origin).parent / "datasets" / "data" / file
    rows = np.loadtxt(path, delimiter=",", skiprows=header_lines, encoding="utf-8")
    return lb.Data(rows[:, :-1], rows[:, -1], feature_names=feature_names)


@lb.dataset("breast_cancer")
def breast_cancer() -> lb.Data:
    """Wisconsin diagnostic breast cancer: 569 x 30, two classes, strongly correlated columns."""
    forms = ("mean {}", "{} error", "worst {}")
    return _read("breast_cancer.csv", [form.format(name) for form in forms for name in _NUCLEUS.split(",")])


@lb.dataset("iris")
def iris() -> lb.Data:
    """Fisher's irises: 150 x 4, three classes."""
    names = [f"{part} {size} (cm)" for part in ("sepal", "petal") for size in ("length", "width")]
    return _read("iris.csv", names)


@lb.dataset("wine")
def wine() -> lb.Data:
    """Chemistry of Italian wines: 178 x 13, three classes."""
    return _read("wine_data.csv", _WINE.split())


@lb.dataset("digits")
def digits() -> lb.Data:
    """Handwritten digits, 8 x 8 pixels: 1,797 x 64, ten classes."""
    names = [f"pixel_{row}_{column}" for row in range(8) for column in range(8)]
    return _read("digits.csv.gz", names, header_lines=0)
