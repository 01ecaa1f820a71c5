"""Each built-in method, as a whole fit, against its namesake in another library. Needs $LOGITBENCH_DATA."""

import tempfile
import timeit
import warnings
from pathlib import Path

import numpy as np
from sklearn.linear_model import SGDClassifier
from threadpoolctl import threadpool_limits

import logitbench as lb
from logitbench.registry import Registry

DATASETS = [
    {"name": "breast_cancer", "standardize": True},
    {"name": "a9a", "path": "a9a.bz2"},
    {"name": "madelon", "path": "madelon.csv.bz2", "standardize": True},
    {"name": "synthetic", "n_samples": 50_000, "n_features": 50, "correlation": 0.8},
    {"name": "digits", "scale": 1 / 16},
]
SMOOTH = {
    "lbfgs": {"name": "sklearn-lbfgs"},
    "newton": {"name": "sklearn-newton-cholesky"},
    "newton-cg": {"name": "sklearn-newton-cg"},
    "saga": {"name": "sklearn-saga"},
    "bfgs": {"name": "scipy-bfgs"},
    "cg": {"name": "scipy-cg"},
}
LASSO = {"cd": {"name": "skglm", "method": "anderson-cd"}}
TIMEOUT = 3  # a run that fails counts as this many seconds
EPOCHS = 10


def show(ours: str, theirs: str, ratios: list[float]) -> None:
    each = " ".join(f"{ratio:6.1f}" for ratio in ratios)
    print(f"{ours:10} {theirs:24} {np.exp(np.log(ratios).mean()):6.1f}x   {each}", flush=True)


def race(rivals: dict[str, dict[str, str]], penalty: dict[str, object]) -> None:
    suite = {
        "datasets": [dataset | {"test_size": 0} for dataset in DATASETS],
        "penalties": penalty,
        "solvers": [{"name": "estimator", "solver": list(rivals)}, *rivals.values()],
        "timeout": TIMEOUT,
    }
    with tempfile.TemporaryDirectory() as scratch:
        table = lb.run(suite, out=Path(scratch, "out"), quiet=True).table.query("status != 'skipped'")
    table = table.assign(time=table["time"].where(table["status"] == "converged", TIMEOUT)).set_index(
        "problem"
    )
    for ours, rival in rivals.items():
        theirs = table["time"][table["solver"] == rival["name"]]
        show(
            ours,
            rival["name"],
            list(theirs / table["time"][table["params"] == f"solver={ours}"][theirs.index]),
        )


def epoch_ratio(**shape: float) -> float:
    registry = Registry()
    data = registry.datasets["synthetic"].function(**shape)
    X, y = data.X, data.y
    model = SGDClassifier(loss="log_loss", alpha=1 / len(y), max_iter=EPOCHS, tol=None)

    def ours() -> None:
        for _ in zip(
            range(EPOCHS), registry.solver("sgd")(lb.Objective(X, y, alpha=model.alpha)), strict=False
        ):
            pass

    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        theirs, own = (min(timeit.repeat(fit, number=1, repeat=5)) for fit in (lambda: model.fit(X, y), ours))
    return theirs / own


def main() -> None:
    print("Their time over ours: the geometric mean, then each data set.")
    race(SMOOTH, {"penalty": "l2", "C": 1})
    race(LASSO, {"penalty": "l1", "alpha_ratio": 0.01})
    shapes = [(1000, 30, 1.0), (100_000, 100, 1.0), (50_000, 50_000, 0.001)]
    ratios = [epoch_ratio(n_samples=n, n_features=p, density=density) for n, p, density in shapes]
    show("sgd epoch", "SGDClassifier", ratios)


if __name__ == "__main__":
    main()
