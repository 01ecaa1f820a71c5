"""What a worker has to measure with: its machine, its libraries and its solvers."""

from collections.abc import Mapping

from logitbench.contract import Solver
from logitbench.programs import ProgramSolver
from logitbench.registry import Registry
from logitbench.runner import provenance
from logitbench.runner.messages import Inventory, SolverFacts
from logitbench.runner.plugins import PluginBundle


def take_inventory(
    registry: Registry, solvers: Mapping[tuple[str, str], Solver], plugins: PluginBundle
) -> Inventory:
    packages, facts = provenance.core_packages(), {}
    extras = {module for solver in registry.solvers.values() for module in solver.requires}
    for key, solver in solvers.items():
        code, used = provenance.solver_provenance(solver, extras, plugins.objects.get(solver.name, b""))
        version = solver.installed_version() or ""
        program = solver.code_digest() if isinstance(solver, ProgramSolver) else ""
        facts[key] = SolverFacts(provenance.digest(code, version, program), version, solver.ladder)
        packages |= used
    machine = provenance.describe_machine()
    return Inventory(
        provenance.host_name(), machine, packages, provenance.core_digest(), facts, registry.faults
    )
