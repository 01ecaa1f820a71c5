"""The loss of one row and the penalty of one coefficient."""

import math

import numpy as np

from logitbench.kernels import Array, inlined, inlined_in_order
from logitbench.kernels.elementary import exp_negative, log1p, log_of_ratio

_LN2, _ROOT_2_LESS_1 = math.log(2), math.sqrt(2) - 1


@inlined_in_order
def logistic(margin: float, label: float) -> tuple[float, float]:
    """The binary loss and its derivative."""
    side = 1.0 - 2.0 * label
    against = side * margin  # positive on a misclassified row
    odds = exp_negative(-abs(against))
    # 1 + odds is (1 + s) / (1 - s), or twice that. One division gives both s and 1 / (1 + odds).
    is_high = odds > _ROOT_2_LESS_1
    above, below = odds - 1.0 if is_high else odds, odds + 3.0 if is_high else odds + 2.0
    inverse = 1.0 / (below * (1.0 + odds))
    larger = below * inverse
    loss = log_of_ratio(above * (1.0 + odds) * inverse) + (_LN2 if is_high else 0.0)
    return loss + (0.0 if against < 0.0 else against), side * (larger if against > 0.0 else odds * larger)


@inlined_in_order
def softmax_loss(own: float, others: float, behind: float) -> float:
    """From exp(margin - the largest) of the label, its sum over the other classes, and the largest's lead."""
    return log1p(others + (own - 1.0)) + behind


@inlined
def row_slopes(margins: Array, label: int) -> None:
    """Replace one row's margins, one for two classes or else one a class, with the loss's derivatives."""
    if len(margins) == 1:
        margins[0] = 1.0 / (1.0 + np.exp(-margins[0])) - label
        return
    largest, total = margins.max(), 0.0
    for k in range(len(margins)):
        margins[k] = exp_negative(margins[k] - largest)
        total += margins[k]
    for k in range(len(margins)):
        margins[k] /= total
    margins[label] -= 1.0


@inlined
def sign(value: float) -> float:
    return 1.0 if value > 0.0 else -1.0 if value < 0.0 else 0.0


@inlined
def soft_threshold(value: float, threshold: float) -> float:
    return (
        value - threshold if value > threshold else value + threshold if value < -threshold else 0.0 * value
    )
