"""One row each for an event, an attempt, a raw record and a journal entry."""

from datetime import datetime, tzinfo

from rich.cells import set_cell_size

from ..core import events as kinds
from ..core.events import Event
from ..core.stages import MARKS
from ..core.text import one_line
from ..diagnosis.attempts import Attempt
from ..journal.entries import Entry
from ..journal.ledger import STATUS_MARKS, Ledger
from ..parsers.claude.records import Record
from ..workflows.export import summary
from .rows import Cells

TONE_OF = {
    **dict.fromkeys(("error", "failed", "refuted"), "bad"),
    **dict.fromkeys(("warning", "warn", "stderr", "waiting", "no-mount-seen", "partly-superseded"), "warn"),
    **dict.fromkeys(("passed", "confirmed", "held"), "good"),
    **dict.fromkeys(("mounted", "note", "open"), "info"),
}
_SHORT_KINDS = {
    kinds.GATE: "gate",
    kinds.ACTIVATION: "mount",
    kinds.DOMAIN_FAILURE: "ui.domain",
    kinds.TOOL_CALL: "call",
    kinds.TOOL_RESULT: "result",
    kinds.RESOURCE_READ: "read",
    kinds.RESOURCE_RESULT: "read result",
    kinds.SERVER_FAILURE: "server fault",
    kinds.CSP_VIOLATION: "CSP",
    kinds.SERVER_LAUNCH: "launch",
    kinds.CANCELLED: "cancelled",
}


def tone(state: str) -> str:
    return TONE_OF.get(state, "muted")


def clock(time: datetime | None, zone: tzinfo) -> str:
    """With the day, unless it is today."""
    if time is None:
        return "--:--:--"
    local = time.astimezone(zone)
    return f"{local:%H:%M:%S}" if local.date() == datetime.now(zone).date() else f"{local:%m-%d %H:%M:%S}"


def _column(text: str, width: int) -> str:
    return set_cell_size(one_line(text, width), width) + " "


def event_cells(event: Event, owner: Attempt | None, zone: tzinfo) -> Cells:
    """A mount or a reply names no tool, so it shows its attempt's, muted."""
    own = ":".join(filter(None, (event.server, event.tool)))
    borrowed = owner.name if owner and owner.tool and not (event.server and event.tool) else ""
    is_fault = event.cause and (owner or event.kind != kinds.CSP_VIOLATION)
    return [
        (f"{clock(event.time, zone)} ", "muted"),
        (
            _column(_SHORT_KINDS.get(event.kind, event.kind.replace("_", " ")), 12),
            "bad" if is_fault else "info",
        ),
        (f"{one_line(borrowed or own, 70):<16} ", "muted" if borrowed else "strong"),
        (one_line(summary(event), 300), "plain"),
    ]


def attempt_cells(attempt: Attempt, zone: tzinfo) -> Cells:
    return [
        (f"{clock(attempt.time, zone):>14} ", "muted"),
        *((MARKS[state], tone(state)) for state in attempt.stages.values()),
        (f" {attempt.verdict:<13} ", tone(attempt.verdict)),
        (one_line(attempt.name, 70) + " ", "strong"),
        (" ".join(finding.cause for finding in attempt.findings), "plain"),
    ]


def record_cells(record: Record, zone: tzinfo, sought: str) -> Cells:
    text = one_line(record.text, 400)
    at = text.lower().find(sought) if sought else -1
    pieces = [
        (text[:at], "plain"),
        (text[at : at + len(sought)], "match"),
        (text[at + len(sought) :], "plain"),
    ]
    return [
        (f"{clock(record.time, zone)} ", "muted"),
        (_column(record.level, 6), tone(record.level)),
        (
            _column(record.server or record.file_name.removesuffix(".log"), 13),
            "strong" if record.server else "muted",
        ),
        *(pieces if at >= 0 else [(text, "plain")]),
    ]


def entry_cells(entry: Entry, ledger: Ledger) -> Cells:
    status = ledger.status(entry)
    is_plain = status == "open" and entry.kind != "hypothesis"
    saw = f" → {entry.test.saw}" if entry.test else ""
    return [
        (f"{entry.date} ", "muted"),
        (
            f"{STATUS_MARKS[status]}{'✎' if ledger.amendments(entry) else ' '} ",
            "muted" if is_plain else tone(status),
        ),
        (_column("probe" if entry.probe and not entry.test else entry.kind, 11), "strong"),
        (one_line(entry.text, 300) + saw, "plain" if ledger.stands(entry) else "muted"),
    ]
