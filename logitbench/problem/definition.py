"""What a logistic regression problem is, and the problems that follow from it."""

from __future__ import annotations

from collections.abc import Iterator
from math import log
from typing import Any, Self

import numpy as np

from logitbench.kernels import Array, Indices
from logitbench.problem.design import Design, Meter, read_only
from logitbench.problem.loss import Loss
from logitbench.problem.penalty import Penalty
from logitbench.problem.point import Point
from logitbench.problem.workspace import Workspace

# In an array with a value for each output and each row of a block. Fresh memory is slow, so it follows X.
LEAST_BLOCK, MOST_BLOCK = 250_000, 1_000_000


class Definition:
    """The data and the penalty. `w` is flat: the coefficients, output by output, then the intercepts.

    The problem never changes; what is derived from it is kept in a workspace. Making one derives nothing from
    X, so whatever a solver needs of X is done on the solver's clock.
    """

    design: Design
    workspace: Workspace
    loss: Loss
    regulariser: Penalty
    y: Indices
    n_samples: int
    n_features: int
    n_classes: int
    n_outputs: int
    n_coefficients: int
    size: int
    nnz: int
    is_sparse: bool
    fit_intercept: bool
    total_weight: float
    alpha: float
    l1_ratio: float
    l1: float
    l2: float
    seed: int | None
    warm_start: Array | None
    _given_weight: Array | None
    _last: Point | None

    def __init__(
        self,
        X: Any,
        y: Any,
        *,
        alpha: float = 0.0,
        l1_ratio: float = 0.0,
        fit_intercept: bool = True,
        sample_weight: Any = None,
        n_classes: int | None = None,
        seed: int | None = 0,
        start: Array | None = None,
    ) -> None:
        design = X if isinstance(X, Design) else Design.of(X, Meter())
        loss, given = Loss.checked(y, sample_weight, n_classes, design.n)
        vars(self).update(
            loss=loss,
            y=loss.y,
            n_classes=loss.n_classes,
            n_outputs=1 if loss.n_classes == 2 else loss.n_classes,
            _given_weight=given,
            total_weight=float(design.n if given is None else given.sum()),
            fit_intercept=bool(fit_intercept),
            seed=seed,
            warm_start=start,
        )
        self._take_design(design)
        self._take_penalty(alpha, l1_ratio)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in vars(self):
            raise AttributeError(
                f"an objective never changes, so its {name} cannot be set; use objective.fresh()"
            )
        super().__setattr__(name, value)

    def _take_design(self, design: Design) -> None:
        count = self.n_outputs * design.p
        vars(self).update(
            design=design,
            workspace=Workspace(),
            n_samples=design.n,
            n_features=design.p,
            is_sparse=design.is_sparse,
            nnz=design.nnz,
            n_coefficients=count,
            size=count + (self.n_outputs if self.fit_intercept else 0),
        )

    def _take_penalty(self, alpha: float, l1_ratio: float) -> None:
        alpha, l1_ratio = float(alpha), float(l1_ratio)
        l1, l2 = alpha * l1_ratio, alpha * (1 - l1_ratio)
        regulariser = Penalty(l1, l2, self.n_coefficients)
        vars(self).update(alpha=alpha, l1_ratio=l1_ratio, l1=l1, l2=l2, regulariser=regulariser, _last=None)

    # What the problem is

    @property
    def X(self) -> Any:
        self.workspace.x_was_read = True
        return self.design.matrix

    @property
    def sample_weight(self) -> Array:
        if self.workspace.sample_weight is None:
            given = self._given_weight
            self.workspace.sample_weight = read_only(np.ones(self.n_samples) if given is None else given)
        return self.workspace.sample_weight

    @property
    def is_weighted(self) -> bool:
        return self._given_weight is not None and bool((self._given_weight != 1).any())

    @property
    def penalty(self) -> str:
        if self.l1:
            return "elasticnet" if self.l2 else "l1"
        return "l2" if self.l2 else "none"

    @property
    def rng(self) -> np.random.Generator:
        if self.workspace.rng is None:
            self.workspace.rng = np.random.default_rng(self.seed)
        return self.workspace.rng

    @property
    def null_cost(self) -> float:
        """F0, the cost of the best model with no coefficients."""
        return self.loss.prior_entropy if self.fit_intercept else log(self.n_classes)

    def null_model(self) -> Array:
        w = self.zeros()
        if self.fit_intercept:
            w[self.n_coefficients :] = self.loss.prior_margins
        return w

    def alpha_max(self, l1_ratio: float = 1.0) -> float:
        """The smallest alpha at which every coefficient is zero."""
        return float(np.abs(self.null_gradient()[: self.n_coefficients]).max()) / l1_ratio

    def null_gradient(self) -> Array:
        """The loss's gradient at the null model."""
        if self.workspace.null_gradient is None:
            self.workspace.null_gradient = self.pack(
                self.loss.null_correlations(self.design, self.fit_intercept)
            )
        return self.workspace.null_gradient

    def strength(
        self,
        penalty: str,
        l1_ratio: float | None = 0.5,
        alpha: float | None = None,
        C: float | None = None,
        alpha_ratio: float | None = None,
        ovr: bool = False,
    ) -> tuple[float, float]:
        """alpha and l1_ratio on this data, for a penalty whose strength is given in any of the three ways."""
        if penalty == "none":
            return 0.0, 0.0
        ratio = {"l2": 0.0, "l1": 1.0}.get(penalty, 0.5 if l1_ratio is None else l1_ratio)
        if alpha_ratio is not None:
            problems = self.one_vs_rest() if ovr and self.n_classes > 2 else [self]
            alpha = alpha_ratio * max(problem.alpha_max(ratio) for problem in problems)
        return (1 / ((1.0 if C is None else C) * self.total_weight) if alpha is None else alpha), ratio

    # Related problems. None of them keeps the warm start, unless it is given again as `start`.

    def fresh(self, layout: str | None = None, **changes: Any) -> Self:
        """The same problem, but for `changes`, with nothing remembered and no work counted."""
        design = Design.of(self.design.matrix, Meter())
        if layout is not None:
            design = Design.of(design.laid_out(layout == "rows").matrix, Meter())
        return self.on(design, **changes)

    def on(self, design: Design, **changes: Any) -> Self:
        """This problem on another design matrix, whose meter counts the work."""
        if not changes and design.n == self.n_samples:
            other = self._copy()
            other._take_design(design)
            other._take_penalty(self.alpha, self.l1_ratio)
            return other
        same: dict[str, Any] = {
            "y": self.y,
            "alpha": self.alpha,
            "l1_ratio": self.l1_ratio,
            "fit_intercept": self.fit_intercept,
            "sample_weight": self._given_weight,
            "n_classes": self.n_classes,
            "seed": self.seed,
        }
        return type(self)(design, **same | changes)

    def with_penalty(self, alpha: float, l1_ratio: float) -> Self:
        """This problem at another strength. The two share their workspace and their count of work."""
        other = self._copy()
        other._take_penalty(alpha, l1_ratio)
        return other

    def _copy(self) -> Self:
        other = object.__new__(type(self))  # copy.copy would take as long as a step on a small problem
        vars(other).update(vars(self), warm_start=None)
        return other

    def on_rows(self, rows: Indices) -> Self:
        """This problem on a copy of some of its rows."""
        weights = None if self._given_weight is None else self._given_weight[rows]
        return self.on(self.design.rows(rows), y=self.y[rows], sample_weight=weights)

    def one_vs_rest(self) -> list[Self]:
        return [self.fresh(y=self.y == k, n_classes=2) for k in range(self.n_classes)]

    def blocks(self, outputs: int) -> Iterator[tuple[Design, slice]]:
        """Ranges of rows, so short that `outputs` numbers for each of them take little memory."""
        # Each block's product with X fills an array of outputs x features, so it must be worth that.
        n = self.n_samples
        values = min(max(self.nnz // 2, LEAST_BLOCK), MOST_BLOCK)
        size = max(values // outputs, 256, 8 * self.n_features * n // (self.nnz + 1))
        if self.is_sparse and not self.design.by_rows:
            size = n
        for start in range(0, n, size):
            yield self.design.block(start, min(start + size, n)), slice(start, min(start + size, n))

    # Work

    def count_passes(self, passes: float) -> None:
        """Report work done on X directly. One pass is nnz(X) multiply-adds."""
        self.workspace.work_was_reported = True
        self.design.meter.work += passes * self.nnz

    @property
    def passes(self) -> float | None:
        is_unknown = self.workspace.x_was_read and not self.workspace.work_was_reported
        return None if is_unknown else self.design.meter.work / max(self.nnz, 1)

    # The layout of w

    def zeros(self) -> Array:
        return np.zeros(self.size)

    def start(self) -> Array:
        """Where a solver should begin: at zero, unless it was given a warm start."""
        return self.zeros() if self.warm_start is None else self.warm_start.copy()

    def pack(self, coef: Any, intercept: Any = 0.0) -> Array:
        w = np.empty(self.size)
        w[: self.n_coefficients] = np.asarray(coef).reshape(self.n_coefficients)
        if self.fit_intercept:
            w[self.n_coefficients :] = np.asarray(intercept).reshape(-1)
        return w

    def split(self, w: Array) -> tuple[Array, Array]:
        """Views of the coefficients, a row for each output, and of the intercepts (empty if none)."""
        return w[: self.n_coefficients].reshape(self.n_outputs, -1), w[self.n_coefficients :]

    def unpack(self, w: Array) -> tuple[Array, Any]:
        """Shapes (p,) and () for two classes, else (K, p) and (K,). Absent intercepts are zero."""
        coef, intercept = self.split(np.asarray(w))
        intercept = intercept if self.fit_intercept else np.zeros(self.n_outputs)
        return (coef[0], intercept[0]) if self.n_outputs == 1 else (coef, intercept)

    def locate(self, entries: Indices) -> tuple[Indices, Indices]:
        """The output and the column of each entry of w. The intercepts' column is the one after the last."""
        outputs, columns = np.divmod(entries, self.n_features)
        first = entries.searchsorted(self.n_coefficients)
        outputs[first:], columns[first:] = entries[first:] - self.n_coefficients, self.n_features
        return outputs, columns
