"""The built-in solvers. They reach `lb.numerics` only when they run, so listing them is free."""

import logitbench as lb
from logitbench_plugins.solvers.auto import auto, estimator
from logitbench_plugins.solvers.cd import cd
from logitbench_plugins.solvers.cg import cg
from logitbench_plugins.solvers.fista import fista
from logitbench_plugins.solvers.gd import gd
from logitbench_plugins.solvers.newton import newton, newton_cg
from logitbench_plugins.solvers.quasi_newton import bfgs, lbfgs
from logitbench_plugins.solvers.saga import saga
from logitbench_plugins.solvers.sgd import minibatch_sgd, sgd


@lb.hookimpl
def logitbench_solvers() -> list[lb.Solver]:
    return [gd, fista, sgd, minibatch_sgd, saga, cg, bfgs, lbfgs, newton, newton_cg, cd, auto, estimator]
