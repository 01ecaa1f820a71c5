"""Two jobs, and a real Dask cluster on loopback, give what one process gives."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest
from joblib import cpu_count

import logitbench as lb
from doc_examples import blocks
from moody_program import SCRIPT, moody_suite, write_plugin
from running import PLUGIN, WORK, gated_suite, has_ended, measure, process_at_gate, suite, wait_until

distributed = pytest.importorskip("distributed")
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def test_two_jobs_do_the_same_work_and_say_so(tmp_path, undisturbed):
    (tmp_path / "open").touch()
    results = measure(gated_suite(tmp_path), out=tmp_path / "out", jobs=2)
    assert results.table[WORK].equals(undisturbed[WORK])
    assert set(results.table["jobs"]) == {results.run["jobs"]} == {min(2, cpu_count())}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A scheduler's address, and its two workers by host name. They lack the plugin `peers`.

    Only the first has the environment `moody`.
    """
    folder = tmp_path_factory.mktemp("cluster")
    file = folder / "scheduler.json"

    def dask(*arguments, **variables):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK, "--scheduler-file", file]
        return subprocess.Popen(command, cwd=folder, env=os.environ | variables, stderr=subprocess.DEVNULL)

    scheduler = dask("scheduler", "--port", "0")
    # Only the first has a nanny, under which a worker is a daemon process.
    workers = {
        host: dask(
            *("worker", "--nthreads", "2", nanny),
            LOGITBENCH_HOST=host,
            LOGITBENCH_DISABLE="peers",
            LOGITBENCH_ENV_MOODY=python,
        )
        for host, nanny, python in (("north", "--nanny", sys.executable), ("south", "--no-nanny", ""))
    }
    try:
        address = json.loads(wait_until(lambda: file.exists() and file.read_bytes()))["address"]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=300)
            yield client
    finally:
        for process in (*workers.values(), scheduler):
            process.terminate()
            process.wait()


def test_isolation_holds_and_a_missing_plugin_is_named(cluster, tmp_path):
    solvers = [{"name": "faulty", "fault": "aborts"}, "scipy-cg", "descent"]
    table = measure(suite(solvers), out=tmp_path, scheduler=cluster).table
    assert list(table["status"]) == ["crashed", "error", "converged"]
    assert f"Host {table['host'][1]} lacks the plugin" in table["reason"][1]


def test_a_program_runs_there_and_a_worker_that_lacks_it_says_so(cluster, tmp_path):
    written = moody_suite(["moody"], penalties={"penalty": "l2", "alpha": [0.1, 0.2]})
    plugin = write_plugin(tmp_path, [SCRIPT], env="moody")
    rows = measure(written, [plugin], out=tmp_path / "out", scheduler=cluster).table.set_index("host")
    assert rows["status"].to_dict() == {"north": "converged", "south": "skipped"}
    assert rows["version"]["north"] == "moody 1"
    assert rows["reason"]["south"].startswith("Not installed")
    assert rows["reason"]["south"].endswith("(on host south)")

    def programs_left():
        return [child for child in psutil.Process().children(True) if runs_it(child)]

    def runs_it(process):
        with suppress(psutil.NoSuchProcess):
            return str(SCRIPT) in process.cmdline()

    assert wait_until(lambda: not programs_left(), 20)


def test_a_path_runs_there_and_leaves_the_scheduler_clean(cluster, tmp_path):
    written = suite(["descent"], penalties={"penalty": "l2", "path": {"alphas": [1, 0.3]}, "cv": 2})
    results = measure(written, out=tmp_path, scheduler=cluster)
    assert list(results.table["status"]) == ["converged"] and len(results.path_points) == 2

    def queues(dask_scheduler):
        return list(dask_scheduler.extensions["queues"].queues)

    assert wait_until(lambda: not cluster.run_on_scheduler(queues), 20)


def test_the_example_in_the_manual(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"client": cluster}
    exec(blocks("clusters.md", "python")[0], names)
    assert set(names["results"].table["status"]) == {"converged"}
    assert set(names["results"].table["host"]) == {"north", "south"}


def test_a_worker_killed_mid_run_costs_nothing(cluster, tmp_path, undisturbed):
    plugin = tmp_path / "solvers.py"
    plugin.write_bytes(PLUGIN.read_bytes())
    out, address = tmp_path / "out", cluster.scheduler.address

    def delete_plugin(line):  # by now it has been read: from here on, no worker can see the file
        plugin.unlink(missing_ok=True)

    with ThreadPoolExecutor() as pool:
        run = pool.submit(measure, gated_suite(tmp_path), [plugin], delete_plugin, out=out, scheduler=address)
        stuck = process_at_gate(tmp_path)
        (tmp_path / "open").touch()
        dask_workers = cluster.run(os.getpid).values()
        next(parent for parent in stuck.parents() if parent.pid in dask_workers).kill()
        table = run.result().table
    assert wait_until(lambda: has_ended(stuck.pid), 20)
    assert table[WORK].equals(undisturbed[WORK])
    assert (table.groupby("problem")["host"].nunique() == 1).all()
    assert set(table["host"]) <= {"north", "south"}


def test_a_bad_address_is_a_clear_error(tmp_path):
    with pytest.raises(lb.InputError, match="no Dask scheduler answers at nonsense"):
        measure(suite(["descent"]), out=tmp_path, scheduler="nonsense://127.0.0.1")
