"""Calls that got nowhere: still waiting for approval, never sent, or never answered."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence

from ...core.events import APP_START, EVENT_KINDS, GATE, TOOL_CALL, Event, by_time, kind_of
from ...core.findings import Finding
from ..attempts import Attempt
from ..names import ServerNames
from ..rules.logged import explain
from ..windows import APPROVAL, DAY, NEAR, SKEW, STAMPED

_WIDEST_ZONE_SECONDS = 26 * 3600
_QUARTER_HOUR = 900
_ENDS_A_RUN = ("start", "stop", "failure")
_IN_MCP_LOGS = frozenset(
    name for name, kind in EVENT_KINDS.items() if kind.is_traffic or kind.role in _ENDS_A_RUN
)


def mark_stuck(
    attempts: Sequence[Attempt], events: Sequence[Event], names: ServerNames, now: float, *, has_gaps: bool
) -> list[Finding]:
    """Set `stuck` where the logs show it at the time `now`, and return the findings that follow.

    Lost lines may have held the call or its reply, so with gaps only a waiting prompt is marked.
    """
    unsent = []
    for attempt in attempts:
        if attempt.answered or attempt.stuck or attempt.built_in:
            continue
        if attempt.needs_approval and not (attempt.called or attempt.joined_by_time):
            attempt.stuck = "waiting-for-approval"
        if has_gaps or attempt.time is None or now - attempt.ended() <= _patience(attempt):
            continue
        if attempt.called and _logs_replies(attempt):
            attempt.stuck = "never-answered"
        elif not attempt.called and ("logs", "server") in attempt.also_passed:
            unsent.append(attempt)
    if not unsent:
        return []
    logs = _logs_by_server(events, names)
    app_starts = [event for event in events if event.kind == APP_START]
    lone_calls = _calls_of_servers_never_joined(attempts)
    return [
        _never_sent(attempt)
        for attempt in unsent
        if _was_logging(attempt, logs[attempt.server], app_starts)
        and not _may_be_in_another_zone(attempt, lone_calls)
    ]


def _patience(attempt: Attempt) -> float:
    return APPROVAL if attempt.needs_approval and not attempt.called else NEAR


def _logs_by_server(events: Sequence[Event], names: ServerNames) -> defaultdict[str | None, list[Event]]:
    logs: defaultdict[str | None, list[Event]] = defaultdict(list)
    for event in events:
        if event.kind in _IN_MCP_LOGS:
            logs[names.resolve(event.server)].append(event)
    return logs


def _was_logging(attempt: Attempt, log: Sequence[Event], app_starts: Sequence[Event]) -> bool:
    """Whether the server's log would show the call. It may have ended, or its server with it."""
    gate = attempt.began()
    at = bisect_right(log, gate + STAMPED, key=by_time)
    if at < len(log):
        role = kind_of(log[at].kind).role
        if role in _ENDS_A_RUN and log[at].seconds - gate <= NEAR:
            return False
        if role != "start":  # the same run goes on after the gate
            return True
    last = log[at - 1].seconds if at else float("-inf")
    return gate - last <= DAY and not any(last < start.seconds <= gate for start in app_starts)


def _logs_replies(attempt: Attempt) -> bool:
    """A remote call has no id, and nothing that we know is logged when it fails."""
    return any(event.kind == TOOL_CALL and event.request_id for event in attempt.events)


def _calls_of_servers_never_joined(attempts: Sequence[Attempt]) -> dict[str | None, list[float]]:
    """The times of the calls of each server whose calls never met a gate."""
    calls: defaultdict[str | None, list[float]] = defaultdict(list)
    joined = set()
    for attempt in attempts:
        if attempt.called and attempt.server not in joined:
            calls[attempt.server].append(attempt.began())
            if attempt.has(GATE):
                joined.add(attempt.server)
    return {server: times for server, times in calls.items() if server not in joined}


def _may_be_in_another_zone(attempt: Attempt, lone_calls: dict[str | None, list[float]]) -> bool:
    """Gates are in local time. Read in the wrong zone, each misses its call by whole quarter hours."""
    gate = attempt.began()
    return any(
        abs(call - gate) <= _WIDEST_ZONE_SECONDS and (call - gate + SKEW) % _QUARTER_HOUR <= 2 * NEAR
        for call in lone_calls.get(attempt.server, ())
    )


def _never_sent(attempt: Attempt) -> Finding:
    attempt.stuck = "never-sent"
    gates = [event for event in attempt.events if event.kind == GATE]
    excuse = (
        "may-be-denied" if attempt.needs_approval else "widget-followed" if attempt.involves_widget else ""
    )
    finding = explain("call-not-dispatched", gates, excuse, attempt=attempt)
    attempt.findings.append(finding)
    return finding
