"""The life of each hypothesis: when it was made, and each link that changed its status."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from matplotlib.axes import Axes

from ...journal.entries import Entry
from ...journal.ledger import OVERTURNED, STATUSES, Edge, Ledger, Status
from ..data import JournalSource, of_journal
from ..journal_frames import unretracted
from ..views import colour
from .canvas import (
    LETTERS_ACROSS,
    PALE,
    Plot,
    add_legend,
    caption_rows,
    empty_plot,
    label,
    latest_of,
    name_days,
    new_plot,
)

_TITLE = "The life of each hypothesis"
_DRAWN = 20
_LABELS_ACROSS = 4
NO_HYPOTHESIS = "No hypothesis is recorded. See `renderjournal add hypothesis` and `renderjournal suspect`."


def plot_hypotheses(source: JournalSource = None) -> Plot:
    """Draw a line for each hypothesis, coloured by its status at the time, with a mark for each link."""
    data = of_journal(source)
    ledger = data.ledger()
    claims = unretracted(ledger, "hypothesis")
    if not claims:
        return empty_plot(_TITLE, NO_HYPOTHESIS, data.journal_caveats)
    drawn = claims[-_DRAWN:]
    title = _TITLE + latest_of(len(drawn), len(claims), "hypotheses")
    plot, (axes,) = new_plot(title, 1.1 + 0.95 * len(drawn), data.journal_caveats)
    places = _places(ledger)
    last_day = max(entry.date for entry in ledger.by_id.values())
    first, end = drawn[0].date.toordinal() - 0.5, last_day.toordinal() + 0.5
    for row, claim in enumerate(drawn):
        _draw_life(axes, row, claim, ledger.incoming[claim.id], places, end)
        _name_links(axes, row, ledger.incoming[claim.id], places, ledger, end - first)
    caption_rows(axes, [claim_caption(claim, ledger) for claim in drawn], above=0.3, below=0.33)
    margin = (end - first) * 0.1
    axes.set_xlim(first - margin, end + margin)
    name_days(axes, drawn[0].date, last_day)
    axes.grid(axis="x", color=PALE, linewidth=0.6)
    add_legend(plot, {status: colour(status) for status in STATUSES if status != "retracted"})
    return plot


def claim_caption(claim: Entry, ledger: Ledger) -> str:
    """Return a hypothesis in two lines. One that was amended never shows without saying so."""
    amenders = dict.fromkeys(ledger.label(edge.source) for edge in ledger.amendments(claim))
    amended = f", amended by {' '.join(amenders)}" if amenders else ""
    return label(
        f"{ledger.label(claim)} ({ledger.status(claim)}{amended}) {claim.headline}", LETTERS_ACROSS, 2
    )


def _places(ledger: Ledger) -> dict[str, float]:
    """Spread a day's entries over it in their order, since many investigations last one afternoon."""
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
        axes.plot(span, (row, row), color=colour(status), lw=width, ls=style, solid_capstyle="butt")
    axes.scatter(turns[0], row, 70, colour("open"), zorder=3)
    for edge, x in zip(edges, turns[1:], strict=False):
        axes.scatter(x, row, 60, colour(edge.relation), marker="D", edgecolors="white", zorder=3)


def _status_after(claim: Entry, edges: Sequence[Edge]) -> Status:
    return Ledger([claim, *(entry for edge in edges for entry in (edge.source, edge.holder))]).status(claim)


def _name_links(
    axes: Axes, row: int, edges: Sequence[Edge], places: dict[str, float], ledger: Ledger, days: float
) -> None:
    """Name each link above the line, or else below it. With no room on either side, it has only its mark."""
    free = {8: float("inf"), -14: float("inf")}
    for edge in reversed(edges):  # the latest decides the status, so it is the first to get room
        x = places[edge.holder.id]
        lift = next((lift for lift, limit in free.items() if x <= limit), None)
        if lift is None:
            continue
        free[lift] = x - days / _LABELS_ACROSS
        words, shade = f"{ledger.label(edge.source)} {edge.relation}", colour(edge.relation)
        axes.annotate(
            words, (x, row), (0, lift), textcoords="offset points", ha="center", size=8, color=shade
        )
