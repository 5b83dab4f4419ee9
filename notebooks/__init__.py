"""Logs and journals as DataFrames, views and plots. docs/notebooks.md lists them.

Names load on first use, so that copying the starter notebooks does not wait for pandas.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from renderjournal.notebooks.adding import add_entry
    from renderjournal.notebooks.changes import by_version, causes, compare, compare_versions
    from renderjournal.notebooks.data import Data
    from renderjournal.notebooks.journal_frames import entries, links, predictions, tests
    from renderjournal.notebooks.loading import load
    from renderjournal.notebooks.log_frames import attempts, events, findings
    from renderjournal.notebooks.plots.days import plot_days
    from renderjournal.notebooks.plots.hypotheses import plot_hypotheses
    from renderjournal.notebooks.plots.matrix import plot_matrix
    from renderjournal.notebooks.plots.reach import plot_reach
    from renderjournal.notebooks.plots.timeline import plot_test
    from renderjournal.notebooks.record_frame import records
    from renderjournal.notebooks.versions import updates
    from renderjournal.notebooks.views import record, show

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
