import json

import numpy as np
import pytest

from logitbench.errors import InputError
from logitbench.suite import PenaltySpec, bundled_suites, load_suite

BASE = "datasets: blobs\nsolvers: walk\n"
RICH = """
name: 1.10
datasets:
  - &base {name: blobs, n: [1e2, 010], standardize: yes}
  - {<<: *base, n: 7, test_size: 0}
  - {path: café.csv, target: no, drop: [a, b]}
penalties:
  - None
  - {penalty: l2, C: [0.1, 1.0e4]}
  - {penalty: elasticnet, alpha: 1e-4}
solvers:
  - {name: walk, stride: [1, 2], batch: 16, shape: [[1, 2]]}
seed: [0, 1]
memory_limit: 4GB
"""


@pytest.fixture
def rich(tmp_path, load):
    (tmp_path / "café.csv").touch()
    return load(RICH)


def test_defaults(load, registry):
    suite = load("datasets: blobs\nsolvers:\n# - walk\n")
    assert suite.name == "mine"
    assert suite.penalties == [PenaltySpec("l2", 0.0, C=1.0)]
    assert [solver.name for solver in suite.solvers] == registry.default_solvers()
    assert (suite.fit_intercept, suite.multiclass, suite.seed) == ([True], ["multinomial"], [0])
    assert (suite.target_gap, suite.timeout, suite.warmup_timeout) == (1e-6, 10, 120)
    assert (suite.max_iter, suite.repeats, suite.threads, suite.memory_limit) == (None, 5, 1, None)


def test_yaml_1_2_values_and_grids(rich):
    assert rich.name == "1.10"
    assert [spec.options for spec in rich.datasets] == [{"n": 100}, {"n": 10}, {"n": 7}, {}]
    assert [spec.standardize for spec in rich.datasets] == [True, True, True, False]
    assert (rich.datasets[3].target, rich.datasets[3].drop) == ("no", ("a", "b"))
    labels = ["none", "l2 C=0.1", "l2 C=10000", "elasticnet alpha=0.0001 l1_ratio=0.5"]
    assert [penalty.label for penalty in rich.penalties] == labels
    assert [s.params for s in rich.solvers] == [f"batch=16, shape=[1, 2], stride={n}" for n in (1.0, 2.0)]
    assert rich.memory_limit == 4_000_000_000
    assert len({problem.label for problem in rich.problems()}) == 4 * 4 * 2


def test_a_saved_suite_loads_as_itself(rich, load, registry):
    for again in (load(rich.to_yaml()), load_suite(json.loads(json.dumps(rich.resolved())), registry)):
        assert again == rich
        assert again.resolved() == rich.resolved()


def test_utf8_is_not_taken_for_another_encoding(load):
    assert load("datasets: {name: €5 plan, path: mine.yaml}").problems()[0].dataset.name == "€5 plan"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_saved_forms(rich, load, encoding, newline):
    assert load(RICH.replace("\n", newline).encode(encoding)) == rich


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        (" ", "\N{NO-BREAK SPACE}"),
        (": ", ":\t"),
        ("\n", "\t\n"),
        ("\n", "\t# why\n\t\n"),
        ("é", "e\N{COMBINING ACUTE ACCENT}"),
        ("[0, 1]", "[0,1]"),
        ("[0, 1]", "\n- 0  # not 1,000\n- 1"),
        ("[0.1, 1.0e4]", "[0.1,10_000]"),
        ("seed:", "max_iter: None\nrepeats:\nseed:"),
    ],
)
def test_typed_forms(rich, load, clean, typed):
    assert load(RICH.replace(clean, typed)) == rich


def test_names_of_columns_and_values_stay_as_typed(tmp_path, load):
    (tmp_path / "1.10").touch()
    entry = "{path: 1.10, target: TRUE, drop: [1.50, None, 3], missing: [null, 007], delimiter: '\t'}"
    suite = load(f"solvers: walk\ndatasets: {entry}")
    (spec,) = suite.datasets
    assert (spec.path.name, spec.target, spec.delimiter) == ("1.10", "TRUE", "\t")
    assert (spec.drop, spec.missing) == (("1.50", "None", 3), ("null", "007"))
    assert load(suite.to_yaml()) == suite


def test_more_seeds_leave_the_labels_of_the_others_alone(load):
    first, second = (problem.label for problem in load(BASE + "seed: [0, 1]").problems())
    assert (first, second) == (load(BASE).problems()[0].label, load(BASE + "seed: 1").problems()[0].label)


@pytest.mark.parametrize(
    "text",
    [
        "none",
        "None",
        "null",
        "[~]",
        "{penalty: null}",
        "{penalty: l2, alpha: 0}",
        "{penalty: none, alpha: 0}",
    ],
)
def test_ways_to_say_no_penalty(load, text):
    assert load(f"{BASE}penalties: {text}").penalties == [PenaltySpec("none")]


def test_a_key_in_a_grid_of_penalties_is_for_those_that_use_it(load):
    suite = load(BASE + "penalties: {penalty: [none, L1, elasticnet], C: 2, l1_ratio: [0, 0.3, 1]}")
    assert [p.label for p in suite.penalties] == ["none", "l1 C=2", "l2 C=2", "elasticnet C=2 l1_ratio=0.3"]


def test_duplicates_run_once(load):
    suite = load(
        "datasets: [blobs, {name: blobs, standardize: false}]\npenalties: [l2, {penalty: l2, C: 1}]\n"
        "solvers: [walk, walk, {name: walk, stride: [2, 2.0]}]\nseed: [1, 1]"
    )
    assert [problem.label for problem in suite.problems()] == ["blobs, l2 C=1, seed=1"]
    assert [solver.label for solver in suite.solvers] == ["walk", "walk(stride=2.0)"]


def test_namesake_files_are_told_apart_or_refused(tmp_path, load):
    for year in ("2023", "2024"):
        (tmp_path / year).mkdir()
        (tmp_path / year / "a.csv").touch()
    suite = load("solvers: walk\ndatasets: {path: [2023/a.csv, 2024/a.csv]}")
    assert [spec.label for spec in suite.datasets] == ["2023/a.csv", "2024/a.csv"]
    with pytest.raises(InputError, match="line 4: two different data sets are called 'a'"):
        load("solvers: walk\ndatasets:\n- {name: a, path: 2023/a.csv}\n- {name: a, path: 2024/a.csv}")


def test_paths_are_beside_the_suite_and_then_in_the_data_folder(tmp_path, load, monkeypatch):
    shared = tmp_path / "shared"
    shared.mkdir()
    for path in (tmp_path / "a.csv", shared / "a.csv", shared / "b.csv"):
        path.touch()
    monkeypatch.setenv("LOGITBENCH_DATA", str(shared))
    (spec,) = load("solvers: walk\ndatasets: {path: a.csv, test_path: b.csv}").datasets
    assert (spec.path, spec.test_path) == (tmp_path / "a.csv", shared / "b.csv")


def test_only_solvers_narrows_and_adds(load):
    text = "datasets: blobs\nsolvers: [{name: needy, depth: [1, 2]}]"
    labels = [solver.label for solver in load(text, only_solvers=["walk", "needy"]).solvers]
    assert labels == ["walk", "needy(depth=1)", "needy(depth=2)"]
    assert load(text, only_solvers=["walk"]).resolved()["solvers"] == ["walk"]
    with pytest.raises(InputError, match="--solver: unknown solver 'wlak'; did you mean 'walk'"):
        load(text, only_solvers=["wlak"])


def test_a_dict_takes_arrays_as_data_and_as_grids(registry):
    X, y = [[0.0], [1.0]], np.array([0, 1])
    given = {"datasets": {"X": X, "y": y}, "solvers": "walk", "seed": range(2)}
    suite = load_suite(given | {"penalties": {"penalty": "l2", "C": np.logspace(0, 1, 2)}}, registry)
    assert suite.datasets[0].data.X is X
    assert suite.datasets[0].data.y is y
    assert len(suite.problems()) == 4
    assert json.loads(json.dumps(suite.resolved()))["penalties"] == [{"penalty": "l2", "C": [1, 10]}]
    with pytest.raises(InputError, match=r"suite\['penalties'\]\[1\]: unknown penalty 'l3'"):
        load_suite(given | {"penalties": ["l2", "l3"]}, registry)


def test_a_bundled_suite_loads_by_name_even_beside_a_folder_of_that_name(registry, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "breast_cancer").mkdir()
    assert load_suite("breast_cancer", registry) == load_suite(bundled_suites()["breast_cancer"], registry)
    with pytest.raises(InputError, match="did you mean 'breast_cancer'"):
        load_suite("suites/brest_cancer.yaml", registry)


def test_a_data_set_may_have_penalties_of_its_own(load):
    text = "datasets: [iris, {name: wine, penalties: [none, {penalty: l1, C: [1, 2]}]}]\npenalties: l2"
    suite = load(text)
    labels = ["iris, l2 C=1", "wine, none", "wine, l1 C=1", "wine, l1 C=2"]
    assert [problem.label for problem in suite.problems()] == labels
    assert [problem.label for problem in load(suite.to_yaml()).problems()] == labels
