"""The logs and the tap side by side."""

import pytest
from msgspec.structs import asdict

from renderjournal.core import events as kinds
from renderjournal.parsers import tap_format as tap
from renderjournal.parsers.replies import READ, ViewFacts
from renderjournal.parsers.tap import TapEvent
from tests.diagnosis.events import diagnosed, event, raised


def tapped(at, kind, call, request_id, server="node", line=None, **more):
    """Without its `line`, the event gives the rules nothing to judge, and can only be joined."""
    plain = event(at, kind, server, witness="tap", call=call, request_id=request_id, **more)
    return TapEvent(**asdict(plain), recorded=line or tap.Tick())


def tapped_call(at, call="a:1", request_id="1", tool="draw"):
    return [
        tapped(at, kinds.TOOL_CALL, call, request_id, tool=tool),
        tapped(at + 0.1, kinds.TOOL_RESULT, call, request_id, tool=tool),
    ]


def logged_call(at, request_id="1", server="Charts"):
    return [
        event(at, kinds.TOOL_CALL, server, request_id=request_id),
        event(at + 0.11, kinds.TOOL_RESULT, server, request_id=request_id),
    ]


def passed(ladder):
    return [stage for stage, state in ladder.items() if state == "passed"]


def test_an_event_that_knows_its_call_joins_it_and_not_the_latest():
    mount = tapped(3, kinds.ACTIVATION, "a:1", "1")
    first, second = diagnosed(*tapped_call(0), *tapped_call(2, "a:2", "2"), mount).attempts
    assert (first.verdict, first.joined_by_time, second.verdict) == ("mounted", False, "no-mount-seen")


def test_a_kind_that_the_table_lacks_joins_too():
    exact = tapped(500, "my_kind", "a:1", "1")
    near = event(1, "my_other_kind", cause="popup-blocked")
    (attempt,) = diagnosed(*tapped_call(0), exact, near).attempts
    assert [each.kind for each in attempt.events[2:]] == ["my_other_kind", "my_kind"]
    assert [finding.cause for finding in attempt.findings] == ["popup-blocked"]


@pytest.mark.parametrize("chosen", [None, "charts", "node"])
def test_one_call_seen_by_both_is_one_attempt_with_two_ladders(chosen):
    events = [*logged_call(0), *tapped_call(0.002), event(1, kinds.ACTIVATION)]
    (attempt,) = diagnosed(*events, server=chosen).attempts
    assert attempt.name == "Charts:draw"
    assert (
        passed(attempt.ladders["logs"]) == passed(attempt.stages) == ["server", "approval", "call", "mount"]
    )
    assert passed(attempt.ladders["tap"]) == ["server", "approval", "call"]


def test_a_failure_stays_with_the_witness_that_saw_it():
    rejected = event(1, kinds.DOMAIN_FAILURE, cause="domain-rejected")
    (attempt,) = diagnosed(*logged_call(0), *tapped_call(0.002), rejected).attempts
    assert [ladder["domain"] for ladder in attempt.ladders.values()] == ["failed", "unknown"]
    assert [finding.witness for finding in attempt.findings] == ["logs"]


def test_a_remote_connectors_gate_takes_the_taps_call():
    gate = event(0, kinds.GATE, "My charts", tool="draw", fields={"approvalRequired": True})
    (attempt,) = diagnosed(gate, *tapped_call(120)).attempts
    assert (attempt.name, attempt.stuck, attempt.stages["call"]) == ("My charts:draw", None, "passed")


def test_two_copies_may_use_one_request_id():
    unanswered = tapped(0, kinds.TOOL_CALL, "a:1", "1", tool="draw")
    first, second = diagnosed(unanswered, *tapped_call(0.5, "b:1"), *logged_call(0.499)).attempts
    assert (list(first.ladders), first.stages["call"]) == (["tap"], "unknown")
    assert (list(second.ladders), second.stages["call"]) == (["logs", "tap"], "passed")


def test_another_servers_call_with_another_id_is_not_matched():
    assert len(diagnosed(*logged_call(0, "7", "maps"), *tapped_call(0.002)).attempts) == 2


def test_the_beacons_requests_are_no_attempts_even_where_the_logs_have_only_ids():
    report = tapped(5.002, kinds.WIDGET_REPORT, None, "2", line=tap.Beacon(method=READ, id="2"))
    by_name = event(9, kinds.GATE, "Charts", tool=kinds.BEACON_TOOL)
    diagnosis = diagnosed(*logged_call(0), *tapped_call(0.002), *logged_call(5, "2"), report, by_name)
    assert [attempt.name for attempt in diagnosis.attempts] == ["Charts:draw"]


@pytest.mark.parametrize(("method", "counts"), [("resources/read", False), ("ui/message", True)])
def test_the_hosts_warning_of_an_early_report_does_not_count(method, counts):
    read = tap.Reply(method=READ, id="2", number=2, view=ViewFacts(uri="ui://a/b", has_beacon=True))
    page = tapped(0.5, kinds.TAP_NOTE, None, None, line=read)
    early = event(2, kinds.HOST_MESSAGE, cause="handshake-incomplete", fields={"method": method})
    assert (("handshake-incomplete", "error") in raised(diagnosed(*tapped_call(0), page, early))) == counts


def test_a_read_joins_the_call_whose_tool_links_its_view():
    calls = [
        tapped(at, kinds.TOOL_CALL, f"a:{at}", str(at), fields={"view": None if at else "ui://a/b"})
        for at in range(6)
    ]
    attempts = diagnosed(
        *calls, tapped(5.5, kinds.RESOURCE_READ, "a:9", "9", fields={"uri": "ui://a/b"})
    ).attempts
    assert [attempt.involves_widget for attempt in attempts] == [True, *[False] * 5]
