"""A results folder: its format, how it is read and how it is written."""

from logitbench.results.format import FORMAT_VERSION, KEY, STATUSES, read_run
from logitbench.results.paths import ReferencePath
from logitbench.results.planes import Plane
from logitbench.results.ranking import ranked
from logitbench.results.reading import CostGrid, Results, load_results

__all__ = [
    "FORMAT_VERSION",
    "KEY",
    "STATUSES",
    "CostGrid",
    "Plane",
    "ReferencePath",
    "Results",
    "load_results",
    "ranked",
    "read_run",
]
