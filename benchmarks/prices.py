"""Measures the prices by which `auto` chooses a method, and rewrites them in logitbench/auto/prices.py.

python benchmarks/prices.py
"""

import timeit
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.linalg.lapack import dpotrf
from threadpoolctl import threadpool_limits

from logitbench.auto import prices
from logitbench.methods.lbfgs import LimitedMemory
from logitbench.problem import Objective
from logitbench.problem.hessian import Terms, hessian_from, term_work

RNG = np.random.default_rng(0)


def nanoseconds(function) -> float:
    function()
    return 1e9 * min(timeit.repeat(function, number=1, repeat=9))


def problem(n: int, p: int, classes: int = 2, a_row: int | None = None) -> Objective:
    X = (
        RNG.normal(size=(n, p))
        if a_row is None
        else sparse.random_array((n, p), density=a_row / p, rng=RNG).tocsr()
    )
    return Objective(X, RNG.integers(0, classes, n), alpha=1e-4)


def products(objective: Objective) -> float:
    """For each value of X."""
    coef = RNG.normal(size=(objective.n_outputs, objective.n_features))
    return (
        nanoseconds(lambda: objective.design.transposed_times(objective.design.times(coef))) / objective.nnz
    )


def hessian(objective: Objective, rows: int) -> float:
    terms = Terms(np.array([[0, -1, rows]]), np.arange(rows), np.ones(rows))
    return nanoseconds(lambda: hessian_from(objective, [terms], np.arange(objective.size), 0.0, single=True))


def a_term(objective: Objective) -> float:
    return (hessian(objective, objective.n_samples) - hessian(objective, 1)) / objective.n_samples


def an_iteration(objective: Objective, steps: int = 5) -> float:
    def run() -> None:
        method, point = LimitedMemory(objective.size, 10), objective.at(objective.zeros())
        for _ in range(steps):
            point, _ = method.step(objective, point)

    return nanoseconds(run) / steps


def measure() -> prices.Prices:
    dense, rare = products(problem(10_000, 200)), products(problem(30_000, 5000, a_row=30))
    narrow, middle, wide, levels = (
        problem(20_000, 2),
        problem(20_000, 60),
        problem(3000, 600),
        problem(20_000, 300, a_row=30),
    )
    dense_product = a_term(wide) / term_work(wide, wide.size)
    term, text, matrix = a_term(narrow), problem(500, 5000, a_row=100).X, np.eye(800) + 1e-3
    return prices.Prices(
        calls=an_iteration(problem(50, 10)),
        dense_value=dense,
        dense_output=(products(problem(10_000, 200, 11)) - dense) / 10,
        sparse_value=rare,
        sparse_output=(products(problem(30_000, 5000, 11, 30)) - rare) / 10,
        margin=an_iteration(problem(50_000, 2), steps=2) / 50_000,
        term=term,
        dense_copy=(a_term(middle) - term - dense_product * term_work(middle, middle.size)) / 60,
        dense_product=dense_product,
        sparse_product=(a_term(levels) - term - 30 * rare) / term_work(levels, levels.size),
        scipy_product=nanoseconds(lambda: text @ text.T) / (text.nnz**2 / 5000),
        matrix_entry=hessian(wide, 1) / wide.size**2,
        factor=nanoseconds(lambda: dpotrf(matrix)) / 800**3,
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        lines = "".join(
            f"    {name}={float(f'{value:.2g}')},\n" for name, value in measure()._asdict().items()
        )
    file = Path(prices.__file__)
    head = file.read_text(encoding="utf-8").partition("PRICES = ")[0]
    file.write_text(f"{head}PRICES = Prices(\n{lines})\n", encoding="utf-8")
    print(lines)
