import json

import pytest
from click.testing import CliRunner

from fabricated_results import row, saved
from logitbench.cli import main


def compare(*arguments):
    return CliRunner().invoke(main, ["compare", *map(str, arguments)])


@pytest.fixture
def old(tmp_path):
    rows = [row("iris", name, 1.0) for name in ("gd", "cg", "cd")]
    return saved([*rows, row("iris", "bfgs", status="skipped")], tmp_path / "old")


def benchmark_json(path, seconds, cpu="A CPU", **extra):
    stats = {"min": seconds, "median": 1.02 * seconds, "q3": 1.05 * seconds, "rounds": 9}
    case = {"fullname": "test_a.py::test_a", "stats": stats, "extra_info": extra}
    path.write_text(json.dumps({"machine_info": {"cpu": {"brand_raw": cpu}}, "benchmarks": [case]}))
    return path


def test_a_folder_passes_against_itself(old):
    done = compare(old, old)
    assert (done.exit_code, done.stdout) == (0, "Versions on both sides: numpy 2.1.0.\nPassed: 4 same.\n")


def test_versions_are_printed(tmp_path):
    rows = [row("iris", "glum", 1)]
    old, new = (saved(rows, tmp_path / v, packages={"glum": v, "numpy": "2"}) for v in ("3.1", "3.4"))
    for options in ([], ["--markdown"]):
        assert "Versions that changed: glum 3.1 -> 3.4." in compare(old, new, *options).stdout


def test_a_cross_validation_is_compared_by_its_work_and_its_choice(tmp_path):
    old, other, worse = (
        saved([row("iris cv=5", "cd", 1, task="cv", chosen_alpha=alpha, passes=passes)], tmp_path / name)
        for name, alpha, passes in (("old", 0.1, 40), ("other", 0.2, 40), ("worse", 0.1, 80))
    )
    done = compare(old, other)
    assert done.exit_code == 0 and "chosen alpha 0.1 -> 0.2" in done.stdout
    assert compare(old, worse).exit_code == 1


@pytest.mark.parametrize(("limit", "status"), [(1.2, 0), (5, 1)])
def test_a_run_stopped_early_fails_only_if_it_was_far_from_that_limit(tmp_path, limit, status):
    stopped = row("iris", "gd", limit, "timeout", timeout=limit, stopped_early=True)
    old, new = saved([row("iris", "gd", 1)], tmp_path / "old"), saved([stopped], tmp_path / "new")
    assert compare(old, new).exit_code == status


def test_each_failure_is_named_with_its_figures(old, tmp_path):
    rows = [row("iris", "gd", 1.0, passes=50), row("iris", "cg", 2.0), row("iris", "cd", 1.0, params="a=1")]
    done = compare(old, saved(rows, tmp_path / "new"))
    assert done.exit_code == 1
    assert "iris: gd\n      more work: passes 40 -> 50 (+25%)" in done.stdout
    assert "iris: cg\n      slower: passes 40 -> 40 (+0%), time 1 s -> 2 s (2.00x)" in done.stdout
    assert "FAIL  iris: cd\n      vanished" in done.stdout
    assert "ok    iris: cd(a=1)\n      new" in done.stdout


@pytest.mark.parametrize("change", [{"hardware": "two"}, {"threads": 2}, {"jobs": 2}])
def test_times_from_other_conditions_are_not_judged(old, tmp_path, change):
    rows = [row("iris", name, 9.0, **change) for name in ("gd", "cg", "cd")]
    done = compare(old, saved(rows, tmp_path / "new"))
    assert done.exit_code == 0
    assert "Times were not compared for 3 of 4" in done.stdout


def test_json_of_any_benchmark(tmp_path):
    before = benchmark_json(tmp_path / "old.json", 1.0)
    assert compare(before, benchmark_json(tmp_path / "a.json", 1.2)).exit_code == 0
    assert compare(before, benchmark_json(tmp_path / "b.json", 2.0)).exit_code == 1
    assert compare(before, benchmark_json(tmp_path / "c.json", 2.0, cpu="Another")).exit_code == 0


def test_a_folder_and_json_meet_on_work_counts(tmp_path):
    folder = saved([row("iris", "gd", 1.0)], tmp_path / "old")
    case = {"problem": "iris", "solver": "gd", "params": ""}
    assert compare(folder, benchmark_json(tmp_path / "a.json", 9.0, passes=40, **case)).exit_code == 0
    assert "more work" in compare(folder, benchmark_json(tmp_path / "b.json", 1.0, passes=50, **case)).stdout


def test_a_baseline_holds_work_counts_alone_and_gates_on_them(old, tmp_path):
    baseline = tmp_path / "ci" / "baseline.json"
    assert "Wrote 3 cases" in compare("--renew", baseline, old).stdout
    kept = json.loads(baseline.read_text())["logitbench_baseline"]
    assert kept["iris: gd"] == {"passes": 40, "iterations": 20, "target_gap": 1e-6, "optimum": 0.1}
    assert compare(baseline, old).exit_code == 0
    new = saved([row("iris", name, 1.0, passes=45) for name in ("gd", "cg", "cd")], tmp_path / "new")
    assert compare(baseline, new).exit_code == 1
    assert compare("--renew", baseline, new).exit_code == 0
    assert compare(baseline, new).exit_code == 0


def test_renewing_overwrites_nothing_but_a_baseline(old, tmp_path):
    measured = benchmark_json(tmp_path / "old.json", 1.0)
    content = measured.read_bytes()
    done = compare("--renew", measured, old)
    assert (done.exit_code, measured.read_bytes()) == (2, content)
    assert "is not a baseline" in done.stderr


def test_names_stay_text(tmp_path):
    name = "a|b `@team` <img>\n# \x1b[2J"
    before = saved([row(name, "gd", 1.0)], tmp_path / "old")
    after = saved([row(name, "gd", 1.0, passes=80)], tmp_path / "new")
    cell = r"`` a\|b `@team` <img> # \x1b[2J: gd ``"
    assert (
        compare(before, after, "--markdown").stdout.splitlines()[-1].startswith(f"| {cell} | **more work**")
    )
    assert "\x1b" not in compare(before, after).stdout


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "No such file"),
        ("", "is empty; pytest-benchmark leaves it so when no case ran"),
        ("[1, 2]", "is not a results folder"),
        ("a,b\n1,2", "is not a results folder"),
        ('{"benchmarks": []}', "holds no case that ran"),
        ('{"logitbench_baseline": {"a": {"passes": -1}}}', "passes is -1"),
    ],
)
def test_a_bad_file_is_named(old, tmp_path, content, message):
    path = tmp_path / "bad.json"
    if content is not None:
        path.write_text(content)
    done = compare(path, old)
    assert done.exit_code == 2
    assert "bad.json" in done.stderr
    assert message in done.stderr


def test_the_parent_of_results_folders_is_refused(old):
    done = compare(old.parent, old)
    assert done.exit_code == 2
    assert "it has no run.json" in done.stderr
