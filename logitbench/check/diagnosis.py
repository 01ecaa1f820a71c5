"""Tells from the optimality conditions at a point which problem it solves.

At a minimiser, a proximal gradient step does not move the coefficients. Each likely slip in the loss is
paired with each likely slip in the penalty, and the simplest pair that leaves the point still is named.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from logitbench.problem import Array, Objective

CONVINCING = 0.25  # an explanation must cut the violation of the conditions to this share of it
COST_OF_A_CLAIM = 3.0  # and each further claim in it must cut the violation this many times over
NEGLIGIBLE = 1e-3  # as a share of the violation


class _Loss(NamedTuple):
    claim: str
    gradient: Array


class _Penalty(NamedTuple):
    claim: str
    l1: float
    l2: float
    fitted_numbers: int = 0


def explain(objective: Objective, w: Array) -> list[str]:
    """What the solver that ended at `w` does wrong; empty if no familiar slip accounts for it."""
    if not w.any():
        return ["never leaves w = 0"]
    count = objective.n_features * objective.n_outputs
    coef, intercept = w[:count], w[count:]

    def violations(loss: _Loss, penalty: _Penalty) -> tuple[float, float]:
        rival = _with_penalty(objective, penalty)
        step = loss.gradient + penalty.l2 * np.append(coef, 0 * intercept)
        movement = w - rival.prox(w - step, 1.0)
        return float(np.linalg.norm(movement[:count])), float(np.linalg.norm(movement[count:]))

    losses = list(_losses(objective, w))
    violation = np.hypot(*violations(losses[0], _Penalty("", objective.l1, objective.l2)))
    explanations = []
    for loss in losses:
        for penalty in _penalties(objective, coef, loss.gradient[:count]):
            in_coef, in_intercept = violations(loss, penalty)
            claims = [claim for claim in (loss.claim, penalty.claim) if claim]
            explanations.append((np.hypot(in_coef, in_intercept), penalty.fitted_numbers, claims))
            if intercept.size:
                claims = [*claims, _intercept_claim(intercept, loss.gradient[count:])]
                explanations.append((in_coef, penalty.fitted_numbers, claims))
    left, _, claims = min(
        explanations, key=lambda e: (e[0] + NEGLIGIBLE * violation) * COST_OF_A_CLAIM ** (e[1] + len(e[2]))
    )
    return claims if left < CONVINCING * violation else []


def _with_penalty(objective: Objective, penalty: _Penalty) -> Objective:
    alpha = penalty.l1 + penalty.l2
    return objective.fresh(alpha=alpha, l1_ratio=penalty.l1 / alpha if alpha else 0.0)


def _losses(objective: Objective, w: Array) -> Iterator[_Loss]:
    loss = objective.fresh(alpha=0.0)
    yield _Loss("", loss.gradient(w))
    if objective.is_weighted:
        unweighted = Objective(objective.X, objective.y, fit_intercept=objective.fit_intercept)
        yield _Loss("ignores the weights", unweighted.gradient(w))
    if objective.n_classes == 2:
        yield _Loss("swaps the two classes", -loss.gradient(-w))
        return
    slopes = [
        binary.unpack(binary.gradient(binary.pack(coef, intercept)))
        for binary, coef, intercept in zip(loss.one_vs_rest(), *loss.unpack(w), strict=True)
    ]
    gradient = loss.pack(*(np.array(part) for part in zip(*slopes, strict=True)))
    yield _Loss("fits one-vs-rest instead of the multinomial model", gradient)


def _penalties(objective: Objective, coef: Array, slope: Array) -> Iterator[_Penalty]:
    l1, l2, n, total = objective.l1, objective.l2, objective.n_samples, objective.total_weight
    factors = {"": 1.0}
    if objective.alpha:
        factors |= {
            "solves alpha/2": 0.5,
            "solves 2*alpha": 2.0,
            "ignores the penalty": 0.0,
            "sums the loss instead of averaging": 1 / total,
            "multiplies the penalty by the number of rows": total,
        }
    if objective.alpha and objective.is_weighted:
        factors["divides the loss by the number of rows instead of the sum of the weights"] = n / total
        factors["divides the unweighted loss by the sum of the weights"] = total / n
    for claim, factor in factors.items():
        yield _Penalty(claim, factor * l1, factor * l2)
    if l1 and l2:
        yield _Penalty("ignores the l1 term", 0.0, l2)
        yield _Penalty("ignores the l2 term", l1, 0.0)
        yield _Penalty("swaps l1_ratio and 1 - l1_ratio", l2, l1)
        yield _Penalty("halves the l2 term", l1, l2 / 2)
        yield _Penalty("doubles the l2 term", l1, l2 * 2)

    # Any other strength: on the support, -slope = l1 * sign(coef) + l2 * coef.
    support = np.abs(coef) > 0.01 * np.abs(coef).max()
    if support.sum() < 3:
        return
    terms, pull = np.column_stack([np.sign(coef), coef])[support], -slope[support]
    if objective.alpha:
        [factor], _ = nnls(terms @ [[l1], [l2]], pull)
        yield _Penalty(f"solves {factor:.3g}*alpha", factor * l1, factor * l2, 1)
    (l1, l2), _ = nnls(terms, pull)
    if l1 + l2:
        asked = f"alpha={objective.alpha:g}, l1_ratio={objective.l1_ratio:g}"
        claim = f"solves alpha={l1 + l2:.3g}, l1_ratio={round(l1 / (l1 + l2), 2):g} when given {asked}"
        yield _Penalty(claim, l1, l2, 2)


def _intercept_claim(intercept: Array, slope: Array) -> str:
    if not intercept.any():
        return "leaves the intercept at zero"
    # A penalty holds the intercept nearer zero than the loss would have it.
    return "penalises the intercept" if intercept @ slope < 0 else "gets the intercept wrong"
