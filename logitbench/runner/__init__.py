"""Runs a suite. Each folder holds the code of one process: coordinator, host and worker.

The modules beside them are what those processes share.
"""
