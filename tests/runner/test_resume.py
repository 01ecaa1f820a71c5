"""What `resume` measures again, and what it leaves alone. A row that was left has the very same time."""

import errno
import shutil

import numpy as np
import pandas as pd
import pytest

import logitbench as lb
from logitbench.results import writing
from running import PLUGIN, measure, suite

MINE = """
import logitbench as lb
from my_package.steps import RATE

@lb.solver("mine")
def mine(objective):
    w = objective.zeros()
    while True:
        w = w - RATE * objective.gradient(w)
        yield w

@lb.hookimpl
def logitbench_solvers():
    return [mine]
"""


def install(folder, version):
    record = folder / "site-packages" / "some_library-0.dist-info"
    record.mkdir(parents=True, exist_ok=True)
    (record / "METADATA").write_text(f"Name: some_library\nVersion: {version}\n", encoding="utf-8")
    (record.parent / "some_library.py").touch()
    return record.parent


def save_data(file, seed):
    rng = np.random.default_rng(seed)
    np.savez(file, X=rng.normal(size=(60, 3)), y=np.arange(60) % 2)


class Folder:
    """Results of two solvers on two files."""

    def __init__(self, root):
        self.root, self.out, self.said = root, root / "out", []
        self.plugins = [PLUGIN, root / "mine.py"]
        self.suite = suite(["descent", "mine"], datasets=[{"path": str(root / f"{n}.npz")} for n in "ab"])

    def resumed(self, **changes):
        """The rows that resuming measures, as `dataset solver`."""
        before = set(lb.load(self.out).table["time"])
        self.results = measure(self.suite | changes, self.plugins, self.said.append, resume=self.out)
        table = self.results.table
        assert len(self.results.curves.query("iteration == 1")) == len(table)
        return [f"{row.dataset} {row.solver}" for row in table.itertuples() if row.time not in before]

    def edit_table(self, rows, column, value):
        table = pd.read_csv(self.out / "results.csv", dtype=str)
        table.loc[rows, column] = value
        table.to_csv(self.out / "results.csv", index=False)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("original"))
    (folder.root / "mine.py").write_text(MINE, encoding="utf-8")
    (folder.root / "my_package").mkdir()
    (folder.root / "my_package" / "steps.py").write_text("from .rates import RATE", encoding="utf-8")
    (folder.root / "my_package" / "rates.py").write_text("import some_library; RATE = 1.0", encoding="utf-8")
    save_data(folder.root / "a.npz", 0)
    save_data(folder.root / "b.npz", 1)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder.root)
        patch.syspath_prepend(install(folder.root, "1.0"))
        measure(folder.suite, folder.plugins, out=folder.out)
    return folder.root


@pytest.fixture
def folder(original, tmp_path, monkeypatch):
    shutil.copytree(original, tmp_path / "copy")
    monkeypatch.syspath_prepend(tmp_path / "copy")
    monkeypatch.syspath_prepend(tmp_path / "copy" / "site-packages")
    return Folder(tmp_path / "copy")


def test_a_new_solver_and_an_error_are_all_that_is_run(folder):
    folder.edit_table(0, "status", "error")
    assert folder.resumed(solvers=["shuffler", "descent"]) == ["a descent", "a shuffler", "b shuffler"]
    assert len(folder.results.table) == 6
    assert folder.results.run["suite"]["solvers"] == ["mine", "shuffler", "descent"]


@pytest.mark.parametrize("file", ["mine.py", "my_package/rates.py"])
def test_edited_data_and_edited_code_are_measured_again(folder, file):
    save_data(folder.root / "a.npz", 2)
    with (folder.root / file).open("a", encoding="utf-8") as code:
        code.write("\nRATE = 0.5")
    assert folder.resumed() == ["a descent", "a mine", "b mine"]
    assert len(pd.read_csv(folder.out / "superseded.csv")) == 3


def test_a_new_version_of_a_library_redoes_the_solver_that_uses_it(folder):
    install(folder.root, "1.1")
    assert folder.resumed() == ["a mine", "b mine"]
    assert folder.results.run["packages"]["some_library"] == "1.1"


def test_one_problem_never_holds_times_from_two_kinds_of_machine(folder):
    folder.edit_table([0, 1], "hardware", "another")
    assert folder.resumed(solvers=["descent", "shuffler"]) == ["a descent", "a shuffler", "b shuffler"]
    assert list(folder.results.table.query("dataset == 'a'")["solver"]) == ["descent", "shuffler"]
    assert any("rows of mine" in line and "superseded.csv" in line for line in folder.said)


def test_a_full_disk_stops_the_run_and_loses_no_saved_row(folder, monkeypatch):
    def append_until_full(path, data, sync, append=writing._append):
        if b"b, l2" in data:
            raise OSError(errno.ENOSPC, "No space left on device")
        append(path, data, sync)

    monkeypatch.setattr(writing, "_append", append_until_full)
    with pytest.raises(lb.InputError, match=r"No space left.*--resume"):
        folder.resumed(solvers=["shuffler"])
    assert list(lb.load(folder.out).table["solver"]) == ["descent", "mine", "shuffler", "descent", "mine"]


def test_a_folder_is_never_written_over_or_shared(folder):
    with pytest.raises(lb.InputError, match="already holds results"):
        measure(folder.suite, folder.plugins, out=folder.out)
    with writing.locked(folder.out), pytest.raises(lb.InputError, match="another run is writing"):
        folder.resumed()


def test_a_folder_does_not_load_its_plugins_by_itself(folder):
    with pytest.raises(lb.InputError, match=r"'mine' from the plugin mine\.py.*--plugin"):
        lb.run(resume=folder.out, plugins=PLUGIN)
