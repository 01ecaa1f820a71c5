import pytest

from running import gated_suite, measure


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory):
    """The table of the gated suite, run on this machine with its gate open."""
    folder = tmp_path_factory.mktemp("undisturbed")
    (folder / "open").touch()
    table = measure(gated_suite(folder), out=folder / "out").table
    assert list(table["status"]) == ["converged"] * 16
    return table
