"""Errors that may or may not be a widget's: CSP violations, and errors that no signature knows.

None is dropped without a trace. It joins an attempt, becomes a finding of its own, or is counted with the
attempt that it is near.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import inf

from ...core.events import ACTIVATION, GATE, HOST_BANNER, Event, by_time
from ...core.findings import Finding
from ..attempts import Attempt
from ..names import ServerNames
from ..rules.logged import blocked_by, explain, unexplained
from ..windows import APPROVAL, CRASH_AT_ERROR, MESSAGE_AT_ATTEMPT, VIOLATION_AT_MESSAGE, Near
from .widgets import Anchor

_BLOCKED = "csp-blocked"
_SHORT_PASTE_LINES = 60
_FEW_LINES = 10
"""In a paste without times, lines this close were copied together."""
_VARIABLE = re.compile(r"\b[0-9a-f][0-9a-f-]{7,}\b|\d+")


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
    violations: Sequence[tuple[Event, list[Anchor]]], pastes: set[str]
) -> tuple[list[Finding], list[Event]]:
    """Join each violation that is a widget's to its attempt. Nothing says which frame one came from.

    Return the findings for those that have no attempt, and the violations that do not count.
    """
    page_origins: set[str] = set()
    widget_origins: dict[str, float] = {}
    alone: defaultdict[tuple[str, float], list[Event]] = defaultdict(list)
    doubtful: defaultdict[str, list[Event]] = defaultdict(list)
    unplaced = []
    for event, neighbours in violations:
        origin, anchor = blocked_by(event).origin, _anchor_near(event, neighbours)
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
        elif event.seconds - widget_origins.get(origin, -inf) <= APPROVAL:
            widget_origins[origin] = event.seconds  # the widget tries again
        else:
            page_origins.add(origin)
            unplaced.append(event)
    findings = [explain(_BLOCKED, events) for events in alone.values()]
    return findings + [explain(_BLOCKED, events[-3:], "pages-own") for events in doubtful.values()], unplaced


def _anchor_near(violation: Event, neighbours: Sequence[Anchor]) -> Anchor | None:
    """The widget's message of the same second, or else the one before it, or else the one after it."""
    close = [anchor for anchor in neighbours if _is_close(violation, anchor)]
    return min(close, key=lambda anchor: anchor.event.seconds != violation.seconds, default=None)


def _is_close(violation: Event, anchor: Anchor) -> bool:
    message = anchor.event
    if violation.time is None:
        return violation.seconds == message.seconds and violation.line >= message.line - _FEW_LINES
    # A frame may load before its mount is logged, but not before its tool was even called.
    was_called = anchor.attempt and anchor.attempt.began() <= violation.seconds
    is_ahead = was_called and VIOLATION_AT_MESSAGE.holds(violation.seconds, message.seconds)
    return is_ahead or VIOLATION_AT_MESSAGE.holds(message.seconds, violation.seconds)


# ---- Errors that no signature knows


def wording_of(event: Event) -> str:
    """Return an error's first line without its numbers and ids, so that repeats compare equal."""
    return _VARIABLE.sub("#", event.text[:300].partition("\n")[0])


def not_part_of_a_fault(errors: Sequence[Event], faults: Sequence[Finding]) -> list[Event]:
    """Leave out a server's stderr just before its failure, since that failure's finding shows it."""
    near = Near([error for error in errors if "stream" in error.fields], CRASH_AT_ERROR)
    failures = sorted((e for fault in faults for e in fault.evidence if isinstance(e, Event)), key=by_time)
    shown = {
        id(error)
        for failure in failures
        if "stderr" in failure.fields
        for error in near(failure.seconds)
        if error.text.partition("\n")[0] in failure.fields["stderr"]
    }
    return [error for error in errors if id(error) not in shown]


def by_wording(errors: Iterable[Event], names: ServerNames) -> list[list[Event]]:
    """Return the errors of each wording of each server."""
    groups: defaultdict[tuple[str | None, str], list[Event]] = defaultdict(list)
    for event in errors:
        groups[names.resolve(event.server), wording_of(event)].append(event)
    return list(groups.values())


def join_banners(errors: Sequence[Event], attempts: Sequence[Attempt], pastes: set[str]) -> list[Event]:
    """Give a banner, which names no cause, the page's errors that were pasted with it. Return the rest."""
    events = ((event, attempt) for attempt in (attempts if pastes else ()) for event in attempt.events)
    by_file = {event.file: attempt for event, attempt in events if event.kind == HOST_BANNER}
    rest: list[Event] = []
    for error in errors:
        is_beside = error.file in pastes and error.file in by_file and "host_threw" not in error.fields
        (by_file[error.file].events if is_beside else rest).append(error)
    return rest


def pasted_errors(errors: Sequence[Event], events: Sequence[Event], names: ServerNames) -> list[Finding]:
    """Return findings for the page's errors in short pastes.

    One that was pasted almost alone is a warning. Among other lines it is a note: the page has its own.
    """
    pastes = short_pastes(events)
    groups = by_wording((error for error in errors if error.file in pastes), names)
    with_attempts = {event.file for event in events if event.kind in (GATE, ACTIVATION)} if groups else set()
    alone = short_pastes(events, _FEW_LINES) - with_attempts
    return [
        unexplained(each, each[0].server, variant="" if each[-1].file in alone else "among-others")
        for each in groups
    ]


def count_near_attempts(errors: Sequence[Event], attempts: Sequence[Attempt], names: ServerNames) -> None:
    """Give each error to the latest attempt that it was logged during, or just after.

    One without a time may have come after any, unless its own paste shows attempts and so an order.
    """
    near = Near(attempts if errors else (), MESSAGE_AT_ATTEMPT, Attempt.began, Attempt.ended)
    ordered = {attempt.events[0].file for attempt in attempts if attempt.time is None}
    for error in sorted(errors, key=by_time):
        is_anytime = error.time is None and error.file not in ordered
        for attempt in reversed(attempts if is_anytime else near(error.seconds)):
            # Only a whole-second line may have come after a call that is stamped later.
            has_begun = is_anytime or error.local_time or attempt.began() <= error.seconds
            if has_begun and _may_be_about(error, attempt, names):
                attempt.unplaced_errors.append(error)
                break


def _may_be_about(error: Event, attempt: Attempt, names: ServerNames) -> bool:
    first = attempt.events[0]
    if attempt.built_in:
        return False
    if error.file == first.file and error.offset < first.offset and not (error.time or first.time):
        return False
    return not (error.server and attempt.server) or names.same(error.server, attempt.server)
