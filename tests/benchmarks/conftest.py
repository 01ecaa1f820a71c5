def pytest_ignore_collect(collection_path, config):
    """These take a while, so they run under `make benchmark` and not with the other tests."""
    return None if config.getoption("benchmark_only") else True
