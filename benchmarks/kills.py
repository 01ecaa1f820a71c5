"""Kills a run at random moments and resumes it. No row that was on disk may be lost or measured again."""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

import logitbench as lb
from logitbench.results.format import SUPERSEDED_FILE

KEY = ["problem", "solver", "params"]
WORK = [*KEY, "status", "iterations", "final_cost"]


def start(suite: Path, option: str, folder: Path) -> psutil.Popen:
    command = [sys.executable, "-m", "logitbench", "run", str(suite), option, str(folder)]
    return psutil.Popen(command, stdout=subprocess.DEVNULL)


def saved_times(folder: Path) -> dict[tuple, float]:
    assert not (folder / SUPERSEDED_FILE).exists(), "rows were measured again; was the code edited meanwhile?"
    results = lb.load(folder)
    times = results.table.set_index(KEY)["time"].to_dict()
    assert len(times) == len(results.table), "a row is there twice"
    assert set(results.curves.set_index(KEY).index) == set(times), "a row lacks its curve"
    return times


def lines_in(file: Path) -> int:
    return file.read_bytes().count(b"\n") if file.exists() else 0


def kill_at_random(run: psutil.Popen, table: Path, rng: random.Random) -> int:
    """One kill in four falls in the start-up, the rest among rows. Returns how many were on disk."""
    before = lines_in(table)
    in_start_up = before > 0 and rng.random() < 0.25
    while not in_start_up and lines_in(table) <= before:
        assert run.poll() is None, "the run ended before it could be killed; give it more --problems"
        time.sleep(0.005)
    time.sleep(rng.uniform(0, 1.0 if in_start_up else 0.1))
    family, rows = run.children(recursive=True), lines_in(table) - 1
    run.kill()
    run.wait()
    _, left = psutil.wait_procs(family, timeout=5)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in left), f"{left} outlived the run"
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--problems", type=int, default=150)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rng = random.Random(arguments.seed)
    written = {
        "datasets": {"name": "synthetic", "n_samples": 2000},
        "penalties": {"penalty": "l2", "C": [1 + i for i in range(arguments.problems)]},
        "solvers": ["gd", "lbfgs", "newton", "cd"],
    }
    with tempfile.TemporaryDirectory() as scratch:
        suite, killed, whole = (Path(scratch, name) for name in ("suite.json", "killed", "whole"))
        suite.write_text(json.dumps(written), encoding="utf-8")
        assert start(suite, "--out", whole).wait() == 0
        times: dict[tuple, float] = {}
        for kill in range(arguments.kills):
            run = start(suite, "--resume" if kill else "--out", killed)
            rows = kill_at_random(run, killed / "results.csv", rng)
            earlier, times = times, saved_times(killed)
            assert len(times) >= rows and earlier.items() <= times.items(), "a finished row was lost"
            print(f"kill {kill + 1}: {len(times)} rows", flush=True)
        assert start(suite, "--resume", killed).wait() == 0
        assert times.items() <= saved_times(killed).items(), "a finished row was lost"
        assert lb.load(killed).table[WORK].equals(lb.load(whole).table[WORK]), "the results differ"
    print(f"{arguments.kills} kills lost no row, and the results are those of an undisturbed run.")


if __name__ == "__main__":
    main()
