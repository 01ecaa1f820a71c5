"""The best model that sees no columns."""

from typing import NamedTuple

import numpy as np

from logitbench.kernels import Array, Indices, kernel


class Prior(NamedTuple):
    shares: Array  # of the weight, by class
    margins: Array  # by output
    entropy: float  # its loss; -1 if a label is out of range


@kernel
def class_prior(y: Indices, weights: Array, n_classes: int) -> tuple[Array, Array, float]:
    lanes = np.zeros((4, n_classes))  # so that a sum need not wait for the one before
    shares, margins, entropy = np.empty(n_classes), np.empty(n_classes), 0.0
    for i in range(len(y)):
        if not 0 <= y[i] < n_classes:
            return shares, margins, -1.0
        lanes[i & 3, np.uint32(y[i])] += weights[i]
    for k in range(n_classes):
        shares[k] = lanes[0, k] + lanes[1, k] + lanes[2, k] + lanes[3, k]
        margins[k] = np.log(max(shares[k], 1e-30))
        entropy -= shares[k] * margins[k]
    if n_classes == 2:
        margins[0] = margins[1] - margins[0]
        return shares, margins[:1], entropy
    return shares, margins, entropy
