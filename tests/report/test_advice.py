"""The code that a report recommends, run as it is printed."""

import shutil
import subprocess
import textwrap
from pathlib import Path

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
    model = LogisticRegression(
        solver="saga" if "l1_ratio" in keys else "lbfgs", tol=1e-10, max_iter=10**5, **keys
    )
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


def lasso_code(settings, solver, **changes):
    lasso = {"penalty": "l1", "l1_ratio": 1.0, "role": "peer", "level": 0.124} | changes
    code = advised(settings, row("d, l1 C=0.1", solver, 1, **lasso)).code()
    assert "0.124" not in code
    return code


def last_step(names):
    return names["model"][-1].coef_


@pytest.mark.parametrize(
    ("solver", "library", "coefficients"),
    [
        ("sklearn-saga", "sklearn", last_step),
        ("glum", "glum", last_step),
        ("cyanure", "cyanure", last_step),
        ("celer", "celer", last_step),
        ("glmnet", "glmnet", lambda names: names["coef"]),
        (
            "liblinear",
            "liblinear",
            lambda names: names["model"].get_decfun(list(names["model"].get_labels()).index(1))[0],
        ),
    ],
)
def test_a_winning_peers_own_code_solves_the_same_problem(churn, solver, library, coefficients):
    pytest.importorskip(library)
    intercept = {"fit_intercept": solver != "celer"}
    code = lasso_code(churn, solver, **intercept)
    assert f"from {library}" in code and "LogitClassifier" not in code
    expected = reference(churn, C=0.1, l1_ratio=1, **intercept)
    assert np.ravel(coefficients(executed(code))) == pytest.approx(expected, abs=2e-3)


def test_skglms_code_has_the_same_strength(churn):
    pytest.importorskip("skglm")
    unfitted = lasso_code(churn, "skglm").removesuffix("model.fit(X, y)")  # its first fit compiles for long
    assert executed(unfitted)["model"][-1].penalty.alpha == pytest.approx(1 / 20)


def test_glmnets_code_runs_in_r(churn):
    if (
        not shutil.which("Rscript")
        or subprocess.run(["Rscript", "-e", "library(glmnet)"], check=False).returncode
    ):
        pytest.skip("R's glmnet is not installed")
    data = lb.read_data(**churn, test_size=0, storage="dense")
    np.savetxt("rows.txt", np.column_stack([data.y, data.X]))
    reading = "rows <- as.matrix(read.table('rows.txt')); y <- rows[, 1]; X <- rows[, -1]"
    Path("fit.R").write_text(
        f"{reading}\n{lasso_code(churn, 'r-glmnet')}\ncat(model$beta[, 7])", encoding="utf-8"
    )
    printed = subprocess.run(["Rscript", "fit.R"], capture_output=True, text=True, check=True).stdout
    assert list(map(float, printed.split())) == pytest.approx(reference(churn, C=0.1, l1_ratio=1), abs=2e-3)


def test_any_other_winner_runs_through_our_estimator(churn):
    code = lasso_code(churn, "newton", role="other")
    assert "solver='newton'" in code
    assert last_step(executed(code)).ravel() == pytest.approx(reference(churn, C=0.1, l1_ratio=1), abs=2e-3)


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
