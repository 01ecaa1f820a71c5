"""The estimator's default fit on large data: what a second thread gains, and how time and memory grow."""

import timeit
import tracemalloc

from threadpoolctl import threadpool_limits

import logitbench as lb
from logitbench.registry import Registry

SHAPES = {
    "dense, 100 columns": ({"n_features": 100, "correlation": 0.8}, 2_000_000),
    "sparse, 30 a row": ({"n_features": 100_000, "density": 3e-4}, 1_000_000),
    "dense, 10 classes": ({"n_features": 100, "n_classes": 10}, 300_000),
}


def seconds(call, threads: int) -> float:
    with threadpool_limits(threads):
        return min(timeit.repeat(call, number=1, repeat=4))


def peak_bytes(call) -> int:
    """numba's arrays are traced too, since it allocates through Python."""
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def measure(shape: dict[str, float], rows: int) -> None:
    data = Registry().datasets["synthetic"].function(n_samples=rows, **shape)
    X, y = data.X, data.y
    model, objective = lb.LogitClassifier(), lb.Objective(X, y)
    size = X.data.nbytes + X.indices.nbytes if objective.is_sparse else X.nbytes
    coef = objective.split(objective.zeros() + 1)[0][:1]
    one, two = (seconds(lambda: model.fit(X, y), threads) for threads in (1, 2))
    reading = [size / 1e9 / seconds(lambda: objective.design.dot(coef), threads) for threads in (1, 2)]
    extra = peak_bytes(lambda: model.fit(X, y))
    print(
        f"{rows:>10,} rows  X {size / 1e6:5.0f} MB  beyond X {extra / 1e6:4.0f} MB  {one:6.3f} s  ",
        f"two threads {one / two:.2f}x  one pass reads {reading[0]:.0f}, then {reading[1]:.0f} GB/s",
        flush=True,
    )


def main() -> None:
    for name, (shape, rows) in SHAPES.items():
        print(name)
        measure(shape, rows // 10)
        measure(shape, rows)


if __name__ == "__main__":
    main()
