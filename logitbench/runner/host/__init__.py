"""Runs on each machine that measures: it starts workers, holds them to their limits and makes the rows."""
