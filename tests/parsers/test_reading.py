"""The forms that logs come in."""

from datetime import UTC

import pytest

from renderjournal.core.sharing import shared_text
from renderjournal.parsers.claude.records import as_event, latest_records, surroundings
from renderjournal.parsers.claude.signatures import Signatures
from renderjournal.parsers.lines import MAX_RECORD_BYTES
from renderjournal.parsers.scan import scan
from renderjournal.parsers.watched import checkpoint_ends
from tests.lines import (
    CRASH,
    MOUNT,
    REJECTED,
    START,
    answer,
    append,
    call,
    client,
    events_in,
    gate,
    reply,
    server,
    shared,
    web,
)

SERVER_LOG = "mcp-server-charts.log"


def kinds(events):
    return [event.kind for event in events]


@pytest.mark.parametrize("name", ["my notes", "@scope/pkg", "tool [dev]", "s3", "debug", "Größe"])
@pytest.mark.parametrize("line", [server, shared])
def test_the_servers_name_comes_from_the_line(logs, name, line):
    (event,) = events_in(
        logs, {"renamed.txt": [line(0, 'Message from client: method="tools/call" id=2 params', name)]}
    )
    assert (event.server, event.request_id, event.time) == (name, "2", START)


def test_a_payload_of_any_key_order_gives_its_own_id_and_tool(logs):
    request = {
        "jsonrpc": "2.0",
        "params": {"arguments": {"id": 9, "name": "x"}, "name": "draw"},
        "id": "a",
        "method": "tools/call",
    }
    events = events_in(
        logs,
        {
            SERVER_LOG: [
                server(0, client(request)),
                server(1, reply({"result": {"isError": True}, "id": "a"})),
            ]
        },
    )
    assert [(e.kind, e.tool, e.cause) for e in events] == [
        ("tool_call", "draw", None),
        ("tool_result", "draw", "call-failed"),
    ]


def test_a_cut_error_reply_is_still_an_error(logs):
    cut = (
        '{"jsonrpc":"2.0","id":1,"error":{"code":-32603,"message":"boom","data":[1,...[900 '
        "chars truncated]...2]}}"
    )
    events = events_in(logs, {SERVER_LOG: [call(0), server(1, f"Message from server: {cut}")]})
    assert events[1].fields == {"code": -32603, "error": "boom"}


def test_polling_and_a_servers_own_request_are_no_reply(logs):
    lines = [
        call(0, 5),
        answer(1, 4, "error(code=-32601)"),
        server(2, reply({"method": "roots/list", "id": 5})),
        answer(3, 5),
    ]
    assert [(e.kind, e.line) for e in events_in(logs, {SERVER_LOG: lines})] == [
        ("tool_call", 1),
        ("tool_result", 4),
    ]


def test_ids_start_again_with_the_server(logs):
    lines = [call(0, 0), server(5, "Initializing server..."), answer(6, 0)]
    assert kinds(events_in(logs, {SERVER_LOG: lines})) == ["tool_call", "server_start", "server_ready"]


def test_a_reply_is_found_across_a_rotation(logs):
    assert kinds(events_in(logs, {"mcp-server-charts1.log": [call(0)], SERVER_LOG: [answer(1)]})) == [
        "tool_call",
        "tool_result",
    ]


@pytest.mark.parametrize("at", [0.4, 0.999])
def test_a_message_in_both_files_counts_once_and_a_repeat_in_one_counts_twice(logs, at):
    text = 'Message from client: method="tools/call" id=1 params'
    files = {SERVER_LOG: [server(at, text)] * 2, "mcp.log": [shared(at + 0.003, text)] * 2}
    assert kinds(events_in(logs, files)) == ["tool_call"] * 2


def test_stderr_that_quotes_the_host_is_no_event(logs):
    stderr = [
        web(1, MOUNT),
        f"{MOUNT}\n",
        shared(1, CRASH, "db"),
        f"echo {server(1, CRASH, 'other')}",
        "Server disconnected.\n",
    ]
    assert kinds(events_in(logs, {SERVER_LOG: [call(0), *stderr]})) == ["tool_call"]


def test_a_record_that_starts_mid_line_is_read_with_the_stderr_before_it(logs):
    opening = [
        server(0, "Initializing server..."),
        "2026-09-03T10:00:00.100Z [charts] [info] Using: {\n  metadata: 1\n} %o\n",
    ]
    files = {SERVER_LOG: [*opening, "first\nno newline", server(1, CRASH)], "mcp.log": [shared(0.999, CRASH)]}
    assert events_in(logs, files)[-1].fields["stderr"] == "first\nno newline"


def test_main_log_quotes_are_no_events_whatever_the_file_is_called(logs):
    lines = [
        web(0, "Starting app {", "info"),
        web(1, "saved a note: ui.domain mismatch"),
        web(2, "Failed to fetch app content"),
    ]
    assert kinds(events_in(logs, {"copy.txt": lines})) == ["app_start"]


def test_titles_and_notes_are_no_events(logs):
    files = {
        "a.txt": ["Why ui.domain mismatch on Thursday?\n\n", gate(0)],
        "b.txt": ["# ui.domain mismatch\n", f"{MOUNT}\n"],
    }
    assert kinds(events_in(logs, files)) == ["tool_approval_gate", "runtime_activation"]


@pytest.mark.parametrize("lead", ["", "index.js:41 ", "10:00:01.123 index-3f.js:41 ", "    ", "> "])
def test_a_console_line(logs, lead):
    (event,) = events_in(logs, {"paste.txt": [f"Navigated to https://claude.ai/new\r\n{lead}{REJECTED}"]})
    assert (event.text, event.time, event.line) == (REJECTED, None, 2)


def test_a_gate_keeps_unknown_keys_and_survives_a_cut(logs):
    whole, cut = events_in(logs, {"web.log": [gate(0, "a:b:draw", novel=1), gate(1)[:-12] + "\n"]})
    assert (whole.server, whole.tool, whole.fields["novel"]) == ("a:b", "draw", 1)
    assert (cut.server, cut.tool) == ("charts", "draw")


def test_a_record_over_the_limit_is_cut_with_a_notice_and_the_next_is_read(logs):
    append(logs / "web.log", web(0, REJECTED + "x" * MAX_RECORD_BYTES), web(1, MOUNT))
    result = scan([logs], UTC)
    assert [event.line for event in result.events] == [1, 2]
    assert result.notices == [f"{logs / 'web.log'}:1: a record over 16 MB was cut."]
    assert surroundings(result.events[1], result.events[1].offset)[1] == web(1, MOUNT).rstrip()


def test_the_latest_records_of_all_files_are_merged_with_their_lines(logs):
    append(logs / "main.log", *(web(at, f"entry {at} {{\n  more\n}}", "info") for at in range(0, 4000, 2)))
    append(logs / SERVER_LOG, *(server(at, "tick") + "own words\n" for at in range(1, 4000, 2)))
    records = latest_records(checkpoint_ends([str(logs)]), UTC, 3000)
    assert len(records) == 3000
    assert (records[0].text, records[0].line) == ("entry 2000 {\n  more\n}", 3001)
    assert (records[-1].text, records[-1].level, records[-1].line) == ("own words", "stderr", 4000)


def test_the_lines_around_an_event_are_found_after_a_rotation(logs):
    (event,) = events_in(
        logs, {"web.log": [web(0, "before"), web(1, f"{REJECTED}\n  more"), web(2, "after")]}
    )
    (logs / "web.log").rename(logs / "web1.log")
    append(logs / "web.log", web(3, "new"))
    before, whole, after = surroundings(event, event.offset)
    assert (before, whole, after) == (
        [web(0, "before")[:-1]],
        web(1, f"{REJECTED}\n  more")[:-1],
        [web(2, "after")[:-1]],
    )


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace(" ", "\N{NO-BREAK SPACE}"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "".join(f"\x1b[31m{line}\x1b[0m\n" for line in text.splitlines()),
        lambda text: "```\n" + "".join(f"> {line}\n" for line in text.splitlines()) + "```",
    ],
    ids=["no-break spaces", "carriage returns", "colours", "quoted"],
)
def test_a_paste_reads_like_the_log(logs, saved):
    events = events_in(logs, {"paste.txt": [saved(gate(0) + web(1, REJECTED))]})
    assert [(event.tool, event.fields.get("url"), event.time.second) for event in events] == [
        ("draw", None, 0),
        (None, "https://example.com/mcp", 1),
    ]


def test_stderr_in_the_hosts_own_form_is_no_record_and_hides_none(logs):
    lookalike = [
        server(1, "Server disconnected. retrying", "redis"),
        f'read "{server(-900, CRASH).rstrip()}"\n',
    ]
    assert kinds(
        events_in(logs, {SERVER_LOG: ["boot...", call(0), *lookalike, "no newline", answer(2)]})
    ) == ["tool_call", "tool_result"]


def test_logs_joined_into_one_paste_keep_their_errors(logs):
    parts = [
        web(0, "Launching MCP Server: charts", "info"),
        call(0.5),
        gate(0),
        web(1, "Tool draw has no UI resource"),
        call(9, 2),
        f"index.js:41 {REJECTED}\n",
    ]
    assert [event.cause for event in events_in(logs, {"report.txt": parts}) if event.cause] == [
        "view-link-missing",
        "domain-rejected",
    ]


def test_a_console_beside_a_log_of_a_like_name_is_still_a_console(logs):
    assert len(events_in(logs, {"paste1.log": [gate(0)], "paste.log": ["ui.domain mismatch\n"]})) == 2


def test_the_same_line_on_both_sides_of_a_rotation_counts_twice_but_in_a_copy_once(logs, tmp_path):
    older = [gate(0), web(1, MOUNT)]
    rotated = events_in(logs, {"claude.ai-web1.log": older, "claude.ai-web.log": [web(1, MOUNT)]})
    assert kinds(rotated).count("runtime_activation") == 2
    (tmp_path / "copied").mkdir()
    assert len(events_in(tmp_path / "copied", {"claude.ai-web1.log": older, "claude.ai-web.log": older})) == 2


def test_a_reply_that_only_mcp_log_has_is_still_read(logs):
    request, result = (
        'Message from client: method="tools/call" id=1 params',
        "Message from server: id=1 result",
    )
    files = {SERVER_LOG: [server(0, request)], "mcp.log": [shared(0.001, request), shared(1, result)]}
    assert kinds(events_in(logs, files)) == ["tool_call", "tool_result"]


def test_a_message_at_the_end_of_a_record_of_many_lines_is_found(logs):
    record = web(0, "Error:\n" + "  at frame\n" * 100_000 + "  ui.domain mismatch")
    (event,) = events_in(logs, {"claude.ai-web.log": [record]})
    assert (event.cause, event.line) == ("domain-mismatch", 1)


def test_a_record_is_shared_by_its_known_words_or_its_method_alone(logs):
    request = {"method": "prompts/get", "params": {"name": "SECRET"}, "id": 4}
    append(logs / SERVER_LOG, server(0, client(request)), "SECRET\n", server(1, CRASH), server(2, "SECRET"))
    append(logs / "claude.ai-web.log", web(3, MOUNT))
    records = latest_records(checkpoint_ends([str(logs)]), UTC, 10)
    assert [shared_text(as_event(record, Signatures())).partition(",")[0] for record in records] == [
        "prompts/get id=4",
        "[withheld: stderr",
        CRASH.partition(",")[0],
        "[withheld: log line",
        MOUNT,
    ]
