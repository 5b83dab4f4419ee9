"""What holds for any mix of events, however little sense it makes."""

from hypothesis import given
from hypothesis import strategies as st

from renderjournal.core import events as kinds
from renderjournal.core.findings import causes
from renderjournal.workflows.views.overview import overview_of
from tests.diagnosis.events import diagnosed, event

CAUSES = {
    kinds.SERVER_FAILURE: [each.id for each in causes().values() if each.stage == "server"],
    kinds.CSP_VIOLATION: ["csp-blocked"],
    kinds.DOMAIN_FAILURE: ["domain-rejected"],
    kinds.HOST_BANNER: ["host-error"],
    kinds.HOST_MESSAGE: ["sandbox-unreachable", "popup-blocked", "server-timeout"],
    kinds.TOOL_RESULT: [None, "call-failed"],
    kinds.RESOURCE_RESULT: [None, "resource-read-failed"],
    kinds.WIDGET_ERROR: [None, "script-error"],
}


@st.composite
def any_event(draw):
    kind = draw(st.sampled_from([name for name in kinds.EVENT_KINDS if name != kinds.WIDGET_REPORT]))
    made = event(
        draw(st.sampled_from([0, 0.5, 1, 20, 60, 240, 2000])),
        kind,
        draw(st.sampled_from([None, "my-charts", "My Charts", "maps"])),
        tool=draw(st.sampled_from([None, "draw"])),
        request_id=draw(st.sampled_from([None, "1", "2"])),
        cause=draw(st.sampled_from(CAUSES.get(kind, [None]))),
    )
    if draw(st.integers(0, 5)) == 0:
        made.time, made.seconds = None, kinds.NO_TIME
    return made


@given(st.lists(any_event(), max_size=40), st.sampled_from([None, "maps"]))
def test_a_call_is_in_one_attempt_and_an_error_is_in_the_headline(events, server):
    diagnosis = diagnosed(*events, server=server)
    calls = [
        id(each) for attempt in diagnosis.attempts for each in attempt.events if each.kind == kinds.TOOL_CALL
    ]
    assert sorted(calls) == sorted(id(each) for each in diagnosis.events if each.kind == kinds.TOOL_CALL)
    assert all(finding.fix and finding.evidence and finding.witness for finding in diagnosis.findings)
    if diagnosis.findings:
        assert not overview_of(diagnosis).headline.startswith("No failure")
