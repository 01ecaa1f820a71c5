"""A colour, marker and dash pattern for each solver, the same in every figure."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count

from logitbench.report.statistics.analysis import Analysis
from logitbench.report.statistics.entrants import default_options
from logitbench.report.statistics.names import tuned_name

# From the palettes of Okabe and Ito and of Paul Tol, which suit every kind of colour vision.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#222222", "#882255", "#999933")
INK, GREY = "#000000", "#777777"
# Matplotlib's names. Filled and then hollow, they tell 20 solvers apart with no colour at all.
MARKERS = ("o", "s", "^", "D", "v", "P", "*", "X", "<", ">")
_DASH, _DOT = (4.5, 1.5), (1.2, 1.2)  # the lengths of the stroke and of the space after it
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


def nth_style(slot: int) -> Style:
    """No two slots share a colour and a line: each lap of the colours has a pattern with one more dash."""
    colour_lap, colour = divmod(slot, len(_COLOURS))
    marker_lap, marker = divmod(slot, len(MARKERS))
    dashes = _DASH if colour_lap == 1 else (*_DASH * (colour_lap - 1), *_DOT) if colour_lap else ()
    return Style(_COLOURS[colour], MARKERS[marker], marker_lap % 2 == 0, dashes)


def _free_slots(taken: set[int]) -> Iterator[int]:
    """Those with a colour that nobody has come first."""
    used = {slot % len(_COLOURS) for slot in taken}
    new_colours = [slot for slot in range(len(_COLOURS)) if slot not in used]
    yield from new_colours
    yield from (slot for slot in count() if slot not in taken and slot not in new_colours)


def solver_styles(analysis: Analysis) -> dict[str, Style]:
    """The style of every run name and entrant. Each further point of a grid has a look of its own."""
    runs = analysis.rows[["family", "options", "name", "timing"]].drop_duplicates()
    runs = runs.sort_values(["family", "options"])
    families = list(runs["family"].unique())
    taken = {_REGULARS.index(family) for family in families if family in _REGULARS}
    free = _free_slots(taken)
    styles = {
        family: nth_style(_REGULARS.index(family) if family in _REGULARS else next(free))
        for family in families
    }
    standing_for = default_options(analysis.runs, analysis.run)
    for family, options, name, timing in runs.itertuples(index=False):
        own = styles[family]
        is_own = timing == "default" or options == standing_for.setdefault(family, options)
        styles[name] = own if is_own else nth_style(next(free))
        styles[tuned_name(family)] = replace(own, dashes=(*own.dashes, *_DOT, *_DOT))
    return styles


def neutral_style(position: int) -> Style:
    """For lines that belong to no solver."""
    return Style(INK, "o") if position % 2 else Style(GREY, "o", filled=False, dashes=_DASH)
