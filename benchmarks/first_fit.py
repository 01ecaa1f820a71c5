"""What a user waits for before the first results: with an empty cache of kernels, and in a later process.

python benchmarks/first_fit.py
"""

import os
import subprocess
import sys
import tempfile
from time import perf_counter


def fit_ten_kinds() -> None:
    import numpy as np
    from scipy import sparse
    from sklearn import datasets

    started = perf_counter()
    from logitbench import LogitClassifier

    print(f"  our imports: {perf_counter() - started:.2f} s")
    rng = np.random.default_rng(0)
    cancer, digits = datasets.load_breast_cancer(return_X_y=True), datasets.load_digits(return_X_y=True)
    text = sparse.random_array((2000, 5000), density=0.01, format="csr", rng=rng), rng.integers(0, 2, 2000)
    wide = rng.normal(size=(100, 3000)), rng.integers(0, 2, 100)
    tall = rng.normal(size=(20_000, 50)), rng.integers(0, 2, 20_000)
    kinds = [(data, penalty) for data in (cancer, digits, text, wide, tall) for penalty in ("l2", "l1")]
    seconds = []
    for (X, y), penalty in kinds:
        started = perf_counter()
        LogitClassifier(penalty).fit(X, y)
        seconds.append(perf_counter() - started)
    print(f"  breast cancer: {seconds[0]:.2f} s\n  all ten kinds of fit: {sum(seconds):.2f} s")


def main() -> None:
    with tempfile.TemporaryDirectory() as cache:
        for title in ("With an empty cache", "In a later process"):
            print(title, flush=True)
            environment = os.environ | {"NUMBA_CACHE_DIR": cache}
            subprocess.run([sys.executable, __file__, "--fit"], env=environment, check=True)


if __name__ == "__main__":
    fit_ten_kinds() if sys.argv[1:] == ["--fit"] else main()
