import signal
import sys

import psutil
import pytest

import logitbench as lb
from running import WORK, gated_suite, has_ended, measure, process_at_gate, start_command, wait_until


def saved_rows(out):
    return lb.load(out).table


@pytest.mark.parametrize("ending", ["kill", "ctrl-c"])
def test_an_interrupted_run_leaves_no_process_and_resumes(tmp_path, undisturbed, ending):
    if ending == "ctrl-c" and sys.platform == "win32":
        pytest.skip("Windows cannot send Ctrl-C to one process")
    out = tmp_path / "out"
    with start_command(gated_suite(tmp_path), tmp_path, "--out", out) as command:
        worker = process_at_gate(tmp_path)
        wait_until(lambda: len(saved_rows(out)) == 8)
        family = psutil.Process(command.pid).children(recursive=True)
        assert worker in family
        command.kill() if ending == "kill" else command.send_signal(signal.SIGINT)
        output = command.communicate()[0]
    assert wait_until(lambda: all(has_ended(process.pid) for process in family), 20)
    if ending == "ctrl-c":
        assert command.returncode == 130
        assert f"--resume {out}" in output and "Traceback" not in output

    saved = lb.load(out)
    assert saved.curves.groupby(["problem", "solver"]).ngroups == 8
    assert "descent" in saved.to_markdown()
    if ending == "kill":
        (tmp_path / "open").touch()
        table = measure(gated_suite(tmp_path), resume=out).table
        assert table[WORK].equals(undisturbed[WORK])
        assert list(table["time"][:8]) == list(saved.table["time"])
