"""The code that a report recommends, run as it is printed."""

import textwrap

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.datasets import dump_svmlight_file
from sklearn.linear_model import LogisticRegression

import logitbench as lb
from fabricated_results import at_defaults, made_up, row
from logitbench import report
from logitbench.cli import main
from logitbench.results import ReferencePath

NEW_ROWS = pd.DataFrame({"age": [10, 70], "plan": ["pro", "basic"]})


@pytest.fixture
def churn(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"age": rng.normal(40, 9, 200), "plan": rng.choice(["basic", "plus", "pro"], 200)})
    table["churned"] = np.where(table["age"] + 9 * rng.logistic(size=200) > 44, "yes", "no")
    table.to_csv("it's churn.csv", index=False, sep=";", decimal=",")
    return {"path": "it's churn.csv", "target": "churned", "standardize": True}


def advised(settings, *rows, is_table=True):
    about = {"settings": settings, "is_table": is_table}
    return made_up([run | {"dataset": "d"} for run in rows], datasets={"d": about})


def executed(code):
    exec(code, names := {})
    return names


def reference(settings, **keys):
    data = lb.read_data(**settings, test_size=0)
    model = LogisticRegression(solver="saga", tol=1e-10, max_iter=10**5, **keys)
    return model.fit(data.X, data.y, data.sample_weight).coef_.ravel()


def test_a_run_on_a_file_ends_with_a_pipeline_from_the_raw_table(churn, monkeypatch):
    monkeypatch.setattr(report, "write_report", lambda results: None)
    arguments = ["run", churn["path"], "--target", "churned", "--solver", "estimator", "--out", "out"]
    ended = CliRunner().invoke(main, arguments, catch_exceptions=False)
    words, _, code = ended.stdout.partition("\n\n    import")
    model = executed(textwrap.dedent(f"    import{code}"))["model"]
    assert "C=1)" in code and "tol" not in code
    assert list(model.predict(NEW_ROWS)) == ["no", "yes"]
    assert model[-1].coef_.ravel() == pytest.approx(reference(churn), abs=1e-3)
    assert "use estimator" in words


@pytest.mark.parametrize("solver", ["newton", "sklearn-saga", "glum", "skglm"])
def test_whoever_wins_its_code_solves_the_same_problem(churn, solver):
    if solver in ("glum", "skglm"):
        pytest.importorskip(solver)
    role = "other" if solver == "newton" else "peer"
    net = {"penalty": "elasticnet", "l1_ratio": 0.5, "role": role, "level": 0.124}
    code = advised(churn, row("d, elasticnet C=0.1 l1_ratio=0.5", solver, 1, **net)).code()
    assert "0.124" not in code and ("LogitClassifier" in code) == (solver == "newton")
    if solver == "skglm":  # it compiles for longer than the whole file takes
        assert executed(code.removesuffix("model.fit(X, y)"))["model"][-1].alpha == pytest.approx(1 / 20)
        return
    assert executed(code)["model"][-1].coef_.ravel() == pytest.approx(
        reference(churn, C=0.1, l1_ratio=0.5), abs=1e-3
    )


@pytest.mark.parametrize(("gap", "is_timed"), [(1e-7, True), (0.03, False)])
def test_a_peers_defaults_are_advised_only_if_they_reached_the_target(churn, gap, is_timed):
    problem, solver = "d, l2 C=1", "sklearn-lbfgs"
    results = advised(churn, row(problem, solver, 1, level=1e-5), at_defaults(problem, solver, 0.5, gap))
    assert ("tol=1e-08" not in results.code()) == is_timed
    assert ("code below takes 500 ms" in results.answer()) == is_timed


@pytest.mark.parametrize("is_table", [True, False])
def test_class_weights_reach_the_model(churn, is_table):
    if not is_table:
        data = lb.read_data(**churn, test_size=0)
        dump_svmlight_file(data.X, data.y, "churn.svm")
        churn = {"path": "churn.svm"}
    settings = churn | {"class_weight": "balanced"}
    model = executed(advised(settings, row("d, l2 C=2", "estimator", 1), is_table=is_table).code())["model"]
    coef = (model[-1] if is_table else model).coef_.ravel()
    assert coef == pytest.approx(reference(settings, C=2), abs=1e-3)


@pytest.mark.parametrize(
    ("solver", "task"), [("estimator", "path"), ("estimator", "cv"), ("sklearn-lbfgs", "cv")]
)
def test_a_path_keeps_the_strengths_as_they_were_written(churn, solver, task):
    problem, Cs = "d, l2 path of 3 Cs from 0.01 to 5", np.array([0.01, 0.3, 5])
    results = advised(churn, row(problem, solver, 1, task=task, folds=3, alpha=np.nan))
    results.paths[problem] = ReferencePath(1 / (150 * Cs), *[None] * 6)
    assert "Cs=[0.01, 0.3, 5]" in results.code()
    names = executed(results.code())
    if task == "path":
        assert names["path"].coefs[1, 0] == pytest.approx(reference(churn, C=0.3), abs=1e-3)
    else:
        assert list(names["model"].predict(NEW_ROWS)) == ["no", "yes"]
