"""Errors that may or may not be a widget's: CSP violations, and errors that no signature knows.

None is dropped without a trace. It joins an attempt, becomes a finding of its own, or is counted with the
attempt that it is near.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from ..core.events import ACTIVATION, GATE, Event, by_time, kind_of
from ..core.findings import Finding, make_finding
from .attempts import APPROVAL_SECONDS, NEAR_SECONDS, Attempt
from .explain import blocked_by, explain
from .names import ServerNames
from .widgets import Anchor

_BLOCKED = "csp-blocked"
_SHORT_PASTE_LINES = 60
_LONE_ERROR_LINES = 10
_LINES_AHEAD = 10
_ATTEMPTS_BACK = 8
_VARIABLE = re.compile(r"\b[0-9a-f][0-9a-f-]{7,}\b|\d+")
_PAGE_ORIGIN = (
    "The page had this origin blocked before, with no widget near, so it is probably the page's own."
)


def short_pastes(events: Sequence[Event], most_lines: int = _SHORT_PASTE_LINES) -> set[str]:
    """Return the short files without times. A person chose their lines, so each line counts alone."""
    last_lines: dict[str, int] = {}
    for event in reversed(events):  # those without a time sort last
        if event.time is not None:
            break
        last_lines.setdefault(event.file, event.line)
    return {file for file, line in last_lines.items() if line <= most_lines}


# ---- CSP violations


def place_violations(
    violations: Sequence[Event], anchors: Sequence[Anchor], pastes: set[str]
) -> tuple[list[Finding], list[Event]]:
    """Join each violation that is a widget's to its attempt. Nothing says which frame one came from.

    Return the findings for those that have no attempt, and the violations that do not count.
    """
    page_origins: set[str] = set()
    widget_origins: dict[str, float] = {}
    alone: defaultdict[tuple[str, float], list[Event]] = defaultdict(list)
    doubtful: defaultdict[str, list[Event]] = defaultdict(list)
    unplaced = []
    for event in violations:
        origin, anchor = blocked_by(event).origin, _anchor_near(event, anchors)
        is_chosen = event.file in pastes or "source" in event.fields  # the latter is surely a widget's
        if anchor and origin in page_origins and not is_chosen:
            doubtful[origin].append(event)
            unplaced.append(event)
        elif anchor and anchor.attempt:
            anchor.attempt.events.append(event)
            widget_origins[origin] = event.seconds
        elif anchor or is_chosen:
            alone[event.file, event.seconds].append(event)
            widget_origins[origin] = event.seconds
        elif event.seconds - widget_origins.get(origin, float("-inf")) <= APPROVAL_SECONDS:
            widget_origins[origin] = event.seconds  # the widget tries again
        else:
            page_origins.add(origin)
            unplaced.append(event)
    findings = [explain(_BLOCKED, events) for events in alone.values()]
    for events in doubtful.values():
        note = explain(_BLOCKED, events[-3:])
        findings.append(replace(note, severity="note", detail=f"{note.detail} {_PAGE_ORIGIN}"))
    return findings, unplaced


def _anchor_near(event: Event, anchors: Sequence[Anchor]) -> Anchor | None:
    """The widget's message that `event` follows closely, or else one that follows it."""
    start = bisect_left(anchors, event.seconds, key=lambda anchor: anchor.event.seconds)
    end = bisect_right(anchors, event.seconds, start, key=lambda anchor: anchor.event.seconds)
    # Within one second, or in a paste with no times, the order of the lines decides.
    at = bisect_left(anchors, event.offset, start, end, key=lambda anchor: anchor.event.offset)
    neighbours = list(anchors[max(0, at - 1) : at + 1])
    if at == start < end:
        neighbours.reverse()
    return next((anchor for anchor in neighbours if _is_close(event, anchor)), None)


def _is_close(violation: Event, anchor: Anchor) -> bool:
    message = anchor.event
    if violation.time is None:
        return violation.seconds == message.seconds and violation.line >= message.line - _LINES_AHEAD
    # What was blocked before the tool was even called is not the widget's.
    began = message.seconds - 2
    if anchor.attempt:
        began = min(began, anchor.attempt.events[0].seconds)
    return violation.seconds >= began and abs(message.seconds - violation.seconds) <= NEAR_SECONDS


# ---- Errors that no signature knows


def wording_of(event: Event) -> str:
    """Return an error's first line without its numbers and ids, so that repeats compare equal."""
    return _VARIABLE.sub("#", event.text[:300].partition("\n")[0])


def not_part_of_a_fault(errors: Sequence[Event], faults: Sequence[Finding]) -> list[Event]:
    """Leave out a server's stderr just before its failure, since that failure's finding shows it."""
    failures = sorted((e for fault in faults for e in fault.evidence if isinstance(e, Event)), key=by_time)

    def is_shown_by_a_fault(error: Event) -> bool:
        start = bisect_left(failures, error.seconds, key=by_time)
        end = bisect_right(failures, error.seconds + APPROVAL_SECONDS, start, key=by_time)
        return any(
            error.text.partition("\n")[0] in failure.fields.get("stderr", "")
            for failure in failures[start:end][:_ATTEMPTS_BACK]
        )

    return [error for error in errors if "stream" not in error.fields or not is_shown_by_a_fault(error)]


def unexplained_findings(errors: Iterable[Event], names: ServerNames) -> list[Finding]:
    """Return one finding for each wording of each server."""
    groups: defaultdict[tuple[str | None, str], list[Event]] = defaultdict(list)
    for event in errors:
        groups[names.resolve(event.server), wording_of(event)].append(event)
    return [unexplained(events, server) for (server, _), events in groups.items()]


def pasted_errors(errors: Sequence[Event], events: Sequence[Event], names: ServerNames) -> list[Finding]:
    """Return findings for the page's errors in short pastes.

    One that was pasted almost alone is a warning. Among other lines it is a note: the page has its own.
    """
    pastes = short_pastes(events)
    findings = unexplained_findings((error for error in errors if error.file in pastes), names)
    if findings:
        with_attempts = {event.file for event in events if event.kind in (GATE, ACTIVATION)}
        alone = short_pastes(events, _LONE_ERROR_LINES) - with_attempts
        for finding in findings:
            if finding.evidence[0].file not in alone:
                finding.severity = "note"
    return findings


def unexplained(errors: Sequence[Event], server: str | None, tool: str | None = None) -> Finding:
    """Return the finding for errors of one wording. The newest leads its evidence and gives its time."""
    evidence = sorted(errors, key=by_time, reverse=True)
    kind = kind_of(evidence[0].kind)
    detail = f"It was logged {len(errors):,} times." if len(errors) > 1 else ""
    finding = make_finding("unexplained-error", evidence, detail=detail, server=server, tool=tool)
    finding.witness = evidence[0].witness
    if all(event.severity == "note" for event in evidence):
        finding.severity = "note"
    if kind.of_widget:
        finding.stage = "visible"
    return finding


def count_near_attempts(errors: Iterable[Event], attempts: Sequence[Attempt], names: ServerNames) -> None:
    """Give each error to the latest attempt that it was logged during, or just after.

    One without a time may have come after any, unless its own paste shows attempts and so an order.
    """
    starts = [attempt.events[0].seconds for attempt in attempts]
    ordered = {attempt.events[0].file for attempt in attempts if attempt.time is None}
    for error in sorted(errors, key=by_time):
        # A whole-second line may have come after that second's call.
        end = (
            bisect_left(starts, error.seconds + 1)
            if error.local_time
            else bisect_right(starts, error.seconds)
        )
        is_anytime = error.time is None and error.file not in ordered
        end = len(attempts) if is_anytime else end
        for attempt in reversed(attempts[max(0, end - _ATTEMPTS_BACK) : end]):
            is_near = is_anytime or error.seconds - attempt.events[-1].seconds <= NEAR_SECONDS
            if is_near and _may_be_about(error, attempt, names):
                attempt.unplaced_errors.append(error)
                break


def _may_be_about(error: Event, attempt: Attempt, names: ServerNames) -> bool:
    first = attempt.events[0]
    if attempt.built_in:
        return False
    if error.file == first.file and error.offset < first.offset and not (error.time or first.time):
        return False
    return not (error.server and attempt.server) or names.same(error.server, attempt.server)
