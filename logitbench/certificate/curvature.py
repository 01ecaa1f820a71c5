"""A lower bound where rounding error is too large beside the penalty, as it always is with no penalty.

Computed correlations are then never surely where they must be. But if the Hessian H of the candidate
probabilities can be inverted, there are other probabilities nearby whose correlations are exactly right: to
move them by t, the residuals change by each row's Hessian times [x, 1] H^-1 t. With nu^2 = t' H^-1 t, that
costs at most nu * (log K + 1) of entropy, provided that no row's log odds move by more than 1/2.

Columns that depend on the others need no move of their own, since their correlations follow. That must hold
in every row, up to rounding. Columns that are nearly dependent, but not quite, leave the optimum unproven.
"""

from math import inf, log

import numpy as np
from scipy.linalg import cho_solve, solve_triangular
from scipy.linalg.lapack import dpstrf

from logitbench.certificate.balance import balance, balanced
from logitbench.certificate.dual import ROUNDING, bound_from
from logitbench.kernels import Array, Indices
from logitbench.problem import Objective
from logitbench.problem.hessian import exact_hessian

LARGEST_MATRIX = 3000  # rows of a Hessian that is formed for a proof
NEGLIGIBLE = 1e-13  # of the cost: an error that is worth no more than this is left to the penalty
SINGULAR = 1e-12  # a pivot of a Hessian with a unit diagonal that cannot be told from zero
DEPENDENT = 1e-13  # of the sizes of its terms: a sum of columns that is this small in a row is zero there
NO_PART = 1e-9  # of a dependent column, in units of the spreads: a smaller part is the solve's rounding error
REFINEMENTS = 2
INTERCEPT_LEAD = 4.0  # the intercepts' scale, which makes the pivoting take them into the basis first
LARGEST_MOVE = 0.25  # of a margin, so half that of the log odds' limit


def curvature_bound(objective: Objective, w: Array, dual: Array) -> float:
    """From candidate residuals, which are overwritten. `w` only helps to choose; the proof does not
    use it."""
    shares, _ = balance(objective, dual[None])
    residuals = balanced(objective, dual[None], shares, slice(0, objective.n_samples))[0]
    absolute = objective.on(objective.design.cut(abs(objective.design.matrix)))
    sizes, errors = objective.pull_back(residuals), ROUNDING * absolute.pull_back(np.abs(residuals))
    pinned = _doubtful_entries(objective, w, errors)
    nu = 0.0
    if len(pinned) > objective.size - objective.n_coefficients and len(pinned) <= LARGEST_MATRIX:
        wanted = _wanted_correlations(objective, w, sizes, errors)[pinned]
        correction = _Correction(objective, absolute, residuals, pinned)
        nu, exact = correction.move(sizes[pinned], errors[pinned], wanted)
        if nu == inf:
            return 0.0
        # By Cauchy and Schwarz, the move changes another correlation by at most nu times its column's length.
        for k, curvatures in enumerate(objective.loss.curvatures(residuals)):
            objective.split(errors)[0][k] += nu * np.sqrt(objective.design.column_moments(curvatures)[1])
        sizes[pinned], errors[pinned] = exact, 0.0
    bound = bound_from(objective, dual[None], shares, objective.split(np.abs(sizes) + errors)[0])
    return max(bound - nu * (log(objective.n_classes) + 1 + nu), 0.0)


def _doubtful_entries(objective: Objective, w: Array, errors: Array) -> Indices:
    """The intercepts, and the coefficients whose error the penalty cannot absorb at a negligible price."""
    l1, l2, count = objective.regulariser
    allowed = NEGLIGIBLE * objective.null_cost
    if l2:
        is_doubtful = errors**2 > allowed * l2
    else:
        is_doubtful = (errors * np.abs(w[:count]).sum() > allowed) | (errors**2 > NEGLIGIBLE * l1**2)
        # Moving those would push the other non-zeros' correlations beyond l1.
        if is_doubtful[:count].any() and np.count_nonzero(is_doubtful | (w != 0)) < LARGEST_MATRIX:
            is_doubtful |= w != 0
    is_doubtful[count:] = True
    return is_doubtful.nonzero()[0]


def _wanted_correlations(objective: Objective, w: Array, found: Array, errors: Array) -> Array:
    """Those at which w would be optimal. Where the penalty is lost in the rounding error, zero is as good."""
    l1, l2, count = objective.regulariser
    wanted = np.where(w != 0, -l1 * np.sign(w) - l2 * w, np.clip(found, -l1, l1))
    wanted[count:] = 0.0
    return np.where(np.abs(wanted) > errors, wanted, 0.0)


class _Correction:
    """Splits the `pinned` entries into a basis, whose Hessian can be inverted, and the rest."""

    def __init__(self, objective: Objective, absolute: Objective, residuals: Array, pinned: Indices) -> None:
        self._objective, self._absolute, self._pinned = objective, absolute, pinned
        self._rows, self._columns = np.arange(objective.n_samples), objective.locate(pinned)[1]
        # The classes that a row gives any probability to, besides its label.
        self._is_live = objective.loss.class_margins(residuals) != 0
        if objective.n_outputs == 1:
            self._is_live[0] = self._is_live[1]
        self._is_live[objective.y, self._rows] = False
        self._live_counts = self._is_live.sum(axis=0)
        self._row_hessians = objective.loss.hessian_operator(residuals)
        hessian = exact_hessian(objective, residuals, pinned)
        self._units = np.sqrt(np.where(hessian.diagonal() > 0, hessian.diagonal(), 1.0))
        self._is_intercept = self._columns == objective.n_features
        self._units[self._is_intercept] /= INTERCEPT_LEAD
        hessian = hessian / self._units / self._units[:, None]
        self._is_finite = bool(np.isfinite(hessian).all())
        factor, order, rank, _ = dpstrf(hessian, SINGULAR)
        self._basis, self._rest = order[:rank] - 1, order[rank:] - 1
        self._factor, self._overlap = np.triu(factor[:rank, :rank]), factor[:rank, rank:]
        objective.design.meter.work += len(pinned) ** 3 / 3

    def move(self, found: Array, errors: Array, wanted: Array) -> tuple[float, Array]:
        """nu, or infinity if the move may be impossible; and the pinned correlations after it."""
        if not (self._is_finite and np.isfinite(found).all()):
            return inf, wanted
        basis, units = self._basis, self._units
        inverse = solve_triangular(self._factor, np.eye(len(basis))) if len(basis) else self._factor
        shift, doubt = (wanted - found)[basis] / units[basis], errors[basis] / units[basis]
        nu = float(np.linalg.norm(shift @ inverse) + np.linalg.norm(doubt @ np.abs(inverse)))
        reach = self._direction(basis, nu * np.linalg.norm(inverse, axis=1))
        if not (self._sizes(reach)[self._is_live] <= 2 * LARGEST_MOVE).all():
            return inf, wanted
        exact = wanted.copy()
        for at, parts in zip(self._rest, (inverse @ self._overlap).T, strict=True):
            same_column = self._columns[basis] == self._columns[at]
            if np.count_nonzero(same_column) == self._objective.n_classes - 1 > 1:
                # A column's correlations sum to zero over the classes, which needs no check.
                parts = np.where(same_column, -units[basis] / units[at], 0.0)
            elif (parts := self._dependence(at, parts)) is None:
                return inf, wanted
            exact[at] = units[at] * parts @ (wanted[basis] / units[basis])
        # The residuals must still sum to zero, which an intercept outside the basis may not allow.
        return (inf if exact[self._is_intercept].any() else nu), exact

    def _dependence(self, at: int, parts: Array) -> Array | None:
        """How the basis makes up the entry `at`, starting from a guess; None if it does not."""
        objective, basis = self._objective, self._basis
        for _ in range(REFINEMENTS + 1):
            parts = np.where(np.abs(parts) > NO_PART, parts, 0.0)
            direction = self._direction(np.append(basis, at), np.append(-parts, 1.0))
            if self._moves_no_odds(direction):
                return parts
            left = objective.pull_back(self._row_hessians(objective.z(direction)))[self._pinned] / self._units
            if not (len(basis) and np.isfinite(left).all()):
                break
            parts = parts + cho_solve((self._factor, False), left[basis])
        return None

    def _moves_no_odds(self, direction: Array) -> bool:
        """Whether it leaves the log odds of every live class as they are, up to rounding."""
        objective = self._objective
        coef, intercept = objective.split(direction)
        is_moved: Indices = np.logical_or.reduce(coef != 0, axis=1) | (
            intercept != 0 if len(intercept) else False
        )
        coef, intercept = coef[is_moved], intercept[is_moved] if len(intercept) else intercept
        classes = is_moved.nonzero()[0] if objective.n_outputs > 1 else np.array([1])
        # One more row, of zeros, stands for all the classes that it does not move.
        still = np.zeros((1, objective.n_samples))
        changes = np.vstack([objective.design.times(coef, intercept), still])
        sizes = np.vstack([self._absolute.design.times(np.abs(coef), np.abs(intercept)), still])
        is_live = self._is_live[classes]
        is_live = np.vstack([is_live, is_live.sum(axis=0) < self._live_counts])
        places = np.full(objective.n_classes, len(classes))
        places[classes] = np.arange(len(classes))
        label = places[objective.y], self._rows
        return bool((np.abs(changes - changes[label]) <= DEPENDENT * (sizes + sizes[label]))[is_live].all())

    def _direction(self, places: Indices, scaled: Array) -> Array:
        direction = self._objective.zeros()
        direction[self._pinned[places]] = scaled / self._units[places]
        return direction

    def _sizes(self, bounds: Array) -> Array:
        """The most that each class's log odds against the label can be, for a w within these bounds."""
        by_class = self._objective.loss.class_margins(self._absolute.z(bounds))
        return by_class + by_class[self._objective.y, self._rows]
