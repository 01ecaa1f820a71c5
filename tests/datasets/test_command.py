import pytest
from click.testing import CliRunner

from customer_table import HEADER, as_csv, customers, with_cell
from doc_examples import ROOT, blocks
from logitbench.cli import main
from logitbench.datasets import DatasetSpec, load_dataset
from logitbench.registry import Registry
from logitbench.suite import load_suite


def data(*arguments):
    return CliRunner(env={"COLUMNS": "80"}).invoke(main, ["data", *map(str, arguments)])


def words(text):
    return [line.split() for line in text.strip().splitlines()]


@pytest.fixture
def manual(write, tmp_path, monkeypatch):
    write(blocks("data.md", "csv")[0])
    monkeypatch.chdir(tmp_path)


def test_the_manuals_command(manual):
    command, output = blocks("data.md", "console")[0].split("\n", 1)
    assert words(data(*command.split()[3:]).output) == words(output)


def test_the_manuals_python(manual):
    for example in blocks("data.md", "python"):
        exec(example, {})


def test_the_manuals_suite(manual, write):
    registry = Registry()
    suite = load_suite(write(blocks("data.md", "yaml")[0] + "solvers: sklearn-lbfgs", "suite.yaml"), registry)
    shapes = [load_dataset(spec, registry.datasets, 0).X.shape for spec in suite.datasets]
    assert shapes == [(5, 1), (1500, 300), (3750, 2000)]


def test_the_manual_has_every_key():
    page = (ROOT / "docs" / "data.md").read_text(encoding="utf-8")
    assert [key for key in DatasetSpec.model_fields if f"`{key}`" not in page] == ["options"]


def test_without_a_target_the_columns_are_listed(write):
    result = data(write(as_csv(customers())))
    assert result.exit_code == 0 and "60 rows, 8 columns" in result.output
    assert ["3", "signup", "date", "left", "out"] in words(result.output)


def test_settings(write):
    path = write(as_csv(customers()))
    result = data(path, "--target", "8", "--set", "drop=[plan, 5]", "--set", f"test_path={path}")
    assert "60 rows x 2 features (dense), and 60 test rows" in result.output
    assert "'yes' by 2.5" in data(path, "--target", "8", "--set", "class_weight={yes: 2.5}").output
    assert data(path, "--set", "drop").exit_code == data(path, "--set", "header=maybe").exit_code == 2


def test_a_bad_file_exits_with_2(write, tmp_path):
    result = data(write(as_csv(with_cell("age", 3, "old"))), "--target", "churned")
    assert result.exit_code == 2 and "line 5, column 6 ('age')" in result.output
    assert data(tmp_path / "absent.csv").exit_code == 2


def test_a_name_stays_text(write):
    result = data(write(as_csv(customers(), ["[red]id\x1b[2J", *HEADER[1:]])), "--target", "churned")
    assert r"[red]id\x1b[2J" in result.output and "\x1b" not in result.output


def test_a_large_file_shows_progress(write, monkeypatch, capsys):
    monkeypatch.setattr("logitbench.datasets.formats.file._SLOW_SIZE", 0)
    for name, text in (("a.csv", "x,y\n1.5,0\n2,1\n"), ("a.svm", "0 1:2\n1 1:3\n")):
        load_dataset(DatasetSpec(path=write(text, name), test_size=0), {}, 0, progress=True)
        assert f"Reading '{name}'" in capsys.readouterr().err
