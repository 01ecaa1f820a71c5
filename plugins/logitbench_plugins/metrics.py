"""Built-in metrics. They use NumPy alone: a worker should not pay for importing scikit-learn."""

from typing import Any

import logitbench as lb


@lb.metric("roc_auc")
def roc_auc(y: Any, probabilities: Any, sample_weight: Any = None) -> float:
    """Area under the ROC curve; for more than two classes, the mean over each class against the rest.

    Classes with no test rows are left out of the mean. With fewer than two present there is no curve: NaN.
    """
    import numpy as np

    weights = np.ones(len(y)) if sample_weight is None else sample_weight
    present = np.flatnonzero(np.bincount(y, weights))
    if len(present) < 2:
        return float("nan")
    classes = [1] if probabilities.shape[1] == 2 else present
    return float(np.mean([_area(y == k, probabilities[:, k], weights) for k in classes]))


def _area(is_positive: Any, scores: Any, weights: Any) -> float:
    """The chance that a positive row outscores a negative one, a tie counting as half."""
    import numpy as np

    rank = np.unique(scores, return_inverse=True)[1]
    positive, negative = np.bincount(rank, weights * is_positive), np.bincount(rank, weights * ~is_positive)
    return (positive / positive.sum()) @ ((np.cumsum(negative) - negative / 2) / negative.sum())


@lb.hookimpl
def logitbench_metrics() -> list[Any]:
    return [roc_auc]
