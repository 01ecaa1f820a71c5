"""A `Solver` whose work is done by another program."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from hashlib import sha256
from inspect import Parameter
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Unpack

from logitbench.contract import Abilities, CrossValidation, Fit, Fold, Ladder, PathFit, Refusal, Solver
from logitbench.contract.decorators import check_declaration
from logitbench.contract.solvers import TASKS, Level, Visit
from logitbench.errors import InputError, unknown_name
from logitbench.options import Declared
from logitbench.programs.connection import connect
from logitbench.programs.environments import environment_variable, find_beside, find_program, find_python
from logitbench.programs.errors import ProgramError

if TYPE_CHECKING:
    from logitbench.problem import Array, Indices, Objective
    from logitbench.programs.job import Job

VERSION_SECONDS = 30.0  # to start a program only to learn its version, which no other limit covers


def _in_another_program(*arguments: Any, **options: Any) -> None:
    raise TypeError("this solver is another program; run it with lb.run or lb.check_solver")


@dataclass(frozen=True)
class ProgramSolver(Solver):
    command: tuple[str, ...] = ()
    env: str | None = None  # the environment in which it runs; a suite may set this
    is_script: bool = False  # the command lacks its first word, which is the environment's interpreter
    install: str | None = None  # how to get the program
    options: Mapping[str, Any] = field(default_factory=dict)  # each with its default, or a tuple of choices
    description: str = ""

    @property
    def summary(self) -> str:
        return self.description

    @property
    def _functions(self) -> list[tuple[Callable[..., Any], int]]:
        return []

    @property
    def _options(self) -> Declared:
        return {name: (_parameter(name, default), self.function) for name, default in self.options.items()}

    # Finding the program

    def _command_line(self) -> list[str] | None:
        first, *arguments = self.command
        if not self.env:
            return [program, *arguments] if (program := find_program(first)) else None
        python = find_python(self.env)
        if python is None:
            return None
        # -E keeps this process's PYTHONPATH, and so its NumPy, out of the other environment.
        if self.is_script:
            return [python, "-E", *self.command]
        if Path(first).name.startswith("python"):
            return [python, "-E", *arguments]
        return [program, *arguments] if (program := find_beside(python, Path(first).name)) else None

    def not_installed(self) -> str | None:
        if self._command_line():
            return super().not_installed()
        if self.env and not self.is_script:
            program = Path(self.command[0]).name
            return f"Not installed: the environment {self.env} has no {program} beside its interpreter"
        if self.env:
            return (
                f"Not installed: {self.install or f'make a Python environment for {self.name}'}; then give "
                f"its interpreter as --env {self.env}=PYTHON or in {environment_variable(self.env)}"
            )
        return f"Not installed: {self.install or f'the program {self.command[0]} was not found'}"

    def installed_version(self) -> str | None:
        """What the program says when it starts. If it cannot start, its row will say why."""
        from logitbench.kernels.threads import thread_limit

        if command := self._command_line():
            with suppress(ProgramError, Refusal):
                return connect(command, thread_limit(), VERSION_SECONDS).version or self.version
        return None

    def code_digest(self) -> str:
        """Changes with the command, the options' defaults, and each file that the command names."""
        words = self._command_line() or self.command
        parts = [Path(word).read_bytes() if os.path.isfile(word) else word.encode() for word in words]
        return sha256(b"\0".join([*parts, repr((self.ladder, self.options)).encode()])).hexdigest()

    # Running it

    def prepare_stream(
        self, objective: Objective, options: Mapping[str, Any], steps: int | None = None
    ) -> Callable[[Visit], None]:
        from logitbench.programs.calls import replay, stream

        job = self._loaded(objective, options)
        return partial(stream, job) if steps is None else partial(replay, job, steps)

    def stream(self, objective: Objective, options: Mapping[str, Any], visit: Visit) -> None:
        self.prepare_stream(objective, options)(lambda step: visit(step.w))

    def prepare(self, objective: Objective, options: Mapping[str, Any]) -> Callable[[Level], Fit]:
        from logitbench.programs.calls import Call, read_fit

        return Call(self._loaded(objective, options), read_fit)

    def prepare_path(
        self, objective: Objective, alphas: Array, options: Mapping[str, Any]
    ) -> Callable[[Level], PathFit] | None:
        from logitbench.programs.calls import Call, read_path

        if not self.path_function:
            return None
        return Call(self._loaded(objective, options, alphas=alphas), read_path)

    def prepare_cv(
        self, objective: Objective, alphas: Array, folds: Sequence[Fold], options: Mapping[str, Any]
    ) -> Callable[[Level], CrossValidation] | None:
        from logitbench.programs.calls import Call, read_cross_validation

        fold_of_row = _fold_of_each_row(objective.n_samples, alphas, folds)
        if not self.cv_function or fold_of_row is None:
            return None
        try:
            job = self._loaded(objective, options, alphas=alphas, fold_of_row=fold_of_row)
        except Refusal:  # its path may still serve for each fold
            return None
        return Call(job, read_cross_validation)

    def charged(self, fit: Callable[[Level], Any], elapsed: float) -> float:
        from logitbench.programs.calls import Call

        assert isinstance(fit, Call)
        return fit.seconds_when_warm()

    def _loaded(self, objective: Objective, options: Mapping[str, Any], **task: Any) -> Job:
        from logitbench.programs.job import Job

        command = self._command_line()
        if command is None:
            raise Refusal(self.not_installed())
        own_options = {name: options.get(name, default) for name, default in self.defaults.items()}
        dtype = options.get("dtype", "float64") if self.float32 else "float64"
        job = Job(command, objective, own_options, layout=self.layout, dtype=dtype, **task)
        job.load()
        return job


def _parameter(name: str, default: Any) -> Parameter:
    if isinstance(default, tuple):
        return Parameter(name, Parameter.KEYWORD_ONLY, default=default[0], annotation=Literal[default])
    return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=type(default))


def _fold_of_each_row(n_samples: int, alphas: Array, folds: Sequence[Fold]) -> Indices | None:
    """None unless the protocol can state these folds: each row held out once, and one grid for all."""
    import numpy as np

    fold_of_row = np.full(n_samples, -1)
    for index, fold in enumerate(folds):
        fold_of_row[fold.test] = index
    for index, fold in enumerate(folds):
        trains_on_the_rest = np.array_equal(np.sort(fold.train), np.flatnonzero(fold_of_row != index))
        if not trains_on_the_rest or not np.array_equal(fold.alphas, alphas):
            return None
    return fold_of_row if fold_of_row.min() >= 0 else None


def command_solver(
    name: str,
    command: Sequence[str | os.PathLike[str]],
    ladder: Ladder | None = None,
    *,
    streams: bool = False,
    tasks: tuple[str, ...] = ("fit",),
    env: str | None = None,
    install: str | None = None,
    options: Mapping[str, Any] | None = None,
    summary: str = "",
    **abilities: Unpack[Abilities],
) -> Solver:
    """Make a solver of a program that speaks the protocol of docs/programs.md.

    `command` is the program and its arguments; with `env`, it is a script for that environment's Python. The
    program is a black box on `ladder`, unless it `streams` its iterates. `tasks` may add "path" and "cv".
    """
    check_declaration(name, abilities)
    if slip := _slip(command, streams, tasks, options or {}):
        raise InputError(f"solver {name!r}: {slip}")
    return ProgramSolver(
        name,
        _in_another_program,
        "generator" if streams else "refit",
        ladder or Ladder(),
        path_function=_in_another_program if "path" in tasks else None,
        cv_function=_in_another_program if "cv" in tasks else None,
        command=tuple(os.fspath(word) for word in command),
        env=env,
        is_script=bool(env),
        install=install,
        options=options or {},
        description=summary,
        **abilities,
    )


def _slip(command: Any, streams: bool, tasks: tuple[str, ...], options: Mapping[str, Any]) -> str | None:
    if isinstance(command, str | os.PathLike) or not command:
        return "command is a list of the program and its arguments, such as ['Rscript', 'solver.R']"
    if isinstance(tasks, str):
        return "tasks is a tuple, such as ('fit', 'path')"
    for task in tasks:
        if task not in TASKS:
            return unknown_name("task", task, TASKS)
    if streams and set(tasks) != {"fit"}:
        return "a program that streams its iterates takes only the task 'fit'; the harness warm-starts it"
    for option, default in options.items():
        if (
            not option.isidentifier()
            or not isinstance(default, bool | int | float | str | tuple)
            or default == ()
        ):
            return f"option {option!r} needs a plain name, and a number, a text or a tuple of choices"
    return None
