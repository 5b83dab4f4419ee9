"""What a server's log says of its life, beside its traffic."""

import pytest

from renderjournal.parsers.lines import CHUNK_BYTES
from tests.lines import CRASH, answer, events_in, server, shared, web

OWN = "mcp-server-charts.log"
START, CLOSED = "Initializing server...", "Server transport closed"
SPAWNED = "Server started and connected successfully"
LAUNCH = """\
2026-09-03T10:00:00.100Z [charts] [info] Using MCP server command: C:\\My Tools\\npx.cmd with args and path: {
  metadata: {
    args: [ '--token', 'secret', [length]: 2 ],
    paths: [
      'C:\\\\Windows',
      "/Users/o'neil/bin",
      [length]: 2
    ]
  }
} %o
"""


def causes(logs, *lines):
    return [(event.cause, event.severity) for event in events_in(logs, {OWN: lines}) if event.cause]


@pytest.mark.parametrize(
    ("lines", "has_crashed"),
    [
        ([server(0, START), server(0.1, SPAWNED)], True),
        ([server(0, 'Message from client: method="initialize" id=0 params')], True),
        ([server(0, SPAWNED), answer(0.1, 0)], False),
        ([server(0, SPAWNED), server(0.1, "Client transport closed")], False),
        ([server(0, "Shutting down server..."), server(0.1, START), server(0.2, SPAWNED)], False),
        ([server(0, START)], False),
    ],
    ids=[
        "spawned",
        "asked to initialize",
        "answered",
        "asked to close",
        "the old process",
        "not yet spawned",
    ],
)
def test_a_close_is_a_crash_only_unasked_and_before_the_handshake(logs, lines, has_crashed):
    assert causes(logs, *lines, server(0.3, CLOSED)) == [("server-crashed", None)] * has_crashed


@pytest.mark.parametrize("lines_in_first_chunk", [None, 1, 5])
def test_a_launch_gives_the_path_that_was_searched(logs, lines_in_first_chunk):
    before = ""
    if lines_in_first_chunk:
        taken = len("".join(LAUNCH.splitlines(keepends=True)[:lines_in_first_chunk]))
        before = server(0, "x" * (CHUNK_BYTES - taken - len(server(0, ""))))
    (event,) = events_in(logs, {OWN: [before, LAUNCH]})
    assert event.fields == {
        "command": "C:\\My Tools\\npx.cmd",
        "paths": ["C:\\Windows", "/Users/o'neil/bin"],
    }


def test_an_unknown_error_counts_once_and_only_by_its_level(logs):
    files = {
        OWN: [server(0, "odd").replace("[info]", "[error]"), server(1, "not an [error] at all")],
        "mcp.log": [shared(0.002, "odd").replace("[info]", "[error]")],
        "main.log": [web(0, "the app's own trouble", "error")],
    }
    assert [(e.kind, e.server, e.text) for e in events_in(logs, files)] == [("server_error", "charts", "odd")]


@pytest.mark.parametrize(
    ("stderr", "is_error"),
    [
        ("ValueError: no rows", True),
        ("2026-09-03 12:00:00,123 - db - ERROR - no rows", True),
        ("\x1b[31mpanic: no rows\x1b[0m", True),
        ("npm warn tar TAR_ENTRY_ERROR UNKNOWN: unknown error", False),
        ("INFO started, 0 errors", False),
    ],
)
def test_stderr_that_declares_an_error_is_only_a_note(logs, stderr, is_error):
    assert causes(logs, server(0, START), f"{stderr}\n") == [("unexplained-error", "note")] * is_error


def test_a_missing_command_is_a_failed_start_only_before_the_server_answers(logs):
    missing = "env: node: No such file or directory\n"
    lines = [server(0, START), missing, server(1, CRASH), server(9, START), answer(10, 0), missing]
    assert [cause for cause, _ in causes(logs, *lines)] == ["server-start-failed", "server-crashed"]


@pytest.mark.parametrize(
    ("listing", "names"),
    [
        ("{ invalidServers: [ 'my notes', [length]: 1 ] }", ["my notes"]),
        ("{\n  invalidServers: [\n    'a',\n    'b'\n  ]\n}", ["a", "b"]),
        ('{"invalidServers":["a","b"]}', ["a", "b"]),
        ("a, b", ["a", "b"]),
        ("and then I gave up", []),
    ],
)
def test_skipped_config_entries_are_named(logs, listing, names):
    (event,) = events_in(
        logs, {"main.log": [web(0, f"Skipped invalid MCP server config entries: {listing}")]}
    )
    assert event.fields["servers"] == names


def test_stderr_in_the_form_of_another_servers_record_names_no_server(logs):
    lines = [server(0, START), "2026-01-01T00:00:00.000Z [db] [info] up\n", "ValueError: no rows\n"]
    start, error = events_in(logs, {OWN: lines})
    assert (error.server, error.time) == ("charts", start.time)
