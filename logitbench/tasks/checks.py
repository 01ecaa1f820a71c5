"""Refuses a task that does not fit its data, before anything runs."""

import numpy as np

from logitbench.errors import InputError
from logitbench.tasks.spec import Rows, TaskSpec


def refuse_misfit(spec: TaskSpec, train: Rows) -> None:
    n_samples, n_features = train.X.shape
    outputs = spec.n_classes if spec.multiclass == "multinomial" else 1
    size = outputs * (n_features + 1 if spec.fit_intercept else n_features)
    if spec.start is not None and len(spec.start) not in (1, size):
        raise InputError(
            f"start has {len(spec.start)} values, and the model has {size} parameters: "
            "give the coefficients and then any intercepts, or one value for all"
        )
    if folds := spec.penalty.folds:
        counted = train.y if train.sample_weight is None else train.y[train.sample_weight > 0]
        if folds > len(counted):
            raise InputError(f"cv is {folds}, and only {len(counted)} of the {n_samples} training rows count")
        if np.bincount(counted, minlength=spec.n_classes).min() < 2:
            raise InputError(
                "a class has fewer than two training rows, so one fold of the cross-validation would be "
                "fitted without it; leave that class out, or merge it with another"
            )
