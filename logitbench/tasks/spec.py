"""A task in plain data, without its rows."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

STRENGTHS = ("alpha", "C", "alpha_ratio")
DEFAULT_N_ALPHAS = 100


@dataclass(frozen=True)
class PathSpec:
    """The strengths of a path, strongest first: `alphas`, `Cs`, or else the default grid."""

    n_alphas: int = DEFAULT_N_ALPHAS
    min_ratio: float | None = None
    alphas: tuple[float, ...] = ()
    Cs: tuple[float, ...] = ()

    @property
    def count(self) -> int:
        return len(self.alphas or self.Cs) or self.n_alphas

    @property
    def label(self) -> str:
        if given := self.alphas or self.Cs:
            return (
                f"path of {len(given)} {'alphas' if self.alphas else 'Cs'} from {given[0]:g} to {given[-1]:g}"
            )
        return f"path of {self.n_alphas}" + (f" down to {self.min_ratio:.12g}" if self.min_ratio else "")


@dataclass(frozen=True)
class PenaltySpec:
    """A penalty with a path or with exactly one of the three strengths, or `none` with neither."""

    penalty: str
    l1_ratio: float = 0.0
    alpha: float | None = None
    C: float | None = None
    alpha_ratio: float | None = None
    path: PathSpec | None = None
    folds: int = 0  # of the cross-validation along the path, if there is one

    @property
    def task(self) -> Literal["fit", "path", "cv"]:
        if self.path is None:
            return "fit"
        return "cv" if self.folds else "path"

    @property
    def strength(self) -> dict[str, Any]:
        """The keywords of `Objective.strength`."""
        return {key: getattr(self, key) for key in ("penalty", "l1_ratio", *STRENGTHS)}

    @property
    def label(self) -> str:
        keys = (*STRENGTHS, "l1_ratio") if self.penalty == "elasticnet" else STRENGTHS
        words = [self.penalty]
        words += [f"{key}={value:.12g}" for key in keys if (value := getattr(self, key)) is not None]
        words += [self.path.label] if self.path else []
        words += [f"cv={self.folds}"] if self.folds else []
        return " ".join(words)


class TaskSpec(NamedTuple):
    penalty: PenaltySpec
    n_classes: int
    fit_intercept: bool
    multiclass: str  # "binary", "multinomial" or "ovr"
    seed: int
    start: tuple[float, ...] | None = None  # one value for every parameter, or one for all

    @property
    def parts(self) -> int:
        """How many separate problems a solver is run on."""
        return self.n_classes if self.multiclass == "ovr" else 1


class Rows(NamedTuple):
    X: Any
    y: Any
    sample_weight: Any


class Arrays(NamedTuple):
    """A data set's training rows, and its test rows if it has any."""

    train: Rows
    test: Rows | None

    @staticmethod
    def of(dataset: Any) -> Arrays:
        test = None if dataset.X_test is None else Rows(dataset.X_test, dataset.y_test, dataset.test_weight)
        return Arrays(Rows(dataset.X, dataset.y, dataset.sample_weight), test)
