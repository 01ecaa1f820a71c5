"""A large linear probe in float32, on one thread: one fit, and a sweep over C through the path.

scikit-learn is timed for a few iterations, and its gap is shown there, since its whole fit takes long.

python benchmarks/large_probe.py [--rows 200000] [--columns 512] [--classes 1000] [--iterations 20]
"""

import argparse
import tracemalloc
import warnings
from time import perf_counter

import numpy as np
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

import logitbench as lb
from logitbench_plugins.datasets.embedded import embeddings

C, SWEEP = 10.0, [0.1, 1.0, 10.0, 100.0]
BLOCK_ROWS = 10_000


def cost(model, X, y):
    rows = range(0, len(y), BLOCK_ROWS)
    blocks = ((model.predict_proba(X[at : at + BLOCK_ROWS]), y[at : at + BLOCK_ROWS]) for at in rows)
    loss = -sum(np.log(p[np.arange(len(p)), labels], dtype=float).sum() for p, labels in blocks)
    return (loss + np.square(model.coef_, dtype=float).sum() / (2 * C)) / len(y)


def measured(title, job):
    tracemalloc.start()
    started = perf_counter()
    result = job()
    seconds, megabytes = perf_counter() - started, tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    print(f"{title}: {seconds:.1f} s, {megabytes:,.0f} MB beyond X", flush=True)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"rows": 200_000, "columns": 512, "classes": 1000, "iterations": 20}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    given = parser.parse_args()
    shape = {"n_samples": given.rows, "n_features": given.columns, "n_classes": given.classes}
    data = embeddings.function(**shape)
    X, y = data.X, data.y
    print(f"X is {X.nbytes / 1e6:,.0f} MB of {X.dtype}; its margins, {4e-6 * len(y) * given.classes:,.0f} MB")
    theirs = LogisticRegression(C=C, max_iter=given.iterations, tol=0)
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        lb.LogitClassifier(C=C).fit(X[:5000], y[:5000])  # loads the kernels
        ours = measured(f"our fit at C={C:g}", lambda: lb.LogitClassifier(C=C).fit(X, y))
        print(f"  {ours.n_iter_[0]} iterations, proven gap {ours.gap_:.0e}")
        measured(f"scikit-learn's lbfgs, {given.iterations} iterations", lambda: theirs.fit(X, y))
        print(f"  gap {(cost(theirs, X, y) - cost(ours, X, y)) / lb.Objective(X, y).null_cost:.0e}")
        path = measured(f"our path over C={SWEEP}", lambda: lb.logit_path(X, y, "l2", Cs=SWEEP))
        print(f"  largest proven gap {path.gaps.max():.0e}")


if __name__ == "__main__":
    main()
