import numpy as np
import pytest
from scipy import sparse

import logitbench as lb
from known_cases import KNOWN, RARE, SAME_SPAN, SEPARATED, X, Y
from logitbench.optimum import certify_optimum


@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("case", KNOWN)
def test_known_optima_lie_in_a_narrow_bracket(case, storage):
    X, y, settings, known, precision = KNOWN[case]
    optimum = certify_optimum(lb.Objective(storage(X), y, **settings))
    assert optimum.cost == pytest.approx(known, abs=precision + 1e-12)
    assert optimum.lower_bound <= known + precision
    assert optimum.error < 1e-11
    assert optimum.separation == "none"


@pytest.mark.parametrize("case", SAME_SPAN)
def test_with_no_penalty_only_the_span_of_the_columns_matters(case):
    optimum = certify_optimum(lb.Objective(SAME_SPAN[case], Y))
    assert optimum.cost == pytest.approx(certify_optimum(lb.Objective(X, Y)).cost, abs=1e-11)
    assert optimum.is_certified(1e-8)
    assert optimum.separation == "none"


@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("case", SEPARATED)
def test_separation_is_found_and_the_infimum_certified(case, storage):
    X, y, kind, rows = SEPARATED[case]
    optimum = certify_optimum(lb.Objective(storage(X), y))
    assert (optimum.separation, optimum.separated_rows) == (kind, rows)
    assert optimum.is_certified(1e-8)


def test_the_infimum_of_quasi_separable_data_is_the_optimum_of_the_other_rows():
    leaked = Y & (np.arange(200) < 30)
    rest = certify_optimum(lb.Objective(X[~leaked], Y[~leaked]))
    whole = certify_optimum(lb.Objective(np.c_[X, leaked], Y))
    assert whole.lower_bound == pytest.approx(rest.cost * (~leaked).mean(), abs=1e-11)


def test_a_far_outlier_is_not_separation():
    far = np.r_[X, [[60, -60, 0, 0, 0]]]
    optimum = certify_optimum(lb.Objective(far, np.r_[Y, True]))
    assert optimum.separation == "none"
    assert optimum.is_certified(1e-8)


@pytest.mark.parametrize(("ratio", "is_zero"), [(1.01, True), (0.99, False)])
def test_alpha_max_is_where_the_first_coefficient_enters(ratio, is_zero):
    alpha = ratio * lb.Objective(X, RARE).alpha_max()
    optimum = certify_optimum(lb.Objective(X, RARE, alpha=alpha, l1_ratio=1))
    assert optimum.w[:5].any() != is_zero


def test_out_of_time_the_bracket_still_holds():
    X, y, settings, known, _ = KNOWN["multinomial l2"]
    # Repeated rows keep the optimum, and make the problem too large to be solved in one step.
    optimum = certify_optimum(lb.Objective(X.repeat(30, axis=0), y.repeat(30), **settings), time_budget=0)
    assert optimum.lower_bound <= known <= optimum.cost
    assert not optimum.is_certified(1e-6)
