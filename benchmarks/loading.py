"""Time and peak memory of loading a large CSV and a large LIBSVM file, against the libraries alone.

Each load is a process of its own, imports included, and both sides must arrive at the same matrix.
Usage: python benchmarks/loading.py [--csv-mb 1000] [--nonzeros 30000000] [--repeats 3]
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TIME_RATIO = 1.5  # the most that we allow ourselves
WIDTH, PER_ROW, BLOCK_ROWS = 50, 100, 20_000


def write_csv(path: Path, size: float, with_text: bool) -> None:
    """Numbers alone, or a table with an ID, ten text columns and some gaps as well."""
    import numpy as np
    import pyarrow as pa
    from pyarrow import csv

    rng, rows = np.random.default_rng(0), 0
    levels = np.array([f"level {i}" for i in range(30)])
    with path.open("wb") as stream:
        while stream.tell() < size:
            columns = {f"x{j}": rng.normal(size=BLOCK_ROWS).round(6) for j in range(WIDTH)}
            if with_text:
                columns["x0"] = pa.array(columns["x0"], mask=rng.random(BLOCK_ROWS) < 0.1)
                columns |= {f"c{j}": rng.choice(levels, BLOCK_ROWS) for j in range(10)}
                columns["id"] = [f"u{i}" for i in range(rows, rows + BLOCK_ROWS)]
            columns["y"] = rng.integers(2, size=BLOCK_ROWS)
            csv.write_csv(pa.table(columns), stream, csv.WriteOptions(include_header=not rows))
            rows += BLOCK_ROWS


def write_libsvm(path: Path, nonzeros: int) -> None:
    import numpy as np
    from scipy.sparse import csr_array
    from sklearn.datasets import dump_svmlight_file

    rng = np.random.default_rng(0)
    with path.open("wb") as stream:
        for start in range(0, nonzeros // PER_ROW, BLOCK_ROWS):
            n = min(BLOCK_ROWS, nonzeros // PER_ROW - start)
            indices = rng.integers(1, 2000, (n, PER_ROW)).cumsum(axis=1, dtype=np.int32).ravel()
            values = rng.integers(1, 10_000, n * PER_ROW) / 1024
            X = csr_array((values, indices, np.arange(n + 1, dtype=np.int32) * PER_ROW))
            dump_svmlight_file(X, rng.choice([-1, 1], n), stream, zero_based=False)


def with_libraries(path: Path):
    if path.suffix == ".svm":
        from sklearn.datasets import load_svmlight_file

        return load_svmlight_file(path)[0]
    import numpy as np
    import pandas as pd

    table = pd.read_csv(path).drop(columns="y")
    if "id" not in table:
        return np.ascontiguousarray(table.to_numpy())
    from sklearn.compose import make_column_selector, make_column_transformer
    from sklearn.impute import SimpleImputer
    from sklearn.preprocessing import OneHotEncoder

    steps = (
        (SimpleImputer(strategy="median"), make_column_selector("^x")),
        (OneHotEncoder(), make_column_selector("^c")),
    )
    return make_column_transformer(*steps, sparse_threshold=1).fit_transform(table)


def with_logitbench(path: Path):
    from logitbench.datasets import DatasetSpec, load_dataset

    return load_dataset(DatasetSpec(path=path, test_size=0), {}, 0, progress=sys.stderr.isatty()).X


def load_and_report(side: str, path: Path) -> None:
    began = time.perf_counter()
    X = (with_logitbench if side == "logitbench" else with_libraries)(path)
    seconds = time.perf_counter() - began
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    size = sum(part.nbytes for part in ((X.data, X.indices, X.indptr) if hasattr(X, "nnz") else (X,)))
    print(json.dumps({"seconds": seconds, "peak": peak, "size": size, "shape": X.shape, "sum": X.sum()}))


def in_process(*arguments: object) -> str:
    command = [sys.executable, __file__, *map(str, arguments)]
    return subprocess.run(command, stdout=subprocess.PIPE, check=True, text=True).stdout


def compare(path: Path, repeats: int) -> bool:
    runs = [
        [json.loads(in_process("--load", side, path)) for side in ("logitbench", "libraries")]
        for _ in range(repeats)
    ]
    ours, theirs = (min(side, key=lambda run: run["seconds"]) for side in zip(*runs, strict=True))
    if ours["shape"] != theirs["shape"] or abs(ours["sum"] - theirs["sum"]) > 1e-6 * (1 + abs(ours["sum"])):
        sys.exit(f"{path.name}: the matrices differ: {ours} against {theirs}")
    ratio = ours["seconds"] / theirs["seconds"]
    sizes = [
        f"{size / 1e6:,.0f}" for size in (path.stat().st_size, ours["size"], ours["peak"], theirs["peak"])
    ]
    times = [f"{number:.2f}" for number in (ours["seconds"], theirs["seconds"], ratio)]
    print("|", " | ".join([path.name, *sizes[:2], *times, *sizes[2:]]), "|", flush=True)
    return ratio <= TIME_RATIO


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--csv-mb", type=int, default=1000)
    parser.add_argument("--nonzeros", type=int, default=30_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--load", nargs=2, help=argparse.SUPPRESS)
    parser.add_argument("--write", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.load:
        load_and_report(options.load[0], Path(options.load[1]))
    elif options.write and options.write.suffix == ".svm":
        write_libsvm(options.write, options.nonzeros)
    elif options.write:
        write_csv(options.write, options.csv_mb * 1e6, with_text=options.write.stem == "mixed")
    else:
        print(
            "| file | MB | matrix MB | seconds | libraries' seconds | ratio | peak MB | libraries' peak MB |"
        )
        print("|---" * 8 + "|")
        verdicts = []
        for name in ("numbers.csv", "mixed.csv", "sparse.svm"):
            with tempfile.TemporaryDirectory() as folder:
                # A child inherits its parent's peak memory, so this process stays small.
                in_process("--write", Path(folder, name), *sys.argv[1:])
                verdicts.append(compare(Path(folder, name), options.repeats))
        sys.exit(0 if all(verdicts) else f"A load took over {TIME_RATIO}x the libraries' time.")


if __name__ == "__main__":
    main()
