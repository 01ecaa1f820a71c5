"""celer (Massias et al., 2020): working sets chosen by dual extrapolation."""

from __future__ import annotations

import logitbench as lb
from logitbench_plugins.peers import common

# It allocates a record of this length. Its working set doubles, so it needs few outer iterations.
MAX_OUTER_ITERATIONS = 1000


@lb.refit_solver(
    "celer",
    common.TOLERANCES,
    penalties=("l1",),
    multinomial=False,
    weights=False,
    intercept=False,
    layout="columns",
    requires={"celer": "celer"},
)
def celer(objective: lb.Objective) -> common.Fitter:
    """celer: proximal Newton on working sets."""
    from celer import celer_path  # its estimator would copy X to rows and back again

    X, y, alphas = (
        common.own_copy(objective),
        common.signs(objective),
        [objective.alpha * objective.n_samples],
    )

    @common.quiet
    def fit(tolerance: float) -> lb.Fit:
        _, coef, _, iterations = celer_path(
            X,
            y,
            "logreg",
            alphas=alphas,
            tol=tolerance,
            max_iter=MAX_OUTER_ITERATIONS,
            use_PN=True,
            return_n_iter=True,
        )
        return lb.Fit(objective.pack(coef), int(iterations[0]))

    return fit
