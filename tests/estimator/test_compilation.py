import io
import sys

import numba
import pytest
from click.testing import CliRunner
from numba.core import event

import logitbench as lb
from known_cases import X, Y
from logitbench.cli import main
from logitbench.estimator import progress, warm_up


class Terminal(io.StringIO):
    def isatty(self):
        return True


def compile_a_kernel(module):
    def increment(x):
        return x + 1

    increment.__module__ = module
    numba.njit(increment)(1)


@pytest.mark.parametrize(("stream", "notices"), [(Terminal, 1), (io.StringIO, 0)])
def test_only_a_terminal_is_told_of_our_compilation_and_only_once(stream, notices, monkeypatch):
    lb.LogitClassifier().fit(X, Y)
    monkeypatch.setitem(event._registered, "numba:compile", [])
    monkeypatch.setattr(sys, "stderr", stream())
    progress.announce_compilation.cache_clear()
    lb.LogitClassifier().fit(X, Y)
    compile_a_kernel(__name__)
    assert sys.stderr.getvalue() == ""
    compile_a_kernel("logitbench.kernels")
    compile_a_kernel("logitbench.kernels")
    assert sys.stderr.getvalue().count("is compiling") == notices


def test_after_the_command_a_fit_of_that_kind_compiles_nothing(monkeypatch):
    monkeypatch.setattr(warm_up, "kinds", lambda: [warm_up.Kind("dense", 2)])
    monkeypatch.setattr(warm_up, "SHAPES", warm_up.SHAPES[:1])
    result = CliRunner().invoke(main, ["compile"])
    assert (result.exit_code, result.output.splitlines()[0]) == (0, "[1/1] dense, 2 classes")
    with event.install_recorder("numba:compile") as compilations:
        lb.LogitClassifierCV("l1", n_alphas=5).fit(X, Y)
    assert compilations.buffer == []
