"""From a suite to what every host is told."""

import os
import shutil
from collections.abc import Mapping

from logitbench.errors import InputError
from logitbench.programs import ProgramSolver, environment_variable, find_python
from logitbench.registry import Registry
from logitbench.runner.messages import Entry, Place, Settings
from logitbench.runner.plugins import PluginBundle, pickled
from logitbench.suite import SolverSpec, Suite
from logitbench.trial.outcome import Limits


def settings_for(suite: Suite, registry: Registry, environments: Mapping[str, str]) -> Settings:
    variables = environment_variables(environments)
    return Settings(
        entries=[_entry(spec, suite, registry, variables) for spec in suite.solvers],
        plugins=PluginBundle.of(registry, {spec.name for spec in suite.solvers}),
        limits=Limits(suite.target_gap, suite.timeout, suite.warmup_timeout, suite.max_iter),
        optimum_timeout=suite.optimum_timeout,
        repeats=suite.repeats,
        threads=suite.threads,
        memory_limit=suite.memory_limit,
        solver_seeds=suite.solver_seeds,
        stop_behind=suite.stop_behind,
        variables=variables,
    )


def environment_variables(environments: Mapping[str, str]) -> dict[str, str]:
    """The variables by which any process finds each environment's interpreter."""
    variables = {}
    for name, given in environments.items():
        python = shutil.which(os.path.expanduser(given))
        if python is None:
            raise InputError(f"the environment {name}: {given} is not a program that can be run")
        # A link is not followed: a virtual environment's interpreter is one.
        variables[environment_variable(name)] = os.path.abspath(python)
    return variables


def _entry(spec: SolverSpec, suite: Suite, registry: Registry, variables: Mapping[str, str]) -> Entry:
    solver, python = registry.solvers[spec.name], None
    is_program = isinstance(solver, ProgramSolver)
    if spec.env:
        python = variables.get(environment_variable(spec.env)) or find_python(spec.env)
        if python is None:
            raise InputError(
                f"{spec.name} is to run in the environment {spec.env}; say where that is, "
                f"as in --env {spec.env}=path/to/python"
            )
    return Entry(
        solver=spec.name,
        params=spec.params,
        option_words=spec.option_words,
        options=pickled(spec.options, spec.label),
        timing="default" if spec.defaults else solver.timing,
        role=solver.role,
        label=spec.shown_as,
        dtype=spec.dtype,
        storage=spec.storage,
        env=spec.env,
        place=Place(
            threads=spec.threads or suite.threads,
            python=None if is_program else python,
            reserved_for=spec.name if solver.own_worker else "",
        ),
        is_program=is_program,
        long_warm_up=solver.long_warm_up,
    )
