"""One machine's side of a run: its workers, the data files that they map, and the guard over both."""

import shutil
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from logitbench.runner.host import guard
from logitbench.runner.host.crew import Crew
from logitbench.runner.messages import Place, Settings
from logitbench.runner.provenance import host_name
from logitbench.runner.shared import share
from logitbench.tasks.spec import Arrays


class Host:
    def __init__(self, settings: Settings, jobs: int = 1) -> None:
        """Start the workers now, so that their imports overlap whatever the caller does next."""
        self.name = host_name()
        self.jobs = jobs  # problems that share this machine's cores and memory
        self._scratch = Path(tempfile.mkdtemp(prefix="logitbench-"))
        self._guard = subprocess.Popen(
            [sys.executable, "-P", guard.__file__, str(self._scratch)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
        )
        self._lock = threading.Lock()
        self._users: Counter[str] = Counter()
        first = Place(settings.threads)
        self._crews = [
            Crew(self._scratch / f"crew-{i}", first, settings.variables, self._tell_guard)
            for i in range(jobs)
        ]
        self._idle = list(self._crews)

    @contextmanager
    def crew(self) -> Iterator[Crew]:
        crew = self._idle.pop()
        try:
            yield crew
        finally:
            self._idle.append(crew)

    @contextmanager
    def data(self, fingerprint: str, arrays: Arrays) -> Iterator[Path]:
        """A folder with `arrays` in the files `rows` and `test`. It stays until other data needs room."""
        folder = self._scratch / f"data-{fingerprint}"
        with self._lock:
            if fingerprint not in self._users:
                for unused in [name for name, users in self._users.items() if not users]:
                    shutil.rmtree(self._scratch / f"data-{unused}", ignore_errors=True)
                    del self._users[unused]
                folder.mkdir(exist_ok=True)
                share(arrays.train, folder / "rows")
                share(arrays.test, folder / "test")
            self._users[fingerprint] += 1
        try:
            yield folder
        finally:
            with self._lock:
                self._users[fingerprint] -= 1

    def close(self) -> None:
        for crew in self._crews:
            crew.close()
        self._guard.communicate(b"end\n")  # a fork of this process may be holding the pipe open

    def _tell_guard(self, line: str) -> None:
        assert self._guard.stdin
        with suppress(OSError):
            self._guard.stdin.write(f"{line}\n".encode())
