import contextlib
import itertools
import sys

import numpy as np
import pytest
from scipy import sparse

import logitbench as lb


def objective(store=np.asarray, y=(0, 1, 0, 1), **settings):
    return lb.Objective(store(np.arange(8.0).reshape(4, 2)), np.array(y), **settings)


def declaring(**abilities):
    return lb.solver("picky", **abilities)(lambda objective: iter(()))


@pytest.mark.parametrize(
    ("abilities", "problem", "reason"),
    [
        ({"penalties": ("none", "l2")}, {"alpha": 1.0, "l1_ratio": 1.0}, "penalty l1, only none, l2"),
        ({"sparse": False}, {"store": sparse.csr_array}, "sparse data"),
        ({"multinomial": False}, {"y": (0, 1, 2, 1)}, "try multiclass: ovr"),
        ({"weights": False}, {"sample_weight": np.arange(1.0, 5)}, "sample weights"),
        ({"intercept": False}, {"fit_intercept": True}, "intercept"),
        ({"refuses": lambda o: "Too strong." if o.alpha > 1 else None}, {"alpha": 2.0}, "Too strong."),
    ],
)
def test_a_solver_is_refused_only_what_it_disclaims(abilities, problem, reason):
    assert reason in declaring(**abilities).refusal(objective(**problem))
    assert declaring().refusal(objective(**problem)) is None
    assert declaring(**abilities).refusal(objective(fit_intercept=False)) is None


def test_a_refusal_names_the_memory_needed():
    hungry = declaring(memory=lambda objective: 1e9 * objective.size)
    assert hungry.refusal(objective(), 2e9) == "It would need 3.0 GB of memory; the limit is 2.0 GB."
    assert hungry.refusal(objective(), 3e9) is None


def test_a_missing_library_gives_the_install_command_and_nothing_is_imported():
    needy = declaring(requires={"absent.part": "absent-lib", "this.part": "python"})
    assert needy.refusal(objective()) == "Not installed: pip install absent-lib"
    assert "this" not in sys.modules


@pytest.mark.parametrize(
    ("abilities", "message"),
    [
        ({"penalties": ("elastic-net",)}, "did you mean 'elasticnet'"),
        ({"penalties": "l2"}, "is a tuple"),
        ({"layout": "column"}, "did you mean 'columns'"),
    ],
)
def test_a_wrong_declaration_is_refused(abilities, message):
    with pytest.raises(lb.InputError, match=message):
        declaring(**abilities)


@lb.solver("counting")
def counting(objective, *, start=0):
    yield from itertools.count(start)


@lb.callback_solver("swallowing")
def swallowing(objective, callback, *, start=0):
    for step in range(start, 100):
        with contextlib.suppress(Exception):
            callback(step)


@pytest.mark.parametrize("solver", [counting, swallowing])
def test_a_stream_stops_when_told_to(solver):
    seen = []
    solver.stream(objective(), {"start": 5}, lambda w: seen.append(w) or len(seen) == 3)
    assert seen == [5, 6, 7] and solver.timing == "iterates"


def test_a_ladder_ends_on_its_last_level():
    assert list(lb.Ladder("tolerance", 0.3, 1e-3).rungs()) == [0.3, 0.03, 0.003, 0.001]
    assert list(lb.Ladder("iterations", 1, 10).rungs()) == [1, 2, 4, 8, 10]


@pytest.mark.parametrize(
    "arguments", [("iterations",), ("iterations", 0, 8), ("tolerance", 1e-9, 0.1), ("epochs", 1, 8)]
)
def test_a_ladder_that_leads_nowhere_is_refused(arguments):
    with pytest.raises(lb.InputError):
        lb.Ladder(*arguments)


def test_each_function_of_a_path_solver_gets_only_its_own_options():
    def single(objective, *, shared: int = 0, own: int = 0):
        return lambda level: (shared, own)

    @lb.path_solver("both", single=single)
    def both(objective, alphas, *, shared: int = 0):
        return lambda level: shared

    options = both.checked_options({"shared": 1, "own": 2})
    assert both.prepare(objective(), options)(0.1) == (1, 2)
    assert both.prepare_path(objective(), np.ones(2), options)(0.1) == 1
    assert both.prepare_cv(objective(), np.ones(2), [], options) is None


def test_a_method_under_study_is_offered_another_storage_only_for_sparse_data():
    assert [setup.words for setup in declaring().setups(objective(), {})] == [""]
    offered = declaring().setups(objective(sparse.csr_array), {})
    assert [setup.words for setup in offered] == ["sparse", "dense, centred"]
    nearly_empty = lb.Objective(sparse.eye_array(100, format="csr"), np.arange(100) % 2)
    assert [setup.words for setup in declaring(role="peer").setups(nearly_empty, {})] == ["sparse"]


@pytest.mark.parametrize(
    ("abilities", "message"),
    [
        ({"role": "peers"}, "did you mean 'peer'"),
        ({"storages": ("centered",)}, "did you mean 'centred'"),
        ({"float32": True}, "takes the keyword dtype"),
        ({"methods": lambda objective, task: ["a"]}, "takes the option method"),
        ({"has_defaults": True}, "no stopping test"),
    ],
)
def test_an_offer_that_it_cannot_keep_is_refused(abilities, message):
    with pytest.raises(lb.InputError, match=message):
        declaring(**abilities)


def test_the_version_is_that_of_what_it_requires():
    assert declaring(requires={"numpy": "numpy"}).installed_version() == f"numpy {np.__version__}"
    assert declaring(requires={"numpy": "numpy"}, version="2b").installed_version() == "2b"
    assert declaring().installed_version() is None
