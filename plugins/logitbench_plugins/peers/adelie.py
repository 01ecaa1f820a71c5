"""adelie (Yang and Hastie, 2024). It needs NumPy 1, so it runs as a program, in an environment of its own."""

from __future__ import annotations

import logitbench as lb
from logitbench_plugins.peers import common
from logitbench_plugins.peers.glmnet import PATH_LENGTH, single_fit_methods


def _methods(objective: lb.Objective, task: str) -> tuple[str, ...]:
    """On separable data, long steps to a single fit make adelie cycle."""
    offered = single_fit_methods(objective, task)
    return (*offered, "fine-path") if offered and objective.l1_ratio else offered


adelie = lb.command_solver(
    "adelie",
    [common.CLIENTS / "adelie_client.py"],
    common.SQUARED_TOLERANCES,
    tasks=("fit", "path"),
    env="adelie",
    install="python -m venv adelie-env && adelie-env/bin/pip install adelie",
    options={"method": ("short-path", "direct", "fine-path"), "path_length": PATH_LENGTH},
    summary="adelie: proximal quasi-Newton with coordinate descent along a path of strengths.",
    multinomial=False,  # its multinomial penalty is on groups, which is another problem
    layout="columns",
    role="peer",
    float32=True,
    storages=common.UNCENTRED,
    methods=_methods,
    has_defaults=True,
)
