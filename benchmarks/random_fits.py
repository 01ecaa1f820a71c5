"""The estimator's default fit on hundreds of random problems, each held against a separate certificate."""

import argparse
import sys
import time
from pathlib import Path

import numpy as np

import logitbench as lb
from logitbench.optimum import certify_optimum

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from problems import plain_cost
from random_problems import MATRICES, random_problem


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs=2, default=[0, 40], metavar=("FIRST", "END"))
    wrong, gaps = 0, []
    for seed in range(*parser.parse_args().seeds):
        for kind in MATRICES:
            X, y, weights, settings = random_problem(kind, seed)
            began = time.perf_counter()
            model = lb.LogitClassifier(**settings).fit(X, y, weights)
            seconds = time.perf_counter() - began
            objective = lb.Objective(X, y, sample_weight=weights, fit_intercept=settings.pop("fit_intercept"))
            objective = objective.with_penalty(*objective.strength(**settings))
            cost = plain_cost(
                X, y, model.coef_, model.intercept_, objective.alpha, objective.l1_ratio, weights
            )
            gaps.append(certify_optimum(objective).gap(cost))
            is_right = max(gaps[-1], model.gap_) <= model.tol
            wrong += not is_right
            about = f"{kind} {seed}, {X.shape}, {objective.n_classes} classes, {objective.penalty}"
            print(
                f"{'ok   ' if is_right else 'WRONG'} {seconds:7.3f} s  gap {gaps[-1]:.0e}  {about}",
                flush=True,
            )
    print(f"{wrong} of {len(gaps)} fits missed tol. The largest gap is {np.max(gaps):.1e}.")
    sys.exit(wrong > 0)


if __name__ == "__main__":
    main()
