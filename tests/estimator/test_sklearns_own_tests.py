"""scikit-learn's tests of LogisticRegression and LogisticRegressionCV, run from its installed package with
our classes in their place. Those left out are listed by the difference, as docs/estimators.md gives it."""

import re
import runpy
import warnings
from importlib.util import find_spec
from unittest import mock

import pytest

import logitbench as lb

# A name leaves out the whole test. With a pattern in brackets, it leaves out the cases that match.
LEFT_OUT = {
    "it calls scikit-learn's private functions": """
        consistency_path  logistic_cv_multinomial_score  logreg_predict_proba_multinomial  get_default_scorer
        logistic_regression_path_convergence_fail  logistic_regression_path_coefs_multinomial
        logistic_regression_path_init_coefs""",
    "tol is a gap in the cost, which leaves fewer digits in the coefficients": """
        logistic_glmnet[lbfgs]  logistic_cv  logistic_regression_cv_refit
        logistic_regression_solvers_multiclass  logistic_regression_sample_weights[cv|saga]
        logisticregression_liblinear_sample_weight[params0]""",
    "a solver's name stands for our solver, with its own iterates": """
        liblinear_dual_random_state  newton_cholesky_fallback_to_lbfgs  zero_max_iter[liblinear|newton|sag]
        warm_start_newton_solver[False-newton-cg]""",
    "we fit what one of its solvers refuses": """
        check_solver_option  elasticnet_l1_ratio_err_helpful  large_sparse_matrix[liblinear|sag]
        liblinear_with_large_values  liblinear_multiclass_raises""",
    "the intercept is never penalised": "liblinear_not_stuck",
    "coef_ is float64": "dtype_match",
    "our warnings have other words, and nothing is deprecated": """
        max_iter  l1_ratio_non_elasticnet  penalty_none  penalty_deprecated  l1_ratio_None_deprecated
        logisticregressioncv_warns_with_use_legacy_attributes  logisticregression_warns_with_n_jobs
        lr_scoring_warns""",
    "an l1_ratio that contradicts the penalty is refused": "lr_penalty_l1ratio_incompatible[l2]",
    "refit=False is refused": "logistic_cv_refit_false_non_elasticnet  LogisticRegressionCV_no_refit",
    "there are no legacy attributes, and no coefs_paths_": """
        multinomial_cv_iris  n_iter[True]  LogisticRegressionCV_elasticnet_attribute_shapes
        LogisticRegressionCV_on_folds  scores_attribute_layout_elasticnet
        logistic_cv_folds_with_classes_missing  lr_cv_scores_differ_when_sample_weight_is_requested""",
    "there is no array API, no callback, and no routing of metadata to the scorer": """
        logistic_regression_array_api_compliance  logistic_regression_array_api_warm_start
        logistic_regression_callback_support  logistic_regression_callback_fitted_estimator
        logistic_regression_callback_support_warning  passing_params_without_enabling_metadata_routing""",
}
CASES_LEFT_OUT = {
    f"test_{name}": (pattern, reason)
    for reason, entries in LEFT_OUT.items()
    for name, pattern in re.findall(r"(\w+)(?:\[(.*?)\])?", entries)
}
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def their_tests():
    ours = {"LogisticRegression": lb.LogitClassifier, "LogisticRegressionCV": lb.LogitClassifierCV}
    unknown_marks = warnings.catch_warnings(action="ignore", category=pytest.PytestUnknownMarkWarning)
    with mock.patch.multiple("sklearn.linear_model", **ours), unknown_marks:
        names = runpy.run_path(find_spec("sklearn.linear_model.tests.test_logistic").origin)
    whole = {name for name, (pattern, _) in CASES_LEFT_OUT.items() if not pattern}
    return {name: test for name, test in names.items() if name.startswith("test_") and name not in whole}


globals().update(their_tests())


@pytest.fixture
def global_random_seed():
    return 42


@pytest.fixture(autouse=True)
def _skip_the_cases_left_out(request):
    pattern, reason = CASES_LEFT_OUT.get(request.node.originalname, ("", ""))
    if pattern and re.search(pattern, request.node.callspec.id):
        pytest.skip(reason)
