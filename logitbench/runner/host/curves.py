"""A measurement's curve. The parts of one-vs-rest are summed checkpoint by checkpoint."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from statistics import median
from typing import Any

from logitbench.results.curves import Curve
from logitbench.runner.host.measurement import Measurement
from logitbench.trial.outcome import Checkpoint, Outcome, total


def curve_of(measured: Measurement, row: Mapping[str, Any]) -> Curve:
    """A part that has ended stays where it was."""
    curves = [_up_to_final(outcome) for outcome in measured.outcomes.values()]
    if len(curves) < measured.parts or not all(curves):
        return {}
    length = max(map(len, curves))
    points = [summed([_held(curve, i) for curve in curves], row) for i in range(length)]
    columns = {name: [getattr(point, name) for point in points] for name in Checkpoint._fields}
    del columns["level"]
    if measured.parts > 1:
        columns["accuracy"][-1] = row.get("test_accuracy", row.get("train_accuracy"))
    if measured.is_timed:
        columns |= {"time_low": [None] * length, "time_high": [None] * length}
        # Each iterate is timed in every repeat, but of a black box only the fit that it is charged.
        for i in range(length) if measured.attempt.entry.timing == "iterates" else [length - 1]:
            totals = [sum(_held(part.times, i) for part in repeat) for repeat in measured.repeats]
            for name, value in spread(totals).items():
                columns[name][i] = value
    return {name: values for name, values in columns.items() if any(value is not None for value in values)}


def with_band(curve: Curve, draws: Sequence[Curve]) -> Curve:
    """`curve`, with the lowest and highest gap that any draw had after the same work."""
    draws = [draw for draw in draws if draw]
    axis = "iteration" if all(None not in draw.get("iteration", [None]) for draw in draws) else "time"
    bands = [[_gap_after(draw, axis, work) for draw in draws] for work in curve[axis]]
    return {**curve, "gap_low": [min(gaps) for gaps in bands], "gap_high": [max(gaps) for gaps in bands]}


def summed(points: Sequence[Checkpoint], row: Mapping[str, Any]) -> Checkpoint:
    if len(points) == 1:
        return points[0]
    cost = total(point.cost for point in points)
    worst = max(point.gap or 0.0 for point in points)
    return Checkpoint(
        sum(point.time for point in points),
        total(point.iteration for point in points),
        total(point.passes for point in points),
        cost,
        (cost - row["lower_bound"]) / row["null_cost"] if row["task"] == "fit" else worst,
    )


def spread(times: Sequence[float]) -> dict[str, float]:
    return {"time": median(times), "time_low": min(times), "time_high": max(times)}


def _gap_after(curve: Mapping[str, Sequence[Any]], axis: str, work: Any) -> float:
    return curve["gap"][max(bisect_right(curve[axis], work) - 1, 0)]


def _up_to_final(outcome: Outcome) -> list[Checkpoint]:
    """Leave out the fits that are tighter than the one that converged."""
    if outcome.converged and outcome.final:
        return outcome.curve[: outcome.curve.index(outcome.final) + 1]
    return outcome.curve


def _held(values: Sequence[Any], index: int) -> Any:
    return values[min(index, len(values) - 1)]
