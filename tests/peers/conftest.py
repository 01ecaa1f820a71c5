import pytest

from logitbench.programs import stop_all


@pytest.fixture(scope="module", autouse=True)
def _no_program_is_left():
    yield
    stop_all()
