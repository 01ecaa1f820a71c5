from __future__ import annotations

from itertools import count
from typing import Literal

import logitbench as lb
from logitbench_plugins.solvers.common import Count, Iterates, Rate

Schedule = Literal["constant", "sqrt", "inverse"]
SNAPSHOTS = 16  # an epoch, at most, that go into the average


@lb.solver("sgd")
def sgd(
    objective: lb.Objective,
    *,
    learning_rate: Rate | None = None,
    schedule: Schedule | None = None,
    average: bool = False,
) -> Iterates:
    """Proximal stochastic gradient descent, a row at a time.

    Robbins and Monro (1951); Bottou (2012).
    """
    return _descend(objective, 1, learning_rate, schedule, average)


@lb.solver("minibatch-sgd")
def minibatch_sgd(
    objective: lb.Objective,
    *,
    batch_size: Count = 32,
    learning_rate: Rate | None = None,
    schedule: Schedule | None = None,
    average: bool = False,
) -> Iterates:
    """Proximal stochastic gradient descent on batches of rows.

    Bottou, Curtis and Nocedal (2018); the default step follows Gower and others (2019).
    """
    return _descend(objective, batch_size, learning_rate, schedule, average)


def _descend(
    objective: lb.Objective, batch: int, rate: float | None, schedule: Schedule | None, average: bool
) -> Iterates:
    import numpy as np

    from logitbench_plugins.solvers.epochs import sgd_steps, visits

    rows, factors = visits(objective.loss.weights)
    factors, batch = factors * objective.loss.weights, min(batch, len(rows))
    steps_per_epoch = -(-len(rows) // batch)
    if rate is None:
        of_a_row = float(objective.loss.weights @ objective.row_lipschitz())
        rate = 1 / (2 * of_a_row / batch + (objective.lipschitz if batch > 1 else objective.l2) or 1.0)
    # 1/t is the best schedule only if the curvature is known to be large enough.
    schedule = schedule or ("inverse" if objective.l2 * len(rows) > 0.1 else "sqrt")
    decay = {
        "constant": 0.0,
        "sqrt": 1 / steps_per_epoch,
        "inverse": rate * objective.l2 or 1 / steps_per_epoch,
    }
    pace = float(rate), decay[schedule], schedule == "sqrt"

    w, state = objective.start(), lb.numerics.random_state(objective)
    problem = *objective.design.laid_out(True).lines, objective.y, factors, objective.l1, objective.l2
    parts = int(np.clip(objective.nnz / (4 * objective.n_features), 1, SNAPSHOTS)) if average else 1
    part_size = batch * -(-steps_per_epoch // parts)
    mean, snapshots = w.copy(), 0
    for epoch in count():
        lb.numerics.shuffle(rows, len(rows), state)
        for first in range(0, len(rows), part_size):
            steps = epoch * steps_per_epoch + first // batch
            sgd_steps(*problem, rows[first : first + part_size], batch, *pace, steps, *objective.split(w))
            if average:  # late iterates weigh more (Shamir and Zhang, 2013)
                snapshots += 1
                mean += (w - mean) * (4 / (snapshots + 3))
        objective.count_passes(2 * objective.n_outputs * len(rows) / objective.n_samples)
        yield mean if average else w
