"""Measures one solver on one objective, in this process.

`search` finds how much work reaches the target; `replay` does exactly that work again.
"""

from logitbench.trial.clock import Clock, Monitor
from logitbench.trial.outcome import Checkpoint, Limits, Outcome, Repeat
from logitbench.trial.trial import Trial, replay, search

__all__ = ["Checkpoint", "Clock", "Limits", "Monitor", "Outcome", "Repeat", "Trial", "replay", "search"]
