import pytest


@pytest.mark.logitbench("solvers.yaml")
def test_solver(benchmark_solver):
    benchmark_solver()


@pytest.mark.logitbench("stochastic.yaml")
def test_stochastic_solver(benchmark_solver):
    benchmark_solver()


@pytest.mark.logitbench("large.yaml")
def test_large_problem(benchmark_solver):
    benchmark_solver()
