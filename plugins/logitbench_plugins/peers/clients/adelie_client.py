"""adelie as a program that speaks logitbench's protocol. It runs in an environment without logitbench."""

from __future__ import annotations

import logging
import os
import sys
from importlib.metadata import version
from importlib.util import find_spec
from time import perf_counter
from typing import Any

PATH_RATIO = 10.0  # between the strengths of the short path that leads to a single fit
FINE_RATIO = 1.1  # the same for the fine path: about that of a default grid
MOST_ITERATIONS = 10**8


def answer(*words: object) -> None:
    print("@lb", *words, flush=True)


def in_folder(name: str) -> str:
    return os.path.join(os.environ["LOGITBENCH_FOLDER"], name)


class Problem:
    def __init__(self, settings: dict[str, str]) -> None:
        import adelie
        import numpy as np
        from scipy import sparse

        self.settings, self.dtype = settings, np.dtype(settings["dtype"]).type
        self.threads, self.has_intercept = int(settings["threads"]), settings["intercept"] == "1"
        shape, values = (int(settings["n"]), int(settings["p"])), np.fromfile(in_folder("X"), self.dtype)
        if settings["storage"] == "csc":
            indices, starts = (np.fromfile(in_folder(name), "<i4") for name in ("X.indices", "X.starts"))
            columns = sparse.csc_matrix((values, indices, starts), shape)
            self.X = adelie.matrix.sparse(columns, method="naive", n_threads=self.threads)
        else:
            columns = values.reshape(shape, order="F")
            self.X = adelie.matrix.dense(columns, method="naive", n_threads=self.threads)
        y = np.fromfile(in_folder("y"), "<i4").astype(self.dtype)
        weights = np.fromfile(in_folder("weights"))
        self.glm = adelie.glm.binomial(y, weights=(weights / weights.sum()).astype(self.dtype))
        self.is_single = settings["task"] == "fit"
        if not self.is_single:
            self.strengths = np.fromfile(in_folder("alphas"))
        elif settings["option.method"] == "fine-path":
            shares = weights / weights.sum()
            residuals = shares * (y - (shares @ y if self.has_intercept else 0.5))
            self.strengths = np.array(self._fine_path(float(abs(columns.T @ residuals).max())))
        else:
            self.strengths = np.array(self._short_path())

    def _fine_path(self, steepest_slope: float) -> list[float]:
        """From the strength at which every coefficient is zero, in small steps."""
        strengths, l1_ratio = [float(self.settings["alpha"])], float(self.settings["l1_ratio"])
        while 0 < strengths[-1] * l1_ratio < steepest_slope:
            strengths.append(strengths[-1] * FINE_RATIO)
        return strengths[::-1]

    def _short_path(self) -> list[float]:
        alpha, steps = float(self.settings["alpha"]), int(self.settings["option.path_length"])
        if steps < 1:
            raise ValueError("path_length must be at least 1")
        if alpha == 0 or self.settings["option.method"] == "direct":
            return [alpha]
        return [alpha * PATH_RATIO**left for left in reversed(range(steps))]

    def fit(self, level: str) -> Any:
        import adelie

        limits: dict[str, Any] = {}
        if level != "default":
            limits = {
                "tol": float(level),
                "irls_tol": float(level),
                "max_iters": MOST_ITERATIONS,
            }
        return adelie.grpnet(
            self.X,
            self.glm,
            alpha=float(self.settings["l1_ratio"]),
            lmda_path=self.strengths,
            intercept=self.has_intercept,
            n_threads=self.threads,
            early_exit=False,  # the job is the whole path
            progress_bar=False,
            **limits,
        )

    def write(self, state: Any) -> None:
        import numpy as np
        from scipy import sparse

        path = state.betas
        if self.has_intercept:
            path = sparse.hstack([path, sparse.csr_matrix(state.intercepts[:, None])], format="csr")
        if path.shape[0] == 0:  # it gave up at the first strength
            path = sparse.csr_matrix((1, path.shape[1]))
        # Past the end of a path that it gave up, its last fit stands.
        rows = np.minimum(np.arange(len(self.strengths)), path.shape[0] - 1)
        path = path[rows[-1:] if self.is_single else rows]
        path.data.astype("<f8").tofile(in_folder("w"))
        path.indices.astype("<i4").tofile(in_folder("w.indices"))
        path.indptr.astype("<i4").tofile(in_folder("w.starts"))


def main() -> None:
    if not find_spec("adelie"):
        return answer("skip", f"Not installed: {sys.executable} -m pip install adelie")
    logging.disable()  # most fits on a ladder are meant to stop early, and the harness judges
    answer("ready adelie", version("adelie"))
    settings = {}
    for line in sys.stdin:
        request, _, rest = line.rstrip("\n").partition(" ")
        if request == "set":
            name, _, value = rest.partition(" ")
            settings[name] = value
        elif request == "load":
            problem = Problem(settings)
            answer("ok")
        elif request == "fit":
            state = None  # the last fit is freed here, off the clock
            started = perf_counter()
            state = problem.fit(rest)
            answer("done", perf_counter() - started)
        elif request == "write":
            problem.write(state)
            answer("ok")
    return None


if __name__ == "__main__":
    try:
        main()
    except Exception as error:
        answer("error", *f"{type(error).__name__}: {error}".split())
        raise
