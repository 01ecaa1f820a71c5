from __future__ import annotations

import logitbench as lb
from logitbench_plugins.solvers.common import Iterates, Rate


@lb.solver("saga")
def saga(objective: lb.Objective, *, learning_rate: Rate | None = None) -> Iterates:
    """SAGA: stochastic steps, corrected by the last gradient seen for each row.

    Defazio, Bach and Lacoste-Julien (2014). A sparse step touches only its row's columns (Pedregosa,
    Leblond and Lacoste-Julien, 2017). Long or heavy rows are drawn more often, so they do not set the step.
    """
    import numpy as np

    from logitbench_plugins.solvers.epochs import saga_steps, visits

    design = objective.design.laid_out(True)
    constants = objective.loss.weights * objective.row_lipschitz()
    rows, factors = visits(constants)
    largest = float((factors * constants).max()) + objective.l2
    rate = learning_rate or 1 / (2 * largest + min(2 * len(rows) * objective.l2, largest) or 1.0)

    # A column that one step in m touches takes m steps' worth of the average and the penalty.
    spacing = np.ones(objective.n_features)
    if design.is_sparse:
        chances = np.repeat(1 / factors, np.diff(design.matrix.indptr))
        spacing /= np.maximum(np.bincount(design.matrix.indices, chances, design.p), 1 / len(rows))
    columns = rate * spacing, 1 / (1 + rate * spacing * objective.l2), objective.l1

    w, average = objective.start(), objective.zeros()
    remembered = np.zeros((objective.n_samples, objective.n_outputs))
    problem = *design.lines, objective.y, objective.loss.weights, rate * factors, rate, *columns
    while True:
        drawn = rows[objective.rng.integers(len(rows), size=objective.n_samples)]
        saga_steps(*problem, drawn, remembered, *objective.split(average), *objective.split(w))
        objective.count_passes(3 * objective.n_outputs)
        yield w
