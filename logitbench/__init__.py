"""Which solver gets my logistic regression to the optimum soonest?

Public names load on first use, so that `import logitbench` costs next to nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from logitbench import numerics as numerics
    from logitbench.api import load as load
    from logitbench.api import run as run
    from logitbench.check import check_solver as check_solver
    from logitbench.contract import CrossValidation as CrossValidation
    from logitbench.contract import Fit as Fit
    from logitbench.contract import Fold as Fold
    from logitbench.contract import Ladder as Ladder
    from logitbench.contract import PathFit as PathFit
    from logitbench.contract import Refusal as Refusal
    from logitbench.contract import Solver as Solver
    from logitbench.contract import callback_solver as callback_solver
    from logitbench.contract import path_solver as path_solver
    from logitbench.contract import refit_solver as refit_solver
    from logitbench.contract import solver as solver
    from logitbench.datasets import Dataset as Dataset
    from logitbench.datasets import read_data as read_data
    from logitbench.datasets import read_table as read_table
    from logitbench.datasets.encoder import TableEncoder as TableEncoder
    from logitbench.errors import InputError as InputError
    from logitbench.estimator import LogitClassifier as LogitClassifier
    from logitbench.estimator.cross_validation import LogitClassifierCV as LogitClassifierCV
    from logitbench.estimator.path import logit_path as logit_path
    from logitbench.estimator.path_result import LogitPath as LogitPath
    from logitbench.hooks import Data as Data
    from logitbench.hooks import dataset as dataset
    from logitbench.hooks import hookimpl as hookimpl
    from logitbench.hooks import metric as metric
    from logitbench.problem import Objective as Objective
    from logitbench.programs import command_solver as command_solver

_HOMES = {
    "CrossValidation": "contract",
    "Data": "hooks",
    "Dataset": "datasets",
    "Fit": "contract",
    "Fold": "contract",
    "InputError": "errors",
    "Ladder": "contract",
    "LogitClassifier": "estimator",
    "LogitClassifierCV": "estimator.cross_validation",
    "LogitPath": "estimator.path_result",
    "Objective": "problem",
    "PathFit": "contract",
    "Refusal": "contract",
    "Solver": "contract",
    "TableEncoder": "datasets.encoder",
    "callback_solver": "contract",
    "check_solver": "check",
    "command_solver": "programs",
    "dataset": "hooks",
    "hookimpl": "hooks",
    "load": "api",
    "logit_path": "estimator.path",
    "metric": "hooks",
    "path_solver": "contract",
    "read_data": "datasets",
    "read_table": "datasets",
    "refit_solver": "contract",
    "run": "api",
    "solver": "contract",
}
_PUBLIC_MODULES = ("numerics", "report")

__all__ = [*_HOMES, *_PUBLIC_MODULES]


def __getattr__(name: str) -> Any:
    if name in _PUBLIC_MODULES:
        return import_module(f"{__name__}.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
