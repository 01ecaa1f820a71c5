"""Turns what was measured into a row. The parts of one-vs-rest are summed."""

from collections.abc import Mapping
from math import ceil
from statistics import median
from typing import Any

from logitbench.runner.host.arrays import run_arrays, validation_losses
from logitbench.runner.host.curves import curve_of, spread, summed, with_band
from logitbench.runner.host.entrant import Entrant
from logitbench.runner.host.measurement import Measurement
from logitbench.runner.host.patience import GIVE_UP_SHARE
from logitbench.runner.messages import Assignment, Entry, Finished, Inventory
from logitbench.tasks.selection import chosen_point
from logitbench.trial.outcome import total

REASON_LENGTH = 400
IDLE_SHARE = 0.3  # of a core: processor time under this much more than a whole number of threads is noise


def sentence(text: str) -> str:
    """`text` on one line, and short enough for a cell."""
    line = " ".join(text.split())
    return line if len(line) <= REASON_LENGTH else line[: REASON_LENGTH - 3] + "..."


def known_columns(assignment: Assignment, entry: Entry, inventory: Inventory) -> dict[str, Any]:
    """What can be said of a row before anything is measured."""
    problem, limits = assignment.problem, assignment.settings.limits
    spec, facts = problem.spec, inventory.solvers.get((entry.solver, entry.env))
    return {
        "problem": problem.label,
        "dataset": problem.dataset,
        "n_samples": problem.n_samples,
        "n_features": problem.n_features,
        "n_classes": spec.n_classes,
        "task": spec.penalty.task,
        "penalty": spec.penalty.penalty,
        "n_alphas": spec.penalty.path.count if spec.penalty.path else 1,
        "folds": spec.penalty.folds,
        "multiclass": spec.multiclass,
        "fit_intercept": spec.fit_intercept,
        "seed": spec.seed,
        "solver": entry.solver,
        "params": entry.params,
        "options": entry.option_words,
        "label": entry.label,
        "role": entry.role,
        "env": entry.env,
        "version": facts.version if facts else "",
        "timing": entry.timing,
        "target_gap": limits.target_gap,
        "timeout": limits.timeout,
        "threads": entry.place.threads,
        "host": inventory.host,
        "hardware": inventory.machine["hardware"],
        "solver_seeds": 1,
        "stopped_early": False,
        "certified": False,
    }


def finished(entrant: Entrant, known: Mapping[str, Any], alphas: Any) -> Finished:
    """The row of the entrant's typical draw, with its curve, output and model. `alphas` are a path's."""
    measured = entrant.typical
    scored = measured.score()
    row = {**known, **_verdict(measured)}
    output = _output(entrant)
    if row["status"] == "skipped":
        return Finished(row | {"repeats": 0}, {}, output)
    row |= scored.columns if scored else {}
    row |= _timing(entrant, known["timeout"]) | _draws(entrant)
    row |= {"setup": measured.attempt.setup.words, "peak_memory": measured.peak_memory or None}
    finals = [outcome.final for outcome in measured.outcomes.values() if outcome.final]
    if len(finals) < measured.parts:
        return Finished(row, {}, output)
    final = summed(finals, row)
    row["level"] = final.level
    row |= {"iterations": final.iteration, "passes": final.passes, "final_cost": final.cost, "gap": final.gap}
    curve = curve_of(measured, row)
    if len(entrant.draws) > 1:
        curve = with_band(curve, [curve_of(draw, row) for draw in entrant.draws])
    records = [outcome.path for outcome in measured.outcomes.values() if outcome.path]
    if len(records) == measured.parts:
        row["path_method"] = records[0].method
        if row["folds"]:
            losses = validation_losses(records)
            row["chosen_alpha"] = alphas[records[0].point if len(records) == 1 else chosen_point(losses)]
            row["chosen_alpha_1se"] = alphas[chosen_point(losses, "1se")]
    return Finished(row, curve, output, run_arrays(scored, records, alphas) if scored else None)


def _verdict(measured: Measurement) -> dict[str, str]:
    status = measured.status
    part, worst = next((part, found) for part, found in measured.outcomes.items() if found.status == status)
    reason = worst.reason
    if measured.parts > 1 and status not in ("converged", "skipped"):
        share = ", on its share of the time" if status == "timeout" else ""
        reason = f"Class {part} against the rest{share}: {reason}"
    return {"status": status, "reason": sentence(reason)}


def _timing(entrant: Entrant, timeout: float) -> dict[str, Any]:
    measured = entrant.typical
    columns: dict[str, Any] = {"search_time": entrant.search_time}
    if measured.is_timed:
        columns |= spread(measured.totals) | {"repeats": len(measured.repeats)}
        return columns | {"threads_used": _threads_used(measured)}
    columns |= {"time": total(outcome.time for outcome in measured.outcomes.values()), "repeats": 1}
    if measured.status == "timeout" and entrant.allowance < timeout:
        rivals = "peer" if entrant.entry.role == "peer" else "solver"
        limit = entrant.allowance * (GIVE_UP_SHARE if entrant.entry.timing == "fit" else 1.0)
        columns |= {"stopped_early": True, "timeout": limit}
        columns["reason"] = (
            f"It was stopped early, as it needs over {limit:.3g} s and is far behind the fastest {rivals}. "
            "To let it run on, take stop_behind out of the suite."
        )
    return columns


def _threads_used(measured: Measurement) -> int | None:
    cores = [part.busy_cores for repeat in measured.repeats for part in repeat if part.busy_cores]
    is_known = cores and not measured.attempt.entry.is_program  # a program's time is not the worker's
    return max(ceil(median(cores) - IDLE_SHARE), 1) if is_known else None


def _draws(entrant: Entrant) -> dict[str, Any]:
    draws = entrant.draws
    columns: dict[str, Any] = {"solver_seeds": len(draws)}
    if len(draws) > 1 and entrant.typical.is_timed:
        times = [draw.time for draw in draws if draw.is_timed]
        columns |= {"time_low": min(times), "time_high": max(times)}
        if len(times) < len(draws):
            short = len(draws) - len(times)
            columns["reason"] = f"With {short} of its {len(draws)} seeds it did not reach the target."
    return columns


def _output(entrant: Entrant) -> str:
    """What the row's own run printed, and why any other set-up or seed broke."""
    broken = [other for other in entrant.tried if other.status in ("error", "crashed")]
    others = (
        f"\n--- Set-up {other.attempt.setup.words or 'as loaded'}, draw {other.attempt.draw}\n{other.output}"
        for other in broken
        if other is not entrant.typical
    )
    return "".join([entrant.typical.output, *others])
