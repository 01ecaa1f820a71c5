"""How `auto` will go about a problem. The plan follows from its shape, sparsity and penalty alone."""

from typing import Literal, NamedTuple

from logitbench.auto import costs
from logitbench.auto.prices import PRICES
from logitbench.problem import Objective

MethodName = Literal["small newton", "newton", "lbfgs", "many classes"]
Columns = Literal["all", "working set", "row space"]
Start = Literal["null", "thinned", "path"]

SMALL_SIZE = 130  # entries of w
SMALL_WORK = 3e6  # rows times entries squared: a Hessian then costs less than the Python around it
SMALL_ROWS = 5000  # with more, a sample of them makes the better Hessian
CHEAP_HESSIAN = 8.0  # in gradients: Newton's few steps then beat the many of any other method
CHEAP_L1_HESSIAN = 20.0  # under l1 the others take more steps still, unless the columns hardly overlap
CHEAP_ROW_SPACE = 25.0  # in gradients: about what a fit on all columns would take
SMOOTH_REUSE, L1_REUSE, HARD_REUSE, MOST_REUSE = 0.2, 0.11, 0.33, 12.0  # for each strength: see `_reuse`
MANY_CLASSES = 5  # from here on a row has curvature in few enough of them to gain from it
PATH_COLUMNS = 32  # with more, the early part of a dense path gains from leaving most of them out
THINNING_VALUES = 300_000  # in a smaller X, a first fit on some of the rows saves less than it costs
# With fewer rows for each column the data may be separable. Under a weak l1 penalty that is nearly a linear
# program, on which Newton's steps from afar go astray.
SEPARABLE_ROWS = 10
ROOMY_MARGINS = 2_000_000  # with more, the other methods' float64 arrays of margins take too much memory


class Plan(NamedTuple):
    columns: Columns  # what the methods are given; a part of the columns gets methods of its own
    methods: tuple[MethodName, ...]  # each hands over to the next if it falls behind
    start: Start  # of a fit from nothing: the null model, a fit on a few of the rows, or stronger penalties


def plan_for(objective: Objective, strengths: int = 1) -> Plan:
    """`strengths` is about how many strengths of a path will be solved for, or 1 for a single fit."""
    methods = methods_for(objective, objective.size, strengths)
    is_dense_path = strengths > 1 and not objective.is_sparse and objective.n_features > PATH_COLUMNS
    columns: Columns = "all"
    if objective.l1 and (not methods[0].endswith("newton") or is_dense_path):
        columns = "working set"
    elif objective.l2 and not objective.l1 and _row_space_is_cheap(objective, strengths):
        columns = "row space"
    start: Start = "null"
    if objective.l1 and objective.n_samples < SEPARABLE_ROWS * objective.n_features:
        start = "path"
    elif columns == "all" and objective.nnz > THINNING_VALUES:
        start = "thinned"
    return Plan(columns, methods, start)


def methods_for(objective: Objective, entries: int, strengths: int) -> tuple[MethodName, ...]:
    """`entries` says about how many entries of w will not be zero."""
    n, is_path = objective.n_samples, strengths > 1
    is_small = objective.size <= SMALL_SIZE and n <= SMALL_ROWS and n * objective.size**2 < SMALL_WORK
    if is_small and objective.sweeps_once:
        return "small newton", "newton"
    has_many_classes = objective.n_classes >= MANY_CLASSES
    matrix_free: MethodName = "many classes" if has_many_classes else "lbfgs"
    reuse = _reuse(objective, strengths)
    gradients = CHEAP_L1_HESSIAN if objective.l1 and (is_path or not objective.is_sparse) else CHEAP_HESSIAN
    price = costs.hessian(objective, entries)
    if objective.l2 and is_path and (objective.is_sparse or not objective.l1):
        price += reuse * costs.factorisation(entries)  # the l2 term changes at each strength
    is_cheap = price < gradients * reuse * costs.gradient(objective)
    is_roomy = not has_many_classes or n * objective.n_outputs < ROOMY_MARGINS
    if is_cheap and is_roomy:
        return ("newton", matrix_free) if objective.size > costs.LARGEST_MATRIX else ("newton",)
    return (matrix_free, "newton") if entries <= costs.LARGEST_MATRIX else (matrix_free,)


def _reuse(objective: Objective, strengths: int) -> float:
    """How many times its price a Hessian is worth along a path. It is more where the other methods make poor
    use of a good start: with several outputs under l1, and on a dense elastic net."""
    is_hard = objective.n_outputs > 1 or (objective.l2 and not objective.is_sparse)
    a_strength = (HARD_REUSE if is_hard else L1_REUSE) if objective.l1 else SMOOTH_REUSE
    return min(max(a_strength * strengths, 1.0), MOST_REUSE)


def _row_space_is_cheap(objective: Objective, strengths: int) -> bool:
    saved = (costs.gradient(objective) - PRICES.calls) * (
        1 - 2 * objective.n_samples**2 / (objective.nnz + 1)
    )
    return saved > 0 and costs.row_space(objective) < CHEAP_ROW_SPACE * strengths**0.5 * saved
