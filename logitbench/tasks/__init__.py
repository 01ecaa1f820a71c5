"""The jobs that solvers are raced on: a fit, a path and a cross-validation, each whole or one-vs-rest.

`spec` describes a task in plain data. `build.build_task` makes it of some rows, and is the only way in
which the runner and the pytest plugin get a problem. This file imports nothing, so `spec` loads quickly.
"""
