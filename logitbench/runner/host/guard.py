"""A small process that kills the workers and clears their files when the process that started them dies.

A worker cannot do this itself: native code may hold its interpreter for ever. Run as a script, this reads
`+PID` and `-PID` lines until the pipe closes or says `end`.
"""

import os
import shutil
import signal
import sys
from contextlib import suppress


def kill_tree(pid: int) -> None:
    """Kill a worker and whatever it has started."""
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)  # each worker leads a process group
        return
    import psutil

    with suppress(psutil.Error):
        worker = psutil.Process(pid)
        for process in [*worker.children(recursive=True), worker]:
            with suppress(psutil.Error):
                process.kill()


def main(scratch: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    living: set[int] = set()
    for line in iter(sys.stdin.readline, "end\n"):
        if not line:
            break
        (living.add if line.startswith("+") else living.discard)(int(line[1:]))
    for pid in living:
        kill_tree(pid)
    shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    main(sys.argv[1])
