"""Each number that joins by time, at its edge: that far apart two things join, and no further."""

import math
from datetime import timedelta

import msgspec
import pytest

from renderjournal.core import events as kinds
from renderjournal.diagnosis import windows
from renderjournal.diagnosis.logs.launches import app_launches
from renderjournal.parsers import tap_format as tap
from renderjournal.parsers.claude.signatures import Signatures
from renderjournal.parsers.replies import CALL, READ, ViewFacts
from renderjournal.parsers.tap import TapParser
from renderjournal.workflows.views.overview import overview_of
from tests.diagnosis.events import diagnosed, event, raised
from tests.lines import START

URI = "ui://charts/view"


def call(at):
    return event(at, kinds.TOOL_CALL, "charts", request_id="1", tool="draw")


def failure(at, cause="server-crashed", **fields):
    return event(at, kinds.SERVER_FAILURE, "charts", cause=cause, fields=fields)


def tapped(at, line):
    line.time, line.tap, line.server = START + timedelta(seconds=at), "t1", "charts"
    return TapParser(Signatures()).parse(msgspec.json.encode(line))[-1]


def tapped_call(at):
    listing = {"name": "draw", "_meta": {"ui": {"resourceUri": URI}}}
    return tapped(at, tap.Request(method=CALL, id="1", number=1, tool="draw", listing=listing))


def tapped_reply(at):
    return tapped(
        at, tap.Reply(method=CALL, id="1", number=1, tool="draw", keys=["content"], result_hash="r")
    )


def page(at, name="p", **seen):
    report = tap.BeaconReport(page=name, uri=URI, page_hash="1", age=0, **seen)
    return tapped(at, tap.Beacon(method=READ, id=name, report=report))


def one_attempt(*events):
    return len(diagnosed(*events).attempts) == 1


def names(cause, *events):
    return (cause, "error") in raised(diagnosed(*events))


# Each of these says whether two things join if the second comes `gap` seconds after the first.


def call_at_gate(gap, **fields):
    return one_attempt(event(0, kinds.GATE, "charts", tool="draw", fields=fields), call(gap))


def read_at_attempt(gap):
    return diagnosed(call(0), event(gap, kinds.RESOURCE_READ, "charts")).attempts[0].involves_widget


def violation_at_message(gap):
    fields = {"url": "https://cdn.example/a.js", "action": "Loading the script"}
    blocked = event(gap, kinds.CSP_VIOLATION, cause="csp-blocked", fields=fields)
    return names("csp-blocked", event(0, kinds.ACTIVATION), blocked)


def log_line_at_mount(gap):
    calls = call(-2), event(-1, kinds.TOOL_CALL, "maps")
    diagnosis = diagnosed(*calls, event(0, kinds.ACTIVATION), event(gap, kinds.WIDGET_LOG, "charts"))
    return diagnosis.attempts[0].has(kinds.ACTIVATION)


def failure_at_stderr(gap):
    (finding,) = diagnosed(event(0, kinds.STDERR, "charts", text="boom"), failure(gap)).findings
    return "stderr" in finding.evidence[0].fields


def crash_at_error(gap):
    error = event(0, kinds.SERVER_ERROR, "charts", text="Error: boom", fields={"stream": "stderr"})
    return len(diagnosed(error, failure(gap, stderr="Error: boom")).findings) == 1


def timeout_at_failure(gap):
    later = "server-timeout" if gap > 0 else "second-copy-failed"
    return all(
        cause != later or severity == "note"
        for cause, severity in raised(diagnosed(failure(0), failure(gap, later)))
    )


def cancel_at_limit(gap, limit=60):
    return names("server-timeout", call(0), event(limit + gap, kinds.CANCELLED, "charts", request_id="1"))


def beacon_at_log(gap):
    return one_attempt(event(0, kinds.ACTIVATION), page(gap))


def call_at_page(gap):
    if gap > 0:
        return one_attempt(page(0), tapped_call(gap))
    return one_attempt(page(0, result_hash="r"), tapped_call(gap), tapped_reply(gap + 1))


def call_at_read(gap):
    view = ViewFacts(uri=URI, mime_type="text/html")
    read = tapped(0, tap.Reply(method=READ, id="2", number=2, uri=URI, view=view))
    (attempt,) = diagnosed(read, tapped_call(gap), tapped_reply(1)).attempts
    return "mime-unsupported" in {finding.cause for finding in attempt.findings}


def page_at_page(gap):
    second = page(gap, "q", result_hash="r" if gap > 0 else None)
    return one_attempt(tapped_call(-40), tapped_reply(-39), page(0, result_hash="r"), second)


def is_current(gap):
    mount = event(gap, kinds.ACTIVATION)
    return bool(overview_of(diagnosed(failure(0), mount)).current)


EDGES = {
    "CALL_AT_GATE": (call_at_gate, -2, 240),
    "APPROVAL": (lambda gap: call_at_gate(gap, approvalRequired=True), 900),
    "READ_AT_ATTEMPT": (read_at_attempt, -31, 31),
    "MESSAGE_AT_ATTEMPT": (lambda gap: one_attempt(call(0), event(gap, kinds.ACTIVATION)), -1, 31),
    "VIOLATION_AT_MESSAGE": (violation_at_message, -2, 31),
    "LOG_LINE_AT_MOUNT": (log_line_at_mount, 5),
    "FAILURE_AT_STDERR": (failure_at_stderr, -1, 65),
    "CRASH_AT_ERROR": (crash_at_error, 900),
    "ERROR_AT_FAILURE": (
        lambda gap: len(diagnosed(failure(0), event(gap, kinds.SERVER_ERROR, "charts")).findings) == 1,
        -31,
        5,
    ),
    "ECHO_AT_FAILURE": (lambda gap: len(diagnosed(failure(0), failure(gap)).findings) == 1, 31),
    "TIMEOUT_AT_FAILURE": (timeout_at_failure, -31, 65),
    "EXIT_AT_STOP": (
        lambda gap: not names("server-crashed", event(0, kinds.SERVER_STOP, "charts"), failure(gap)),
        0.5,
    ),
    "CANCEL_AT_LIMIT": (cancel_at_limit, -1, 5),
    "CALL_LIMIT": (lambda gap: cancel_at_limit(gap, 240), -1, 5),
    "LAUNCH_AT_LAUNCH": (
        lambda gap: len(app_launches(event(at, kinds.APP_START) for at in (0, gap))) == 1,
        5,
    ),
    "TAP_AT_LOG": (lambda gap: one_attempt(call(0), tapped_call(gap)), -2, 2),
    "BEACON_AT_LOG": (beacon_at_log, -31, 31),
    "CALL_AT_PAGE": (call_at_page, -271, 31),
    "CALL_AT_READ": (call_at_read, -271),
    "PAGE_AT_PAGE": (page_at_page, -31, 31),
    "DAY": (is_current, 24 * 3600),
}


@pytest.mark.parametrize(("name", "edge"), [(name, edge) for name in EDGES for edge in EDGES[name][1:]])
def test_a_window_ends_at_its_edge(name, edge):
    joins = EDGES[name][0]
    assert (joins(edge), joins(edge + math.copysign(0.25, edge))) == (True, False)


def test_every_edge_of_every_window_is_tested():
    rows = {name: row for name, row in vars(windows).items() if isinstance(row, windows.Window)}
    edges = {
        name: tuple(e for e in (-row.before, row.after) if 0 < abs(e) < math.inf)
        for name, row in rows.items()
    }
    assert edges == {name: EDGES.get(name, ())[1:] for name in rows}
