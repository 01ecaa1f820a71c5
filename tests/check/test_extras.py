"""The check of set-ups, defaults, paths and cross-validation."""

import numpy as np
import pytest
from scipy import sparse

import logitbench as lb
from logitbench.check import check
from logitbench.optimum import certify_optimum

PLAIN = {"penalties": ("l2",), **dict.fromkeys(("sparse", "multinomial", "weights"), False)}
ONE_LEVEL = lb.Ladder("tolerance", 1e-9, 1e-9)


def solved(objective, alpha):
    return certify_optimum(objective.fresh(alpha=float(alpha))).w


def right_path(objective, alphas):
    coefs, intercepts = zip(*(objective.unpack(solved(objective, alpha)) for alpha in alphas), strict=True)
    return lb.PathFit(sparse.csr_array(np.array(coefs)), intercepts)


def right_cv(objective, alphas, folds):
    paths = [right_path(objective.on_rows(fold.train), fold.alphas) for fold in folds]
    losses = [
        [objective.on_rows(fold.test).fresh(alpha=0.0).value(w) for w in path.iterates(objective)]
        for fold, path in zip(folds, paths, strict=True)
    ]
    chosen = int(np.sum(losses, axis=0).argmin())
    return lb.CrossValidation(paths, chosen, solved(objective, alphas[chosen]))


def faults(
    path=right_path,
    cv=right_cv,
    single=lambda objective, level: solved(objective, objective.alpha),
    **abilities,
):
    solver = lb.path_solver(
        "mine",
        ONE_LEVEL,
        single=lambda objective: lambda level: lb.Fit(single(objective, level)),
        cv=lambda objective, alphas, folds: lambda level: cv(objective, alphas, folds),
        **PLAIN,
        **abilities,
    )(lambda objective, alphas: lambda level: path(objective, alphas))
    return list(check(solver, {}).faults)


def test_a_right_path_and_cross_validation_pass():
    assert faults(has_defaults=True) == []


@pytest.mark.parametrize(
    ("path", "fault"),
    [
        (lambda objective, alphas: right_path(objective, alphas / 2), "solves alpha/2"),
        (lambda objective, alphas: right_path(objective, alphas[::-1]), "gives its fits in reverse order"),
        (lambda objective, alphas: right_path(objective, alphas[:-1]), "gives 2 fits for 3 strengths"),
        (lambda objective, alphas: lb.PathFit(np.zeros((6, 3))), "gives the wrong shape"),
        (lambda objective, alphas: np.zeros((3, 6)), "returns ndarray from its fit, not lb.PathFit"),
    ],
)
def test_a_fault_on_a_path_is_named(path, fault):
    assert faults(path=path)[0].startswith(f"on a path {fault}")


def ignores_the_folds_strengths(objective, alphas, folds):
    return right_cv(objective, alphas, [fold._replace(alphas=alphas) for fold in folds])


def trains_on_all_rows(objective, alphas, folds):
    return right_cv(
        objective, alphas, [fold._replace(train=np.arange(objective.n_samples)) for fold in folds]
    )


def chooses_the_first(objective, alphas, folds):
    return right_cv(objective, alphas, folds)._replace(chosen=0, w=solved(objective, alphas[0]))


@pytest.mark.parametrize(
    ("cv", "fault"),
    [
        (ignores_the_folds_strengths, "solves 0.667*alpha"),
        (trains_on_all_rows, ""),
        (chooses_the_first, "does not choose the strength with the lowest held-out log loss"),
    ],
)
def test_a_fault_in_cross_validation_is_named(cv, fault):
    assert faults(cv=cv)[0].startswith(f"in cross-validation {fault}")


def test_defaults_that_are_declared_must_work():
    def single(objective, level):
        return solved(objective, objective.alpha + 0 * level)

    assert faults(single=single, has_defaults=True)[0].startswith("at its defaults fails: TypeError")


def test_each_method_is_checked():
    @lb.refit_solver("mine", ONE_LEVEL, methods=lambda objective, task: ("good", "bad"), **PLAIN)
    def mine(objective, *, method: str = "good"):
        return lambda level: lb.Fit(solved(objective, objective.alpha * {"good": 1, "bad": 2}[method]))

    assert list(check(mine, {}).faults) == ["with bad solves 2*alpha"]
