"""A solver: a function, a statement of what it solves, and the ways in which the harness calls it."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from importlib import metadata
from importlib.util import find_spec
from itertools import product
from math import inf
from typing import TYPE_CHECKING, Any, Literal

from logitbench.contract.answers import CrossValidation, Fit, Fold, PathFit
from logitbench.contract.ladder import Ladder
from logitbench.contract.setups import DTYPES, STORAGES, Setup, storages_worth_trying
from logitbench.errors import InputError, unknown_name
from logitbench.options import Declared, checked_against, declared_options

if TYPE_CHECKING:
    from logitbench.problem import Array, Objective

PENALTIES = ("none", "l2", "l1", "elasticnet")
LAYOUTS = ("rows", "columns")
TASKS = ("fit", "path", "cv")
ROLES = ("ours", "peer", "other")

Level = float | None  # a rung of the ladder, or None for the library's own defaults
Visit = Callable[[Any], bool]  # is shown an iterate, and says whether to stop


class _Stop(BaseException):
    """Ends foreign code from inside its callback; no `except Exception` on the way can swallow it."""


@dataclass(frozen=True)
class Solver:
    """A function with a name and a statement of which problems it solves."""

    name: str
    function: Callable[..., Any]
    style: Literal["generator", "callback", "refit"] = "generator"
    ladder: Ladder = field(default_factory=Ladder)
    penalties: tuple[str, ...] = PENALTIES
    sparse: bool = True
    multinomial: bool = True
    weights: bool = True
    intercept: bool = True
    layout: Literal["rows", "columns"] = "rows"
    requires: Mapping[str, str] = field(default_factory=dict)  # importable module -> name for pip
    memory: Callable[[Objective], float] | None = None  # bytes needed beyond the data
    refuses: Callable[[Objective], str | None] | None = None  # any other reason to be skipped
    role: Literal["ours", "peer", "other"] = "other"  # a report races ours against the peers
    version: str | None = None  # by default, that of each package in `requires`
    float32: bool = False  # whether it takes the keyword `dtype`, and computes in it
    storages: tuple[str, ...] = STORAGES
    methods: Callable[[Objective, str], Sequence[str]] | None = None  # values of `method` to try, by task
    has_defaults: bool = False  # whether it takes None for a level or a callback, and then runs as it ships
    long_warm_up: bool = True  # whether its first run may be slow for more than imports and numba's compiling
    own_worker: bool = False  # whether it shares no process: a kill undoes the warm-ups of all in a process
    path_function: Callable[..., Any] | None = None
    cv_function: Callable[..., Any] | None = None
    path_kind: str = "own path"  # in words, how `path_function` goes about it

    def __post_init__(self) -> None:
        if slip := self._slip():
            raise InputError(f"solver {self.name!r}: {slip}")

    def _slip(self) -> str | None:
        """What is wrong with the declaration, if anything."""
        if isinstance(self.penalties, str) or not self.penalties:
            return f"penalties is a tuple, such as ({self.penalties or 'l2'!r},)"
        for penalty in self.penalties:
            if penalty not in PENALTIES:
                return unknown_name("penalty", penalty, PENALTIES)
        for storage in self.storages:
            if storage not in STORAGES:
                return unknown_name("storage", storage, STORAGES)
        if self.role not in ROLES:
            return unknown_name("role", self.role, ROLES)
        if self.layout not in LAYOUTS:
            return unknown_name("layout", self.layout, LAYOUTS)
        if not isinstance(self.requires, Mapping):
            return "requires maps each module to its name for pip, such as {'sklearn': 'scikit-learn'}"
        if not isinstance(self.ladder, Ladder):
            return "ladder is an lb.Ladder, such as lb.Ladder('iterations', 1, 4096)"
        if self.style != "generator" and inspect.isgeneratorfunction(self.function):
            return f"it yields, so it takes @lb.solver, not @lb.{self.style}_solver"
        if self.has_defaults and self.style == "generator":
            return "a generator has no stopping test, so it cannot have has_defaults"
        if self.float32 and any("dtype" not in declared_options(f, filled) for f, filled in self._functions):
            return "with float32=True, each of its functions takes the keyword dtype"
        if self.methods and "method" not in self.defaults:
            return "with methods, its function takes the option method"
        return None

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return self.function(*arguments, **options)

    @property
    def timing(self) -> Literal["iterates", "fit"]:
        return "fit" if self.style == "refit" else "iterates"

    @property
    def summary(self) -> str:
        return (inspect.getdoc(self.path_function or self.function) or "").partition("\n")[0]

    @property
    def defaults(self) -> dict[str, Any]:
        """Each option with its default, which is `inspect.Parameter.empty` if it has none."""
        return {name: parameter.default for name, (parameter, _) in self._options.items()}

    @property
    def _functions(self) -> list[tuple[Callable[..., Any], int]]:
        """Each of its functions, with the number of leading arguments that the harness fills."""
        takes_two = self.style == "callback" or self.function is self.path_function
        every = ((self.function, 2 if takes_two else 1), (self.path_function, 2), (self.cv_function, 3))
        return [(function, filled) for function, filled in every if function]

    @property
    def _options(self) -> Declared:
        """The options of all its functions, each with a function that declares it."""
        return {
            name: (parameter, function)
            for function, filled in self._functions
            for name, parameter in declared_options(function, filled).items()
            if not (name == "dtype" and self.float32)
        }

    def checked_options(self, options: Mapping[str, Any]) -> dict[str, Any]:
        try:
            return checked_against(self._options, options)
        except InputError as error:
            raise InputError(f"solver {self.name!r}: {error}") from None

    # What it can do here

    def installed_version(self) -> str | None:
        """Such as "scikit-learn 1.9.1"; None if the solver states no version and requires no package."""
        versions = []
        for package in self.requires.values():
            with suppress(metadata.PackageNotFoundError):
                versions.append(f"{package} {metadata.version(package)}")
        return self.version or ", ".join(versions) or None

    def not_installed(self) -> str | None:
        """How to install what the solver lacks, if it lacks anything. Imports nothing."""
        # To find a submodule, find_spec would import its parent.
        missing = [name for module, name in self.requires.items() if not find_spec(module.partition(".")[0])]
        return f"Not installed: pip install {' '.join(missing)}" if missing else None

    def refusal(self, objective: Objective, memory_limit: float = inf) -> str | None:
        """Why the solver cannot solve exactly this objective, or None if it can."""
        if missing := self.not_installed():
            return missing
        if objective.penalty not in self.penalties:
            return f"It does not take the penalty {objective.penalty}, only {', '.join(self.penalties)}."
        for needed, able, what in (
            (objective.is_sparse, self.sparse, "take sparse data"),
            (objective.n_classes > 2, self.multinomial, "fit the multinomial model; try multiclass: ovr"),
            (objective.is_weighted, self.weights, "take sample weights"),
            (objective.fit_intercept, self.intercept, "fit an unpenalised intercept"),
        ):
            if needed and not able:
                return f"It does not {what}."
        if self.memory and (need := self.memory(objective)) > memory_limit:
            return f"It would need {need / 1e9:,.1f} GB of memory; the limit is {memory_limit / 1e9:,.1f} GB."
        return self.refuses(objective) if self.refuses else None

    def setups(
        self, objective: Objective, options: Mapping[str, Any], dtype: str | None = None, task: str = "fit"
    ) -> list[Setup]:
        """The set-ups that are worth trying, the plainest first.

        `dtype`, or a `method` among the options, pins that choice. A solver that does not compute in `dtype`
        has no set-up.
        """
        if dtype == "float32" and not self.float32:
            return []
        dtypes: Sequence[str | None] = ([dtype] if dtype else DTYPES) if self.float32 else [None]
        methods: Sequence[str | None] = [None]
        if self.methods:
            offered = self.methods(objective, task if self.path_function else "fit")
            methods = [options["method"]] if options.get("method") else offered or [None]
        return [
            Setup(dtype=precision, storage=storage, method=method)
            for method, storage, precision in product(methods, self._storages(objective), dtypes)
        ]

    def _storages(self, objective: Objective) -> Sequence[str | None]:
        accepted = tuple(storage for storage in self.storages if self.sparse or storage != "sparse")
        if self.role != "other":
            return storages_worth_trying(objective, accepted)
        # A method under study gets dense data as its author gave it. Sparse storage is the loader's choice.
        if not (objective.is_sparse and self.sparse):
            return [None]
        found = storages_worth_trying(objective, accepted)
        return [None] if found == ["sparse"] else found

    # Running it

    def prepare_stream(
        self, objective: Objective, options: Mapping[str, Any], steps: int | None = None
    ) -> Callable[[Visit], None]:
        """Set `stream` up, off the clock. A program shows each iterate as a `Fit`, with its time so far.

        With `steps`, the caller stops after that many, and reads no iterate but the last.
        """
        return partial(self.stream, objective, options)

    def stream(self, objective: Objective, options: Mapping[str, Any], visit: Visit) -> None:
        """Show `visit` each iterate until it returns True or the solver ends. Not for black boxes."""
        if self.style == "generator":
            iterates = self.function(objective, **options)
            if iterates is None or getattr(iterates, "ndim", None) == 1:
                raise TypeError("a solver must yield each iterate; for one answer, use lb.refit_solver")
            for w in iterates:
                if visit(w):
                    return
            return

        def callback(w: Array) -> None:
            if visit(w):
                raise _Stop

        try:  # noqa: SIM105 - a context manager would be on the solver's clock
            self.function(objective, callback, **options)
        except _Stop:
            pass

    def prepare(self, objective: Objective, options: Mapping[str, Any]) -> Callable[[Level], Fit]:
        """Set a black box up for one fit, off the clock. The result fits at one level of the ladder.

        With `has_defaults` it also takes the level None, which is the only one for a callback solver.
        """
        if self.style == "callback":
            return lambda level: Fit(self.function(objective, None, **options))
        if self.function is self.path_function:
            return self._prepare_path_of_one(objective, options)
        return _fitter(self._call(self.function, [objective], options), "lb.Fit")

    def prepare_path(
        self, objective: Objective, alphas: Array, options: Mapping[str, Any]
    ) -> Callable[[Level], PathFit] | None:
        """As `prepare`, for the strengths `alphas`, strongest first. None if it has no path of its own."""
        fit = self.path_function and self._call(self.path_function, [objective, alphas], options)
        return None if fit is None else _fitter(fit, "lb.PathFit")

    def prepare_cv(
        self, objective: Objective, alphas: Array, folds: Sequence[Fold], options: Mapping[str, Any]
    ) -> Callable[[Level], CrossValidation] | None:
        """As `prepare_path`; `alphas` are the strengths on all rows. None if it cannot do this job itself."""
        fit = self.cv_function and self._call(self.cv_function, [objective, alphas, folds], options)
        return None if fit is None else _fitter(fit, "lb.CrossValidation")

    def charged(self, fit: Callable[[Level], Any], elapsed: float) -> float:
        """The time to charge for the latest call of `fit`, which took `elapsed` on the harness's clock.

        Only a program's own time counts, since that has been checked against the round trip to it.
        """
        return elapsed

    def _prepare_path_of_one(
        self, objective: Objective, options: Mapping[str, Any]
    ) -> Callable[[Level], Fit]:
        import numpy as np

        fit_path = _fitter(self.prepare_path(objective, np.array([objective.alpha]), options), "lb.PathFit")

        def fit(level: Level) -> Fit:
            path = fit_path(level)
            if not isinstance(path, PathFit):
                raise TypeError(f"the fit of a path must return lb.PathFit, not {type(path).__name__}")
            return Fit(path.iterates(objective)[0], path.iterations)

        return fit

    def _call(self, function: Callable[..., Any], arguments: list[Any], options: Mapping[str, Any]) -> Any:
        """Call one of its functions, less the options that only the others declare."""
        foreign = self._options.keys() - declared_options(function, len(arguments)).keys()
        return function(*arguments, **{name: value for name, value in options.items() if name not in foreign})


def _fitter(fit: Any, answer: str) -> Callable[[Level], Any]:
    if not callable(fit):
        raise TypeError(f"a black box must return a function, fit(level), that returns {answer}")
    return fit
