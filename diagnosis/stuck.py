"""Calls that got nowhere: still waiting for approval, never sent, or never answered."""

from collections import defaultdict
from collections.abc import Sequence

from ..core.events import GATE, TOOL_CALL
from ..core.findings import Finding
from .attempts import APPROVAL_SECONDS, NEAR_SECONDS, Attempt
from .explain import explain

_WIDEST_ZONE_SECONDS = 26 * 3600


def mark_stuck(attempts: Sequence[Attempt], now: float, *, has_gaps: bool) -> list[Finding]:
    """Set `stuck` where the logs show it at the time `now`, and return the findings that follow.

    Lost lines may have held the call or its reply, so with gaps only a waiting prompt is marked.
    """
    unsent = []
    for attempt in attempts:
        if attempt.answered or attempt.stuck or attempt.built_in:
            continue
        waited = now - attempt.events[-1].seconds if attempt.time else 0
        if attempt.called:
            if waited > NEAR_SECONDS and not has_gaps and _logs_replies(attempt):
                attempt.stuck = "never-answered"
            continue
        patience = APPROVAL_SECONDS if attempt.needs_approval else NEAR_SECONDS
        if waited > patience and not has_gaps and ("logs", "server") in attempt.also_passed:
            unsent.append(attempt)
        if attempt.needs_approval and not attempt.involves_widget:
            attempt.stuck = "waiting-for-approval"
    if not unsent:
        return []
    lone_calls = _calls_of_servers_never_joined(attempts)
    return [_never_sent(each) for each in unsent if not _may_be_in_another_zone(each, lone_calls)]


def _logs_replies(attempt: Attempt) -> bool:
    """A remote call has no id, and nothing that we know is logged when it fails."""
    return any(event.kind == TOOL_CALL and event.request_id for event in attempt.events)


def _calls_of_servers_never_joined(attempts: Sequence[Attempt]) -> dict[str | None, list[float]]:
    """The times of the calls of each server whose calls never met a gate."""
    calls: defaultdict[str | None, list[float]] = defaultdict(list)
    joined = set()
    for attempt in attempts:
        if attempt.called and attempt.server not in joined:
            calls[attempt.server].append(attempt.events[0].seconds)
            if attempt.has(GATE):
                joined.add(attempt.server)
    return {server: times for server, times in calls.items() if server not in joined}


def _may_be_in_another_zone(attempt: Attempt, lone_calls: dict[str | None, list[float]]) -> bool:
    """Gates are in local time. Read in the wrong zone, each misses its call by whole quarter hours."""
    gate = attempt.events[0].seconds
    return any(
        abs(call - gate) <= _WIDEST_ZONE_SECONDS and (call - gate + 2) % 900 <= 2 * NEAR_SECONDS
        for call in lone_calls.get(attempt.server, ())
    )


def _never_sent(attempt: Attempt) -> Finding:
    attempt.stuck = "never-sent"
    gates = [event for event in attempt.events if event.kind == GATE]
    finding = explain("call-not-dispatched", gates, attempt)
    if attempt.needs_approval:
        finding.severity = "note"
        finding.detail = "Claude asked for approval, and nothing logs the answer."
    elif attempt.involves_widget:
        finding.severity = "note"
        finding.detail = "A widget followed, so a remote connector of the same name may have got the call."
    attempt.findings.append(finding)
    return finding
