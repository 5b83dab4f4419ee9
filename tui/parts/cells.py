"""One row each for an event, an attempt, a raw record and a journal entry."""

from datetime import tzinfo

from ...core import events as kinds
from ...core.events import Event
from ...core.text import one_line
from ...diagnosis.attempts import Attempt
from ...journal.entries import Entry
from ...journal.ledger import Ledger
from ...parsers.claude.records import Record
from ...workflows.views.attempts import attempt_view
from ...workflows.views.entries import headline, shown_status, status_mark
from ...workflows.views.export import screen_summary
from ...workflows.views.ladders import tone
from ...workflows.views.live import LiveView
from .prose import clock
from .rows import Cells

_SHORT_KINDS = {
    kinds.GATE: "gate",
    kinds.ACTIVATION: "mount",
    kinds.DOMAIN_FAILURE: "ui.domain",
    kinds.TOOL_CALL: "call",
    kinds.TOOL_RESULT: "result",
    kinds.RESOURCE_READ: "read",
    kinds.RESOURCE_RESULT: "view",
    kinds.SERVER_FAILURE: "server fault",
    kinds.SERVER_READY: "ready",
    kinds.SERVER_LAUNCH: "launch",
    kinds.STDERR: "stderr",
    kinds.CSP_VIOLATION: "CSP",
    kinds.CANCELLED: "cancelled",
    kinds.SECOND_INSTANCE: "second app",
    kinds.WIDGET_REPORT: "report",
}
_ROW_CHARACTERS = 400
_BEFORE_A_MATCH = 12


def event_cells(event: Event, view: LiveView, zone: tzinfo) -> Cells:
    """Return an event's row. A mount or a reply names no tool, so it shows its attempt's, muted."""
    name, name_style = ":".join(filter(None, (event.server, event.tool))), "strong"
    owner = view.owner_of(event)
    if owner and owner.tool:
        name, name_style = owner.name, "strong" if event.server and event.tool else "muted"
    kind = _SHORT_KINDS.get(event.kind, event.kind.replace("_", " "))
    if event.witness == "tap" and not kind.startswith("tap"):
        kind = f"tap {kind}"
    return [
        (clock(event.time, zone), "muted"),
        (one_line(kind, 16), view.tone_of(event)),
        (one_line(name, 70), name_style),
        (one_line(screen_summary(event), _ROW_CHARACTERS), "plain"),
    ]


def attempt_cells(attempt: Attempt, zone: tzinfo) -> Cells:
    """Return an attempt's row, with the stages of all its witnesses together."""
    view = attempt_view(attempt)
    return [
        (clock(view.time, zone), "muted"),
        (view.verdict, view.tone),
        (one_line(view.name, 70), "strong"),
        *((rung.mark, rung.tone) for rung in view.rungs),
        (view.experiments and f" {one_line(view.experiments)}", "warn"),
        ("".join(f" {cause}" for cause in dict.fromkeys(each.cause for each in attempt.findings)), "plain"),
    ]


def record_cells(record: Record, zone: tzinfo, sought: str) -> Cells:
    """Return a record's row, with the first match of a search marked."""
    source = record.server or record.file_name.removesuffix(".log")
    return [
        (clock(record.time, zone), "muted"),
        (one_line(record.level, 6), tone(record.level)),
        (one_line(source, 20), "strong" if record.server else "muted"),
        *_marked(record.text, sought),
    ]


def _marked(text: str, sought: str) -> Cells:
    """A match that is far into the text is brought into view."""
    at = text.lower().find(sought) if sought else -1
    if at > 3 * _BEFORE_A_MATCH:
        text = "…" + text[at - _BEFORE_A_MATCH :]
    text = one_line(text, _ROW_CHARACTERS)
    start = text.lower().find(sought) if at >= 0 else -1
    if start < 0:
        return [(text, "plain")]
    end = start + len(sought)
    return [(text[:start], "plain"), (text[start:end], "match"), (text[end:], "plain")]


def entry_cells(entry: Entry, ledger: Ledger) -> Cells:
    """Return an entry's row. One that no longer stands is muted."""
    marks = status_mark(ledger, entry) + ("✎" if ledger.amendments(entry) else "")
    return [
        (str(entry.date), "muted"),
        (ledger.label(entry), "strong"),
        (marks, tone(shown_status(ledger, entry))),
        (one_line(headline(entry), _ROW_CHARACTERS), "plain" if ledger.stands(entry) else "muted"),
    ]
