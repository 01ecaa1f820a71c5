"""A plugin function's keyword parameters are its options in a suite."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from logitbench.errors import InputError, unknown_name

Declared = dict[
    str, tuple[inspect.Parameter, Callable[..., Any]]
]  # each option, and the function that has it


def checked_name(name: object, kind: str) -> None:
    """A decorator written without its brackets is handed the function in place of a name."""
    if not isinstance(name, str) or not name:
        raise InputError(f'a {kind} needs a name, as in @lb.{kind}("my-{kind}")')


def declared_options(function: Callable[..., Any], skip: int = 0) -> dict[str, inspect.Parameter]:
    """The named parameters of `function` after the first `skip`, which the harness fills."""
    parameters = list(inspect.signature(function).parameters.values())[skip:]
    return {p.name: p for p in parameters if p.kind in (p.KEYWORD_ONLY, p.POSITIONAL_OR_KEYWORD)}


def checked_options(function: Callable[..., Any], given: Mapping[str, Any], skip: int = 0) -> dict[str, Any]:
    """`given`, checked against the names and annotations of `function` and converted to them."""
    parameters = declared_options(function, skip)
    return checked_against({name: (parameter, function) for name, parameter in parameters.items()}, given)


def checked_against(declared: Declared, given: Mapping[str, Any]) -> dict[str, Any]:
    for name in given:
        if name not in declared:
            raise InputError(unknown_name("option", name, declared))
    for name, (parameter, _) in declared.items():
        if parameter.default is parameter.empty and name not in given:
            raise InputError(f"option {name!r} is required")
    return {name: _converted(declared, name, value) for name, value in given.items()}


def _converted(declared: Declared, name: str, value: Any) -> Any:
    from pydantic import ConfigDict, TypeAdapter, ValidationError

    parameter, function = declared[name]
    annotation = parameter.annotation
    if annotation is parameter.empty:
        return value
    if isinstance(annotation, str):  # only this one: the others may name types imported for mypy alone
        annotation = eval(annotation, inspect.unwrap(function).__globals__)
    config = ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False)
    try:
        # Lax conversion would turn `momentum: true` into 1.0.
        return TypeAdapter(annotation, config=config).validate_python(value, strict=isinstance(value, bool))
    except ValidationError as error:
        raise InputError(f"option {parameter.name!r} is {value!r}: {error.errors()[0]['msg']}") from None
