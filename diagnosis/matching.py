"""Match what the tap recorded with what Claude's logs show of the same traffic."""

from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Sequence

from ..core import events as kinds
from ..core.events import Event, by_time
from .attempts import APPROVAL_SECONDS, Attempt
from .calls import LATE_GATE_SECONDS, take_gate
from .names import ServerNames

_TWIN_SECONDS = 2
_BEACON_SECONDS = 10  # from serving a page to its last early report, or from a mount to the first
_BEACON_METHODS = ("resources/read", "tools/call")
_READS = frozenset({kinds.RESOURCE_READ, kinds.RESOURCE_RESULT})
_REPLY_KINDS = {kinds.TOOL_CALL: kinds.TOOL_RESULT, kinds.RESOURCE_READ: kinds.RESOURCE_RESULT}


def without_beacon(logged: Sequence[Event], tapped: Sequence[Event]) -> Sequence[Event]:
    """Return Claude's events without the beacon's own requests, and without what those caused."""
    caused: set[int] = set()
    for event in tapped:
        if event.kind == kinds.WIDGET_REPORT:
            caused.update(map(id, _twins_of_report(event, logged)))
        if event.fields.get("early") or event.fields.get("beacon"):
            caused.update(map(id, _early_message_warnings(event, logged)))
    caused.update(
        id(event)
        for event in logged
        if event.tool == kinds.BEACON_TOOL
        or (event.kind in _READS and event.fields.get("uri", "").startswith(kinds.BEACON_URI))
    )
    return [event for event in logged if id(event) not in caused] if caused else logged


def _early_message_warnings(beacon: Event, logged: Sequence[Event]) -> list[Event]:
    """The host warns of a report before the handshake. The tap tells of a widget's own early request."""
    return [
        event
        for event in _around(logged, beacon.seconds, _BEACON_SECONDS)
        if event.kind == kinds.HOST_MESSAGE and event.fields.get("method") in _BEACON_METHODS
    ]


def _twins_of_report(report: Event, logged: Sequence[Event]) -> list[Event]:
    """Builds without payloads show a report, and its reply, as only a method and an id."""
    near = _around(logged, report.seconds, _TWIN_SECONDS)
    same_id = [event for event in near if event.request_id and event.request_id == report.request_id]
    requests = [e for e in same_id if e.kind in _REPLY_KINDS and e.tool is None and "uri" not in e.fields]
    if not requests:
        return []
    request = min(requests, key=lambda event: abs(event.seconds - report.seconds))
    pair = (request.kind, _REPLY_KINDS[request.kind])
    return [event for event in same_id if event.server == request.server and event.kind in pair]


def _around(events: Sequence[Event], seconds: float, reach: float) -> Sequence[Event]:
    start = bisect_left(events, seconds - reach, key=by_time)
    return events[start : bisect_right(events, seconds + reach, start, key=by_time)]


def match_attempts(
    logged: list[Attempt], tapped: list[Attempt], names: ServerNames
) -> dict[Attempt, Attempt]:
    """Fold each of the tap's attempts into the logs' attempt for the same call, and return those pairs.

    The tap's name for a server may differ from Claude's, so the request id, the tool and the time decide.
    """
    pairs = _match_calls(tapped, logged, names)
    _match_gates([each for each in tapped if each not in pairs], logged, pairs)
    for attempt, into in pairs.items():
        _fold(attempt, into, names)
    return pairs


def _match_calls(tapped: list[Attempt], logged: list[Attempt], names: ServerNames) -> dict[Attempt, Attempt]:
    """Pair the closest fits first, since two copies of a server may use one id at the same time."""
    owners = {
        id(event): attempt for attempt in logged for event in attempt.events if event.kind == kinds.TOOL_CALL
    }
    calls = sorted((e for attempt in logged for e in attempt.events if id(e) in owners), key=by_time)
    fits = [
        (attempt, twin)
        for attempt in tapped
        for twin in _around(calls, attempt.events[0].seconds, _TWIN_SECONDS)
        if _may_be_one_call(attempt.events[0], twin)
    ]
    pairs: dict[Attempt, Attempt] = {}
    for attempt, twin in sorted(fits, key=lambda fit: _doubt(fit[0].events[0], fit[1], names)):
        if attempt not in pairs and id(twin) in owners:
            pairs[attempt] = owners.pop(id(twin))
    return pairs


def _may_be_one_call(one: Event, other: Event) -> bool:
    if one.tool and other.tool:
        return one.tool == other.tool
    return one.request_id == other.request_id


def _doubt(one: Event, other: Event, names: ServerNames) -> tuple[bool, bool, float]:
    is_same_server = names.same(one.server, other.server)
    return one.request_id != other.request_id, not is_same_server, abs(one.seconds - other.seconds)


def _match_gates(tapped: list[Attempt], logged: list[Attempt], pairs: dict[Attempt, Attempt]) -> None:
    """Of a remote connector's call, the logs have only the gate."""
    coming = deque(each for each in logged if each.tool and not (each.called or each.built_in))
    waiting: deque[Attempt] = deque()
    for attempt in tapped:
        call = attempt.events[0]
        while coming and coming[0].events[0].seconds <= call.seconds + LATE_GATE_SECONDS:
            gate = coming.popleft()
            if call.seconds - gate.events[-1].seconds <= APPROVAL_SECONDS:
                waiting.append(gate)
        if taken := take_gate(waiting, call):
            pairs[attempt] = taken


def match_remounts(orphans: Sequence[Attempt], attempts: Sequence[Attempt]) -> list[Attempt]:
    """Fold each mount without a call into the tap's attempt for the same page. Return the other orphans."""
    callless = [each for each in attempts if not each.called and each.events[0].witness == "tap"]
    left = []
    for orphan in orphans:
        began = orphan.events[0].seconds
        twins = [each for each in callless if -1 <= each.events[0].seconds - began <= _BEACON_SECONDS]
        if twins:
            callless.remove(twins[0])
            twins[0].events = sorted(twins[0].events + orphan.events, key=by_time)
            twins[0].joined_by_time = True
        else:
            left.append(orphan)
    return left


def _fold(attempt: Attempt, into: Attempt, names: ServerNames) -> None:
    if attempt.server and into.server:
        names.add_alias(attempt.server, into.server)
    into.events = sorted(into.events + attempt.events, key=by_time)
    into.server = into.server or attempt.server
    into.tool = into.tool or attempt.tool
    into.called = True
    into.answered = into.answered or attempt.answered
    into.mounted = into.mounted or attempt.mounted
    into.stuck = into.stuck or attempt.stuck
    into.also_passed += attempt.also_passed
