"""Logs and journals as DataFrames, views and plots. docs/notebooks.md lists them.

Names load on first use, so that copying the starter notebooks does not wait for pandas.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .adding import add_entry
    from .data import Data
    from .journal_frames import compare, entries, latest_pair, links, predictions, tests
    from .loading import load
    from .log_frames import attempts, causes, events, findings, leading
    from .onset_views import onsets, since_when
    from .plots.days import plot_days
    from .plots.hypotheses import plot_hypotheses
    from .plots.matrix import plot_matrix
    from .plots.reach import plot_reach
    from .plots.timeline import plot_test
    from .record_frame import records
    from .versions import by_version, compare_versions, updates
    from .views import overview, record, show

_MODULES = {
    "Data": "data",
    "add_entry": "adding",
    "attempts": "log_frames",
    "by_version": "versions",
    "causes": "log_frames",
    "compare": "journal_frames",
    "compare_versions": "versions",
    "entries": "journal_frames",
    "events": "log_frames",
    "findings": "log_frames",
    "latest_pair": "journal_frames",
    "leading": "log_frames",
    "links": "journal_frames",
    "load": "loading",
    "onsets": "onset_views",
    "overview": "views",
    "plot_days": "plots.days",
    "plot_hypotheses": "plots.hypotheses",
    "plot_matrix": "plots.matrix",
    "plot_reach": "plots.reach",
    "plot_test": "plots.timeline",
    "predictions": "journal_frames",
    "record": "views",
    "records": "record_frame",
    "show": "views",
    "since_when": "onset_views",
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
    "latest_pair",
    "leading",
    "links",
    "load",
    "onsets",
    "overview",
    "plot_days",
    "plot_hypotheses",
    "plot_matrix",
    "plot_reach",
    "plot_test",
    "predictions",
    "record",
    "records",
    "show",
    "since_when",
    "tests",
    "updates",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
