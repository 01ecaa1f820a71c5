"""LogitClassifierCV against LogisticRegressionCV, both at their defaults, on a table with text labels.

python benchmarks/table_cv.py bank-additional-full.csv.bz2 y
"""

import argparse
import timeit
import warnings

import pandas as pd
from sklearn.linear_model import LogisticRegressionCV
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

import logitbench as lb

ROUNDS = 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("target")
    arguments = parser.parse_args()
    table = pd.read_csv(arguments.file, sep=None, engine="python")
    labels, features = table.pop(arguments.target).astype(str), pd.get_dummies(table)
    X = pd.DataFrame(scale(features), columns=features.columns)
    models = lb.LogitClassifierCV(), LogisticRegressionCV()
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        rounds = [
            [timeit.timeit(lambda model=model: model.fit(X, labels), number=1) for model in models]
            for _ in range(ROUNDS)
        ]
    ours, theirs = map(min, zip(*rounds, strict=True))
    print(
        f"{X.shape[0]:,} x {X.shape[1]}: ours {ours:.3f} s, theirs {theirs:.3f} s, ratio {theirs / ours:.1f}"
    )


if __name__ == "__main__":
    main()
