"""Each adapter against the real library."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from ruamel.yaml import YAML
from scipy import sparse
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, ShuffleSplit
from sklearn.preprocessing import scale

import logitbench as lb
from doc_examples import ROOT
from installed_peers import PEERS, peer
from logitbench.check import check
from logitbench.check.cases import CASES
from logitbench.optimum import certify_optimum
from logitbench.trial import Limits, replay, search
from problems import STRENGTHS, small_problem

LIBRARIES = {"sklearn", "scipy", "numba", "pandas", *(m for peer in PEERS.values() for m in peer.requires)}
LIMITS = Limits(target_gap=1e-8, timeout=60)


def standardised(load, **settings):
    X, y = load(return_X_y=True)
    return lb.Objective(scale(X), y, alpha=0.01, **settings)


def solved(solver, objective, limits=LIMITS, **options):
    found = search(solver, options, objective, certify_optimum(objective), limits)
    assert found.converged, found.reason
    return found


def small(*columns, **settings):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 3))
    y = (X[:, 0] + rng.logistic(size=100) > 1).astype(int)
    return lb.Objective(np.column_stack([X, *(column(X) for column in columns)]), y, **settings)


def test_listing_the_peers_imports_no_library():
    code = """
import sys, logitbench_plugins.metrics, logitbench_plugins.peers as peers
for solver in peers.logitbench_solvers():
    solver.not_installed(), solver.defaults
print(*sys.modules)
"""
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not LIBRARIES & set(loaded.split())


@pytest.mark.parametrize("name", PEERS)
def test_it_passes_the_check_on_everything_that_it_claims(name):
    solver = peer(name)
    findings = check(solver, {})
    assert not findings.faults, str(findings)
    assert findings.passed == sum(solver.refusal(case.objective()) is None for case in CASES)


KNOWN_OPTIMA = [
    (load_breast_cancer, {}, 0.099591375485),
    (load_breast_cancer, {"l1_ratio": 1.0, "fit_intercept": False}, 0.164246371694),
    (load_breast_cancer, {"sample_weight": np.random.default_rng(0).integers(1, 5, 569)}, 0.100626621067),
    (load_breast_cancer, {"l1_ratio": 1.0}, 0.159307380458),
    (load_breast_cancer, {"l1_ratio": 0.5}, 0.135404408175),
    (load_wine, {}, 0.091819730524),
    (load_wine, {"l1_ratio": 0.5}, 0.135361123807),
]


@pytest.mark.parametrize("name", [name for name in PEERS if name not in ("sklearn-sgd", "r-glm")])
def test_it_reaches_known_optima_and_does_so_again_when_timed(name):
    solver = peer(name)
    problems = [(standardised(load, **settings), cost) for load, settings, cost in KNOWN_OPTIMA]
    accepted = [(objective, cost) for objective, cost in problems if not solver.refusal(objective)]
    assert accepted
    for objective, cost in accepted:
        found = solved(solver, objective)
        assert objective.value(found.w) == pytest.approx(cost, abs=2e-8)
        np.testing.assert_allclose(replay(solver, {}, objective, found)(), found.w, atol=1e-9)


def test_skglm_offers_coordinate_descent():
    objective = standardised(load_breast_cancer, l1_ratio=1.0)
    found = solved(peer("skglm"), objective, method="anderson-cd")
    assert objective.value(found.w) == pytest.approx(0.159307380458, abs=2e-8)


@pytest.mark.parametrize("first_label", [0, 1])
def test_liblinear_keeps_its_sign_and_trailing_zero_columns(first_label):
    base = small(lambda X: 0 * X[:, 0])
    order = np.argsort(base.y != first_label)
    assert solved(peer("liblinear"), lb.Objective(base.X[order], base.y[order], alpha=0.01)).w[0] > 0


@pytest.mark.parametrize("name", ["sklearn-saga", "sklearn-liblinear", "celer", "cyanure", "glmnet"])
def test_it_takes_64_bit_indices(name):
    base = small()
    X = sparse.csr_array(base.X)
    X.indices, X.indptr = X.indices.astype(np.int64), X.indptr.astype(np.int64)
    solved(peer(name), lb.Objective(X, base.y, alpha=0.01, l1_ratio=1.0, fit_intercept=False))


@pytest.mark.parametrize(
    ("name", "reason"),
    [("sklearn-newton-cholesky", "switch to lbfgs"), ("glum", "singular"), ("statsmodels", "singular")],
)
def test_a_singular_hessian_is_a_refusal(name, reason):
    with pytest.raises(lb.Refusal, match=reason):
        peer(name).prepare(small(lambda X: X[:, 0]), {})(1e-8)


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_glmnet_refuses_a_constant_column_that_matters(store):
    base = small(lambda X: np.ones(len(X)))
    objective = lb.Objective(store(base.X), base.y, alpha=0.01, fit_intercept=False)
    assert "constant columns" in peer("glmnet").refusal(objective)
    with pytest.raises(AssertionError, match="No fit reached"):
        solved(replace(peer("glmnet"), refuses=None), objective)
    assert peer("glmnet").refusal(objective.fresh(fit_intercept=True)) is None


@pytest.mark.parametrize("name", ["sklearn-newton-cholesky", "scipy-bfgs", "glum"])
def test_a_square_matrix_that_does_not_fit_is_a_refusal(name):
    wide = lb.Objective(sparse.eye_array(100, 200_000, format="csr"), np.arange(100) % 2, alpha=0.01)
    wide = wide.fresh(l1_ratio=1.0) if name == "glum" else wide  # with l2 alone it has L-BFGS
    assert "GB of memory" in peer(name).refusal(wide, 64e9)


def test_cyanure_is_given_the_thread_limit(monkeypatch):
    solver = peer("cyanure")
    import cyanure_lib

    given, real = [], cyanure_lib.erm_
    monkeypatch.setattr(
        cyanure_lib, "erm_", lambda *a, **k: given.append(k) or real(*a, **k | {"n_threads": 1})
    )
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    solver.prepare(small(alpha=0.1), {})(1)
    assert given[0]["n_threads"] == 3


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize(("classes", "storage"), [(2, "dense"), (2, "csr"), (3, "dense"), (3, "csr")])
@pytest.mark.parametrize("penalty", STRENGTHS)
def test_cyanure_is_right_on_enough_rows_to_change_its_method(penalty, classes, storage, intercept):
    solved(peer("cyanure"), small_problem(penalty, classes, storage, intercept=intercept, n=1500))


def test_cyanure_refuses_a_named_method_that_would_be_wrong():
    with pytest.raises(lb.Refusal, match="misses the optimum"):
        peer("cyanure").prepare(small_problem("elasticnet", intercept=False), {"method": "miso"})


def test_cyanure_is_charged_no_spare_epochs():
    objective = standardised(load_breast_cancer)
    costs = [objective.value(peer("cyanure").prepare(objective, {})(epochs).w) for epochs in range(5, 11)]
    assert all(np.diff(costs) < 0)


@pytest.mark.parametrize("name", ["sklearn-sag", "sklearn-saga"])
def test_large_weights_do_not_throw_sag_off(name):
    solved(peer(name), small(alpha=0.01, sample_weight=np.where(np.arange(100) < 3, 100.0, 1.0)))


@pytest.mark.parametrize("name", ["celer", "cyanure", "sklearn-saga"])
def test_it_takes_float32(name):
    base = small()
    objective = lb.Objective(base.X.astype(np.float32), base.y, alpha=0.01, l1_ratio=1, fit_intercept=False)
    solved(peer(name), objective)


def test_the_bundled_suite_enters_every_peer_beside_our_estimator():
    suite = YAML(typ="safe").load(ROOT / "suites" / "peers.yaml")
    assert sorted(suite["solvers"]) == sorted(["estimator", *PEERS])


def test_statsmodels_lasso_takes_a_repeated_column():
    solved(peer("statsmodels"), small(lambda X: X[:, 0], alpha=0.01, l1_ratio=1.0))


def test_r_glm_gives_the_log_odds_of_a_two_by_two_table():
    x, y = np.array([[0.0], [0], [1], [1]]), [0, 1, 0, 1]
    found = solved(peer("r-glm"), lb.Objective(x, y, sample_weight=[30, 10, 5, 15]))
    np.testing.assert_allclose(found.w, [np.log(9), np.log(1 / 3)], atol=1e-3)


# Set-ups, defaults, paths and cross-validation. They share this file, and so skglm's compilation.


def words(name, objective, options=None, **pins):
    return [setup.words for setup in PEERS[name].setups(objective, options or {}, **pins)]


def test_a_table_stored_sparse_is_also_offered_dense_and_centred():
    one_hot = lb.Objective(sparse.csr_array(np.eye(5)[np.arange(100) % 5]), np.arange(100) % 2, alpha=0.01)
    assert words("sklearn-lbfgs", one_hot) == [
        "float64, sparse",
        "float32, sparse",
        "float64, dense, centred",
        "float32, dense, centred",
    ]
    assert words("sklearn-lbfgs", one_hot.fresh(fit_intercept=False), dtype="float64")[1] == "float64, dense"
    assert words("statsmodels", one_hot) == ["dense, centred"]
    assert words("r-glmnet", one_hot, {"method": "direct"}) == ["sparse, direct", "dense, direct"]
    assert words("r-glmnet", one_hot, task="path") == ["sparse", "dense"]
    assert words("celer", one_hot, dtype="float32") == []


@pytest.mark.parametrize("name", ["liblinear", "sklearn-liblinear"])
def test_the_dual_solver_serves_l2_with_no_intercept(name):
    objective = standardised(load_breast_cancer, fit_intercept=False)
    assert words(name, objective) == ["dense, primal", "dense, dual"]
    assert words(name, objective.fresh(l1_ratio=1.0)) == ["dense, primal"]
    solved(peer(name), objective, method="dual")
    with pytest.raises(lb.Refusal, match="only the penalty l2"):
        peer(name).prepare(objective.fresh(l1_ratio=1.0), {"method": "dual"})


@pytest.mark.parametrize(
    ("name", "method"),
    [("glum", "irls-cd"), ("glum", "lbfgs"), ("statsmodels", "irls"), ("statsmodels", "lbfgs")],
)
def test_a_method_that_survives_a_singular_hessian_is_offered(name, method):
    objective = small(lambda X: X[:, 0])
    assert method in {setup.method for setup in peer(name).setups(objective, {})}
    solved(peer(name), objective, method=method)


def test_glum_takes_wide_l2_problems_by_lbfgs():
    wide = lb.Objective(sparse.eye_array(100, 200_000, format="csr"), np.arange(100) % 2, alpha=0.01)
    assert peer("glum").refusal(wide, 4e9) is None
    assert {setup.method for setup in peer("glum").setups(wide, {})} == {"lbfgs"}
    solved(peer("glum"), wide, method="lbfgs")


@pytest.mark.parametrize("name", ["sklearn-lbfgs", "sklearn-saga", "cyanure", "glum", "adelie"])
def test_given_float32_it_computes_in_it(name):
    solver, objective = peer(name), small(alpha=0.01, fit_intercept=False)
    level = 30 if solver.ladder.kind == "iterations" else 1e-5
    single, double = (
        solver.prepare(objective, {"dtype": dtype})(level).w for dtype in ("float32", "float64")
    )
    assert (single == single.astype(np.float32)).all()
    assert (double != double.astype(np.float32)).any()
    np.testing.assert_allclose(single, double, atol=1e-3)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_defaults_are_those_of_the_library():
    X, y = load_breast_cancer(return_X_y=True)
    X, y = X[:512], y[:512]  # so that alpha and C convert without rounding
    objective, shipped = lb.Objective(X, y, alpha=1 / 512), LogisticRegression().fit(X, y)
    fit = peer("sklearn-lbfgs").prepare(objective, {})(None)
    assert fit.iterations == 100
    np.testing.assert_allclose(fit.w, objective.pack(shipped.coef_, shipped.intercept_))


def test_r_glmnet_returns_to_its_defaults_after_a_tight_fit():
    fit = peer("r-glmnet").prepare(standardised(load_breast_cancer), {})
    shipped, tight, again = (fit(level).w for level in (1e-7, 1e-14, None))
    assert (shipped == again).all()
    assert (tight != again).any()


PATH_PEERS = [name for name, solver in PEERS.items() if solver.path_function]


def path_problem(solver):
    """The first of these that it takes, and glmnet's grid for it."""
    for load, settings in [
        (load_wine, {"l1_ratio": 0.5}),
        (load_breast_cancer, {"l1_ratio": 0.5}),
        (load_breast_cancer, {"l1_ratio": 1.0, "fit_intercept": False}),
        (load_wine, {}),
    ]:
        objective = standardised(load, **settings).fresh(layout=solver.layout)
        if not solver.refusal(objective):
            return objective, objective.alpha_max(objective.l1_ratio or 1.0) * np.geomspace(1, 0.03, 6)
    raise AssertionError("it takes none")


def tight(solver):
    return 1e-14 if solver.ladder.last < 1e-14 else 1e-8


def assert_optimal(objective, alphas, iterates):
    for alpha, w in zip(alphas, iterates, strict=True):
        at_alpha = objective.fresh(alpha=alpha)
        assert certify_optimum(at_alpha).gap(at_alpha.value(w)) < 1e-7, alpha


@pytest.mark.parametrize("name", PATH_PEERS)
def test_its_path_is_optimal_at_every_point(name):
    solver = peer(name)
    objective, alphas = path_problem(solver)
    path = solver.prepare_path(objective, alphas, {})(tight(solver))
    assert_optimal(objective, alphas, path.iterates(objective))
    # A cross-validation that chooses the strongest penalty may end with a path of one point.
    path = solver.prepare_path(objective, alphas[:1], {})(tight(solver))
    assert_optimal(objective, alphas[:1], path.iterates(objective))


@pytest.mark.parametrize("name", ["r-glmnet", "sklearn-lbfgs", "sklearn-saga"])
def test_its_cross_validation_is_optimal_on_the_given_folds(name):
    solver = peer(name)
    objective, alphas = path_problem(solver)
    splits = KFold(4, shuffle=True, random_state=0).split(objective.y)
    folds = [lb.Fold(train, test, alphas) for train, test in splits]
    found = solver.prepare_cv(objective, alphas, folds, {})(tight(solver))
    for fold, path in zip(folds, found.folds, strict=True):
        assert_optimal(objective.on_rows(fold.train), alphas, path.iterates(objective))
    assert found.chosen == len(alphas) - 1  # these penalties are all too strong
    assert_optimal(objective, alphas[-1:], [found.w])


def test_cv_glmnet_leaves_to_the_harness_the_folds_that_it_cannot_take():
    solver = peer("r-glmnet")
    objective, alphas = path_problem(solver)

    def takes(splitter, scale=1.0):
        folds = [lb.Fold(train, test, scale * alphas) for train, test in splitter.split(objective.y)]
        return solver.prepare_cv(objective, alphas, folds, {}) is not None

    assert takes(KFold(3))
    assert not takes(KFold(2))
    assert not takes(KFold(3), scale=1.5)
    assert not takes(ShuffleSplit(3, random_state=0))


def test_adelie_may_reach_a_single_fit_on_separable_data_by_a_fine_path():
    objective = standardised(load_breast_cancer, l1_ratio=1.0).fresh(alpha=1e-4)
    assert "fine-path" in {setup.method for setup in peer("adelie").setups(objective, {})}
    solved(peer("adelie"), objective, Limits(target_gap=1e-6, timeout=60), method="fine-path")


@pytest.mark.parametrize("name", ["glmnet", "r-glmnet"])
def test_glmnet_reaches_a_fit_of_many_classes_along_a_gradual_path(name):
    objective = standardised(load_wine, l1_ratio=1.0)
    methods = [setup.method for setup in peer(name).setups(objective, {})]
    assert methods[:2] == ["halving-path", "fine-path"]
    for method in methods[:2]:
        solved(peer(name), objective, Limits(target_gap=1e-6, timeout=60), method=method)
