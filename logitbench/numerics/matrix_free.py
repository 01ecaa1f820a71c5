"""Methods for where the Hessian is too dear to form. Each hands over once a dearer one would be quicker."""

from collections import deque
from math import inf, log

from logitbench.numerics import costs
from logitbench.numerics.centring import origin_of
from logitbench.numerics.coordinates import coordinate_step, random_state
from logitbench.numerics.iterate import Iterate, Method
from logitbench.numerics.limited_memory import LimitedMemory
from logitbench.numerics.line_search import line_search
from logitbench.numerics.preconditioners import ClassBlocks, Diagonal
from logitbench.numerics.sampled_newton import OVERSAMPLING, curvature_drift
from logitbench.numerics.sampling import leverages
from logitbench.objective import Objective, Point

SINGLE_VALUES = 100_000, 2**25  # a dense X of this size is copied to single precision, which halves a pass
SINGLE_GAIN = 1e-11  # the least relative gain that the copy can show
LONGEST_SILENCE = 100  # steps, so that a caller can keep to a time limit
MAX_L1_STEPS = 500


def preconditioned_lbfgs(objective: Objective, point: Point, width: float) -> Method:
    """L-BFGS on top of a first guess that follows the curvature as it changes."""
    problem = objective
    if not objective.is_sparse and SINGLE_VALUES[0] < objective.nnz < SINGLE_VALUES[1]:
        problem = objective.on(objective.design.in_single_precision(origin_of(objective)))
    memory = min(max(objective.nnz // objective.n_features // 2, 5), 20)
    diagonal = Diagonal(problem, point.curvature)
    method, forecast = (
        LimitedMemory(objective, memory, diagonal.means),
        _Forecast(width or 1e-10 * objective.null_cost),
    )
    iteration = costs.gradient(objective) * (1.0 if problem is objective else 0.6) + costs.CALLS * (
        3 if objective.l1 else 1
    )
    blocks, newton = (
        costs.class_blocks(objective) / iteration,
        costs.hessian(objective, OVERSAMPLING * objective.size) / iteration,
    )
    guess: Diagonal | ClassBlocks = diagonal
    built_at, built_step, unseen = point.curvature, 0, 0
    for step in range(1, MAX_L1_STEPS if objective.l1 else 10**9):
        old = point
        point, length = method.step(problem, old, guess)
        gain, unseen = old.cost - point.cost, unseen + 1
        if problem is not objective and not (
            problem.slack(point) > width and gain > SINGLE_GAIN * point.cost
        ):
            problem, point, length = objective, objective.at(point.w, with_gradient=True), 1.0
        if problem is objective or not width or unseen >= LONGEST_SILENCE:
            yield Iterate(point if problem is objective else point.w, unseen)
            unseen = 0
        ahead = forecast.steps_left(gain, problem.slack(point))
        if not length or (step > 0.25 * newton and ahead > 2 * newton + 10) or step > 3 * newton + 10:
            break
        drift = curvature_drift(built_at, point.curvature)
        if (
            step > built_step + 2
            and ahead > 1.3 * blocks + 6
            and (isinstance(guess, Diagonal) or drift > 0.25)
        ):
            guess = ClassBlocks(problem, point.curvature, leverages(problem, point))
        elif isinstance(guess, Diagonal) and step > 1.7 * built_step + 1 and drift > 0.1 and ahead > 3:
            guess = Diagonal(problem, point.curvature)
        else:
            continue
        built_at, built_step = point.curvature, step
    return point if problem is objective else objective.at(point.w, with_gradient=True)


class _Forecast:
    """How many more steps it takes, if the gains go on shrinking as they have lately."""

    def __init__(self, width: float) -> None:
        self._width, self._gains = width, deque[float](maxlen=6)

    def steps_left(self, gain: float, slack: float) -> float:
        self._gains.append(max(gain, 1e-300))
        if len(self._gains) < 2:
            return inf
        rate = min((self._gains[-1] / self._gains[0]) ** (1 / (len(self._gains) - 1)), 0.97)
        return log(max(slack / self._width, 1.0)) / -log(max(rate, 1e-9))


def coordinate_newton(objective: Objective, point: Point) -> Method:
    """Coordinate descent on the columns, until it has cost as much as a Hessian would."""
    meter, state, length = objective.design.meter, random_state(objective), 1.0
    price = 1.0 if objective.is_sparse else 0.15
    limit = meter.work + costs.hessian(objective, OVERSAMPLING * objective.size) / price
    while length and meter.work < limit:
        step, change = coordinate_step(objective, point, state, 0.03, 5 if objective.n_outputs == 1 else 1)
        point, length = line_search(objective, point, step, change=change)
        yield Iterate(point)
    return point
