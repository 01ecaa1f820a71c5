"""Newton's method with a sampled Hessian, kept up to date by BFGS and rebuilt when that pays."""

import numpy as np

from logitbench.auto import costs
from logitbench.auto.iterate import Iterate, Method
from logitbench.auto.sampling import leverages, rows_are_alike, sampled_hessian
from logitbench.kernels import Array, kernel
from logitbench.methods.explicit import DOUBLE_DAMPING, SINGLE_DAMPING, ExplicitModel
from logitbench.methods.line_search import scaled_step
from logitbench.problem import Objective, Point

OVERSAMPLING = 20  # rows for each parameter, at least
REGRET = 6.0  # iterations lost for each one taken with a curvature that is wholly out of date
SLOW = 0.3  # a gain above this share of the last is not Newton's convergence
ESCALATIONS = 5


def sampled_newton(objective: Objective, point: Point) -> Method:
    iteration = costs.gradient(objective)
    budget = max(OVERSAMPLING * objective.size, 0.5 * iteration / costs.gram_row(objective))
    leverage = np.ones(objective.n_samples) if rows_are_alike(objective) else None
    escalations = 0
    while escalations <= ESCALATIONS:
        if leverage is None:
            leverage = leverages(objective, point)
        single = not (escalations or objective.is_sparse)
        hessian = sampled_hessian(objective, point, leverage, float(budget), single)
        model = ExplicitModel(objective, hessian, SINGLE_DAMPING if single else DOUBLE_DAMPING, 1e-3)
        built_at, price = point.curvature, costs.hessian(objective, budget) / iteration
        regret, slow_steps, last_gain = 0.0, 0, np.inf
        while regret < price:
            old, step = point, model.step(point)
            point, length = scaled_step(objective, old, step)
            yield Iterate(point)
            model.learn(old, point)
            gain = -length * objective.slope(old, step)
            drift = curvature_drift(built_at, point.curvature)
            regret += REGRET * drift
            slow_steps += drift < 0.2 and not (gain < SLOW * last_gain and length > 0.2)
            last_gain = gain
            if not length > 1e-3 * (drift < 0.2) or slow_steps > 2 + price:  # the sample has missed something
                budget, leverage, escalations = 3 * budget, None, escalations + 1
                break
    return point


@kernel
def curvature_drift(old: Array, new: Array) -> float:
    """The share of the curvature that has moved, from 0 to 1."""
    before, after, moved, total = old.reshape(-1), new.reshape(-1), 0.0, 1e-300
    for i in range(len(after)):
        a, b = (
            before[i] * (1.0 - before[i]),
            after[i] * (1.0 - after[i]),
        )  # of softmax, probabilities are held
        moved += abs(a - b)
        total += max(a, b)
    return moved / total
