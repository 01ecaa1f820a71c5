"""Solvers that run in R."""

from __future__ import annotations

from pathlib import Path

import logitbench as lb
from logitbench_plugins.peers import common


def rscript(client: str) -> list[str | Path]:
    return ["Rscript", common.CLIENTS / client, common.CLIENTS / "protocol.R"]


r_glm = lb.command_solver(
    "r-glm",
    rscript("glm.R"),
    common.TOLERANCES,
    install="install R, with apt install r-base-core or conda install -c conda-forge r-base",
    summary="R's glm.fit: iteratively reweighted least squares by QR decomposition.",
    penalties=("none",),
    multinomial=False,
    layout="columns",
    memory=lambda objective: 6 * 8.0 * objective.n_samples * objective.size,  # it copies X at each step
    role="peer",
    storages=("dense",),
    has_defaults=True,
)
