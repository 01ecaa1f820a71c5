"""Runs in the process that the user started: it reads the data, hands out problems and writes the results."""
