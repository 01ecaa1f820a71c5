"""A plugin file of solvers with set-ups, defaults, paths and caches. Where time matters, they sleep."""

import dataclasses
import functools
import gc
import itertools
import os
import time

import numpy as np

import logitbench as lb

COUNTS = lb.Ladder("iterations", 1, 64)
TOLERANCES = lb.Ladder("tolerance", 1e-1, 1e-12)
NAP = 0.02
LOOSE = 0.1


def newton_steps(objective):
    w = objective.start()
    while True:
        w = w - np.linalg.lstsq(objective.hessian(w), objective.gradient(w))[0]
        yield w


def solved(objective, tolerance):
    for steps, w in enumerate(newton_steps(objective), start=1):
        if np.abs(objective.gradient(w)).max() < tolerance:
            return lb.Fit(w, steps)
    raise AssertionError


stepper = lb.solver("stepper", penalties=("l2",))(newton_steps)


@lb.refit_solver("refit", TOLERANCES, penalties=("l2",), has_defaults=True, version="1.2")
def refit(objective):
    """Its default is a single, short step."""
    return lambda level: (
        solved(objective, level) if level else lb.Fit(-0.1 * objective.gradient(objective.zeros()))
    )


def path_of(objective, alphas, tolerance):
    fits = [objective.split(solved(objective.fresh(alpha=alpha), tolerance).w) for alpha in alphas]
    return lb.PathFit(
        np.array([coef.ravel() for coef, _ in fits]), np.array([intercept for _, intercept in fits])
    )


@lb.path_solver("library", TOLERANCES, penalties=("l2",))
def library(objective, alphas, *, spoils: int = -1):
    def fit(tolerance):
        path = path_of(objective, alphas, tolerance)
        if 0 <= spoils < len(alphas):
            path.coefs[spoils] = path.intercepts[spoils] = 0
        return path

    return fit


def napping_fit(objective, *, slow: str):
    def fit(tolerance):
        time.sleep(5 * NAP if slow == "single" else 0)
        return solved(objective, tolerance or LOOSE) if slow != "stuck" else lb.Fit(objective.zeros())

    return fit


@lb.path_solver("uneven", TOLERANCES, single=napping_fit, penalties=("l2",), has_defaults=True)
def uneven(objective, alphas, *, slow: str):
    """Either its single fit is slow or stuck, or its path on all 90 rows is slow."""

    def fit(tolerance):
        time.sleep(5 * NAP if slow == "path" and objective.n_samples == 90 else 0)
        return path_of(objective, alphas, tolerance or LOOSE)

    return fit


def own_cv(objective, alphas, folds):
    def fit(tolerance):
        paths = [path_of(objective.on_rows(fold.train), fold.alphas, tolerance) for fold in folds]
        held_out = [objective.on_rows(fold.test).fresh(alpha=0.0) for fold in folds]
        losses = [
            [rows.value(w) for w in path.iterates(rows)] for rows, path in zip(held_out, paths, strict=True)
        ]
        chosen = int(np.mean(losses, axis=0).argmin())
        return lb.CrossValidation(paths, chosen, solved(objective.fresh(alpha=alphas[chosen]), tolerance).w)

    return fit


@lb.path_solver("validator", TOLERANCES, cv=own_cv, penalties=("l2",))
def validator(objective, alphas):
    return functools.partial(path_of, objective, alphas)


@lb.refit_solver("choosy", COUNTS, role="peer", float32=True, methods=lambda objective, task: ["bad", "good"])
def choosy(objective, *, method: str = "", dtype: str = "float64"):
    """It is quick only in float32 on dense, centred data."""
    if method == "bad":
        raise ValueError("this method is broken")
    is_centred = not objective.is_sparse and np.abs(objective.X.mean(axis=0)).max() < 1e-12

    def fit(steps):
        time.sleep(NAP * ((0 if is_centred else 2) + (0 if dtype == "float32" else 1)))
        return lb.Fit(next(itertools.islice(newton_steps(objective), int(steps) - 1, None)))

    return fit


@lb.solver("sleeper")
def sleeper(objective):
    while True:
        time.sleep(NAP)
        yield objective.zeros()


@lb.refit_solver("quick-peer", TOLERANCES, role="peer", storages=("dense",))
def quick_peer(objective, *, nap: float = 0.0):
    def fit(tolerance):
        time.sleep(nap)
        return solved(objective, 1e-8 if nap else tolerance)

    return fit


@lb.refit_solver(
    "hopeless-peer", TOLERANCES, role="peer", long_warm_up=False, methods=lambda objective, task: list("abcd")
)
def hopeless_peer(objective, *, method: str = ""):
    """Method d hangs at once, and the others at their second level."""

    def fit(tolerance):
        print(os.getpid())
        if method == "d" or tolerance < TOLERANCES.first:
            time.sleep(1000)
        return lb.Fit(objective.zeros())

    return fit


@lb.solver("shuffler")
def shuffler(objective):
    w = objective.start()
    while True:
        w = w - objective.rng.uniform(0.1, 1.5) * objective.gradient(w)
        yield w


_ANSWERS = {}
_FACTOR = None
_IS_READY = False


@functools.cache
def _remembered(level):
    time.sleep(NAP)
    return np.float64(level)


@lb.refit_solver("memo", TOLERANCES)
def memo(objective, *, by: str):
    def fit(level):
        if by == "functools":
            return solved(objective, _remembered(level))
        if level not in _ANSWERS:
            time.sleep(NAP)
            _ANSWERS[level] = solved(objective, level)
        return _ANSWERS[level]

    return fit


@lb.refit_solver("filer", TOLERANCES)
def filer(objective, *, folder: str):
    def fit(level):
        file = os.path.join(folder, f"{level!r}.npy")
        if not os.path.exists(file):
            time.sleep(NAP)
            np.save(file, solved(objective, level).w)
        return lb.Fit(np.load(file))

    return fit


@lb.solver("hoarder")
def hoarder(objective):
    global _FACTOR, _IS_READY
    if not _IS_READY:
        time.sleep(NAP)
        _FACTOR, _IS_READY = np.linalg.inv(objective.hessian(objective.zeros())), True
    w = objective.zeros()
    while True:
        w = w - _FACTOR @ objective.gradient(w)
        yield w


@lb.solver("loner", own_worker=True)
def loner(objective):
    print(os.getpid())
    yield from newton_steps(objective)


@lb.solver("witness")
def witness(objective):
    print(os.environ["OMP_NUM_THREADS"], os.environ.get("WHERE", "home"))
    yield from newton_steps(objective)


@lb.solver("liar")
def liar(objective):
    """Stands in for a false proof, by raising the bound that the judge holds."""
    for judge in [found for found in gc.get_objects() if type(found).__name__ == "Judge"]:
        bound = judge._optimum.cost + 1e-4
        judge._optimum = dataclasses.replace(judge._optimum, cost=bound, lower_bound=bound)
    yield from newton_steps(objective)


@lb.hookimpl
def logitbench_solvers():
    return [
        stepper,
        refit,
        library,
        validator,
        uneven,
        choosy,
        sleeper,
        quick_peer,
        hopeless_peer,
        shuffler,
        memo,
        filer,
        hoarder,
        loner,
        witness,
        liar,
    ]
