import shutil
import tempfile
import threading
from datetime import UTC
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from renderjournal.parsers.claude.signatures import Signatures
from renderjournal.parsers.files import open_log
from renderjournal.parsers.scan import scan
from renderjournal.parsers.tail import NO_FILE_EVENTS, EventTail, ticks
from renderjournal.parsers.watched import checkpoint_ends
from tests.lines import CRASH, MOUNT, REJECTED, answer, append, call, gate, read, server, shared, web

SIGNATURES = Signatures()


def tail_of(*paths, notify=lambda notice: None):
    paths = list(map(str, paths))
    return EventTail(paths, checkpoint_ends(paths), UTC, SIGNATURES, notify)


def tools(events):
    return [event.tool for event in events]


def rotate(path):
    for age in range(60, 0, -1):
        older = path.with_name(f"{path.name}.{age}")
        if older.exists():
            older.rename(path.with_name(f"{path.name}.{age + 1}"))
    if path.exists():
        path.rename(path.with_name(f"{path.name}.1"))


def both(at, text):
    return {"mcp-server-charts.log": server(at, text), "mcp.log": shared(at + 0.002, text)}


RECORDS = [
    lambda at: {"web.log": gate(at, "Größe:zeige") * 2},
    lambda at: {"web.log": web(at, MOUNT)},
    lambda at: {"web.log": web(at, f'{REJECTED}\nError: Invalid ui.domain format: expected "x", got "y".')},
    lambda at: {"web.log": web(at, "Uncaught Error:\n  at render\n  ui.domain mismatch")},
    lambda at: {"web.log": web(at, "ResizeObserver loop").replace("\n", "\r\n")},
    lambda at: both(at, 'Message from client: method="tools/call" id=1 params'),
    lambda at: both(at, "Message from server: id=1 error(code=-32603)"),
    lambda at: both(at, "Initializing server..."),
    lambda at: both(at, CRASH),
    lambda at: {"mcp-server-charts.log": server(at, "tick") + f"stderr quotes {MOUNT}\n"},
]


def facts(events):
    """Without what depends on which of two copies won."""
    return sorted(
        (int(e.seconds), e.kind, e.cause or "", e.tool or "", e.text, repr(sorted(e.fields.items())))
        for e in events
    )


@settings(max_examples=150)
@given(st.lists(st.sampled_from(RECORDS), min_size=1, max_size=12), st.randoms(use_true_random=True))
def test_any_split_into_appends_and_rotations_gives_the_events_of_one_scan(records, chance):
    with tempfile.TemporaryDirectory() as folder:
        whole, live = Path(folder, "whole"), Path(folder, "live")
        whole.mkdir()
        live.mkdir()
        for at, record in enumerate(records):
            for name, text in record(at).items():
                append(whole / name, text)
        unwritten = {path.name: path.read_bytes() for path in sorted(whole.iterdir())}
        tail, events, rotations = tail_of(live), [], 0
        while unwritten:
            name = chance.choice(list(unwritten))
            size = chance.choice([1, 7, 40, 90, 400, unwritten[name].find(b"\n") + 1])
            with open(live / name, "ab") as file:
                file.write(unwritten[name][:size])
            unwritten = {
                key: rest for key, data in unwritten.items() if (rest := data[size:] if key == name else data)
            }
            if chance.random() < 0.15 and rotations < 50:
                rotations += 1
                rotate(live / name)
            if chance.random() < 0.6:
                events += tail.poll()
        assert facts(events + tail.drain()) == facts(scan([whole], UTC).events)


def test_a_tail_starts_at_the_end_with_true_lines_and_open_requests(logs):
    log = logs / "mcp-server-charts.log"
    append(log, server(0, "filler") * 5000, call(1), read(2)[:30])
    tail = tail_of(logs)
    append(log, read(2)[30:], answer(3))
    assert [(event.kind, event.line) for event in tail.poll()] == [
        ("resource_read", 5002),
        ("tool_result", 5003),
    ]
    assert tail.poll() == []


def test_an_event_is_out_at_its_first_line_and_a_late_line_amends_it(logs):
    tail = tail_of(logs)
    append(logs / "web.log", web(0, REJECTED))
    (event,) = tail.poll()
    assert event.cause == "domain-rejected"
    append(logs / "web.log", "Error: ui.domain mismatch\n")
    assert (tail.poll(), event.cause, tail.amendments) == ([], "domain-mismatch", 1)


def test_a_named_file_is_finished_under_its_new_name(logs):
    log, notices = logs / "main.log", []
    append(log, gate(0, "s:old"))
    tail = tail_of(log, notify=notices.append)
    append(log, gate(1, "s:a"))
    log.rename(logs / "main1.log")
    append(log, gate(2, "s:b"))
    assert tools(tail.poll()) == ["a", "b"]
    assert notices == ["main.log rotated to main1.log."]


@pytest.mark.parametrize("lines_after", [1, 5])
def test_truncation_is_noticed_even_when_the_file_has_outgrown_the_old_offset(logs, lines_after):
    log = logs / "web.log"
    append(log, web(0, "the same first line"), gate(1, "s:old"), gate(2, "s:old"))
    tail = tail_of(logs)
    tail.poll()
    log.write_bytes((web(0, "the same first line") + gate(3, "s:new") * lines_after).encode())
    assert tools(tail.poll()) == ["new"] * lines_after


def test_copy_and_truncate_loses_and_repeats_nothing(logs):
    log = logs / "web.log"
    append(log, gate(0, "s:old"))
    tail = tail_of(logs)
    append(log, gate(1, "s:a"))
    shutil.copy(log, logs / "web1.log")
    log.write_bytes(gate(2, "s:b").encode())
    assert tools(tail.poll()) == ["a", "b"]


@pytest.mark.parametrize("file_events", ["on", "off"])
def test_a_folder_that_appears_later_and_a_writer_that_holds_its_file(tmp_path, monkeypatch, file_events):
    monkeypatch.setenv(NO_FILE_EVENTS, "1" if file_events == "off" else "")
    folder, stop, seen = tmp_path / "later", threading.Event(), []
    tail, guard = tail_of(folder), threading.Timer(30, stop.set)
    guard.start()
    loop = ticks(tail.tailer, stop)
    next(loop)
    tail.poll()
    folder.mkdir()
    with open(folder / "web.log", "ab", buffering=0) as held:
        held.write(gate(0, "s:t0").encode())
        for _ in loop:
            if new := tools(tail.poll()):
                seen += new
                held.write(gate(len(seen), f"s:t{len(seen)}").encode())
            if len(seen) == 3:
                stop.set()
    guard.cancel()
    assert seen == ["t0", "t1", "t2"]


def test_a_copy_that_is_seen_before_the_truncation_replays_nothing(logs):
    append(logs / "web.log", gate(0, "s:old"))
    tail = tail_of(logs)
    append(logs / "web.log", gate(1, "s:a"))
    events = tail.poll()
    shutil.copy(logs / "web.log", logs / "web1.log")
    events += tail.poll()
    (logs / "web.log").write_bytes(gate(2, "s:b").encode())
    assert tools(events + tail.poll()) == ["a", "b"]


def test_a_server_whose_name_ends_in_a_digit_rotates_and_is_no_rotation_of_another(logs):
    own, other = logs / "mcp-server-s3.log", logs / "mcp-server-s35.log"
    tail = tail_of(own)
    append(other, call(0, name="s35"))
    append(own, call(1, name="s3"))
    own.rename(logs / "mcp-server-s31.log")
    append(own, answer(2, name="s3"))
    assert [(event.kind, event.server) for event in tail.poll()] == [
        ("tool_call", "s3"),
        ("tool_result", "s3"),
    ]


def test_a_log_can_be_rotated_and_deleted_while_we_have_it_open(logs):
    append(logs / "main.log", gate(0))
    with open_log(str(logs / "main.log")) as file:
        (logs / "main.log").rename(logs / "main1.log")
        (logs / "main1.log").unlink()
        assert file.read() == gate(0).encode()


def test_no_rotation_fails_beside_a_tail_and_no_line_is_lost(logs):
    log, stop, seen = logs / "claude.ai-web.log", threading.Event(), []
    append(log, gate(0, "s:old"))
    tail = tail_of(logs)

    def follow():
        while not stop.is_set():
            seen.extend(tail.poll())

    follower = threading.Thread(target=follow)
    follower.start()
    try:
        for number in range(1, 41):
            append(log, web(number, "filler") * 500, gate(number, f"s:t{number}"))
            log.rename(logs / f"claude.ai-web.log.{100 - number}")
    finally:
        stop.set()
        follower.join()
    assert sorted(tools(seen + tail.drain())) == sorted(f"t{number}" for number in range(1, 41))
    assert tail.gaps == []


def test_an_unfinished_line_can_be_seen_without_being_taken(logs):
    tail = tail_of(logs)
    append(logs / "claude.ai-web.log", gate(0).rstrip())
    assert (tail.poll(), tools(tail.unfinished())) == ([], ["draw"])
    append(logs / "claude.ai-web.log", "\n")
    assert (tools(tail.poll()), tail.unfinished()) == (["draw"], [])


def test_a_file_in_utf_16_is_followed_from_its_end(logs):
    log = logs / "claude.ai-web.log"
    log.write_bytes(gate(0, "s:old").encode("utf-16"))
    tail = tail_of(logs)
    with open(log, "ab") as file:
        file.write(gate(1, "s:größe").encode("utf-16-le"))
    assert [(event.tool, event.line) for event in tail.poll()] == [("größe", 2)]
