import pytest

import logitbench as lb


@pytest.fixture
def write(tmp_path):
    def write(content, name="churn.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.fixture
def read(write):
    """Save text or bytes and read it back, every row a training row unless the keys say otherwise."""

    def read(content, name="churn.csv", **keys):
        split = {} if "test_path" in keys else {"test_size": 0}
        return lb.read_data(write(content, name), **{**split, **keys})

    return read
