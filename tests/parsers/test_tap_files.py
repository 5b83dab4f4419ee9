"""The tap's files are listed, scanned and tailed like Claude's logs."""

from datetime import UTC

import msgspec
import pytest

from renderjournal.parsers.claude.records import latest_records
from renderjournal.parsers.claude.signatures import Signatures
from renderjournal.parsers.scan import scan
from renderjournal.parsers.tail import EventTail
from renderjournal.parsers.tap_format import Request
from renderjournal.parsers.watched import checkpoint_ends
from tests.lines import START, append, call, events_in

REQUEST = Request(time=START, tap="run1", server="charts", method="tools/call", id="1", number=1)
LINE = msgspec.json.encode(REQUEST).decode() + "\n"


@pytest.mark.parametrize("name", ["tap-run1.jsonl", "renamed.txt"])
def test_a_call_that_two_taps_and_claude_saw_is_kept_three_times(logs, name):
    events = events_in(logs, {name: [LINE], "tap-run2.jsonl": [LINE], "mcp-server-charts.log": [call(0)]})
    assert sorted((event.witness, event.kind, event.line) for event in events) == [
        ("logs", "tool_call", 1),
        ("tap", "tool_call", 1),
        ("tap", "tool_call", 1),
    ]


def test_a_tap_file_is_followed_sought_and_listed_with_its_times(logs):
    append(logs / "tap-run1.jsonl", LINE)
    tail = EventTail([str(logs)], checkpoint_ends([str(logs)]), UTC, Signatures(), print)
    append(logs / "tap-run1.jsonl", LINE)
    assert ([event.line for event in tail.drain()], tail.gaps) == ([2], [])
    assert len(scan([logs], UTC, since=START).events) == 2
    assert [record.time for record in latest_records(checkpoint_ends([str(logs)]), UTC, 9)] == [START] * 2
