"""Turns a measurement into its row and its curve. The parts of one-vs-rest are summed."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import median
from typing import Any

from logitbench.results.curves import Curve
from logitbench.runner.host.measurement import Measurement
from logitbench.trial import Checkpoint, Outcome

REASON_LENGTH = 400
_WORST_FIRST = ("crashed", "error", "skipped", "diverged", "timeout", "max_iter", "stalled", "converged")


def sentence(text: str) -> str:
    """`text` on one line, and short enough for a cell."""
    line = " ".join(text.split())
    return line if len(line) <= REASON_LENGTH else line[: REASON_LENGTH - 3] + "..."


def row_and_curve(measured: Measurement, optimum: Mapping[str, Any]) -> tuple[dict[str, Any], Curve]:
    outcomes = list(measured.outcomes.values())
    row = {**_verdict(measured), **measured.scores, "peak_memory": measured.peak_memory or None}
    if row["status"] == "skipped":
        return {"status": "skipped", "reason": row["reason"], "repeats": 0}, {}
    if measured.converged:
        totals = [sum(times[-1] for times in repeat) for repeat in measured.repeats]
        row |= {**_spread(totals), "repeats": len(totals)}
    else:
        row |= {"time": _total(outcome.time for outcome in outcomes), "repeats": 1}
    finals = [outcome.final for outcome in outcomes if outcome.final]
    if len(finals) < measured.parts:
        return row, {}
    final = _summed(finals, optimum)
    row["level"] = final.level
    row |= {"iterations": final.iteration, "passes": final.passes, "final_cost": final.cost, "gap": final.gap}
    return row, _curve(measured, optimum, row)


def _verdict(measured: Measurement) -> dict[str, str]:
    part, worst = min(measured.outcomes.items(), key=lambda item: _WORST_FIRST.index(item[1].status))
    names_class = measured.parts > 1 and worst.status not in ("converged", "skipped")
    prefix = (
        f"Class {part} against the rest, on its share of the time: "
        if worst.status == "timeout"
        else f"Class {part} against the rest: "
    )
    return {
        "status": worst.status,
        "reason": sentence(prefix + worst.reason if names_class else worst.reason),
    }


def _curve(measured: Measurement, optimum: Mapping[str, Any], row: Mapping[str, Any]) -> Curve:
    """Parts are summed checkpoint by checkpoint, and one that has ended stays where it was."""
    curves = [_up_to_final(outcome) for outcome in measured.outcomes.values()]
    length = max(map(len, curves))
    points = [_summed([_held(curve, i) for curve in curves], optimum) for i in range(length)]
    columns: dict[str, list] = dict(
        zip(Checkpoint._fields, map(list, zip(*points, strict=True)), strict=True)
    )
    del columns["level"]
    if measured.parts > 1:
        columns["accuracy"][-1] = row.get("test_accuracy", row.get("train_accuracy"))
    if measured.converged:
        columns |= {"time_low": [None] * length, "time_high": [None] * length}
        # Each iterate is timed in every repeat, but of a black box only the fit that it is charged.
        for i in range(length) if measured.entry.timing == "iterates" else [length - 1]:
            totals = [sum(_held(times, i) for times in repeat) for repeat in measured.repeats]
            for name, value in _spread(totals).items():
                columns[name][i] = value
    return {name: values for name, values in columns.items() if any(value is not None for value in values)}


def _up_to_final(outcome: Outcome) -> list[Checkpoint]:
    """Leave out the fits that are dearer than the one that converged."""
    if outcome.converged and outcome.final:
        return outcome.curve[: outcome.curve.index(outcome.final) + 1]
    return outcome.curve


def _summed(points: Sequence[Checkpoint], optimum: Mapping[str, Any]) -> Checkpoint:
    if len(points) == 1:
        return points[0]
    cost = _total(point.cost for point in points)
    return Checkpoint(
        sum(point.time for point in points),
        _total(point.iteration for point in points),
        _total(point.passes for point in points),
        cost,
        (cost - optimum["lower_bound"]) / optimum["null_cost"],
    )


def _held(values: Sequence[Any], index: int) -> Any:
    return values[min(index, len(values) - 1)]


def _total(values: Iterable[Any]) -> Any:
    known = list(values)
    return None if None in known else sum(known)


def _spread(times: Sequence[float]) -> dict[str, float]:
    return {"time": median(times), "time_low": min(times), "time_high": max(times)}
