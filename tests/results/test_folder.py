import csv
import json
import shutil
from pathlib import Path

import pytest

import logitbench as lb
from logitbench.report import write_report
from logitbench.results import ranked, writing
from logitbench.results.writing import ResultsWriter, new_folder

# Never rewrite this folder: it stands for the results that users have saved. A new format gets a new one.
FORMAT_1 = Path(__file__).parent / "format-1"
CURVE = {"time": [0.1, 0.2], "cost": [0.7, 0.5]}


def written(folder, *rows):
    writer = ResultsWriter(folder, {})
    for row in rows:
        writer.add({"problem": "p", "params": "", "status": "converged", **row}, CURVE)
    return writer


def test_a_folder_of_format_1_opens_and_reports(tmp_path):
    results = lb.load(FORMAT_1)
    statuses = results.table["status"].value_counts().to_dict()
    assert statuses == {"converged": 9, "max_iter": 6, "skipped": 6, "crashed": 3}
    assert results.table["optimum"][0] == pytest.approx(0.099591375485, abs=1e-8)
    assert results.curves.groupby(["problem", "solver", "params"]).ngroups == 17
    assert len(results.cost_grids) == 2
    assert results.table.eval("task == 'fit' and options == params and solver_seeds == 1").all()
    assert "lbfgs" in write_report(results, folder=tmp_path).read_text(encoding="utf-8")


def test_a_folder_of_format_2_opens_with_its_paths_and_models():
    results = lb.load(FORMAT_1.with_name("format-2"))
    assert list(results.table["task"]) == ["fit", "fit", "cv", "cv"] and len(results.path_points) == 6
    (path,) = results.paths.values()
    assert path.validation_loss.shape == (2, 3)
    assert results.model(results.table.iloc[0])[0].shape == (3, 4)


def test_a_newer_format_is_refused_clearly(tmp_path):
    (tmp_path / "run.json").write_text(json.dumps({"format_version": 99}), encoding="utf-8")
    with pytest.raises(lb.InputError, match=r"format_version 99.*Upgrade"):
        lb.load(tmp_path)


def test_a_folder_without_results_is_refused_clearly(tmp_path):
    with pytest.raises(lb.InputError, match="not a results folder"):
        lb.load(tmp_path)


@pytest.mark.parametrize("name", ["=SUM(A1)", "-x", "'quoted", "two\nlines", 'a,"b"', "NA", "1.0", " ñ"])
def test_a_name_comes_back_as_it_was_and_is_no_formula(tmp_path, name):
    written(tmp_path, {"solver": name, "time": 0.1 + 0.2}).finish(str)
    results = lb.load(tmp_path)
    assert list(results.table["solver"]) == [name] and set(results.curves["solver"]) == {name}
    assert results.table["time"][0] == 0.1 + 0.2 and results.table["passes"].isna().all()
    with (tmp_path / "results.csv").open(encoding="utf-8", newline="") as file:
        (row,) = csv.DictReader(file)
    assert not row["solver"].startswith(("=", "+", "-", "@")) and row["passes"] == ""


@pytest.mark.parametrize("file", ["results.csv", "curves.jsonl"])
def test_a_write_cut_short_anywhere_costs_only_its_own_row(tmp_path, file):
    writer = written(tmp_path, {"solver": "first"})
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    writer.add({"problem": "p", "solver": "second", "params": ""}, CURVE)
    whole = (tmp_path / file).read_bytes()
    for length in range(len(before[tmp_path / file]), len(whole) - 1, 9):
        for path, content in before.items():
            path.write_bytes(content)
        (tmp_path / file).write_bytes(whole[:length])
        assert list(lb.load(tmp_path).table["solver"]) == ["first"]
    written(tmp_path, {"solver": "third"})
    assert list(lb.load(tmp_path).curves["solver"]) == ["first"] * 2 + ["third"] * 2


def test_a_folder_killed_before_its_table_was_begun_opens(tmp_path):
    shutil.copy(FORMAT_1 / "run.json", tmp_path)
    assert lb.load(tmp_path).table.empty


def test_a_table_saved_again_by_an_editor_keeps_every_row(tmp_path):
    written(tmp_path, {"solver": "first"}, {"solver": "last"}).finish(str)
    file = tmp_path / "results.csv"
    file.write_text(file.read_text(encoding="utf-8").strip(), encoding="utf-8-sig")
    assert list(lb.load(tmp_path).table["solver"]) == ["first", "last"]


def test_failures_rank_below_by_gap_however_quick(tmp_path):
    rows = [
        ("skipped", None, None),
        ("error", 0.0, None),
        ("stalled", 0.001, 0.5),
        ("timeout", 10.0, 1e-4),
        ("converged", 9.0, 1e-9),
        ("converged", 2.0, 1e-6),
    ]
    written(
        tmp_path, *({"solver": str(i), "status": s, "time": t, "gap": g} for i, (s, t, g) in enumerate(rows))
    )
    assert "".join(ranked(lb.load(tmp_path).table)["solver"]) == "543210"


def test_each_run_gets_a_new_folder_inside_the_root(tmp_path):
    folders = {new_folder(tmp_path, "../my suite") for _ in range(3)}
    assert len(folders) == 3 and {folder.parent.parent for folder in folders} == {tmp_path}


def test_a_folder_of_format_1_keeps_its_rows_when_it_is_added_to(tmp_path):
    folder = shutil.copytree(FORMAT_1, tmp_path / "copy")
    written(folder, {"solver": "new", "task": "fit"}).finish(lambda key: 0)
    before, after = lb.load(FORMAT_1), lb.load(folder)
    assert after.table[:-1].astype(before.table.dtypes).equals(before.table)
    assert after.curves.query("solver != 'new'").equals(before.curves)


def test_a_table_that_excel_has_locked_loses_no_row(tmp_path, monkeypatch):
    def unless_locked(function, position):
        def guarded(*arguments):
            if Path(arguments[position]).name == "results.csv":
                raise PermissionError
            return function(*arguments)

        return guarded

    writer = written(tmp_path, {"solver": "first"})
    with monkeypatch.context() as windows:
        windows.setattr(writing, "_append", unless_locked(writing._append, 0))
        windows.setattr(Path, "replace", unless_locked(Path.replace, 1))
        for solver in ("second", "third"):
            writer.add({"problem": "p", "solver": solver, "params": ""}, CURVE)
        assert writer.is_locked_out and len(lb.load(tmp_path).table) == 3
    writer.finish(str)
    assert not writer.is_locked_out and len((tmp_path / "results.csv").read_bytes().splitlines()) == 4
