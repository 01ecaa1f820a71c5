"""One run holds every kind of bad solver. Each must cost only its own row."""

import sys

import pytest

from logitbench.results import ranked
from running import has_ended, measure, suite, wait_until

SIGNALS = sys.platform != "win32"
ENDINGS = {
    "zeros": ("stalled", "gained nothing"),
    "slow-start": ("converged", ""),
    "chatty": ("converged", ""),
    "threads": ("converged", ""),
    "imports": ("converged", ""),
    "scales": ("error", "read-only"),
    "unlocks": ("error", "WRITEABLE"),
    "rebinds": ("error", "an objective never changes"),
    "raises": ("error", "ZeroDivisionError: division by zero"),
    "exits": ("error", "SystemExit"),
    "shape": ("error", "shape (2,); expected shape (6,)"),
    "nan": ("diverged", "Iterate 6"),
    "aborts": ("crashed", "SIGABRT" if SIGNALS else "status"),
    **({"segfault": ("crashed", "SIGSEGV")} if SIGNALS else {}),
    "os-exit": ("crashed", "status 0"),
    "hangs": ("timeout", "killed while running, past its timeout of 1 s"),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    solvers = [
        "descent",
        {"name": "faulty", "fault": list(ENDINGS)},
        {"name": "descent", "rate": 1.0},
        "box",
        {"name": "box", "hangs_from": 32},
    ]
    return measure(suite(solvers, timeout=1, target_gap=1e-5), out=tmp_path_factory.mktemp("isolation"))


def row_of(results, params, solver="faulty"):
    return results.table.set_index(["solver", "params"]).loc[solver, params]


def log_of(results, fault):
    return (results.folder / row_of(results, f"fault={fault}")["log"]).read_text(encoding="utf-8")


@pytest.mark.parametrize("fault", ENDINGS)
def test_a_fault_is_a_row_that_says_why(results, fault):
    row, (status, reason) = row_of(results, f"fault={fault}"), ENDINGS[fault]
    assert row["status"] == status, row["reason"]
    assert reason in row["reason"]
    assert row["repeats"] == (2 if status == "converged" else 1)


def test_a_solver_does_the_same_before_and_after_the_faults(results):
    before, after = row_of(results, "", "descent"), row_of(results, "rate=1.0", "descent")
    assert before["status"] == after["status"] == "converged"
    assert (before["iterations"], before["final_cost"]) == (after["iterations"], after["final_cost"])


def test_a_solver_that_stands_still_ranks_below_all_that_converged(results):
    order = ranked(results.table)
    assert list(order["params"]).index("fault=zeros") >= (order["status"] == "converged").sum()


def test_tracebacks_and_output_are_saved(results):
    assert "in <lambda>" in log_of(results, "raises")
    assert "in faulty" in log_of(results, "aborts")
    chatter = log_of(results, "chatty")
    assert chatter.startswith("from Python") and "from C" in chatter
    assert len(chatter) < 100_000


def test_a_killed_solver_keeps_its_curve_and_loses_its_children(results):
    curve = results.curves[results.curves["params"] == "fault=hangs"]
    assert list(curve["iteration"]) == [1, 2, 3, 4, 5]
    assert row_of(results, "fault=hangs")["final_cost"] == curve["cost"].iloc[-1]
    child = int(log_of(results, "hangs").split()[0])
    assert wait_until(lambda: has_ended(child), 10)


def test_a_black_box_that_hangs_on_a_dear_fit_is_charged_a_cheaper_one(results):
    free, hanging = row_of(results, "", "box"), row_of(results, "hangs_from=32", "box")
    assert 16 < free["iterations"] < 32
    assert (hanging["status"], hanging["iterations"]) == ("converged", free["iterations"])


def test_memory_and_the_warm_up_have_limits_of_their_own(tmp_path):
    solvers = [{"name": "faulty", "fault": "eats"}, "descent", {"name": "box", "hangs_from": 1}]
    datasets = [{"name": "synthetic", "n_samples": [100, 101], "n_features": 5}]
    written = suite(solvers, datasets=datasets, memory_limit="600MB", warmup_timeout=1, timeout=100)
    table = measure(written, out=tmp_path).table
    assert list(table["status"]) == ["crashed", "converged", "timeout"] * 2
    eater, plain, sleeper = (table.iloc[i] for i in range(3))
    assert "memory_limit is 0.60 GB" in eater["reason"]
    assert eater["peak_memory"] > 6e8 > plain["peak_memory"] > 0
    assert "warming up, past its warmup_timeout of 1 s" in sleeper["reason"]
