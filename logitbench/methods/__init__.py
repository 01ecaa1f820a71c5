"""The building blocks of the textbook solvers."""
