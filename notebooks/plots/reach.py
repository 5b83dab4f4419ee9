"""How far attempts get, per server and witness."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes

from ...core.stages import MARKS, STAGES
from ...core.text import counted
from ..columns import LADDER, STATES, ladder_prefixes, require
from ..data import Logs, of_logs
from ..log_frames import UNNAMED, in_experiment, widget_attempts
from ..views import colour
from .canvas import PALE, Plot, add_legend, caption_rows, empty_plot, label, new_plot

_TITLE = "How far attempts get, per server"
_SERVERS = 12
_CELL = 0.9
_FILLS = {"passed": colour("passed"), "failed": colour("failed"), "unknown": PALE}


def plot_reach(source: Logs = None, rows: pd.DataFrame | None = None) -> Plot:
    """Draw each stage apart, not as a funnel: passing one says nothing of those before it.

    `rows` are attempts; by default, those of tools with a widget. Each witness has a row of its own, and so
    have the attempts under an experiment.
    """
    rows = widget_attempts(of_logs(source)) if rows is None else rows
    require(rows, ("server", *LADDER), "This plot")
    caveats = rows.attrs.get("caveats", [])
    if rows.empty:
        return empty_plot(_TITLE, "There is no attempt to draw.", caveats)
    rows = rows.reset_index(drop=True).fillna({"server": UNNAMED})
    servers = list(rows["server"].value_counts().index)
    ladders = [each for name in servers[:_SERVERS] for each in _ladders(name, rows[rows["server"] == name])]
    cut = f" (the busiest {_SERVERS} of {len(servers)})" if len(servers) > _SERVERS else ""
    plot, (axes,) = new_plot(_TITLE + cut, 0.6 + 0.72 * len(ladders), caveats)
    for row, (_, states) in enumerate(ladders):
        for column, name in enumerate(states):
            _draw_cell(axes, row, column, {state: int((states[name] == state).sum()) for state in STATES})
    caption_rows(axes, [caption for caption, _ in ladders], above=0.3, below=0.42)
    axes.set_xticks(range(len(STAGES)), STAGES)
    axes.set_xlim(-_CELL / 2, len(STAGES) - 1 + _CELL / 2)
    axes.tick_params(labeltop=True, labelbottom=False, labelsize=8)
    axes.spines["bottom"].set_visible(False)
    words = {"unknown": "unknown: no evidence"}
    add_legend(plot, {words.get(state, f"{MARKS[state]} {state}"): fill for state, fill in _FILLS.items()})
    return plot


def _ladders(server: str, rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield a caption and the stage columns for each row of the plot that is this server's."""
    for is_experiment, group in rows.groupby(in_experiment(rows)):
        for witness, prefix in ladder_prefixes(rows).items():
            states = group[[f"{prefix}_{stage}" for stage in STAGES]].dropna()
            caption = f"{label(server, 22)}: {counted(len(states), 'attempt')}"
            if witness:
                caption += f" in the {witness}"
            if is_experiment:
                caption += " (experiment)"
            if len(states):
                yield caption, states


def _draw_cell(axes: Axes, row: int, column: int, counts: dict[str, int]) -> None:
    start, total = column - _CELL / 2, sum(counts.values())
    for state in ("passed", "unknown", "failed"):
        width = _CELL * counts[state] / total
        axes.barh(row - 0.14, width, 0.24, start, color=_FILLS[state], linewidth=0)
        start += width
    known = [state for state in ("passed", "failed") if counts[state]]
    for line, state in enumerate(known):
        words = f"{MARKS[state]} {counts[state]:,}"
        axes.text(
            column, row + 0.11 + 0.18 * line, words, ha="center", va="center", size=8, color=colour(state)
        )
