"""What a solver is: a generator of iterates, or foreign code behind one of two adapters."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from importlib.util import find_spec
from math import inf
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypedDict, Unpack

from logitbench.errors import InputError, unknown_name
from logitbench.options import checked_name, checked_options, declared_options

if TYPE_CHECKING:
    from logitbench.problem import Array, Objective

PENALTIES = ("none", "l2", "l1", "elasticnet")
LAYOUTS = ("rows", "columns")
LADDER_KINDS = ("tolerance", "iterations")


class Fit(NamedTuple):
    """What one fit of a black box gave."""

    w: Array
    iterations: int | None = None


@dataclass(frozen=True)
class Ladder:
    """The settings at which a black box is refitted, from the cheapest, `first`, to the dearest, `last`."""

    kind: Literal["tolerance", "iterations"] = "tolerance"
    first: float = 1e-1
    last: float = 1e-14

    def __post_init__(self) -> None:
        if self.kind not in LADDER_KINDS:
            raise InputError(unknown_name("kind of ladder", self.kind, LADDER_KINDS))
        low, high = (self.last, self.first) if self.kind == "tolerance" else (self.first, self.last)
        if not 0 < low <= high < inf:
            raise InputError(f"{self}: tolerances must fall, iteration counts rise, and both be positive")

    def rungs(self) -> Iterator[float]:
        """Tolerances fall tenfold a rung; iteration counts double."""
        level = self.first
        while level > self.last if self.kind == "tolerance" else level < self.last:
            yield level
            level = float(f"{level / 10:.6g}") if self.kind == "tolerance" else 2 * level
        yield self.last


class Abilities(TypedDict, total=False):
    """The keywords that all three decorators take; see `Solver`."""

    penalties: tuple[str, ...]
    sparse: bool
    multinomial: bool
    weights: bool
    intercept: bool
    layout: Literal["rows", "columns"]
    requires: Mapping[str, str]
    memory: Callable[[Objective], float]
    refuses: Callable[[Objective], str | None]


class Refusal(Exception):
    """Raised by a solver that finds, once under way, that it cannot solve this problem: it is skipped."""


class _Stop(BaseException):
    """Ends foreign code from inside its callback; no `except Exception` on the way can swallow it."""


@dataclass(frozen=True)
class Solver:
    """A function with a name and a statement of which problems it solves."""

    name: str
    function: Callable[..., Any]
    style: Literal["generator", "callback", "refit"] = "generator"
    ladder: Ladder = Ladder()
    penalties: tuple[str, ...] = PENALTIES
    sparse: bool = True
    multinomial: bool = True
    weights: bool = True
    intercept: bool = True
    layout: Literal["rows", "columns"] = "rows"
    requires: Mapping[str, str] = field(default_factory=dict)  # importable module -> name for pip
    memory: Callable[[Objective], float] | None = None  # bytes needed beyond the data
    refuses: Callable[[Objective], str | None] | None = None  # any other reason to be skipped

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
        if self.layout not in LAYOUTS:
            return unknown_name("layout", self.layout, LAYOUTS)
        if not isinstance(self.requires, Mapping):
            return "requires maps each module to its name for pip, such as {'sklearn': 'scikit-learn'}"
        if not isinstance(self.ladder, Ladder):
            return "ladder is an lb.Ladder, such as lb.Ladder('iterations', 1, 4096)"
        if self.style != "generator" and inspect.isgeneratorfunction(self.function):
            return f"it yields, so it takes @lb.solver, not @lb.{self.style}_solver"
        return None

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return self.function(*arguments, **options)

    @property
    def timing(self) -> Literal["iterates", "fit"]:
        return "fit" if self.style == "refit" else "iterates"

    @property
    def summary(self) -> str:
        return (inspect.getdoc(self.function) or "").partition("\n")[0]

    @property
    def defaults(self) -> dict[str, Any]:
        """Each option with its default, which is `inspect.Parameter.empty` if it has none."""
        return {name: p.default for name, p in declared_options(self.function, self._filled).items()}

    @property
    def _filled(self) -> int:
        return 2 if self.style == "callback" else 1

    def checked_options(self, options: Mapping[str, Any]) -> dict[str, Any]:
        try:
            return checked_options(self.function, options, self._filled)
        except InputError as error:
            raise InputError(f"solver {self.name!r}: {error}") from None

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

    def stream(
        self, objective: Objective, options: Mapping[str, Any], visit: Callable[[Array], bool]
    ) -> None:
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

    def prepare(self, objective: Objective, options: Mapping[str, Any]) -> Callable[[float], Fit]:
        """Set a black box up for one fit, off the clock. The result fits at one level of the ladder."""
        fit = self.function(objective, **options)
        if not callable(fit):
            raise TypeError("a black box must return a function, fit(level), that returns lb.Fit")
        return fit


Decorator = Callable[[Callable[..., Any]], Solver]


def _decorator(name: str, abilities: Abilities, **how: Any) -> Decorator:
    checked_name(name, "solver")
    for keyword in abilities:
        if keyword not in Abilities.__annotations__:
            raise InputError(
                f"solver {name!r}: {unknown_name('ability', keyword, Abilities.__annotations__)}"
            )
    return lambda function: Solver(name, function, **how, **abilities)


def solver(name: str, **abilities: Unpack[Abilities]) -> Decorator:
    """Make a solver of `function(objective, **options)`, a generator of iterates."""
    return _decorator(name, abilities, style="generator")


def callback_solver(name: str, **abilities: Unpack[Abilities]) -> Decorator:
    """Make a solver of `function(objective, callback, **options)`, which calls `callback(w)` at each step."""
    return _decorator(name, abilities, style="callback")


def refit_solver(name: str, ladder: Ladder | None = None, **abilities: Unpack[Abilities]) -> Decorator:
    """Make a solver of a black box.

    `function(objective, **options)` runs off the clock before every fit. It may import, and copy the data
    into the library's own container, and must derive nothing from it. It returns `fit(level) -> Fit`, which
    is timed whole; `level` is a tolerance or an iteration count from the ladder.
    """
    return _decorator(name, abilities, style="refit", ladder=ladder or Ladder())
