"""A chart as plain data, down to its ticks. Matplotlib and the page both draw from it and decide nothing."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from logitbench.report.charts.styles import Style

Floats = NDArray[np.float64]
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_MOST_TICKS = 7
_MARKS_ON_A_LINE = 4
_DECADES_BELOW_TARGET = 2


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    ticks: list[tuple[float, str]]
    log: bool = False
    unit: str = ""  # for the values that the page shows under the pointer

    def reversed(self) -> "Axis":
        return replace(self, low=self.high, high=self.low)


@dataclass(frozen=True)
class Series:
    label: str
    style: Style
    x: Floats
    y: Floats
    solver: str = ""  # hiding this name on the page hides the series
    marks: list[int] = field(default_factory=list)  # the points that get a marker
    x_range: tuple[Floats, Floats] | None = None  # the fastest and slowest repeat
    y_range: tuple[Floats, Floats] | None = None  # a band, such as that over seeds
    note: str = ""  # written beside a row of a ranking
    joined: bool = True  # else the points stand alone


@dataclass(frozen=True)
class Rule:
    """A labelled line across a chart, at a value of one axis."""

    axis: Literal["x", "y"]
    value: float
    label: str


@dataclass(frozen=True)
class Chart:
    """Lines against two axes, or with no `y` a ranking: a row for each series, with one point or none.

    Series with the same label share one entry of the legend, and one with no label has none.
    """

    title: str
    x: Axis
    y: Axis | None
    series: list[Series]
    caption: str = ""
    rules: list[Rule] = field(default_factory=list)
    contours: list[Floats] = field(default_factory=list)  # each of shape (points, 2)
    optimum: tuple[float, float] | None = None
    aspect: float | None = None  # the height over the width, where it matters
    kind: Literal["chart"] = "chart"


@dataclass(frozen=True)
class HeatMap:
    title: str
    rows: list[str]
    columns: list[str]
    solvers: list[str]  # whose each column is
    cells: list[list[str]]
    shades: list[list[int]]  # indices into `palette`
    palette: list[tuple[str, str]]  # background and ink
    caption: str = ""
    kind: Literal["heat map"] = "heat map"


@dataclass(frozen=True)
class Frame:
    label: str
    additions: list[list[Series]]  # for each chart of the slider


@dataclass(frozen=True)
class Slider:
    """Charts to which one frame at a time adds its series."""

    title: str
    charts: list[Chart]
    frames: list[Frame]
    kind: Literal["slider"] = "slider"

    def at(self, frame: int) -> list[Chart]:
        pairs = zip(self.charts, self.frames[frame].additions, strict=True)
        return [replace(chart, series=[*added, *chart.series]) for chart, added in pairs]


def line(label: str, style: Style, x: ArrayLike, y: ArrayLike, solver: str = "") -> Series:
    """A series with a marker on each of its finite points."""
    xs, ys = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
    finite = np.isfinite(xs) & np.isfinite(ys)
    return Series(label, style, xs[finite], ys[finite], solver, list(range(finite.sum())))


def curve(label: str, style: Style, x: ArrayLike, y: ArrayLike, solver: str = "") -> Series:
    """A series with no markers."""
    return replace(line(label, style, x, y, solver), marks=[])


def staggered(count: int, position: int) -> Floats:
    """Evenly spaced shares of a line, shifted by its position so that coinciding lines show all markers."""
    return (np.arange(count) + (0.5 + position * 0.382) % 1) / count


def spaced_marks(positions: Floats, position: int) -> list[int]:
    """The last point and a few more."""
    wanted = positions.min() + staggered(_MARKS_ON_A_LINE, position) * np.ptp(positions)
    return sorted({*np.abs(positions[:, None] - wanted).argmin(axis=0).tolist(), len(positions) - 1})


def _finite(arrays: Iterable[ArrayLike]) -> Floats:
    values = np.concatenate([np.empty(0), *(np.ravel(array) for array in arrays)])
    return values[np.isfinite(values)]


def _plain_or_powers(ticks: list[float]) -> list[str]:
    """One notation for a whole axis."""
    is_plain = all(1e-3 <= tick <= 1e4 for tick in ticks)
    return [f"{tick:g}" if is_plain else power_of_ten(tick) for tick in ticks]


def power_of_ten(value: float) -> str:
    mantissa, exponent = f"{value:.0e}".split("e")
    return f"{'' if mantissa == '1' else mantissa + '·'}10{str(int(exponent)).translate(_SUPERSCRIPTS)}"


def log_axis(label: str, arrays: Iterable[ArrayLike], write: Callable[[float], str] | None = None) -> Axis:
    values = _finite(arrays)
    exponents = np.log10(values[values > 0]) if (values > 0).any() else np.zeros(1)
    margin = max(0.04 * np.ptp(exponents), (0.8 - np.ptp(exponents)) / 2)
    low, high = float(exponents.min() - margin), float(exponents.max() + margin)
    stride = math.ceil((high - low) / _MOST_TICKS)
    mantissas = (1, 2, 5) if high - low < 1.7 else (1, 3) if high - low < 2.7 else (1,)
    decades = [decade for decade in range(math.floor(low), math.ceil(high)) if decade % stride == 0]
    ticks = [float(f"{mantissa}e{decade}") for decade in decades for mantissa in mantissas]
    ticks = [tick for tick in ticks if 10**low <= tick <= 10**high]
    labels = map(write, ticks) if write else _plain_or_powers(ticks)
    return Axis(label, 10**low, 10**high, list(zip(ticks, labels, strict=True)), log=True)


def gap_floor(target: float) -> float:
    return 10.0 ** (round(np.log10(target)) - _DECADES_BELOW_TARGET)


def gap_axis(floor: float, top: float) -> Axis:
    """Gaps below `floor`, a power of ten, are drawn at it, so a fit far past the target is still seen."""
    axis = log_axis("gap to the optimum", [floor, top], power_of_ten)
    above = [(value, label) for value, label in axis.ticks if value > 5 * floor]
    return replace(axis, ticks=[(floor, f"≤{power_of_ten(floor)}"), *above])


def time_axis(label: str, arrays: Iterable[ArrayLike]) -> Axis:
    def write(time: float) -> str:
        return f"{time:g} s" if time >= 1 else f"{time * 1e3:g} ms" if time >= 1e-3 else f"{time * 1e6:g} µs"

    return replace(log_axis(label, arrays, write), unit="s")


def linear_axis(
    label: str,
    arrays: Iterable[ArrayLike],
    margin: float = 0.05,
    whole: bool = False,
    most_ticks: int = _MOST_TICKS,
) -> Axis:
    from matplotlib.ticker import MaxNLocator  # not needed to load results

    values = _finite(arrays)
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    room = margin * (high - low) if high > low else 1.0 if whole else 0.01
    low, high = low - room, high + room
    ticks = MaxNLocator(nbins=most_ticks - 1, steps=[1, 2, 5, 10], integer=whole).tick_values(low, high)
    return Axis(
        label,
        low,
        high,
        [(float(t), f"{t + 0.0:.6g}".replace("-", "\N{MINUS SIGN}")) for t in ticks if low <= t <= high],
    )
