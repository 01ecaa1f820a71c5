"""A colour, marker and dash pattern for each solver, the same in every figure."""

from dataclasses import dataclass, replace
from itertools import count

from logitbench.report.statistics.analysis import Analysis
from logitbench.report.statistics.entrants import default_params, run_name, tuned_name

# From the palettes of Okabe and Ito and of Paul Tol, which suit every kind of colour vision.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#222222", "#882255", "#999933")
# Matplotlib's names. Filled and then hollow, they tell 20 solvers apart with no colour at all.
MARKERS = ("o", "s", "^", "D", "v", "P", "*", "X", "<", ">")
_DASHES: tuple[tuple[float, ...], ...] = ((), (4, 1.5), (5, 1.5, 1, 1.5))
_TUNED_DASHES = (1.2, 1.2)
# These keep their look from one report to the next; the rest take the free looks in the order of their names.
_REGULARS = (
    *("lbfgs", "gd", "cd", "cg", "sgd", "bfgs", "newton", "minibatch-sgd", "fista", "saga"),
    *("newton-cg", "auto", "estimator"),
)


@dataclass(frozen=True)
class Style:
    colour: str
    marker: str = ""
    filled: bool = True
    dashes: tuple[float, ...] = ()


def _nth(slot: int) -> Style:
    lap, marker = divmod(slot, len(MARKERS))
    return Style(_COLOURS[slot % len(_COLOURS)], MARKERS[marker], lap % 2 == 0, _DASHES[lap % len(_DASHES)])


def solver_styles(analysis: Analysis) -> dict[str, Style]:
    """The style of every run name and entrant. Each further point of a grid has a look of its own."""
    pairs = sorted(set(zip(analysis.runs["solver"], analysis.runs["params"], strict=True)))
    solvers = sorted({solver for solver, _ in pairs})
    taken = {_REGULARS.index(solver) for solver in solvers if solver in _REGULARS}
    free = (slot for slot in count() if slot not in taken)
    styles = {
        solver: _nth(_REGULARS.index(solver) if solver in _REGULARS else next(free)) for solver in solvers
    }
    standing_for = default_params(analysis.runs, analysis.run)
    for solver, params in pairs:
        own = params == standing_for.setdefault(solver, params)
        styles[run_name(solver, params)] = styles[solver] if own else _nth(next(free))
        styles[tuned_name(solver)] = replace(styles[solver], dashes=_TUNED_DASHES)
    return styles


def neutral_style(position: int) -> Style:
    """For lines that belong to no solver."""
    return Style(("#777777", "#000000")[position % 2], "o", position % 2 == 1, _DASHES[1 - position % 2])
