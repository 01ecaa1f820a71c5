"""The decorators that make a `Solver` of a function."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack

from logitbench.contract.ladder import Ladder
from logitbench.contract.solvers import Solver
from logitbench.errors import InputError, unknown_name
from logitbench.options import checked_name

if TYPE_CHECKING:
    from logitbench.problem import Objective

Decorator = Callable[[Callable[..., Any]], Solver]


class Abilities(TypedDict, total=False):
    """The keywords that every decorator takes; see `Solver`."""

    penalties: tuple[str, ...]
    sparse: bool
    multinomial: bool
    weights: bool
    intercept: bool
    layout: Literal["rows", "columns"]
    requires: Mapping[str, str]
    memory: Callable[[Objective], float]
    refuses: Callable[[Objective], str | None]
    role: Literal["ours", "peer", "other"]
    version: str
    float32: bool
    storages: tuple[str, ...]
    methods: Callable[[Objective, str], Sequence[str]]
    has_defaults: bool
    long_warm_up: bool
    own_worker: bool


def check_declaration(name: str, abilities: Abilities) -> None:
    checked_name(name, "solver")
    for keyword in abilities:
        if keyword not in Abilities.__annotations__:
            raise InputError(
                f"solver {name!r}: {unknown_name('ability', keyword, Abilities.__annotations__)}"
            )


def solver(name: str, **abilities: Unpack[Abilities]) -> Decorator:
    """Make a solver of `function(objective, **options)`, a generator of iterates."""
    check_declaration(name, abilities)
    return lambda function: Solver(name, function, "generator", **abilities)


def callback_solver(name: str, **abilities: Unpack[Abilities]) -> Decorator:
    """Make a solver of `function(objective, callback, **options)`, which calls `callback(w)` at each step."""
    check_declaration(name, abilities)
    return lambda function: Solver(name, function, "callback", **abilities)


def refit_solver(name: str, ladder: Ladder | None = None, **abilities: Unpack[Abilities]) -> Decorator:
    """Make a solver of a black box.

    `function(objective, **options)` runs off the clock before every fit. It may import, and copy the data
    into the library's own container, and must derive nothing from it. It returns `fit(level) -> Fit`, which
    is timed whole; `level` is a tolerance or an iteration count from the ladder.
    """
    check_declaration(name, abilities)
    return lambda function: Solver(name, function, "refit", ladder or Ladder(), **abilities)


def path_solver(
    name: str,
    ladder: Ladder | None = None,
    *,
    single: Callable[..., Any] | None = None,
    cv: Callable[..., Any] | None = None,
    path_kind: str = "own path",
    **abilities: Unpack[Abilities],
) -> Decorator:
    """Make a solver of a black box that has a path, or a cross-validation, of its own.

    `function(objective, alphas, **options)` runs off the clock, as for `refit_solver`, and returns
    `fit(level) -> PathFit`. `cv(objective, alphas, folds, **options)` returns a function that gives a
    `CrossValidation`; without it, the path is fitted on each fold. Either may return None in place of a
    function, to leave that job to the harness.
    `single` is a function as for `refit_solver`; without it, a single fit is a path of one strength.
    """
    check_declaration(name, abilities)
    return lambda function: Solver(
        name,
        single or function,
        "refit",
        ladder or Ladder(),
        path_function=function,
        cv_function=cv,
        path_kind=path_kind,
        **abilities,
    )
