"""The loss of one row and the penalty of one coefficient."""

import numpy as np

from logitbench.compiled import Array, inlined, inlined_in_order
from logitbench.compiled.elementary import exp_negative, log1p


@inlined_in_order
def logistic(margin: float, label: float) -> tuple[float, float, float]:
    """The binary loss and its two derivatives. Whatever a caller leaves unused is compiled away."""
    sign = 1.0 - 2.0 * label
    against = sign * margin  # positive on a misclassified row
    odds = exp_negative(-abs(against))
    larger = 1.0 / (1.0 + odds)
    smaller = odds * larger
    loss = (0.0 if against < 0.0 else against) + log1p(odds)
    return loss, sign * (larger if against > 0.0 else smaller), smaller * larger


@inlined
def exponentiate(margins: Array, out: Array, start: int, stop: int) -> None:
    """The first half of the softmax of some rows: exp(margin - the row's largest)."""
    width = np.uint64(margins.shape[1])
    for i in range(np.uint64(start), np.uint64(stop)):
        largest = margins[i, 0]
        for k in range(width):
            largest = margins[i, k] if margins[i, k] > largest else largest
        for k in range(width):
            out[i, k] = margins[i, k] - largest
    flat = out.reshape(-1)
    for at in range(np.uint64(start) * width, np.uint64(stop) * width):  # one long loop, which vectorises
        flat[at] = exp_negative(flat[at])


@inlined
def normalise(probabilities: Array, residuals: Array, i: int, label: int, weight: float) -> float:
    """The second half, for row i. Returns the odds against its label.

    The label's residual is minus the sum of the others; p - 1 would round to 0 on a well-fitted row.
    """
    own = probabilities[i, label]
    probabilities[i, label] = 0.0
    others = 0.0
    for k in range(np.uint64(probabilities.shape[1])):
        others += probabilities[i, k]
    scale = 1.0 / (own + others)
    for k in range(np.uint64(probabilities.shape[1])):
        probabilities[i, k] *= scale
        residuals[i, k] = weight * probabilities[i, k]
    probabilities[i, label] = own * scale
    residuals[i, label] = -weight * others * scale
    return others / own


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
        margins[k] = margins[k] / total - (k == label)


@inlined
def soft_threshold(value: float, threshold: float) -> float:
    return value - min(max(value, -threshold), threshold)


@inlined
def shrink(value: float, l1: float, l2: float) -> float:
    """The proximal map of l1 |x| + l2 x^2 / 2."""
    return soft_threshold(value, l1) / (1.0 + l2)
