"""Plugins found through real entry points, and as files."""

import sys

import pytest

from logitbench.errors import InputError
from logitbench.registry import Registry


def offering(*names, hook="logitbench_solvers", mark="@lb.hookimpl"):
    return f"""
import logitbench as lb

def stand_still(objective):
    yield objective.zeros()

{mark}
def {hook}():
    return [lb.solver(name)(stand_still) for name in {names!r}]
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lays a distribution out as pip would."""
    modules = []

    def install(package, source, entry_point=None):
        site = tmp_path / package
        info = site / f"{package}-1.2.dist-info"
        info.mkdir(parents=True)
        (info / "METADATA").write_text(f"Name: {package}\nVersion: 1.2\n", encoding="utf-8")
        points = f"[logitbench]\n{entry_point or package} = {package}\n"
        (info / "entry_points.txt").write_text(points, encoding="utf-8")
        (site / f"{package}.py").write_text(source, encoding="utf-8")
        monkeypatch.syspath_prepend(site)
        modules.append(package)

    yield install
    for module in modules:
        sys.modules.pop(module, None)


@pytest.fixture
def plugin_file(tmp_path):
    def write(source, name="mine.py"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(source, encoding="utf-8")
        return path

    return write


def test_our_own_plugins_load_without_a_fault():
    registry = Registry()
    assert registry.faults == []
    assert registry.plugin_of("glum").name == "peers"
    assert registry.plugin_of("roc_auc", "metrics").name == "metrics"


def test_an_installed_plugin_is_found_but_does_not_run_by_default(install):
    install("acme", offering("still"))
    registry = Registry()
    assert registry.solver("still").name == "still"
    assert registry.plugin_of("still").origin == "acme 1.2"
    assert "still" not in registry.default_solvers()


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import no_such_module", "ModuleNotFoundError: No module named 'no_such_module'"),
        ("def broken(:", "SyntaxError"),
        ("raise SystemExit(3)", "SystemExit"),
        (offering("lost", hook="logitbench_solver"), "unknown hook 'logitbench_solver'"),
        (offering("lost", mark=""), "logitbench_solvers is not marked with @lb.hookimpl"),
        (offering("lost").replace("return [", "1 / 0; ["), "ZeroDivisionError"),
        (offering("lost").replace("lb.solver(name)", ""), "gave stand_still, which lacks @lb.solver"),
        (offering("lost", hook="logitbench_metrics"), "lacks @lb.metric"),
        (offering("lost").replace("(name)", "(name, penalties=('l3',))"), "unknown penalty 'l3'"),
    ],
)
def test_a_broken_plugin_is_named_and_costs_only_itself(install, source, cause):
    install("acme_broken", source)
    install("zeta", offering("still"))
    registry = Registry()
    [fault] = registry.faults
    assert fault.startswith("plugin acme_broken (acme_broken 1.2): ") and cause in fault
    assert "lost" not in registry.solvers and {"still", "glum"} <= set(registry.solvers)


def test_asking_for_a_missing_solver_shows_the_plugins_that_failed(install):
    install("acme", "raise RuntimeError('no licence')")
    with pytest.raises(InputError, match=r"(?s)unknown solver 'still'.*acme.*no licence"):
        Registry().solver("still")


def test_no_plugin_takes_one_of_our_names(install):
    install("aaa", offering("glum", "still"))
    registry = Registry()
    assert registry.faults == ["plugin aaa (aaa 1.2): the name 'glum' is already used by plugin peers"]
    assert registry.plugin_of("glum").name == "peers" and "still" in registry.solvers


def test_a_reused_entry_point_name_is_reported(install):
    install("first", offering("one"), entry_point="shared")
    install("second", offering("two"), entry_point="shared")
    registry = Registry()
    assert registry.faults == [
        "plugin shared (second 1.2): its entry-point name is already used by first 1.2"
    ]
    assert "one" in registry.solvers and "two" not in registry.solvers


def test_a_disabled_plugin_is_listed_and_never_imported(install):
    install("acme", offering("still"))
    registry = Registry(disabled=["acme"])
    assert [plugin.name for plugin in registry.plugins if plugin.disabled] == ["acme"]
    assert "still" not in registry.solvers and "acme" not in sys.modules


def test_the_environment_disables_plugins_and_frees_their_names(install, monkeypatch):
    install("acme", offering("glum"))
    monkeypatch.setenv("LOGITBENCH_DISABLE", "peers, metrics")
    registry = Registry()
    assert registry.plugin_of("glum").name == "acme" and not registry.metrics and not registry.faults


def test_solvers_from_files_run_by_default(plugin_file):
    one, namesake = plugin_file(offering("one")), plugin_file(offering("two"), "other/mine.py")
    assert Registry([one, namesake, one]).default_solvers()[-2:] == ["one", "two"]


def test_an_edited_file_is_read_again(plugin_file):
    assert "one" in Registry([plugin_file(offering("one"))]).solvers
    assert "two" in Registry([plugin_file(offering("two"))]).solvers


@pytest.mark.parametrize(
    ("source", "cause"),
    [("x = 1", "offers nothing"), ("x = (", "SyntaxError"), (offering("glum"), "already used")],
)
def test_a_broken_file_is_an_error_since_it_was_asked_for(plugin_file, source, cause):
    with pytest.raises(InputError, match=rf"mine\.py.*{cause}"):
        Registry([plugin_file(source)])
