"""Checks on the options of a generator."""

import logitbench as lb


def require(condition: bool, message: str) -> None:
    if not condition:
        raise lb.InputError(message)


def require_room(size: float) -> None:
    from psutil import virtual_memory

    require(size < virtual_memory().total, f"it would need {size / 1e9:,.0f} GB, more than this machine has")
