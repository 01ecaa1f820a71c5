"""A sensible suite for a data file that comes without one."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from logitbench.datasets import DatasetSpec
from logitbench.programs import ProgramSolver
from logitbench.registry import Registry

if TYPE_CHECKING:
    from logitbench.contract import Solver
    from logitbench.datasets import Dataset

_SECONDS_PER_ENTRY = 2e-6  # about a thousand gradients' worth
_TIMEOUTS = (1, 2, 5, 10, 20, 60, 120, 300)
_MAX_OPTIMUM_TIMEOUT = 600
_STOP_BEHIND = 3
_FITS = {"fit": 1, "path": 10, "cv": 40}  # what each task costs, roughly, in single fits
_FOLDS = 5
_L2_PATH = {"Cs": [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100]}
_L1_PATH = {"n_alphas": 50, "min_ratio": 0.01}


def suite_for_file(
    spec: DatasetSpec, dataset: Dataset, registry: Registry, task: str = "fit"
) -> dict[str, Any]:
    """l2 and l1, our solvers, every installed peer, and limits that fit the data."""
    n_classes = len(dataset.classes)
    entries = dataset.X.size * (1 if n_classes == 2 else n_classes)  # a sparse matrix's size is its non-zeros
    seconds = entries * _SECONDS_PER_ENTRY * _FITS[task]
    timeout = next((limit for limit in _TIMEOUTS if limit >= seconds), _TIMEOUTS[-1])
    solvers = [registry.solvers[name] for name in registry.default_solvers()]
    solvers.sort(key=lambda solver: solver.role != "ours")  # the sooner a quick one, the sooner the slow stop
    solvers += [peer for peer in _peers(registry) if peer not in solvers and not peer.not_installed()]
    with_defaults = _one_of_each_library([solver for solver in solvers if solver.has_defaults])
    return {
        "name": spec.title,
        "datasets": [{"path": str(spec.path), **spec.settings()}],
        "penalties": _penalties(task),
        "solvers": [
            *(solver.name for solver in solvers),
            *([{"name": with_defaults, "defaults": True}] if with_defaults else []),
        ],
        "timeout": timeout,
        "warmup_timeout": max(120, 4 * timeout),
        "optimum_timeout": min(max(60, 20 * timeout), _MAX_OPTIMUM_TIMEOUT),
        "repeats": 5 if timeout == _TIMEOUTS[0] else 3,
        "stop_behind": _STOP_BEHIND,
    }


def missing_peers(registry: Registry) -> dict[str, str]:
    """Those that `suite_for_file` leaves out, each with how to install it."""
    return {peer.name: advice for peer in _peers(registry) if (advice := peer.not_installed())}


def _one_of_each_library(solvers: list[Solver]) -> list[str]:
    """For each penalty, a library's first solver that takes it. An adapter lists its default one first."""
    firsts: dict[tuple[str, str], str] = {}
    for solver in solvers:
        library = solver.name if isinstance(solver, ProgramSolver) else solver.function.__module__
        for penalty in {"l2", "l1"}.intersection(solver.penalties):
            firsts.setdefault((library, penalty), solver.name)
    return [solver.name for solver in solvers if solver.name in firsts.values()]


def _peers(registry: Registry) -> list[Solver]:
    return [solver for solver in registry.solvers.values() if solver.role == "peer"]


def _penalties(task: str) -> list[dict[str, Any]]:
    if task == "fit":
        return [{"penalty": "l2", "C": 1}, {"penalty": "l1", "alpha_ratio": 0.01}]
    folds = {"cv": _FOLDS} if task == "cv" else {}
    return [{"penalty": "l2", "path": _L2_PATH, **folds}, {"penalty": "l1", "path": _L1_PATH, **folds}]
