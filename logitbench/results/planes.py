"""What a results folder holds of a problem with two features, from which its decision boundary is drawn."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from logitbench.problem import Array


class Plane(NamedTuple):
    """A converged model over the plane of the two features, in the units that the solvers saw."""

    x: Array
    y: Array
    scores: Array  # scores[k, i, j] is the log odds of output k at (x[j], y[i]); two classes have one output
    points: Array  # (rows, 2): some training rows. None are kept of a user's own data
    labels: Array  # of those rows, as positions in `classes`
    classes: Any
    names: Any  # of the two features
