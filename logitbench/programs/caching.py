"""Catches a program that remembers its answers, and so repeats a fit far sooner than it first did it.

Compilation in a first fit looks the same. So a suspect is given controls: problems that it has not seen, but
that take the same work. A program that has merely compiled is quick on those too.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from logitbench.programs.errors import ProgramError

if TYPE_CHECKING:
    from logitbench.programs.job import Job

SUSPECT_GAIN = 5.0
LEAST_SECONDS = 1e-3  # a first fit that is shorter tells nothing
CONTROLS = 10  # one quick control clears a program, and on a busy machine several in a row can be slow
KEEPS_STATE = "the program keeps state between fits: it repeats one far sooner than it solves a new problem"


def is_suspect(first: float, again: float) -> bool:
    return first > max(LEAST_SECONDS, SUSPECT_GAIN * again)


def check_with_controls(job: Job, level: float | None, again: float) -> None:
    """Raise ProgramError if `job`, which has just been fitted in `again` seconds, owed that to a cache."""
    answer = job.fetch()[0]
    for shift in range(1, CONTROLS + 1):
        control = job.disguised(shift)
        if is_suspect(control.fit_once(level).undisturbed, again):
            continue
        if _is_same_model(answer, control.fetch()[0]):
            break  # the classes were reversed, so this is the answer to the other problem
        return
    raise ProgramError(KEEPS_STATE)


def _is_same_model(one: Any, other: Any) -> bool:
    one, other = sparse.csr_array(one), sparse.csr_array(other)
    return bool(np.any(one.data)) and (one != other).nnz == 0
