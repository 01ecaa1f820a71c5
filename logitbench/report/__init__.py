"""Tables, figures and the page, made from saved results alone.

The names load on first use, so that the command line can print safe text without importing pandas.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from logitbench.report.merge import merge_results as merge_results
    from logitbench.report.renderers.files import write_report as write_report
    from logitbench.report.renderers.terminal import print_results as print_results
    from logitbench.report.report import Report as Report

_HOMES = {
    "Report": "report",
    "merge_results": "merge",
    "print_results": "renderers.terminal",
    "write_report": "renderers.files",
}
__all__ = [*_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
