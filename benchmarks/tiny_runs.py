"""The harness's overhead and memory over many runs that are themselves next to nothing.

Overhead is the time from the first row to the last, less the solvers' timed repeats. It includes the
reference solves, the warm-ups, the scored runs and the writing of rows.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

import logitbench as lb

SOLVERS = ["gd", "fista", "cg", "bfgs", "lbfgs", "newton", "newton-cg", "cd", "saga", "auto"]
MOST_OVERHEAD = 0.010  # seconds a run
MOST_GROWTH = 1.1  # in memory, from a quarter of the way to the end


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5000)
    problems = parser.parse_args().runs // len(SOLVERS)
    runs = problems * len(SOLVERS)
    written = {
        "datasets": {"name": "synthetic", "n_samples": 40, "n_features": 3},
        "penalties": {"penalty": "l2", "alpha": [1 + i / problems for i in range(problems)]},
        "solvers": SOLVERS,
    }
    with tempfile.TemporaryDirectory() as scratch:
        suite, out = Path(scratch, "suite.json"), Path(scratch, "out")
        suite.write_text(json.dumps(written), encoding="utf-8")
        began = time.monotonic()
        command = [sys.executable, "-m", "logitbench", "run", str(suite), "--out", str(out)]
        run = psutil.Popen(command, stdout=subprocess.DEVNULL)
        samples = []  # rows, time and memory
        while run.poll() is None:
            time.sleep(0.1)
            if (out / "curves.jsonl").exists():
                memory = sum(process.memory_info().rss for process in [run, *run.children()])
                rows = (out / "results.csv").read_bytes().count(b"\n") - 1
                if rows == runs:
                    break
                samples.append((rows, time.monotonic(), memory))
        assert run.wait() == 0
        whole = time.monotonic() - began
        table = lb.load(out).table
    assert len(table) == runs
    (first, start, _), (last, end, late) = samples[0], samples[-1]
    early = next(memory for rows, _, memory in samples if rows >= runs / 4)
    overhead = (end - start) / (last - first) - (table["time"] * table["repeats"]).mean()
    print(f"{runs:,} runs; the whole command, report included, took {whole:.1f} s")
    print(f"overhead: {1e3 * overhead:.1f} ms a run")
    print(
        f"memory of all processes: {early / 1e6:.0f} MB a quarter of the way, {late / 1e6:.0f} MB at the end"
    )
    sys.exit(overhead > MOST_OVERHEAD or late > MOST_GROWTH * early)


if __name__ == "__main__":
    main()
