"""Several results folders as one, without ever ranking runs that were not measured alike."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from logitbench.report import text
from logitbench.report.report import Report
from logitbench.report.versions import told_apart
from logitbench.results import KEY, CostGrid, Plane, ReferencePath, Results
from logitbench.wording import counted

# Runs under one label are ranked together only if they agree in all of these.
_CONDITIONS = {
    "hardware": "hardware",
    "jobs": "number of jobs",
    "fingerprint": "data",
    "alpha": "alpha",
    "l1_ratio": "l1_ratio",
    "fit_intercept": "intercept",
    "multiclass": "multiclass",
    "seed": "seed",
    "target_gap": "target",
    "timeout": "time limit",
}


def merge_results(parts: Sequence[Results], folder: Path | None = None) -> Report:
    """Pool the runs of problems that were measured alike, and keep the others apart under a numbered label.

    Two versions of a solver, or two thread counts, are two entrants. Where two folders hold the same run, the
    one given later stands: picking the faster would flatter it.
    `run["merge_notes"]` says what was done. The report's folder is `folder`, or else that of the first part.
    """
    variants: dict[str, list[tuple[dict[str, Any], str]]] = {}
    differences: dict[str, set[str]] = {}
    grids: dict[str, CostGrid] = {}
    datasets: dict[str, Any] = {}
    paths: dict[str, ReferencePath] = {}
    planes: dict[str, Plane] = {}
    tables, curves, points = [], [], []
    for number, part in enumerate(told_apart(parts), start=1):
        labels = {}
        for problem, runs in part.table.groupby("problem", sort=False):
            conditions, known = _conditions(runs, part.run), variants.setdefault(problem, [])
            if not any(conditions == other for other, _ in known):
                known.append((conditions, f"{problem} [{number}]" if known else problem))
                if differing := {name for name in conditions if conditions[name] != known[0][0][name]}:
                    differences.setdefault(problem, set()).update(differing)
            labels[problem] = next(label for other, label in known if other == conditions)
        names = {
            name: _own_name(name, about, datasets, number) for name, about in part.run["datasets"].items()
        }
        table = part.table.assign(problem=part.table["problem"].map(labels), part=number)
        tables.append(table.assign(dataset=[names.get(name, name) for name in table["dataset"]]))
        curves.append(part.curves.assign(problem=part.curves["problem"].map(labels), part=number))
        points.append(part.path_points.assign(problem=part.path_points["problem"].map(labels), part=number))
        paths |= {labels[problem]: path for problem, path in part.paths.items()}
        planes |= {labels[problem]: plane for problem, plane in part.planes.items()}
        grids |= {labels[problem]: grid for problem, grid in part.cost_grids.items()}

    every = pd.concat(tables, ignore_index=True)
    table = every.drop_duplicates(list(KEY), keep="last").reset_index(drop=True)

    def kept(frames: list[pd.DataFrame]) -> pd.DataFrame:
        return pd.concat(frames, ignore_index=True).merge(table[[*KEY, "part"]]).drop(columns="part")

    notes = [
        f"Merged from {'; '.join(f'[{n}] {part.folder.name}' for n, part in enumerate(parts, start=1))}."
    ]
    if repeated := len(every) - len(table):
        notes.append(f"Left out, because a later folder has the same run: {counted(repeated, 'run')}.")
    if differences:
        causes = sorted(_CONDITIONS[name] for name in set().union(*differences.values()))
        notes.append(
            f"Kept apart, with the folder's number in the label, since the folders differ in "
            f"{text.in_prose(causes, len(causes))}: {text.in_prose(map(text.problem_name, differences))}."
        )
    run = _merged_run([part.run for part in parts]) | {"datasets": datasets, "merge_notes": notes}
    return Report(
        folder=folder or parts[0].folder,
        table=table.drop(columns="part"),
        curves=kept(curves),
        run=run,
        cost_grids=grids,
        path_points=kept(points),
        paths=paths,
        planes=planes,
    )


def _conditions(runs: pd.DataFrame, run: dict[str, Any]) -> dict[str, Any]:
    fingerprints = [run["datasets"].get(name, {}).get("fingerprint") for name in runs["dataset"]]
    # A skipped run was not timed anywhere.
    timed = runs.assign(fingerprint=fingerprints)[
        (runs["status"] != "skipped") | (runs["status"] == "skipped").all()
    ]
    # An alpha that was derived from the data may differ in its last digits between two versions of BLAS.
    return {name: {f"{v:.10g}" if isinstance(v, float) else v for v in timed[name]} for name in _CONDITIONS}


def _own_name(name: str, about: dict[str, Any], known: dict[str, Any], number: int) -> str:
    """Enter `about` in `known`, under a numbered name if another thing has that name already."""
    if known.setdefault(name, about) != about:
        name = f"{name} [{number}]"
        known[name] = about
    return name


def _merged_run(runs: list[dict[str, Any]]) -> dict[str, Any]:
    hosts: dict[str, Any] = {}
    versions: dict[str, Counter[str]] = {}
    for number, run in enumerate(runs, start=1):
        for name, about in run["hosts"].items():
            _own_name(name, about, hosts, number)
        for package, version in run["packages"].items():
            versions.setdefault(package, Counter())[str(version)] += 1
    return runs[-1] | {
        "suite": runs[-1]["suite"]
        | {"name": " + ".join(dict.fromkeys(run["suite"]["name"] for run in runs))},
        "suite_yaml": "---\n".join(dict.fromkeys(run["suite_yaml"] for run in runs)),
        "started": ", ".join(run["started"] for run in runs),
        "hosts": hosts,
        "packages": {package: ", ".join(seen) for package, seen in versions.items()},
        "environments": {name: about for run in runs for name, about in run.get("environments", {}).items()},
        "not_installed": {name: how for run in runs for name, how in run.get("not_installed", {}).items()},
        "solvers": {name: about for run in runs for name, about in run["solvers"].items()},
    }
