"""Runs a suite: a coordinator hands out problems, and a supervisor measures each in a worker process."""
