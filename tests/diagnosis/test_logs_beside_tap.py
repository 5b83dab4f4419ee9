"""A tap's file and Claude's logs of the same session, read together. Both are reconstructions."""

from datetime import timedelta

import msgspec
import pytest

from renderjournal.core.witnesses import Gap
from renderjournal.parsers import tap_format as tap
from renderjournal.parsers.replies import CALL, READ, ViewFacts
from renderjournal.workflows.views.overview import overview_of
from tests.lines import MOUNT, REJECTED, START, answer, append, call, diagnosis_of, gate, read, web

VIEW = "ui://charts/view"
EARLY = "[ext-apps] AppBridge received 'resources/read' before ui/notifications/initialized."
DRAWN = {
    "asked": True,
    "answer": "accepted",
    "confirmed": True,
    "result_hash": "abc",
    "picture": tap.PageReading(changed=True, shows_data=True),
    "has_content": True,
    "in_view": True,
    "width": 600,
    "height": 200,
}


def write_tap(folder, seen):
    view = ViewFacts(uri=VIEW, mime_type="text/html;profile=mcp-app", page_hash="1", has_beacon=True)
    reading = {"method": READ, "id": "2", "number": 2, "uri": VIEW}
    calling = {"method": CALL, "id": "1", "number": 1, "tool": "draw"}
    report = tap.BeaconReport(page="p", uri=VIEW, page_hash="1", age=6000, settled=True, **seen)
    lines = {
        0.201: tap.Request(**calling, uri=VIEW),
        0.301: tap.Request(**reading),
        0.399: tap.Reply(**calling, keys=("content",), result_hash="abc"),
        0.499: tap.Reply(**reading, view=view),
        7.001: tap.Beacon(method=CALL, id="3", report=report),
    }
    for at, line in lines.items():
        line.time, line.tap, line.server = START + timedelta(seconds=at), "t1", "node"
        append(folder / "tap-1.jsonl", msgspec.json.encode(line).decode() + "\n")


TRAFFIC = [call(0.2), read(0.3), answer(0.4), answer(0.5, 2), call(7, 3), answer(7.01, 3)]


def test_only_the_tap_shows_a_widget(logs):
    write_tap(logs, DRAWN)
    (attempt,) = diagnosis_of(logs, [gate(0), web(1, MOUNT)], TRAFFIC).attempts
    assert (attempt.name, attempt.verdict) == ("charts:draw", "shown")
    assert {name: ladder["visible"] for name, ladder in attempt.ladders.items()} == {
        "logs": "unknown",
        "tap": "passed",
    }


@pytest.mark.parametrize(
    ("seen", "message", "found"),
    [({}, EARLY, ("handshake-missing", "tap")), (DRAWN, REJECTED, ("domain-rejected", "logs"))],
)
def test_either_witness_can_fail_the_attempt(logs, seen, message, found):
    write_tap(logs, seen)
    diagnosis = diagnosis_of(logs, [gate(0), web(1, MOUNT), web(3, message)], TRAFFIC)
    assert [attempt.verdict for attempt in diagnosis.attempts] == ["failed"]
    assert [(each.cause, each.witness, each.server) for each in diagnosis.findings] == [(*found, "charts")]


def test_a_beacons_report_makes_up_for_a_missing_web_log(logs):
    write_tap(logs, DRAWN)
    overview = overview_of(diagnosis_of(logs), [Gap("no-web-log")])
    assert (overview.gaps, overview.headline.startswith("The tap saw")) == ([], True)
