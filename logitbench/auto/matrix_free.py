"""Methods for where the Hessian is too dear to form. Each hands over once a dearer one would be quicker."""

from dataclasses import replace
from math import inf, log

from logitbench.auto import costs
from logitbench.auto.class_blocks import ClassBlocks
from logitbench.auto.iterate import Iterate, Method
from logitbench.auto.sampled_newton import OVERSAMPLING, curvature_drift
from logitbench.auto.sampling import leverages
from logitbench.methods.centring import origin_of
from logitbench.methods.coordinates import coordinate_step, random_state
from logitbench.methods.limited_memory import LimitedMemory
from logitbench.methods.line_search import line_search
from logitbench.methods.preconditioners import Diagonal
from logitbench.problem import Objective, Point

SINGLE_GAIN = 1e-15  # the least relative gain that single precision can show
BLOCK_STEPS = 0.3  # that are needed with the classes' blocks, for each one without
LONGEST_SILENCE = 100  # steps, so that a caller can keep to a time limit
MAX_L1_STEPS = 500


def preconditioned_lbfgs(objective: Objective, point: Point, width: float) -> Method:
    """L-BFGS on top of a first guess that follows the curvature as it changes."""
    problem, start = objective, point
    if _deserves_a_copy(objective):
        problem = objective.on(objective.design.in_single_precision(origin_of(objective)))
        point = replace(start)  # which must not be left with a rounded gradient
    guess = _Guess(problem, point)
    memory = min(max(objective.nnz // objective.n_features // 2, 5), 20)
    method, unseen = LimitedMemory(objective, memory, guess.means), 0
    gains: list[float] = []
    newton = costs.hessian(objective, OVERSAMPLING * objective.size, 0)
    while not objective.l1 or len(gains) < MAX_L1_STEPS:
        old = point
        point, length = method.step(problem, old, guess.apply)
        gains.append(old.cost - point.cost)
        unseen += 1
        is_stuck = not gains[-1] > SINGLE_GAIN * point.cost
        if is_stuck and objective.l1 and guess.give_up_blocks(problem, point):
            continue
        if problem is not objective and (is_stuck or problem.slack(point) <= width):
            problem, point, length = objective, objective.at(point.w, with_gradient=True), 1.0
            if not point.cost < start.cost:  # X is beyond what single precision can hold
                point, guess = start, _Guess(objective, start)
                method = LimitedMemory(objective, memory, guess.means)
        if problem is objective or not width or unseen >= LONGEST_SILENCE:
            yield Iterate(point if problem is objective else point.w, unseen)
            unseen = 0
        if not length:
            break
        ahead = _steps_left(gains, problem.slack(point) / (width or 1e-10 * objective.null_cost))
        guess.follow(problem, point, ahead)
        if guess.spent > 0.5 * newton:
            if objective.l1:
                newton = costs.hessian(objective, OVERSAMPLING * objective.size, int((point.w != 0).sum()))
            if guess.spent > 3 * newton or (
                guess.spent > 0.5 * newton and ahead * guess.step_price > 2 * newton
            ):
                break
    if problem is not objective:
        point = objective.at(point.w, with_gradient=True)
        yield Iterate(point, unseen)
    return point


def _deserves_a_copy(objective: Objective) -> bool:
    """Single precision halves a pass, and takes half of X's memory again: too much for large, tall data."""
    is_tall = objective.n_samples > 10 * objective.n_features
    return not objective.is_sparse and 100_000 < objective.nnz < (2**22 if is_tall else 2**27)


def _steps_left(gains: list[float], excess: float) -> float:
    """To shrink the gap by the factor `excess`, at the pace of the later half of the steps."""
    half = len(gains) // 2
    if half < 2:
        return inf
    ratio = max(sum(gains[-2:]), 1e-300) / max(sum(gains[-2 - half : -half]), 1e-300)
    return log(max(excess, 1.0)) / max(-log(ratio) / half, 0.05)


class _Guess:
    """The preconditioner. It is rebuilt, or changed for a dearer kind, if the steps ahead repay that."""

    def __init__(self, objective: Objective, point: Point) -> None:
        diagonal = Diagonal(objective, point.curvature)
        self.apply: Diagonal | ClassBlocks = diagonal
        self.means, self._built_at, self._built_when = diagonal.means, point.curvature, 0.0
        self._plain_step = self.step_price = costs.limited_memory_step(objective)
        self._blocks_price, self.spent = costs.class_blocks(objective), 0.0

    def give_up_blocks(self, objective: Objective, point: Point) -> bool:
        """Under l1 their steps can be cut to nothing by entries that are about to reach zero."""
        if isinstance(self.apply, Diagonal):
            return False
        self.apply, self.step_price = Diagonal(objective, point.curvature), self._plain_step
        self._blocks_price = inf
        return True

    def follow(self, objective: Objective, point: Point, ahead: float) -> None:
        self.spent += self.step_price
        since, is_diagonal = self.spent - self._built_when, isinstance(self.apply, Diagonal)
        blocks_step = self._plain_step + costs.class_blocks_step(objective)
        if is_diagonal:
            saving = ahead * (self._plain_step - BLOCK_STEPS * blocks_step)
            wants_blocks = (
                saving > self._blocks_price and self.spent > 0.15 * self._blocks_price + 3 * self.step_price
            )
        else:
            wants_blocks = min(since, 0.3 * ahead * blocks_step) > self._blocks_price + 2 * blocks_step
        wants_diagonal = is_diagonal and since > 0.7 * self._built_when + 1.5 * self.step_price and ahead > 3
        if wants_blocks and (is_diagonal or curvature_drift(self._built_at, point.curvature) > 0.2):
            self.apply = ClassBlocks(objective, point.curvature, leverages(objective, point))
            self.spent, self.step_price = self.spent + self._blocks_price, blocks_step
        elif wants_diagonal and curvature_drift(self._built_at, point.curvature) > 0.1:
            self.apply = Diagonal(objective, point.curvature)
        else:
            return
        self._built_at, self._built_when = point.curvature, self.spent


def coordinate_newton(objective: Objective, point: Point) -> Method:
    """Coordinate descent on the columns: the last resort under l1, where no Hessian fits."""
    state, length = random_state(objective), 1.0
    while length:
        step, change = coordinate_step(objective, point, state, 0.03, 5 if objective.n_outputs == 1 else 1)
        point, length = line_search(objective, point, step, change=change)
        yield Iterate(point)
    return point
