"""Whatever was not read is a gap, and nothing else is."""

import gzip
import shutil
from datetime import UTC

import pytest

from renderjournal.core.witnesses import Gap
from renderjournal.parsers.claude.signatures import Signatures
from renderjournal.parsers.lines import MAX_RECORD_BYTES
from renderjournal.parsers.scan import scan
from renderjournal.parsers.tail import EventTail
from renderjournal.parsers.watched import checkpoint_ends
from tests.lines import MOUNT, REJECTED, append, call, gate, web

WEB = "claude.ai-web.log"


def reasons(result):
    return [gap.reason for gap in result.gaps]


def truncate(log):
    log.write_bytes(b"")


def regrow(log):
    log.write_bytes((web(5, MOUNT) * 9).encode())


def compress(log):
    packed = log.with_name(f"{log.name}.1.gz")
    packed.write_bytes(gzip.compress(log.read_bytes()))
    append(log.with_name("new.tmp"), web(5, MOUNT))
    log.with_name("new.tmp").replace(log)


def rotate(log):
    log.replace(log.with_name("claude.ai-web1.log"))
    append(log, web(5, MOUNT))


def copy_and_truncate(log):
    shutil.copy(log, log.with_name("claude.ai-web1.log"))
    append(log, web(2, "written after the copy, and so lost"))
    truncate(log)


@pytest.mark.parametrize("is_polled", [False, True], ids=["a render test", "a live tail"])
@pytest.mark.parametrize(
    ("happen", "reason"),
    [
        (truncate, "truncated"),
        (regrow, "truncated"),
        (lambda log: log.unlink(), "deleted"),
        (compress, "rotated-away"),
        (rotate, None),
        (copy_and_truncate, "truncated"),
    ],
)
def test_a_tail_has_a_gap_exactly_when_it_lost_lines(logs, happen, reason, is_polled):
    append(logs / "claude.ai-web1.log", web(-99, "the oldest archive, which a rotation replaces"))
    append(logs / WEB, gate(0))
    tail = EventTail([str(logs)], checkpoint_ends([str(logs)]), UTC, Signatures(), lambda notice: None)
    if is_polled:
        tail.poll()
    append(logs / WEB, web(1, REJECTED))
    happen(logs / WEB)
    causes = [event.cause for event in tail.drain()]
    assert tail.gaps == ([Gap(reason, str(logs / WEB))] if reason else [])
    assert ("domain-rejected" in causes) == (happen in (rotate, copy_and_truncate))


def test_a_scan_lists_each_file_that_it_could_not_read_whole(logs):
    append(logs / WEB, web(0, "x" * MAX_RECORD_BYTES))
    append(logs / "notes.txt", "nothing known\n")
    append(logs / "main.log")
    (logs / "mcp.log.gz").write_bytes(gzip.compress(call(0).encode())[:-9])
    assert set(scan([logs, logs / "missing.log"], UTC).gaps) == {
        Gap("cut", str(logs / WEB)),
        Gap("unrecognised", str(logs / "notes.txt")),
        Gap("unreadable", str(logs / "mcp.log.gz")),
        Gap("unreadable", str(logs / "missing.log")),
    }


@pytest.mark.parametrize(
    ("name", "text", "gaps"),
    [
        ("main.log", web(0, MOUNT), ["no-web-log"]),
        ("renamed.txt", web(0, "Starting app {", "info") + web(1, "trouble", "error"), ["no-web-log"]),
        (WEB, "", []),
        ("renamed.txt", web(0, MOUNT), []),
        ("console.txt", "index.js:41 hello\n", []),
        ("console.txt", "ResizeObserver loop completed\n", []),
    ],
)
def test_the_web_log_is_missing_unless_some_text_is_the_pages(logs, name, text, gaps):
    append(logs / "mcp-server-charts.log", call(0))
    append(logs / name, text)
    assert reasons(scan([logs], UTC)) == gaps
