"""celer (Massias et al., 2020): working sets chosen by dual extrapolation."""

from __future__ import annotations

from typing import Any

import logitbench as lb
from logitbench_plugins.peers import common

# It allocates a record of this length. Its working set doubles, so it needs few outer iterations.
MAX_OUTER_ITERATIONS = 1000


def _path(X: Any, y: Any, alphas: Any, tolerance: common.Level) -> lb.PathFit:
    from celer import celer_path

    settings = {"tol": tolerance, "max_iter": MAX_OUTER_ITERATIONS, "use_PN": True} if tolerance else {}
    _, coefs, _, iterations = celer_path(X, y, "logreg", alphas=alphas, return_n_iter=True, **settings)
    return lb.PathFit(coefs.T, None, int(iterations.sum()))


def _single(objective: lb.Objective) -> common.Fitter:
    from celer import LogisticRegression

    X, y, strength = (
        common.own_copy(objective),
        common.signs(objective),
        objective.alpha * objective.n_samples,
    )

    @common.quiet
    def fit(tolerance: common.Level) -> lb.Fit:
        if tolerance is None:
            return lb.Fit(objective.pack(LogisticRegression(C=1 / strength).fit(X, y).coef_))
        path = _path(X, y, [strength], tolerance)  # its estimator would copy X to rows and back again
        return lb.Fit(objective.pack(path.coefs), path.iterations)

    return fit


@lb.path_solver(
    "celer",
    common.TOLERANCES,
    single=_single,
    penalties=("l1",),
    multinomial=False,
    weights=False,
    intercept=False,
    layout="columns",
    requires={"celer": "celer"},
    role="peer",
    has_defaults=True,
)
def celer(objective: lb.Objective, alphas: Any) -> common.PathFitter:
    """celer: proximal Newton on working sets."""
    X, y, strengths = common.own_copy(objective), common.signs(objective), alphas * objective.n_samples
    return common.quiet(lambda tolerance: _path(X, y, strengths, tolerance))
