"""A results folder, pytest-benchmark's JSON and a baseline of work counts, each read as named cases."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from logitbench.errors import InputError
from logitbench.results.format import TABLE_FILE, read_run
from logitbench.results.table import read_rows

BASELINE_KEY = "logitbench_baseline"

_Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]
_Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class Times(BaseModel):
    fastest: _Seconds
    median: _Seconds
    slow: _Seconds  # the upper quartile where that is known, or else the slowest
    repeats: int
    machine: tuple[Any, ...] | None  # equal only where times can be compared
    yardstick: _Seconds | None = None  # how long a fixed piece of work took, between the repeats


class Case(BaseModel):
    """One solver on one problem."""

    status: str = "converged"
    passes: _Amount | None = None
    iterations: _Amount | None = None
    target_gap: float | None = None
    optimum: float | None = None
    timeout: float | None = None
    stopped_early: bool = False  # for being far behind; `timeout` is then the shorter limit that it had
    chosen_alpha: float | None = None  # by a cross-validation
    times: Times | None = None


def read_cases(path: Path) -> dict[str, Case]:
    try:
        if path.is_dir():
            return _from_folder(path)
        if not (saved := path.read_bytes()):
            raise InputError(f"{path} is empty; pytest-benchmark leaves it so when no case ran")
        content = json.loads(saved)
        if BASELINE_KEY in content:
            return {name: Case(**case) for name, case in content[BASELINE_KEY].items()}
        return _from_pytest_benchmark(content)
    except InputError:
        raise
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"{path}: {fault['loc'][0]} is {fault['input']!r}: {fault['msg']}") from None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(
            f"{path} is not a results folder, pytest-benchmark's JSON or a baseline "
            f"({type(error).__name__}: {error})"
        ) from None


def write_baseline(path: Path, cases: Mapping[str, Case]) -> int:
    """Save the work of the converged cases, and nothing that depends on the machine. Returns their number."""
    if path.exists() and (path.is_dir() or BASELINE_KEY.encode() not in path.read_bytes()):
        raise InputError(f"{path} is not a baseline, and would be lost; name a new file")
    lines = [
        f"  {json.dumps(name)}: {json.dumps(_portable(case))}"
        for name, case in sorted(cases.items())
        if case.status == "converged"
    ]
    if not lines:
        raise InputError("no case converged, so there is nothing to keep as a baseline")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'{{"{BASELINE_KEY}": {{\n' + ",\n".join(lines) + "\n}}\n", encoding="utf-8")
    return len(lines)


def _portable(case: Case) -> dict[str, float]:
    kept = case.model_dump(
        include={"passes", "iterations", "target_gap", "optimum", "chosen_alpha"}, exclude_none=True
    )
    return {key: float(f"{value:.7g}") for key, value in kept.items()}


def _name(row: Mapping[str, Any]) -> str:
    return f"{row['problem']}: {row['solver']}" + (f"({row['params']})" if row["params"] else "")


def _from_folder(folder: Path) -> dict[str, Case]:
    hosts = read_run(folder).get("hosts", {})
    cases = {}
    for row in read_rows(folder / TABLE_FILE):
        times = None
        if row["status"] == "converged" and row["time_low"]:
            host = hosts.get(row["host"], {})
            machine = (row["hardware"], host.get("cpu"), host.get("cores"), row["threads"], row["jobs"])
            times = Times(
                fastest=row["time_low"],
                median=row["time"],
                slow=row["time_high"],
                repeats=row["repeats"],
                machine=machine,
            )
        cases[_name(row)] = Case.model_validate(
            row | {"times": times, "optimum": row["optimum"] if row["certified"] else None}
        )
    return cases


def _from_pytest_benchmark(content: Mapping[str, Any]) -> dict[str, Case]:
    host = content.get("machine_info", {})
    cpu = host.get("cpu") or {}
    machine = (cpu.get("brand_raw"), cpu.get("count"), *map(host.get, ("processor", "machine", "system")))
    cases = {}
    for benchmark in content["benchmarks"]:
        extra, stats = benchmark.get("extra_info") or {}, benchmark["stats"]
        times = Times(
            fastest=stats["min"],
            median=stats["median"],
            slow=stats["q3"],
            repeats=stats["rounds"],
            machine=(*machine, extra.get("threads")) if any(machine) else None,
            yardstick=extra.get("yardstick"),
        )
        is_ours = extra.keys() >= {"problem", "solver", "params"} and _name(extra) not in cases
        cases[_name(extra) if is_ours else benchmark["fullname"]] = Case(**extra | {"times": times})
    return cases
