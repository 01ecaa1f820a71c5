"""Other libraries as solvers. Each imports its library only when it runs, so listing them is free."""

from dataclasses import replace

import logitbench as lb
from logitbench_plugins.peers.adelie import adelie
from logitbench_plugins.peers.celer import celer
from logitbench_plugins.peers.cyanure import cyanure
from logitbench_plugins.peers.glmnet import glmnet, r_glmnet
from logitbench_plugins.peers.glum import glum
from logitbench_plugins.peers.liblinear import liblinear
from logitbench_plugins.peers.r import r_glm
from logitbench_plugins.peers.scipy import SCIPY_SOLVERS
from logitbench_plugins.peers.skglm import skglm
from logitbench_plugins.peers.sklearn import SKLEARN_SOLVERS
from logitbench_plugins.peers.statsmodels import statsmodels


@lb.hookimpl
def logitbench_solvers() -> list[lb.Solver]:
    peers = [
        *SKLEARN_SOLVERS,
        *SCIPY_SOLVERS,
        liblinear,
        skglm,
        celer,
        glum,
        glmnet,
        cyanure,
        statsmodels,
        r_glmnet,
        r_glm,
        adelie,
    ]
    # Each is compiled ahead of time, or by numba, whose work the clock leaves out.
    return [replace(peer, long_warm_up=False) for peer in peers]
