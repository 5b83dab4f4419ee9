"""Logs and journals as DataFrames, views and plots. docs/notebooks.md lists them.

Names load on first use, so that copying the starter notebooks does not wait for pandas.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .adding import add_entry
    from .changes import by_version, causes, compare, compare_versions
    from .data import Data
    from .journal_frames import entries, links, predictions, tests
    from .loading import load
    from .log_frames import attempts, events, findings
    from .plots.days import plot_days
    from .plots.hypotheses import plot_hypotheses
    from .plots.matrix import plot_matrix
    from .plots.reach import plot_reach
    from .plots.timeline import plot_test
    from .record_frame import records
    from .versions import updates
    from .views import record, show

_MODULES = {
    "Data": "data",
    "add_entry": "adding",
    "attempts": "log_frames",
    "by_version": "changes",
    "causes": "changes",
    "compare": "changes",
    "compare_versions": "changes",
    "entries": "journal_frames",
    "events": "log_frames",
    "findings": "log_frames",
    "links": "journal_frames",
    "load": "loading",
    "plot_days": "plots.days",
    "plot_hypotheses": "plots.hypotheses",
    "plot_matrix": "plots.matrix",
    "plot_reach": "plots.reach",
    "plot_test": "plots.timeline",
    "predictions": "journal_frames",
    "record": "views",
    "records": "record_frame",
    "show": "views",
    "tests": "journal_frames",
    "updates": "versions",
}
__all__ = [
    "Data",
    "add_entry",
    "attempts",
    "by_version",
    "causes",
    "compare",
    "compare_versions",
    "entries",
    "events",
    "findings",
    "links",
    "load",
    "plot_days",
    "plot_hypotheses",
    "plot_matrix",
    "plot_reach",
    "plot_test",
    "predictions",
    "record",
    "records",
    "show",
    "tests",
    "updates",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
