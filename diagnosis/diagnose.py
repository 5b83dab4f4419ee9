"""Attempts and findings, as a pure function of events. Scans and live views both use it."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct

from ..core.events import CSP_VIOLATION, NO_TIME, SERVER_FAILURE, Event, by_time
from ..core.findings import Finding, first_broken_first
from ..core.times import Span
from .attempts import Attempt, same_name
from .calls import Calls
from .explain import blocked_by, explain
from .recovery import mark_not_seen_since
from .widgets import Widgets

_PAGE_ORIGIN = (
    "The page also has this origin blocked when no widget is near, so it is probably not the widget's."
)


class Diagnosis(Struct):
    """Each list is in time order."""

    events: Sequence[Event]
    attempts: list[Attempt]
    findings: list[Finding]
    server: str | None = None
    """The server being watched or tested, if one was chosen."""

    def widget_attempts(self) -> list[Attempt]:
        return [each for each in self.attempts if each.involves_widget or same_name(each.server, self.server)]

    def live_attempts(self) -> list[Attempt]:
        """What a live ladder follows: a call that stays text-only is a failure too."""
        return [each for each in self.attempts if not each.built_in]

    def within(self, span: Span) -> "Diagnosis":
        """Narrowed after diagnosis, since what came before a span can explain what is in it."""
        if not span:
            return self
        return Diagnosis(
            [event for event in self.events if span.holds(event)],
            [attempt for attempt in self.attempts if any(map(span.holds, attempt.events))],
            [
                each
                for each in self.findings
                if any(span.holds(e) for e in each.evidence if isinstance(e, Event))
            ],
            self.server,
        )

    def _of_chosen_server(self) -> "Diagnosis":
        # What names no server may be the chosen one's, and hiding an error is worse than showing it.
        def keep(name: str | None) -> bool:
            return name is None or same_name(name, self.server)

        attempts = [each for each in self.attempts if keep(each.server) and not each.built_in]
        owned = {id(event): attempt for attempt in self.attempts for event in attempt.events}
        kept = set(attempts)
        events = [e for e in self.events if (owned[id(e)] in kept if id(e) in owned else keep(e.server))]
        return Diagnosis(events, attempts, [each for each in self.findings if keep(each.server)], self.server)


def diagnose(events: Sequence[Event], server: str | None = None) -> Diagnosis:
    """`events` are in time order. With `server`, the result leaves out what belongs to others."""
    calls = Calls(events)
    widgets = Widgets(events, calls.attempts)
    findings = _place_violations(events, widgets)
    for fault, attempts in calls.faults:
        cause = fault[0].cause or ""
        if not attempts:
            findings.append(explain(cause, fault))
        for attempt in attempts:
            attempt.findings.append(explain(cause, fault, attempt))
            findings.append(attempt.findings[-1])
    for read in calls.stray_reads:
        findings.append(explain("resource-read-failed", [read]))
        findings[-1].severity = "warning"
    for attempt in (*calls.attempts, *widgets.orphans):
        attempt.events.sort(key=by_time)
        findings += _explain_attempt(attempt, server)
    # A lone warning, such as a blocked popup long after the mount, is no new attempt.
    attempts = calls.attempts + [each for each in widgets.orphans if each.verdict != "no-mount-seen"]
    attempts.sort(key=lambda attempt: attempt.events[0].seconds)
    findings.sort(key=lambda finding: finding.time.timestamp() if finding.time else NO_TIME)
    mark_not_seen_since(findings, attempts, events)
    diagnosis = Diagnosis(events, attempts, findings, server)
    return diagnosis._of_chosen_server() if server else diagnosis


def _explain_attempt(attempt: Attempt, chosen_server: str | None) -> list[Finding]:
    by_cause: dict[str, list[Event]] = {}
    for event in attempt.events:
        if event.cause and event.kind != SERVER_FAILURE:
            by_cause.setdefault(event.cause, []).append(event)
    if not by_cause:
        return []
    if "sandbox-unreachable" in by_cause:  # a company proxy shows as a blocked frame of its gateway
        violations = by_cause.pop("csp-blocked", [])
        by_cause["sandbox-unreachable"] += violations
    findings = [explain(cause, events, attempt) for cause, events in by_cause.items()]
    for finding in findings:
        # Ordinary tools report errors to the model all day, and that is no fault of a widget.
        is_routine = finding.cause == "call-failed" and all(
            "isError" in e.fields for e in by_cause[finding.cause]
        )
        if is_routine and not (attempt.involves_widget or same_name(attempt.server, chosen_server)):
            finding.severity = "note"
    attempt.findings = first_broken_first(attempt.findings + findings)
    return findings


def _place_violations(events: Sequence[Event], widgets: Widgets) -> list[Finding]:
    """The page has CSP errors of its own, and nothing says which frame one came from.

    Those that count join their attempt. The findings returned are for those that cannot.
    """
    violations = [
        (e, blocked_by(e).origin, widgets.anchor_near(e)) for e in events if e.kind == CSP_VIOLATION
    ]
    page_origins = {origin for _, origin, anchor in violations if anchor is None}
    doubtful: defaultdict[str, list[Event]] = defaultdict(list)
    findings = []
    for event, origin, anchor in violations:
        if anchor and origin in page_origins:
            doubtful[origin].append(event)
        elif anchor and anchor[1]:
            anchor[1].events.append(event)
        elif anchor:
            findings.append(explain("csp-blocked", [event]))
    for same_origin in doubtful.values():
        note = explain("csp-blocked", same_origin[-3:])
        note.severity, note.detail = "note", f"{note.detail} {_PAGE_ORIGIN}"
        findings.append(note)
    return findings
