import os
import sys
from dataclasses import replace

import numpy as np
import psutil
import pytest
from threadpoolctl import threadpool_limits

import logitbench as lb
from logitbench.kernels.threads import thread_limit
from logitbench.optimum import certify_optimum
from logitbench.programs import ProgramError, stop_all
from logitbench.programs.connection import Connection
from logitbench.programs.job import LEAST_WARM_SHARE
from logitbench.programs.timing import LATENCY, ClockCheck
from logitbench.trial.iterates import Replay
from moody_program import DECLARATION, MOODY, SCRIPT, moody_suite, write_plugin
from problems import small_problem
from running import PLUGIN, measure

STREAMING = lb.command_solver("moody", MOODY.command, streams=True, **DECLARATION)
PROBLEM = small_problem("l2", intercept=False)


@pytest.fixture(scope="module", autouse=True)
def _no_program_is_left():
    yield
    stop_all()


def fit(objective=PROBLEM, solver=MOODY, **options):
    return solver.prepare(objective, options)(8)


def assert_solves(objective, w):
    assert objective.value(w) == pytest.approx(certify_optimum(objective).cost, abs=1e-10)


def test_a_program_starts_once_and_is_charged_its_own_time():
    first = fit()
    running = psutil.Process().children()
    assert_solves(PROBLEM, fit().w)
    assert psutil.Process().children() == running
    assert first.iterations == 8
    assert first.seconds < 10


@pytest.fixture
def requests(monkeypatch):
    """The requests that programs are sent, less the settings."""
    sent, send = [], Connection._send

    def spy(self, lines):
        sent.append(lines[-1])
        send(self, lines)

    monkeypatch.setattr(Connection, "_send", spy)
    return sent


@pytest.mark.parametrize(
    ("reported", "charged"),
    [
        ([0.003, 0.0026, 0.0025], 0.0025),
        ([0.003, 0.0001, 0.0001], 0.003 * LEAST_WARM_SHARE),  # it may have kept some work
        ([0.5], 0.5),
    ],
)
def test_a_brief_fit_is_timed_again_with_nothing_in_between(requests, monkeypatch, reported, charged):
    times = iter(reported)
    monkeypatch.setattr(ClockCheck, "charge", lambda *_: next(times))
    stop_all()  # so that no earlier time of this fit is remembered
    prepared = MOODY.prepare(PROBLEM, {})
    assert_solves(PROBLEM, prepared(8).w)
    assert MOODY.charged(prepared, 100.0) == charged
    assert requests == ["load", "fit 8", "write", *["fit 8"] * (len(reported) - 1)]


@pytest.mark.parametrize(("asked", "taken"), [(3, 3), (20, 8)])
def test_a_replay_of_a_stream_fetches_only_its_last_iterate(requests, asked, taken):
    replay = Replay(STREAMING, PROBLEM, {}, asked)
    w = replay.run()
    assert requests == ["load", *["step"] * min(asked, taken + 1), "write"]
    assert len(replay.times(None)) == taken
    np.testing.assert_array_equal(w, MOODY.prepare(PROBLEM, {})(taken).w)


def test_a_program_may_report_its_passes():
    silent, fitted, streamed = (PROBLEM.fresh() for _ in range(3))
    fit(silent)
    fit(fitted, mood="counts")
    STREAMING.stream(streamed, {}, lambda w: False)
    assert (silent.passes, fitted.passes, streamed.passes) == (None, 20, 8 * 2.5)


def test_fits_that_are_prepared_together_each_get_their_own_problem():
    problems = [PROBLEM, PROBLEM.fresh(alpha=1.0)]
    fits = [MOODY.prepare(problem, {}) for problem in problems]
    for problem, prepared in zip(problems, fits, strict=True):
        assert_solves(problem, prepared(8).w)


@pytest.mark.parametrize(
    ("mood", "message"),
    [
        ("die", "exited with status 3 before it answered 'fit 8'"),
        ("short", "wrong size"),
        ("mute", "without writing the file w"),
        ("bad-sparse", "sparse w that is not 1 by"),
        ("garble", "expected 'done SECONDS'"),
        ("miscounts", "counts must be finite"),
        ("confused", "with 'ok'; expected 'done'"),
        ("nan", "clock is wrong"),
        ("slow-clock", "clock is wrong"),
        ("fast-clock", "clock is wrong"),
    ],
)
def test_a_fault_is_named_and_the_next_fit_works(mood, message):
    with pytest.raises(ProgramError, match=message):
        fit(mood=mood)
    assert_solves(PROBLEM, fit().w)


@pytest.mark.parametrize("mood", ["by-level", "by-data"])
def test_a_program_that_remembers_its_answers_is_caught(mood):
    fit(mood=mood)
    with pytest.raises(ProgramError, match="keeps state"):
        fit(mood=mood)


def test_a_slow_first_fit_is_not_taken_for_a_cache():
    for _ in range(3):
        assert_solves(PROBLEM, fit(mood="compiles").w)


def test_noise_goes_to_the_log(capsys):
    assert_solves(PROBLEM, fit(mood="noise").w)
    assert "chatter" in capsys.readouterr().err


def test_a_program_may_decline():
    with pytest.raises(lb.Refusal, match="Not today"):
        fit(mood="skip")


def test_an_option_arrives_as_text_and_cannot_forge_a_request():
    note = "$(touch x); 'é' \"@\""
    with pytest.raises(ProgramError) as raised:
        fit(mood="echo", note=note)
    assert str(raised.value) == note
    with pytest.raises(lb.InputError, match="one line"):
        fit(note="a\nload")


def test_the_thread_limit_reaches_the_program():
    for threads in (2, 1):
        with threadpool_limits(threads):
            assert MOODY.installed_version() == f"moody {threads}"


@pytest.mark.parametrize(("variable", "threads"), [("3", 3), ("", os.cpu_count()), (None, os.cpu_count())])
def test_with_no_visible_blas_a_program_gets_as_many_threads_as_our_kernels(monkeypatch, variable, threads):
    monkeypatch.setattr("logitbench.kernels.threads.threaded_blas", list)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    if variable is not None:
        monkeypatch.setenv("OMP_NUM_THREADS", variable)
    assert thread_limit() == threads
    assert MOODY.installed_version() == f"moody {threads}"


def test_a_late_answer_is_charged_the_round_trip_unless_the_machine_was_busy():
    assert ClockCheck().charge(0.099, 0.1) == 0.099
    assert ClockCheck().charge(0.08, 0.1) == pytest.approx(0.095 - LATENCY)
    assert ClockCheck().charge(0.01, 0.1, queued=0.09) == 0.01


def test_a_missing_program_gives_its_install_command():
    absent = lb.command_solver("absent", ["no-such-program"], install="apt install it")
    assert absent.refusal(PROBLEM) == "Not installed: apt install it"
    assert absent.installed_version() is None


def test_a_script_runs_in_its_named_environment(monkeypatch):
    solver = lb.command_solver("moody", [SCRIPT], env="my-env", **DECLARATION)
    assert "--env my-env=PYTHON" in solver.not_installed()
    monkeypatch.setenv("LOGITBENCH_ENV_MY_ENV", sys.executable)
    assert_solves(PROBLEM, fit(solver=solver).w)


@pytest.mark.skipif(sys.platform == "win32", reason="its programs are shell scripts")
def test_a_suites_environment_gives_a_program_its_own_interpreter(tmp_path, monkeypatch):
    def install(name):
        (tmp_path / name).write_text(f'#!/bin/sh\nMOODY_RELEASE=old-{name} exec "{sys.executable}" "$@"\n')
        (tmp_path / name).chmod(0o755)

    install("python")
    monkeypatch.setenv("LOGITBENCH_ENV_OLD", str(tmp_path / "python"))
    assert replace(MOODY, env="old").installed_version().startswith("old-python")
    other = replace(MOODY, command=("Rscript", str(SCRIPT)), env="old")
    assert other.not_installed() == "Not installed: the environment old has no Rscript beside its interpreter"
    install("Rscript")
    assert other.installed_version().startswith("old-Rscript")


def test_a_program_that_cannot_start_says_so(tmp_path):
    with pytest.raises(ProgramError, match="exited with status 2 before it was ready"):
        fit(solver=replace(MOODY, command=(sys.executable, str(tmp_path / "absent.py"))))


def test_the_digest_follows_the_files_of_the_command(tmp_path):
    script = tmp_path / "script"
    solver, digests = replace(MOODY, command=(sys.executable, str(script))), []
    for text in ("one", "one", "two"):
        script.write_text(text)
        digests.append(solver.code_digest())
    assert digests[0] == digests[1] != digests[2]


@pytest.mark.parametrize(
    ("command", "keywords", "message"),
    [
        ("Rscript solver.R", {}, "command is a list"),
        (["x"], {"tasks": ("paths",)}, "did you mean 'path'"),
        (["x"], {"tasks": ("fit", "cv"), "streams": True}, "only the task 'fit'"),
        (["x"], {"options": {"step": None}}, "option 'step' needs"),
        (["x"], {"penalty": "l2"}, "did you mean 'penalties'"),
    ],
)
def test_a_wrong_declaration_is_refused(command, keywords, message):
    with pytest.raises(lb.InputError, match=message):
        lb.command_solver("wrong", command, **keywords)


def test_options_are_checked_against_their_defaults():
    solver = lb.command_solver("typed", ["x"], options={"step": 1.0, "rule": ("fixed", "armijo")})
    assert solver.defaults == {"step": 1.0, "rule": "fixed"}
    assert solver.checked_options({"step": 2}) == {"step": 2.0}
    with pytest.raises(lb.InputError, match="'fixed' or 'armijo'"):
        solver.checked_options({"rule": "wolfe"})


def test_in_a_run_each_fault_costs_only_its_row_and_no_process_is_left(tmp_path):
    note = tmp_path / "pids"
    moods = ["hang", "die", "slow-clock", "noise"]
    suite = {
        "datasets": {"name": "breast_cancer", "standardize": True},
        "penalties": {"penalty": "l2", "alpha": 0.1},
        "fit_intercept": False,
        "solvers": [
            {"name": "faulty", "fault": "aborts"},
            {"name": "moody", "mood": moods, "note": str(note)},
        ],
        "timeout": 2,
        "warmup_timeout": 4,
        "repeats": 1,
    }
    plugin = write_plugin(tmp_path, MOODY.command)
    table = lb.run(suite, plugins=[PLUGIN, plugin], out=tmp_path / "results").table
    statuses = {
        mood: table[table["params"].str.contains(f"mood=.?{mood}")]["status"].item() for mood in moods
    }
    assert statuses == {"hang": "timeout", "die": "error", "slow-clock": "error", "noise": "converged"}
    log = table[table["params"].str.contains("mood=.?hang")]["log"].item()
    # The worker that replaces the aborted one must not start programs just to learn their versions.
    assert (tmp_path / "results" / log).read_text(encoding="utf-8").count("Moody is starting.") == 1
    for pid in np.loadtxt(note, int).tolist():
        assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_resuming_runs_a_program_again_only_when_its_version_has_changed(tmp_path, monkeypatch):
    plugins, out = [PLUGIN, write_plugin(tmp_path, MOODY.command)], tmp_path / "results"
    written = moody_suite(["moody", "descent"])
    first = measure(written, plugins, out=out).table
    assert measure(written, plugins, resume=out).table.equals(first)
    monkeypatch.setenv("MOODY_RELEASE", "upgraded")  # as when its library changes, and none of its files
    results = measure(written, plugins, resume=out)
    assert list(results.table["status"]) == ["converged"] * 2
    assert list(results.table["time"] == first["time"]) == [False, True]
    assert results.table["version"][0] == results.run["solvers"]["moody"]["version"] == "upgraded 1"
    assert "moody 1" in (out / "superseded.csv").read_text(encoding="utf-8")
