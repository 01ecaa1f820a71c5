"""A program that fits by Newton's method, and misbehaves as its option `mood` says."""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

FOLDER = Path(os.environ["LOGITBENCH_FOLDER"])
MOST_STEPS = 8


def newton(X, y, alpha, steps):
    w = np.zeros(X.shape[1])
    for _ in range(steps):
        fitted = 1 / (1 + np.exp(-X @ w))
        hessian = (X.T * fitted * (1 - fitted)) @ X / len(y) + alpha * np.eye(len(w))
        w -= np.linalg.solve(hessian, X.T @ (fitted - y) / len(y) + alpha * w)
    return w


def misbehave(mood):
    if mood == "die":
        os._exit(3)
    if mood == "hang":
        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(100)"])
        Path(settings["option.note"]).write_text(f"{os.getpid()} {child.pid}")
        time.sleep(100)
    if mood == "noise":
        os.write(1, b"chatter \xff\nno end of line")
    if mood in ("fast-clock", "slow-clock"):
        time.sleep(0.02)


settings, remembered = {}, {}
print("Moody is starting.", file=sys.stderr, flush=True)
print("@lb ready", os.environ.get("MOODY_RELEASE", "moody"), os.environ["OMP_NUM_THREADS"], flush=True)
for line in sys.stdin:
    request, _, rest = line.rstrip("\n").partition(" ")
    mood, answer = settings.get("option.mood"), "ok"
    if request == "set":
        name, _, value = rest.partition(" ")
        settings[name] = value
        continue
    if request == "load":
        X = np.fromfile(FOLDER / "X").reshape(int(settings["n"]), -1)
        y = np.fromfile(FOLDER / "y", np.int32)
        steps = 0
        answer = {"skip": "skip Not today.", "echo": f"error {settings['option.note']}"}.get(mood, "ok")
    elif request == "fit":
        started = time.perf_counter()
        misbehave(mood)
        key = {"by-level": (mood, rest), "by-data": (rest, X.tobytes()), "compiles": mood}.get(mood)
        if key and key not in remembered:
            time.sleep(0.05)
        if key not in remembered or mood not in ("by-level", "by-data"):
            remembered[key] = newton(X, y, float(settings["alpha"]), int(rest))
        w = remembered[key]
        seconds = (time.perf_counter() - started) * {"slow-clock": 0.1, "fast-clock": 10}.get(mood, 1)
        answer = {
            "garble": "done soon",
            "nan": "done nan",
            "confused": "ok",
            "counts": f"done {seconds} {rest} 20",
            "miscounts": f"done {seconds} {rest} -1",
        }.get(mood, f"done {seconds} {rest}")
    elif request == "step" and steps == MOST_STEPS:
        answer = "end"
    elif request == "step":
        started, steps = time.perf_counter(), steps + 1
        w = newton(X, y, float(settings["alpha"]), steps)
        answer = f"done {time.perf_counter() - started} 2.5"
    elif mood == "bad-sparse":
        w.tofile(FOLDER / "w")
        np.full(len(w), 10**6, np.int32).tofile(FOLDER / "w.indices")
        np.array([0, len(w)], np.int32).tofile(FOLDER / "w.starts")
    elif mood != "mute":
        (w[1:] if mood == "short" else w).tofile(FOLDER / "w")
    print("@lb", answer, flush=True)
