"""Keeps Newton's steps within reach on nearly separable data, in the manner of Levenberg (1944).

A row whose probabilities are near 0 and 1 has no curvature, so the quadratic model does not see a step that
turns its class. The remedy is a Hessian taken at probabilities that are mixed with even ones.
"""

import numpy as np

from logitbench.kernels import Array
from logitbench.problem import Objective

SHORT, FULL = 0.3, 0.7  # lengths of a step that ask for more of the mixture, and for less
FIRST, SMALL, MOST = 1e-4, 1e-5, 0.5  # shares of it; the first two as shares of the loss
GROWTH, DECAY = 10.0, 8.0


class Softening:
    share = _dropped = 0.0

    def residuals(self, objective: Objective, residuals: Array) -> Array:
        """Those at which to take the Hessian."""
        if not self.share:
            return residuals
        classes = np.arange(objective.n_classes)[-objective.n_outputs :, None]
        even = objective.loss.weights * np.where(
            classes == objective.y, 1 / objective.n_classes - 1, 1 / objective.n_classes
        )
        return (residuals + self.share * (even - residuals)).astype(residuals.dtype, copy=False)

    def learn(self, length: float, loss: float) -> bool:
        """Take the length of the last step. Returns whether the share has changed.

        A small share is dropped, as only plain steps can end a fit. If they fail, it comes back
        smaller still.
        """
        old = self.share
        if length < SHORT:
            self.share = min(GROWTH * old if old else self._dropped or FIRST * loss, MOST)
        elif length > FULL and old > SMALL * loss:
            self.share = old / DECAY
        elif length > FULL and old:
            self.share, self._dropped = 0.0, old / DECAY
        return self.share != old
