"""What got faster, slower or broke between two sets of measurements."""

from logitbench.compare.cases import Case, Times, read_cases, write_baseline
from logitbench.compare.printing import as_markdown, as_text
from logitbench.compare.verdicts import Change, compare_cases
from logitbench.compare.versions import about_versions, read_versions

__all__ = [
    "Case",
    "Change",
    "Times",
    "about_versions",
    "as_markdown",
    "as_text",
    "compare_cases",
    "read_cases",
    "read_versions",
    "write_baseline",
]
