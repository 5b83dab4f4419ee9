"""The Live page never sounds calm where it is blind, and shows the tap beside the logs."""

import subprocess
import sys
from datetime import timedelta

import msgspec

from renderjournal.parsers import tap_format
from tests.conftest import COMMAND
from tests.lines import CRASH, MOUNT, REJECTED, START, answer, append, call, gate, server, web

WEB = "claude.ai-web.log"
SERVER = "mcp-server-charts.log"
VIEW = "ui://charts/view"
SHOWN = {
    "confirmed": True,
    "result_hash": "r",
    "picture": tap_format.PageReading(changed=True, shows_data=True),
    "has_content": True,
    "in_view": True,
}


def tapped_call(folder, at, number, report, experiments=()):
    """What a tap writes for one call, and the report of its widget."""

    def line(kind, delay, **fields):
        time = START + timedelta(seconds=at + delay)
        made = kind(time=time, tap="t1", server="charts", experiments=experiments, **fields)
        return msgspec.json.encode(made).decode() + "\n"

    request = {"method": "tools/call", "id": str(number), "number": number, "tool": "draw"}
    report = {**report, "experiments": list(experiments)}
    seen = tap_format.BeaconReport(
        page=f"p{number}", uri=VIEW, page_hash="h", age=2000, settled=True, width=600, height=300, **report
    )
    append(
        folder / "tap-20260903T100000000000Z-1.jsonl",
        line(tap_format.Request, 0, **request),
        line(tap_format.Reply, 0.1, **request, size=40, result_hash="r"),
        line(tap_format.Beacon, 3, method="resources/read", id=f"b{number}", report=seen),
    )


def row_of(ui, start):
    return next(row for row in ui.text.splitlines() if row.startswith(f"│ {start}"))


async def test_the_tap_has_its_own_ladder_and_an_experiment_is_named(tui, logs):
    append(logs / WEB, gate(0), web(1, MOUNT))
    async with tui((80, 24)) as ui:
        await ui.sees("MOUNTED", "renderjournal tap")
        tapped_call(logs, 0, 1, {})
        await ui.sees("FAILED", "Fix for handshake-missing", "tap report")
        assert "· handshake" in row_of(ui, "logs ")
        assert "✗ handshake" in row_of(ui, "tap  ")
        tapped_call(logs, 100, 2, SHOWN, experiments=("handshake",))
        await ui.sees("SHOWN", "under --try handshake", "✓ visible", "Next: With the handshake finished")
        await ui.press("a")
        await ui.sees("✓✓ --try handshake")
        assert len(ui.app.screen.attempts.items) == 2


async def test_the_exception_that_a_fix_points_at_is_on_the_screen(tui, logs):
    tapped_call(logs, 0, 1, SHOWN | {"errors": [("TypeError: rows is undefined", 7)]})
    async with tui() as ui:
        await ui.sees("Fix for script-error", "TypeError: rows is undefined")


async def test_the_status_line_says_whether_a_tap_runs_and_has_heard_the_host(tui, logs):
    server = [sys.executable, "-c", "import sys; sys.stdin.read()"]
    tap = [*COMMAND, "tap", "--name", "charts", "--out", logs, "--", *server]
    async with tui() as ui:
        with subprocess.Popen(tap, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:  # noqa: ASYNC220
            process.stdin.write(b'{"jsonrpc":"2.0","id":1,"method":"tools/list"}\n')
            process.stdin.flush()
            await ui.sees("Tap charts: running, last heard the host just now")
        await ui.sees("Tap charts: not running")


async def test_a_missing_web_log_is_said_until_one_appears(tui, logs):
    append(logs / SERVER, call(0), answer(1))
    async with tui() as ui:
        await ui.sees("not the whole picture", "no web log")
        append(logs / WEB, web(2, MOUNT))
        await ui.sees("MOUNTED", "no error followed")
        assert "whole picture" not in ui.text


async def test_a_truncated_log_is_said(tui, logs):
    append(logs / WEB, gate(0), web(1, MOUNT))
    async with tui() as ui:
        await ui.sees("MOUNTED")
        (logs / WEB).write_bytes(b"")
        await ui.sees(f"{WEB} was truncated, so lines may be lost")


async def test_text_that_is_not_a_log_is_said(tui, logs):
    append(logs / "notes.log", "Nothing here is a log line.\n")
    async with tui() as ui:
        await ui.sees("no line of notes.log is a known log")


async def test_errors_that_no_cause_explains_are_quoted(tui, logs):
    append(logs / WEB, gate(0), web(1, MOUNT), web(2, "Uncaught TypeError: gizmo is not a function", "error"))
    async with tui((80, 24)) as ui:
        await ui.sees("could not be placed", f"{WEB}:3  Uncaught TypeError: gizmo")
        append(logs / SERVER, server(200, "The flux is low").replace("[info]", "[error]"))
        await ui.sees(f"{SERVER}:1  The flux is low")
        await ui.press("o")
        await ui.sees("Overview", "unexplained-error", "The flux is low", "gizmo")


async def test_a_call_becomes_stuck_with_no_further_line(tui, logs):
    append(logs / WEB, gate(0))
    async with tui() as ui:
        append(
            logs / SERVER,
            call(0),
        )
        await ui.sees("has no reply yet")
        append(logs / WEB, gate(29, "web_search"))
        await ui.sees("STUCK", "never answered")


async def test_a_server_that_died_after_the_attempt_leads(tui, logs):
    append(logs / WEB, gate(0), web(1, MOUNT))
    async with tui() as ui:
        append(logs / SERVER, server(99, "Initializing server..."), "KeyError: PORT\n", server(100, CRASH))
        await ui.sees("MOUNTED", "charts: The server process exited", "Fix for server-crashed")
        assert "KeyError: PORT" in row_of(ui, SERVER)


async def test_a_chatty_server_does_not_push_out_the_failure(tui, logs):
    append(logs / WEB, gate(0), web(1, REJECTED))
    append(
        logs / "main.log", *(web(2 + at // 10, "Launching MCP Server: other", "info") for at in range(3100))
    )
    async with tui() as ui:
        await ui.sees("FAILED  charts:draw")
        assert len(ui.app.session.events) > 3100


async def test_a_console_that_is_saved_while_watching_needs_no_last_newline(tui, logs):
    async with tui() as ui:
        append(logs / "console.log", REJECTED)
        await ui.sees("Fix for domain-rejected")


async def test_columns_stay_aligned_whatever_the_dates_and_names(tui, logs):
    today = gate(9, "s:t").replace(f"{START:%Y-%m-%d}", f"{START.today():%Y-%m-%d}")
    append(logs / WEB, gate(0, "漢字:draw"), gate(1, f"{'long' * 20}:draw"), today)
    async with tui((80, 24)) as ui:
        await ui.sees("s:t", "long…")
        rows = [row for row in ui.text.splitlines() if "no approval" in row]
        assert len(rows) == 3
        assert len({(row.index("gate"), row.index("no approval")) for row in rows}) == 1
