"""What the estimators spend outside the solver: labels, tables, predictions, folds and scores.

Each line gives our best time and scikit-learn's. The last lines give the time of a path and of a
cross-validation less the time inside `proven_fold_paths`. All of it runs on one thread.
"""

import argparse
import timeit
import warnings
from time import perf_counter
from unittest import mock

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

import logitbench as lb
from logitbench.estimator import path_solving

COLUMNS = 30
REPEATS = 5


def best_ms(call, *arguments):
    call(*arguments)
    return 1000 * min(timeit.repeat(lambda: call(*arguments), number=1, repeat=REPEATS))


def ms_outside_the_solver(call, *arguments):
    solve, inside, outside = path_solving.proven_fold_paths, [], []

    def timed(*arguments, **options):
        began = perf_counter()
        paths = solve(*arguments, **options)
        inside.append(perf_counter() - began)
        return paths

    with mock.patch.object(path_solving, "proven_fold_paths", timed):
        for _ in range(REPEATS):
            inside.clear()
            began = perf_counter()
            call(*arguments)
            outside.append(perf_counter() - began - sum(inside))
    return 1000 * min(outside)


def measure(rows):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, COLUMNS))
    y = (X[:, 0] + rng.logistic(size=rows) > 0).astype(int)
    five_classes = (X[:, :5] + rng.gumbel(size=(rows, 5))).argmax(axis=1)
    table, words = pd.DataFrame(X).add_prefix("x"), np.array(["no", "yes"])[y]
    fits = {
        "arrays": (X, y),
        "labels as Python strings": (X, words.astype(object)),
        "labels as a list": (X, words.tolist()),
        "labels as NumPy strings": (X, words),
        "DataFrame, text Series": (table, pd.Series(words)),
        "DataFrame, categorical": (table, pd.Series(words, dtype="category")),
    }
    predictions = {
        "array": (X, y),
        "float32": (X.astype(np.float32), y),
        "DataFrame": (table, y),
        "five classes": (X, five_classes),
    }
    models = lb.LogitClassifier(), LogisticRegression()
    print(f"\n{f'{rows:,} x {COLUMNS}':<44}{'ours, ms':>10}{'scikit-learn':>14}")
    for name, data in fits.items():
        ours, theirs = (best_ms(model.fit, *data) for model in models)
        print(f"{'fit: ' + name:<44}{ours:10.3f}{theirs:14.3f}")
    for name, (new, labels) in predictions.items():
        ours, theirs = (best_ms(model.fit(new, labels).predict_proba, new) for model in models)
        print(f"{'predict_proba: ' + name:<44}{ours:10.3f}{theirs:14.3f}")
    jobs = {
        "l1 path": lb.logit_path,
        "l1 cross-validation": lb.LogitClassifierCV("l1").fit,
        "l2 cross-validation": lb.LogitClassifierCV().fit,
        "l1, by roc_auc": lb.LogitClassifierCV("l1", scoring="roc_auc").fit,
    }
    for name, job in jobs.items():
        print(f"{'outside the solver: ' + name:<44}{ms_outside_the_solver(job, X, y):10.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int, nargs="*", default=[300, 100_000])
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for rows in parser.parse_args().rows:
            measure(rows)
