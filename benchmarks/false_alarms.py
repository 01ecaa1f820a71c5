"""Does `logitbench compare` stay quiet on unchanged code, and still catch a real regression?

Each measurement is a process of its own, as in CI, and is compared with the one before it.
Usage: python benchmarks/false_alarms.py [--comparisons 20]
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

from logitbench.compare import compare_cases, read_cases

PLUGIN = '''
import os
import time

import logitbench as lb

FAULT = os.environ["FAULT"]


@lb.solver("descent", penalties=("l2",))
def descent(objective):
    """Gradient descent. A step of 0.8 takes 25% more iterations; waiting doubles the time alone."""
    began = time.perf_counter()
    step = (0.8 if FAULT == "iterations" else 1.0) / objective.lipschitz
    w = objective.zeros()
    while True:
        w = w - step * objective.gradient(w)
        if FAULT == "time":
            until = 2 * time.perf_counter() - began
            while time.perf_counter() < until:
                pass
        yield w
        began = time.perf_counter()


@lb.hookimpl
def logitbench_solvers():
    return [descent]
'''
SUITE = """
datasets:
  - {name: breast_cancer, standardize: true}
  - {name: synthetic, n_samples: 5000, n_features: 50, correlation: 0.8}
penalties: {penalty: l2, alpha: 0.01}
solvers: [descent, lbfgs, newton, cd]
"""
TEST = """
import pytest

@pytest.mark.logitbench("suite.yaml", plugins="descent.py")
def test_solver(benchmark_solver):
    benchmark_solver()
"""
COMMANDS: dict[str, Callable[[str], list[str]]] = {
    "pytest-benchmark": lambda out: ["pytest", "--benchmark-max-time=0.2", f"--benchmark-json={out}"],
    "logitbench run": lambda out: ["logitbench", "run", "suite.yaml", "--plugin=descent.py", f"--out={out}"],
}
EXPECTED = {"iterations": ("25% more iterations", "more work"), "time": ("a 2x slowdown", "slower")}


def measure(folder: Path, harness: str, name: str, fault: str = "") -> Path:
    command = [sys.executable, "-m", *COMMANDS[harness](name)]
    done = subprocess.run(
        command, cwd=folder, env=os.environ | {"FAULT": fault}, capture_output=True, text=True
    )
    if done.returncode:
        raise SystemExit(done.stdout + done.stderr)
    return folder / name


def is_trustworthy(folder: Path, harness: str, comparisons: int) -> bool:
    for name, text in {"descent.py": PLUGIN, "suite.yaml": SUITE, "test_it.py": TEST}.items():
        (folder / name).write_text(text, encoding="utf-8")
    runs = [read_cases(measure(folder, harness, f"run{n}")) for n in range(comparisons + 1)]
    alarms = [[change for change in compare_cases(*pair) if change.fails] for pair in pairwise(runs)]
    print(f"{harness}: {sum(map(bool, alarms))} alarms in {comparisons} comparisons of unchanged code")
    for change in (change for changes in alarms for change in changes):
        print(f"    {change.name}: {change.verdict}: {change.detail}")
    missed = 0
    for fault, (description, verdict) in EXPECTED.items():
        changes = compare_cases(runs[-1], read_cases(measure(folder, harness, fault, fault)))
        planted = [change for change in changes if change.name.endswith(": descent")]
        caught = sum(change.verdict == verdict for change in planted)
        missed += len(planted) - caught
        print(f"{harness}: {description} caught on {caught} of {len(planted)} problems")
        for change in planted:
            print(f"    {change.detail}")
    return not missed and not any(alarms)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--comparisons", type=int, default=20)
    comparisons = parser.parse_args().comparisons
    verdicts = []
    for harness in COMMANDS:
        with tempfile.TemporaryDirectory() as folder:
            verdicts.append(is_trustworthy(Path(folder), harness, comparisons))
    sys.exit(0 if all(verdicts) else 1)


if __name__ == "__main__":
    main()
