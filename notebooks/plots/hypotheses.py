"""The life of each hypothesis: when it was made, and each link that changed its status."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from matplotlib.axes import Axes

from ...journal.entries import Entry
from ...journal.ledger import OVERTURNED, STATUSES, Edge, Ledger, Status
from ..colours import COLOURS, PALE
from ..data import Book, of_journal
from .canvas import (
    Plot,
    add_legend,
    empty_plot,
    label,
    latest_of,
    name_days,
    name_rows,
    new_plot,
)

_TITLE = "The life of each hypothesis"
_DRAWN = 20
_LABELS_ACROSS = 7
NO_HYPOTHESIS = "No hypothesis is recorded. See `renderjournal add hypothesis` and `renderjournal suspect`."


def plot_hypotheses(source: Book = None) -> Plot:
    """A line for each, coloured by its status at the time. A link from another hypothesis is an arrow."""
    ledger = of_journal(source).ledger()
    claims = of_kind(ledger, "hypothesis")
    if not claims:
        return empty_plot(_TITLE, NO_HYPOTHESIS)
    drawn, ledger = claims[-_DRAWN:], ledger
    plot, (axes,) = new_plot(
        _TITLE + latest_of(len(drawn), len(claims), "hypotheses"), 1.3 + 0.85 * len(drawn)
    )
    places = _places(ledger)
    last_day = max(entry.date for entry in ledger.by_id.values())
    first, end = drawn[0].date.toordinal() - 0.5, last_day.toordinal() + 0.5
    rows = {claim.id: row for row, claim in enumerate(drawn)}
    for claim in drawn:
        _draw_life(axes, rows[claim.id], claim, ledger.incoming[claim.id], places, end)
        _name_links(axes, rows[claim.id], ledger.incoming[claim.id], places, ledger, end - first)
        for edge in ledger.incoming[claim.id]:
            if edge.source.id in rows:
                x = places[edge.holder.id]
                arrow = {"arrowstyle": "->", "color": COLOURS[edge.relation], "shrinkB": 6}
                axes.annotate("", (x, rows[claim.id]), (x, rows[edge.source.id]), arrowprops=arrow)
    name_rows(axes, [claim_label(claim, ledger) for claim in drawn])
    margin = (end - first) * 0.07
    axes.set_xlim(first - margin, end + margin)
    name_days(axes, drawn[0].date, last_day)
    axes.grid(axis="x", color=PALE, linewidth=0.6)
    add_legend(plot, {status: COLOURS[status] for status in STATUSES if status != "retracted"})
    return plot


def of_kind(ledger: Ledger, kind: str) -> list[Entry]:
    return [entry for entry in ledger.entries if entry.kind == kind and ledger.status(entry) != "retracted"]


def claim_label(claim: Entry, ledger: Ledger) -> str:
    """An amended claim is never shown without saying so."""
    by = dict.fromkeys(ledger.labels.get(edge.source.id, "") for edge in ledger.amendments(claim))
    amended = label(f", amended by {' '.join(by)}", 24) if by else ""
    return f"{ledger.labels[claim.id]} ({ledger.status(claim)}{amended})\n{label(claim.text, 48, 3)}"


def _places(ledger: Ledger) -> dict[str, float]:
    """A day's entries spread over it in their order, since many investigations last one afternoon."""
    per_day = Counter(entry.date for entry in ledger.by_id.values())
    placed: Counter[object] = Counter()
    places = {}
    for entry in ledger.by_id.values():
        placed[entry.date] += 1
        places[entry.id] = entry.date.toordinal() - 0.5 + placed[entry.date] / (per_day[entry.date] + 1)
    return places


def _draw_life(
    axes: Axes, row: int, claim: Entry, edges: Sequence[Edge], places: dict[str, float], end: float
) -> None:
    turns = [places[claim.id], *(places[edge.holder.id] for edge in edges), end]
    for count, span in enumerate(pairwise(turns)):
        status = _status_after(claim, edges[:count])
        width, style = (1.5, ":") if status in OVERTURNED else (6, "-")
        axes.plot(span, (row, row), color=COLOURS[status], lw=width, ls=style, solid_capstyle="butt")
    axes.scatter(turns[0], row, 90, COLOURS["open"], zorder=3)
    for edge, x in zip(edges, turns[1:], strict=False):
        axes.scatter(x, row, 80, COLOURS[edge.relation], marker="D", edgecolors="white", zorder=3)


def _status_after(claim: Entry, edges: Sequence[Edge]) -> Status:
    return Ledger([claim, *(entry for edge in edges for entry in (edge.source, edge.holder))]).status(claim)


def _name_links(
    axes: Axes, row: int, edges: Sequence[Edge], places: dict[str, float], ledger: Ledger, days: float
) -> None:
    """Above the line, or else below it. With no room on either side, a link keeps only its mark."""
    free = {9: float("inf"), -15: float("inf")}
    for edge in reversed(edges):  # the latest decides the status, so it is the first to get room
        x = places[edge.holder.id]
        if lift := next((lift for lift, limit in free.items() if x <= limit), None):
            free[lift] = x - days / _LABELS_ACROSS
            words = f"{ledger.labels.get(edge.source.id, '')} {edge.relation}"
            colour = COLOURS[edge.relation]
            axes.annotate(
                words, (x, row), (0, lift), textcoords="offset points", ha="center", size=8, color=colour
            )
