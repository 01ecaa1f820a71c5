"""From a description and some rows to a task."""

from typing import Any

from logitbench.tasks.fit import FitTask
from logitbench.tasks.path import PathTask
from logitbench.tasks.spec import Arrays, TaskSpec
from logitbench.tasks.task import Task


def build_task(spec: TaskSpec, arrays: Arrays) -> Task[Any]:
    """The task, not yet certified."""
    return PathTask(spec, arrays) if spec.penalty.path else FitTask(spec, arrays)
