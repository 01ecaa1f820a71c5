"""The small problems that a solver is checked on: one for each combination of abilities."""

from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np
from scipy import sparse

from logitbench.contract import PENALTIES
from logitbench.optimum import Optimum, certify_optimum
from logitbench.problem import Objective

SPARSE, WEIGHTED, MULTINOMIAL, NO_INTERCEPT = TRAITS = (
    "sparse data",
    "weights",
    "three classes",
    "no intercept",
)
ROWS, COLUMNS = 150, 6
ALPHA = 0.03
# At one half, swapping the two terms of the elastic net would go unseen.
L1_RATIOS = {"none": 0.0, "l2": 0.0, "l1": 1.0, "elasticnet": 0.3}


@dataclass(frozen=True)
class Case:
    penalty: str
    traits: frozenset[str]

    def objective(self, seed: int = 0) -> Objective:
        """A well-conditioned problem, on arrays of its own, whose optimum moves under each likely slip."""
        rng = np.random.default_rng(0)
        X = rng.normal(0.2, np.linspace(1.4, 0.9, COLUMNS), (ROWS, COLUMNS))
        X *= rng.random(X.shape) < 0.7
        X[0] = 0.0  # sparse code must cope with an empty row
        effects = np.array([[0, 0, 0, 0, 0, 0], [1.3, -1.0, 0.7, 0, 0, 0.4], [-0.6, 0, 1.0, -1.1, 0, 0]])
        scores = X @ effects.T + [0.0, -1.4, -0.8] + rng.gumbel(size=(ROWS, 3))
        y = scores[:, : 3 if MULTINOMIAL in self.traits else 2].argmax(axis=1)
        weights = rng.uniform(1, 5, ROWS) * np.where((y == 1) == (X[:, 1] > 0), 1.8, 1.0)
        return Objective(
            sparse.csr_array(X) if SPARSE in self.traits else X,
            y,
            alpha=0.0 if self.penalty == "none" else ALPHA,
            l1_ratio=L1_RATIOS[self.penalty],
            fit_intercept=NO_INTERCEPT not in self.traits,
            sample_weight=weights if WEIGHTED in self.traits else None,
            seed=seed,
        )

    def __str__(self) -> str:
        return ", ".join([f"penalty {self.penalty}", *(trait for trait in TRAITS if trait in self.traits)])


# Simplest first, so that a fault is met in the plainest case that shows it.
CASES = [
    Case(penalty, frozenset(traits))
    for count in range(len(TRAITS) + 1)
    for traits in combinations(TRAITS, count)
    for penalty in PENALTIES
]


def optimum_of(case: Case) -> Optimum:
    return _dense_optimum(Case(case.penalty, case.traits - {SPARSE}))


@cache
def _dense_optimum(case: Case) -> Optimum:
    return certify_optimum(case.objective())
