"""Match what the tap recorded with what Claude's logs show of the same traffic."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...core import events as kinds
from ...core.events import Event, by_time
from ..attempts import Attempt
from ..logs.gates import gate_key, pair_gates
from ..names import ServerNames
from ..windows import BEACON_AT_LOG, TAP_AT_LOG, Near, pair_off

if TYPE_CHECKING:
    from ...parsers.tap import TapEvent

_BEACON_METHODS = ("resources/read", "tools/call")
_READS = frozenset({kinds.RESOURCE_READ, kinds.RESOURCE_RESULT})
_REPLY_KINDS = {kinds.TOOL_CALL: kinds.TOOL_RESULT, kinds.RESOURCE_READ: kinds.RESOURCE_RESULT}


def without_beacon(logged: Sequence[Event], tapped: Sequence["TapEvent"]) -> Sequence[Event]:
    """Return Claude's events without the beacon's own requests, and without what those caused."""
    caused = [
        event
        for event in logged
        if event.tool == kinds.BEACON_TOOL
        or (event.kind in _READS and event.fields.get("uri", "").startswith(kinds.BEACON_URI))
    ]
    if tapped:
        traffic = Near([event for event in logged if event.request_id], TAP_AT_LOG)
        # The host warns of a report before the handshake. The tap tells of a widget's own early request.
        messages = (event for event in logged if event.kind == kinds.HOST_MESSAGE)
        warnings = Near(
            [each for each in messages if each.fields.get("method") in _BEACON_METHODS], BEACON_AT_LOG
        )
        for event in tapped:
            if event.kind == kinds.WIDGET_REPORT:
                caused += _twins_of_report(event, traffic(event.seconds))
            if event.may_report_early:
                caused += warnings(event.seconds)
    ids = set(map(id, caused))
    return [event for event in logged if id(event) not in ids] if ids else logged


def _twins_of_report(report: Event, near: Sequence[Event]) -> list[Event]:
    """Builds without payloads show a report, and its reply, as only a method and an id."""
    same_id = [event for event in near if event.request_id == report.request_id]
    requests = [e for e in same_id if e.kind in _REPLY_KINDS and e.tool is None and "uri" not in e.fields]
    if not requests:
        return []
    request = min(requests, key=lambda event: abs(event.seconds - report.seconds))
    pair = (request.kind, _REPLY_KINDS[request.kind])
    return [event for event in same_id if event.server == request.server and event.kind in pair]


def match_attempts(
    logged: list[Attempt], tapped: list[Attempt], names: ServerNames
) -> dict[Attempt, Attempt]:
    """Fold each of the tap's attempts into the logs' attempt for the same call, and return those pairs.

    The tap's name for a server may differ from Claude's, so the request id, the tool and the time decide.
    """
    calls = {each: _call_of(each) for each in [*logged, *tapped] if each.called}

    def doubt(one: Attempt, other: Attempt) -> tuple[bool, bool, float]:
        # Two copies of a server may use one id at the same time.
        ours, theirs = calls[one], calls[other]
        is_same_server = names.same(ours.server, theirs.server)
        return ours.request_id != theirs.request_id, not is_same_server, abs(ours.seconds - theirs.seconds)

    called = sorted((each for each in logged if each.called), key=lambda each: calls[each].seconds)
    near = Near(called, TAP_AT_LOG, lambda each: calls[each].seconds)
    fits = ((one, other) for one in tapped for other in near(calls[one].seconds))
    pairs = pair_off((fit for fit in fits if _may_be_one_call(calls[fit[0]], calls[fit[1]])), doubt)

    # Of a remote connector's call, the logs have only the gate.
    waiting = {gate_key(e.events[0]): e for e in logged if e.tool and not (e.called or e.built_in)}
    left = [each for each in tapped if each not in pairs]
    keys = pair_gates([calls[each] for each in left], [each.events[0] for each in waiting.values()])
    pairs |= {each: waiting[keys[id(calls[each])]] for each in left if id(calls[each]) in keys}
    for attempt, into in pairs.items():
        _fold(attempt, into, names)
    return pairs


def _call_of(attempt: Attempt) -> Event:
    return next(event for event in attempt.events if event.kind == kinds.TOOL_CALL)


def _may_be_one_call(one: Event, other: Event) -> bool:
    if one.tool and other.tool:
        return one.tool == other.tool
    return one.request_id == other.request_id


def match_remounts(orphans: Sequence[Attempt], attempts: Sequence[Attempt]) -> list[Attempt]:
    """Fold each mount without a call into the tap's attempt for the same page. Return the other orphans."""
    pages = sorted((e for e in attempts if not e.called and e.events[0].witness == "tap"), key=Attempt.began)
    near = Near(orphans, BEACON_AT_LOG, Attempt.began)
    fits = ((orphan, page) for page in pages for orphan in near(page.began()))
    pairs = pair_off(fits, lambda orphan, page: abs(page.began() - orphan.began()))
    for orphan, page in pairs.items():
        page.events = sorted(page.events + orphan.events, key=by_time)
        page.joined_by_time = True
    return [orphan for orphan in orphans if orphan not in pairs]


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
