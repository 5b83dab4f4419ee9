"""How far attempts get, per server."""

import pandas as pd
from matplotlib.axes import Axes

from ...core.stages import MARKS, STAGES
from ...core.text import counted
from ..changes import leading, named
from ..colours import COLOURS, PALE
from ..columns import LADDER, STATES, require
from ..data import Logs
from ..log_frames import attempts
from .canvas import Plot, add_legend, empty_plot, label, name_rows, new_plot

_TITLE = "How far attempts get, per server"
_SERVERS = 12
_CELL = 0.9
_FILLS = {"passed": COLOURS["passed"], "failed": COLOURS["failed"], "unknown": PALE}


def plot_reach(source: Logs = None, rows: pd.DataFrame | None = None) -> Plot:
    """Each stage apart, not as a funnel: passing one says nothing of those before it.

    `rows` are the attempts to draw; by default, those of tools with a widget.
    """
    rows = leading(attempts(source)) if rows is None else rows
    require(rows, ("server", *LADDER), "This plot")
    if rows.empty:
        return empty_plot(_TITLE, "There is no attempt to draw.")
    rows = named(rows)
    totals = rows["server"].value_counts()
    shown = totals.head(_SERVERS)
    cut = f" (the busiest {len(shown)} of {len(totals)})" if len(shown) < len(totals) else ""
    plot, (axes,) = new_plot(_TITLE + cut, 1.2 + 0.62 * len(shown))
    for row, server in enumerate(shown.index):
        of_server = rows[rows["server"] == server]
        for column, name in enumerate(LADDER):
            _draw_cell(axes, row, column, {state: int((of_server[name] == state).sum()) for state in STATES})
    name_rows(axes, [f"{label(str(name), 28)}\n{counted(total, 'attempt')}" for name, total in shown.items()])
    axes.set_xticks(range(len(STAGES)), STAGES)
    axes.set_xlim(-0.5, len(STAGES) - 0.5)
    axes.tick_params(labeltop=True, labelbottom=False)
    axes.spines["bottom"].set_visible(False)
    words = {"unknown": "unknown: no log speaks for it"}
    add_legend(plot, {words.get(state, f"{MARKS[state]} {state}"): fill for state, fill in _FILLS.items()})
    return plot


def _draw_cell(axes: Axes, row: int, column: int, counts: dict[str, int]) -> None:
    start, total = column - _CELL / 2, sum(counts.values())
    for state in ("passed", "unknown", "failed"):  # each count stands under its own end of the bar
        width = _CELL * counts[state] / total
        axes.barh(row - 0.12, width, 0.38, start, color=_FILLS[state], linewidth=0)
        start += width
    for state, side, edge in (("passed", "left", -1), ("failed", "right", 1)):
        if counts[state]:
            words = f"{MARKS[state]} {counts[state]:,}"
            place = (column + edge * _CELL / 2, row + 0.25)
            axes.text(*place, words, ha=side, va="center", fontsize=8, color=COLOURS[state])
