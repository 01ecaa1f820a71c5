"""Measures one solver on one part of a task, in this process.

A trial's `search` finds how much work reaches the target, and `repeat` times exactly that work.
"""

from logitbench.trial.clock import Clock, Monitor
from logitbench.trial.fit import replay, search
from logitbench.trial.outcome import Checkpoint, Limits, Outcome, Repeat, Work
from logitbench.trial.trial import Contestant, Trial

__all__ = [
    "Checkpoint",
    "Clock",
    "Contestant",
    "Limits",
    "Monitor",
    "Outcome",
    "Repeat",
    "Trial",
    "Work",
    "replay",
    "search",
]
