"""A new author's slips are each named, with what to write instead."""

import pytest

import logitbench as lb
from logitbench.registry import Registry

SOLVER = "import logitbench as lb\n@lb.solver('mine')\ndef mine(objective):\n    yield objective.zeros()\n"


def stand_still(objective):
    yield objective.zeros()


@pytest.mark.parametrize("decorator", [lb.solver, lb.callback_solver, lb.refit_solver, lb.dataset, lb.metric])
def test_a_decorator_without_its_brackets(decorator):
    with pytest.raises(lb.InputError, match="needs a name"):
        decorator(stand_still)


@pytest.mark.parametrize(
    ("decorator", "keywords", "message"),
    [
        (lb.solver, {"penalty": "l2"}, "did you mean 'penalties'"),
        (lb.solver, {"penalties": ()}, "penalties is a tuple"),
        (lb.solver, {"requires": ["numba"]}, "requires maps each module"),
        (lb.refit_solver, {"ladder": "iterations"}, "ladder is an lb.Ladder"),
        (lb.refit_solver, {}, "it yields, so it takes @lb.solver"),
        (lb.callback_solver, {}, "it yields, so it takes @lb.solver"),
    ],
)
def test_a_wrong_declaration(decorator, keywords, message):
    with pytest.raises(lb.InputError, match=message):
        decorator("mine", **keywords)(stand_still)


@pytest.mark.parametrize(
    ("decorator", "function", "message"),
    [
        (lb.solver, lambda objective: objective.zeros(), "must yield each iterate"),
        (lb.solver, lambda objective: None, "must yield each iterate"),
        (lb.refit_solver, lambda objective: lb.Fit(objective.zeros()), r"a function, fit\(level\)"),
    ],
)
def test_returning_the_answer(decorator, function, message):
    with pytest.raises(AssertionError, match=message):
        lb.check_solver(decorator("mine", penalties=("l2",))(function))


@pytest.mark.parametrize("name", ["accuracy", "log_loss"])
def test_a_metric_that_a_column_of_ours_would_hide(name):
    with pytest.raises(lb.InputError, match=f"test_{name} already"):
        lb.metric(name)


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("@lb.hookimpl\ndef logitbench_solvers(): return mine", "must return a list"),
        ("@lb.hookimpl\ndef logitbench_solvers(): [mine]", "return a list from it"),
        ("@lb.hookimpl\ndef logitbench_solver(): return [mine]", "did you mean 'logitbench_solvers'"),
        ("w = np.zeros(3)", "line 5: NameError"),
    ],
)
def test_a_wrong_file(tmp_path, rest, message):
    (tmp_path / "mine.py").write_text(SOLVER + rest, encoding="utf-8")
    with pytest.raises(lb.InputError, match=message):
        Registry([tmp_path / "mine.py"])


def test_a_data_set_in_place_of_its_file():
    with pytest.raises(lb.InputError, match="the path of its file"):
        lb.run({"datasets": "mine"}, plugins=[lb.dataset("mine")(lambda: None)])
