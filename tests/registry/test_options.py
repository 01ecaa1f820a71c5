from __future__ import annotations

from typing import TYPE_CHECKING, Literal

import pytest

import logitbench as lb

if TYPE_CHECKING:
    from logitbench.problem import Objective


@lb.solver("tunable")
def tunable(
    objective: Objective,
    *,
    step: float = 1.0,
    batch: int | None = None,
    rule: Literal["armijo", "wolfe"] = "wolfe",
    restart: bool = True,
    anything=None,
):
    yield objective.zeros()


def test_options_are_converted_to_their_annotations():
    checked = tunable.checked_options({"step": 2, "batch": 1e3, "restart": False, "anything": [1]})
    assert checked == {"step": 2.0, "batch": 1000, "restart": False, "anything": [1]}
    assert type(checked["step"]) is float and type(checked["batch"]) is int


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"stepp": 1}, "unknown option 'stepp'; did you mean 'step'"),
        ({"objective": 1}, "unknown option 'objective'"),
        ({"step": "big"}, "option 'step' is 'big'"),
        ({"step": float("nan")}, "finite"),
        ({"step": True}, "option 'step' is True"),
        ({"batch": 1.5}, "option 'batch' is 1.5"),
        ({"rule": "exact"}, "'armijo' or 'wolfe'"),
    ],
)
def test_a_bad_option_is_refused_by_name(given, message):
    with pytest.raises(lb.InputError, match=f"solver 'tunable': .*{message}"):
        tunable.checked_options(given)


def test_an_option_with_no_default_is_required():
    with pytest.raises(lb.InputError, match="option 'step' is required"):
        lb.solver("strict")(lambda objective, step: None).checked_options({})


def test_a_callback_is_not_an_option():
    assert lb.callback_solver("foreign")(lambda objective, callback, depth=3: None).defaults == {"depth": 3}
