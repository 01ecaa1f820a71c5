"""Runs in a process that may be killed at any time. Solvers run nowhere else."""
