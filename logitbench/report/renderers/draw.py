"""Charts drawn with matplotlib.

Margins are worked out from the lengths of the labels, and no text goes through mathtext: measuring text and
parsing exponents would take most of a short run. It also keeps a `$` in a name from being read as a formula.
"""

import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis as DrawnAxis
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedFormatter, FixedLocator, NullLocator

from logitbench.report.charts.chart import Axis, Chart, HeatMap, Rule, Series
from logitbench.report.text import shortened

_SIZE = 8.5  # points
_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False, "fontsize": _SIZE}
_LONGEST_NAME = 100
_GRID, _FRAME = "#e8e8e8", "#555555"
_MOST_LABELLED_ROWS = 60
# Inches.
_CHARACTER, _ROW, _TOP, _BOTTOM, _AXIS = 0.068, 0.2, 0.56, 0.5, 0.82
_PANEL_WIDTH, _PANEL_HEIGHT, _CELL = 3.3, 2.6, 0.6
_GRID_WIDTH, _GRID_HEIGHT, _LEGEND_HANDLE = 2.7, 2.2, 0.7


def figure_of(charts: Sequence[Chart | HeatMap], title: str, figure: Figure | None = None) -> Figure:
    """Charts side by side under one title, with one legend. A ranking or a heat map must come alone."""
    first = charts[0]
    legend: list[Series] = []
    if isinstance(first, HeatMap):
        labelled = len(first.rows) <= _MOST_LABELLED_ROWS
        slant = _inches(first.columns) * 0.6
        left = max(_inches(first.rows), slant) + 0.2 if labelled else max(_AXIS, slant)
        width, height = _CELL * len(first.columns), 1.2 * _ROW * min(len(first.rows), _MOST_LABELLED_ROWS)
        right, bottom = 0.2, slant + 0.3
    elif first.y is None:
        left, right, bottom = _inches([each.label for each in first.series]) + 0.25, 0.85, _BOTTOM
        width, height = _PANEL_WIDTH, 1.15 * _ROW * max(2, len(first.series))
    else:
        legend = _shared_legend(chart for chart in charts if isinstance(chart, Chart))
        left, right, bottom = (
            _AXIS,
            _inches([each.label for each in legend]) + (0.75 if legend else 0.2),
            _BOTTOM,
        )
        width, height = _PANEL_WIDTH, max(_PANEL_HEIGHT, 0.88 * _ROW * len(legend))
        if first.aspect:
            height = max(height, _PANEL_WIDTH * first.aspect**0.5 * 1.2)
            width = height / first.aspect
    full_width = max(left + len(charts) * (width + _AXIS) - _AXIS + right, left + 3.0)
    heading = textwrap.wrap(shortened(title, 3 * _LONGEST_NAME), int(full_width / (1.3 * _CHARACTER)))
    full_height = bottom + height + _TOP + 0.85 * _ROW * (len(heading) - 1)
    figure = figure or Figure()
    figure.set_size_inches(full_width, full_height)
    for position, chart in enumerate(charts):
        box = left + position * (width + _AXIS), bottom, width, height
        ax = figure.add_axes(tuple(np.divide(box, [full_width, full_height] * 2)))
        draw(chart, ax, legend if position == len(charts) - 1 else [])
    corner = 0.12 / full_width, 1 - 0.1 / full_height
    figure.text(*corner, "\n".join(heading), va="top", weight="bold", **_sized(10))
    return figure


def grid_of(rows: Sequence[Sequence[Chart | None]], note: str, figure: Figure | None = None) -> Figure:
    """Rows of charts for a paper: no title, the axes named on the outside only, and one legend below."""
    width = max(map(len, rows))
    legend = _shared_legend(chart for row in rows for chart in row if chart)
    entry = _inches([each.label for each in legend]) + _LEGEND_HANDLE
    columns = max(1, int(width * _GRID_WIDTH / entry))
    figure = figure or Figure()
    figure.set_size_inches(
        width * _GRID_WIDTH, len(rows) * _GRID_HEIGHT + _ROW * (1 + len(legend) // columns)
    )
    figure.set_layout_engine("constrained")
    for down, row in enumerate(rows):
        for across, chart in enumerate(row):
            if chart:
                ax = draw(chart, figure.add_subplot(len(rows), width, down * width + across + 1), [])
                ax.xaxis.label.set_visible(not any(below[across] for below in rows[down + 1 :]))
                ax.yaxis.label.set_visible(not any(row[:across]))
    if legend:
        _legend(figure, legend, loc="outside lower center", ncols=columns)
    if note:
        figure.suptitle(textwrap.fill(note, int(width * _GRID_WIDTH / _CHARACTER)), **_TEXT)
    return figure


def _shared_legend(charts: Iterable[Chart]) -> list[Series]:
    return list({each.label: each for chart in charts for each in _keyed(chart)}.values())


def _legend(owner: Axes | Figure, keyed: list[Series], **place: Any) -> None:
    handles = [Line2D([], [], **_look(each)) for each in keyed]
    box = owner.legend(handles, [" "] * len(keyed), frameon=False, fontsize=_SIZE, handlelength=2.8, **place)
    for label, each in zip(box.get_texts(), keyed, strict=True):  # a name may start with an underscore
        label.set(text=shortened(each.label, _LONGEST_NAME), **_TEXT)


def _sized(points: float) -> dict[str, Any]:
    return _TEXT | {"fontsize": points}


def _inches(labels: Sequence[str]) -> float:
    return _CHARACTER * min(_LONGEST_NAME, max(map(len, labels), default=0))


def _keyed(chart: Chart) -> list[Series]:
    """The series that need a legend: a lone line that is no solver's is named by its axis."""
    labelled = list({each.label: each for each in chart.series if each.label}.values())
    return labelled if len(labelled) > 1 or any(each.solver for each in labelled) else []


def draw(chart: Chart | HeatMap, ax: Axes, legend: list[Series] | None = None) -> Axes:
    """Draw on the given axes. The legend is the chart's own unless another is given."""
    ax.set_title(chart.title, loc="left", y=1, **_sized(_SIZE + 0.5))
    ax.tick_params(labelsize=_SIZE, color=_FRAME, length=2.5)
    ax.spines[:].set(color=_FRAME, linewidth=0.7)
    ax.spines[["top", "right"]].set_visible(False)
    if isinstance(chart, HeatMap):
        _heat_map(chart, ax)
        return ax
    ax.set(xscale="log" if chart.x.log else "linear", xlim=(chart.x.low, chart.x.high), axisbelow=True)
    _scale(chart.x, ax.xaxis, grid=not chart.contours)
    if chart.y is None:
        _ranking(chart, ax)
        return ax
    ax.set(yscale="log" if chart.y.log else "linear", ylim=(chart.y.low, chart.y.high))
    _scale(chart.y, ax.yaxis, grid=not chart.contours)
    ax.set_box_aspect(chart.aspect)
    _lines(chart, ax)
    if keyed := _keyed(chart) if legend is None else legend:
        _legend(ax, keyed, loc="upper left", bbox_to_anchor=(1.02, 1), borderaxespad=0)
    return ax


def _scale(axis: Axis, drawn: DrawnAxis, grid: bool) -> None:
    drawn.set_major_locator(FixedLocator([value for value, _ in axis.ticks]))
    drawn.set_major_formatter(FixedFormatter([label for _, label in axis.ticks]))
    drawn.set_minor_locator(NullLocator())
    drawn.set_label_text(axis.label, **_TEXT)
    if grid:
        drawn.grid(color=_GRID, linewidth=0.6)


def _look(series: Series) -> dict[str, Any]:
    style = series.style
    pattern = (0, style.dashes) if style.dashes else "-"
    return {
        "color": style.colour,
        "linewidth": 1.3,
        "linestyle": pattern if series.joined else "none",
        "marker": style.marker if series.marks else "",
        "markersize": 7.5 if style.marker == "*" else 5,
        "markeredgewidth": 0.9,
        "markerfacecolor": style.colour if style.filled else "white",
    }


def _lines(chart: Chart, ax: Axes) -> None:
    if chart.contours:
        ax.add_collection(LineCollection(chart.contours, colors="#c4c4c4", linewidths=0.6, zorder=1))
    for position, rule in enumerate(chart.rules):
        _rule(rule, position, ax)
    for each in reversed(chart.series):  # the fastest on top
        if each.x_range is not None:
            outline = np.append(each.x_range[0], each.x_range[1][::-1]), np.append(each.y, each.y[::-1])
            ax.fill(*outline, color=each.style.colour, alpha=0.2, linewidth=0)
        if each.y_range is not None:
            ax.fill_between(
                each.x, each.y_range[0], each.y_range[1], color=each.style.colour, alpha=0.2, linewidth=0
            )
        ax.plot(each.x, each.y, markevery=each.marks, label=each.label, **_look(each))
    if chart.optimum is not None:
        ax.plot(
            *chart.optimum, marker="+", markersize=17, markeredgewidth=1.3, color="black", label="optimum"
        )


def _rule(rule: Rule, position: int, ax: Axes) -> None:
    dotted: dict[str, Any] = {"color": _FRAME, "linewidth": 0.8, "linestyle": (0, (1, 2))}
    if rule.axis == "y":
        ax.axhline(rule.value, **dotted)
        ax.text(
            0.01,
            rule.value,
            rule.label,
            transform=ax.get_yaxis_transform(),
            va="top",
            color=_FRAME,
            **_TEXT,
        )
        return
    ax.axvline(rule.value, **dotted)
    height = 0.98 - 0.08 * position  # two rules may coincide
    ax.text(
        rule.value, height, rule.label, transform=ax.get_xaxis_transform(), ha="center", va="top", **_TEXT
    )


def _ranking(chart: Chart, ax: Axes) -> None:
    ax.set_yticks(
        range(len(chart.series)), [shortened(each.label, _LONGEST_NAME) for each in chart.series], **_TEXT
    )
    ax.set_ylim(max(1, len(chart.series)) - 0.4, -0.6)
    ax.yaxis.grid(color=_GRID, linewidth=0.6)
    for row, each in enumerate(chart.series):
        if each.x_range is not None:
            ends = np.concatenate(each.x_range)
            ax.plot(ends, [row, row], color=each.style.colour, linewidth=1.3, marker="|", markersize=6)
            ax.plot(each.x, [row], label=each.label, **_look(each))
        colour = "black" if len(each.x) else "#8a3500"
        ax.text(1.02, row, each.note, transform=ax.get_yaxis_transform(), va="center", color=colour, **_TEXT)


def _heat_map(heat: HeatMap, ax: Axes) -> None:
    labelled = len(heat.rows) <= _MOST_LABELLED_ROWS
    colours = np.array([to_rgb(background) for background, _ in heat.palette])
    if heat.rows and heat.columns:
        edges = np.arange(len(heat.columns) + 1) - 0.5, np.arange(len(heat.rows) + 1) - 0.5
        ax.pcolormesh(
            *edges, colours[np.array(heat.shades)], edgecolors="white", linewidth=0.8 if labelled else 0
        )
    ax.invert_yaxis()
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    columns = [shortened(name, _LONGEST_NAME) for name in heat.columns]
    ax.set_xticks(range(len(columns)), columns, rotation=35, ha="right", rotation_mode="anchor", **_TEXT)
    if not labelled:
        ax.set_ylabel("problem (darker is faster; orange did not converge)", **_TEXT)
        return
    ax.set_yticks(range(len(heat.rows)), [shortened(name, _LONGEST_NAME) for name in heat.rows], **_TEXT)
    for (row, column), cell in np.ndenumerate(np.array(heat.cells, dtype=object)):
        ink = heat.palette[heat.shades[row][column]][1]
        ax.text(column, row, cell, ha="center", va="center", color=ink, **_sized(_SIZE - 1))
