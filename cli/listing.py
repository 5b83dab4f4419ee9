"""Entries as a line each."""

from collections.abc import Iterator

from ..core.text import one_line
from ..journal.entries import Entry
from ..journal.ledger import PASSIVE, STATUS_MARKS, Edge, Ledger
from ..journal.status import standing
from .output import echo, styled

_COLOURS = {"confirmed": "green", "partly-superseded": "yellow", "refuted": "red", "superseded": "magenta"}
_STATUS_LABELS = {
    status: styled(f"{mark} {status}", _COLOURS.get(status)) for status, mark in STATUS_MARKS.items()
}


def entry_lines(entry: Entry, ledger: Ledger) -> Iterator[str]:
    saw = f", saw {entry.test.saw}" if entry.test else ""
    yield f"{entry.id}  {entry.kind}{saw}  {_STATUS_LABELS[ledger.status(entry)]}"
    yield f"    {one_line(entry.text, 300)}"
    yield from (f"    {edge_line(edge)}" for edge in ledger.amendments(entry))


def edge_line(edge: Edge) -> str:
    because = f" ({one_line(edge.because)})" if edge.because else ""
    return (
        f"↳ {PASSIVE[edge.relation]} on {edge.date} by {edge.source.id}: "
        f"{one_line(edge.source.text)}{because}"
    )


def show_standing(ledger: Ledger) -> None:
    now = standing(ledger)
    echo(styled(now.render_sentence()[0]))
    for heading, entries in now.sections.items():
        echo(styled(f"\n{heading}", bold=True))
        for entry in entries:
            echo(f"  {one_line(entry.text, 300)}  {styled(entry.id, dim=True)}")
            for edge in filter(None, (*ledger.amendments(entry), ledger.overturned_by(entry))):
                echo(f"    {edge_line(edge)}")
