"""Attempts per day by verdict, with the app's updates marked."""

from datetime import date
from itertools import pairwise

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from ..changes import leading, named
from ..colours import COLOURS, INK, PALE
from ..columns import VERDICTS, require
from ..data import Logs, of_logs
from ..log_frames import attempts
from ..versions import updates
from .canvas import Plot, add_legend, empty_plot, label, name_days, new_plot

_TITLE = "Attempts per day, by verdict"
_PANELS = 5
_UPDATES_NAMED_ACROSS, _UPDATES_NAMED_UPRIGHT = 10, 55


def plot_days(source: Logs = None, rows: pd.DataFrame | None = None) -> Plot:
    """A panel for each server. `rows` are the attempts to draw; by default, those of tools with a widget."""
    data = of_logs(source)
    rows = leading(attempts(data)) if rows is None else rows
    require(rows, ("time", "server", "verdict"), "This plot")
    dated = named(rows.dropna(subset="time")).reset_index(drop=True)
    if dated.empty:
        return empty_plot(_TITLE, "No attempt has a time." if len(rows) else "There is no attempt to draw.")
    dated = dated.assign(day=_day_numbers(dated["time"]))
    busiest = list(dated["server"].value_counts().index)
    if len(busiest) > _PANELS:
        others = f"{len(busiest) - _PANELS + 1} other servers"
        dated["server"] = dated["server"].where(dated["server"].isin(busiest[: _PANELS - 1]), others)
        busiest[_PANELS - 1 :] = [others]
    undated = f" ({len(rows) - len(dated):,} without a time left out)" if len(dated) < len(rows) else ""
    plot, panels = new_plot(_TITLE + undated, 1.3 + 1.15 * len(busiest), len(busiest))
    for axes, server in zip(panels, busiest, strict=True):
        _draw_bars(axes, dated[dated["server"] == server])
        axes.set_ylabel(label(server, 16, 2), rotation=0, ha="right", va="center", color=INK)
    first, last = dated["day"].min(), dated["day"].max()
    margin = max(0.7, (7 - (last - first)) / 2)
    panels[-1].set_xlim(first - margin, last + margin)
    name_days(panels[-1], date.fromordinal(first), date.fromordinal(last))
    _mark_updates(panels, updates(data))
    update = Line2D([], [], color=INK, linestyle="--", linewidth=1, label="first launch of a new app version")
    words = {"mounted": "mounted (may still be blank)"}
    add_legend(plot, {words.get(verdict, verdict): COLOURS[verdict] for verdict in VERDICTS}, update)
    return plot


def _day_numbers(times: "pd.Series[pd.Timestamp]") -> "pd.Series[int]":
    """A day is the person's own, not UTC's."""
    return pd.Series([time.toordinal() for time in times], times.index, dtype="int64")


def _draw_bars(axes: Axes, rows: pd.DataFrame) -> None:
    counts = pd.crosstab(rows["day"], rows["verdict"].astype(str)).reindex(columns=VERDICTS, fill_value=0)
    below = counts.cumsum(axis="columns") - counts
    for verdict in VERDICTS:
        axes.bar(counts.index, counts[verdict], 0.75, below[verdict], color=COLOURS[verdict])
    axes.set_ylim(0, counts.sum(axis="columns").max() * 1.1)
    axes.yaxis.set_major_locator(MaxNLocator(3, integer=True))
    axes.grid(axis="y", color=PALE, linewidth=0.6)


def _mark_updates(panels: list[Axes], rows: pd.DataFrame) -> None:
    """Just before the bar of the day: an update's hour means nothing among bars that are a day wide."""
    left, right = panels[-1].get_xlim()
    places = dict(zip(_day_numbers(rows["time"]) - 0.5, rows["app_version"], strict=True))
    places = {place: version for place, version in places.items() if left <= place <= right}

    is_crowded = any(b - a < (right - left) / _UPDATES_NAMED_ACROSS for a, b in pairwise(places))
    free = right
    for place, version in reversed(places.items()):  # where names would overlap, the later one is given
        for axes in panels:
            axes.axvline(place, color=INK, linestyle="--", linewidth=0.4 if is_crowded else 1, zorder=0)
        if place <= free:
            free = place - (right - left) / _UPDATES_NAMED_UPRIGHT
            panels[0].annotate(
                label(version, 16),
                (place, 1),
                (0, 3),
                xycoords=("data", "axes fraction"),
                textcoords="offset points",
                ha="center",
                va="bottom",
                rotation=90 if is_crowded else 0,
                fontsize=8,
            )
