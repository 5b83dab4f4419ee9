"""How events are joined into attempts."""

import pytest

from tests.lines import CRASH, MOUNT, REJECTED, answer, call, client, diagnosis_of, gate, read, server, web


def outline(diagnosis):
    return [(attempt.name, attempt.verdict) for attempt in diagnosis.attempts]


def test_a_whole_local_attempt_passes_only_what_the_logs_speak_for(logs):
    traffic = [call(0.4), read(0.5), answer(0.6, 2, "result"), answer(0.7)]
    (attempt,) = diagnosis_of(logs, [gate(0), web(1, MOUNT)], traffic).attempts
    assert [stage for stage, state in attempt.stages.items() if state == "passed"] == [
        "server",
        "approval",
        "call",
        "view",
        "mount",
    ]
    assert set(attempt.stages.values()) == {"passed", "unknown"}


def test_calls_take_the_oldest_gate_of_their_server(logs):
    first, other, second = diagnosis_of(
        logs, [gate(0, "Charts:a"), gate(1, "maps:b"), gate(2, "Charts:c")], [call(3), call(4, 2)]
    ).attempts
    assert (first.events[1].request_id, other.called, second.events[1].request_id) == ("1", False, "2")


def test_a_gate_stamped_just_after_its_call_is_the_same_attempt(logs):
    assert outline(diagnosis_of(logs, [gate(1)], [call(0.99)])) == [("charts:draw", "no-mount-seen")]


@pytest.mark.parametrize(
    ("approval", "later", "attempts"), [(False, 30, 1), (False, 33, 2), (True, 890, 1), (True, 910, 2)]
)
def test_how_long_a_gate_waits_for_its_mount(logs, approval, later, attempts):
    assert len(diagnosis_of(logs, [gate(0, approval=approval), web(later, MOUNT)]).attempts) == attempts


def test_an_unanswered_prompt_is_waiting_and_no_failure(logs):
    (attempt,) = diagnosis_of(logs, [gate(0, approval=True)]).attempts
    assert (attempt.awaiting_approval, attempt.stages["approval"]) == (True, "unknown")


def test_a_whole_second_mount_may_follow_a_call_of_that_second(logs):
    assert outline(diagnosis_of(logs, [web(0, MOUNT)], [call(0.4)])) == [("charts", "mounted")]


def test_a_mount_does_not_join_a_gate_logged_after_it(logs):
    page = [gate(0, "s:a"), web(1, MOUNT), gate(1, "s:b")]
    assert outline(diagnosis_of(logs, page)) == [("s:a", "mounted"), ("s:b", "no-mount-seen")]


def test_a_slow_call_keeps_its_attempt_open(logs):
    assert outline(diagnosis_of(logs, [gate(0), web(101, MOUNT)], [call(0.4), answer(100)])) == [
        ("charts:draw", "mounted")
    ]


def test_the_output_says_when_another_attempt_is_as_likely(logs):
    _, second = diagnosis_of(logs, [gate(0, "s:a"), gate(1, "s:b"), web(2, MOUNT)]).attempts
    assert "joined by time" in second.join_note()
    assert "as well belong to s:a" in second.join_note()


def test_a_remote_call_in_the_main_log_is_the_gates_call(logs):
    main = [web(0, "Making remote MCP tool call: draw", "info"), web(1, "Remote tool call succeeded", "info")]
    (attempt,) = diagnosis_of(logs, [gate(0, "Remote:draw", approval=True)], main=main).attempts
    assert (attempt.name, attempt.stages["call"]) == ("Remote:draw", "passed")


def test_a_read_joins_the_nearest_attempt_even_a_later_one(logs):
    first, second = diagnosis_of(logs, [gate(0, "charts:a"), gate(21, "charts:b")], [read(20.5)]).attempts
    assert (first.involves_widget, second.involves_widget) == (False, True)


@pytest.mark.parametrize(("at", "uri"), [(100, "ui://a/b"), (1, "file:///notes.md")])
def test_a_failed_read_of_no_attempt_is_a_warning(logs, at, uri):
    request = server(at, client({"method": "resources/read", "params": {"uri": uri}, "id": 2}))
    diagnosis = diagnosis_of(logs, [gate(0)], [request, answer(at + 1, 2, "error(code=-32002)")])
    assert outline(diagnosis) == [("charts:draw", "no-mount-seen")]
    assert [(each.cause, each.severity) for each in diagnosis.findings] == [
        ("resource-read-failed", "warning")
    ]


def test_a_crash_fails_only_the_call_that_it_leaves_unanswered(logs):
    traffic = [call(0), answer(1), call(60, 2), server(61, CRASH), server(61, "Server disconnected.")]
    diagnosis = diagnosis_of(logs, traffic=traffic)
    assert [attempt.verdict for attempt in diagnosis.attempts] == ["no-mount-seen", "failed"]
    assert [len(finding.evidence) for finding in diagnosis.findings] == [2]


def test_a_timeout_fails_its_own_call_and_explains_the_disconnect(logs):
    cancel = {
        "jsonrpc": "2.0",
        "method": "notifications/cancelled",
        "params": {"requestId": 1, "reason": "MCP error -32001: Request timed out"},
    }
    diagnosis = diagnosis_of(
        logs, traffic=[call(0), call(1, 2), answer(2, 2), server(60, client(cancel)), server(60.1, CRASH)]
    )
    assert [attempt.verdict for attempt in diagnosis.attempts] == ["failed", "no-mount-seen"]
    assert [finding.cause for finding in diagnosis.findings] == ["server-timeout"]


def test_choosing_a_server_drops_the_others_with_their_mounts(logs):
    page = [gate(0, "maps:a"), web(1, REJECTED), gate(100), web(101, MOUNT), gate(200, "bash_tool")]
    diagnosis = diagnosis_of(logs, page, chosen="Charts")
    assert (outline(diagnosis), diagnosis.findings, len(diagnosis.events)) == (
        [("charts:draw", "mounted")],
        [],
        2,
    )


def test_a_call_in_flight_keeps_its_mount(logs):
    assert outline(diagnosis_of(logs, [gate(0), web(40, MOUNT)], [call(0.4), answer(45)])) == [
        ("charts:draw", "mounted")
    ]


def test_a_prompt_left_unanswered_does_not_take_a_later_call(logs):
    diagnosis = diagnosis_of(logs, [gate(0, approval=True), gate(300), web(301, MOUNT)], [call(300.4)])
    assert [attempt.verdict for attempt in diagnosis.attempts] == ["no-mount-seen", "mounted"]


def test_an_error_that_names_its_connector_goes_to_it(logs):
    page = [gate(0), gate(1, "maps:show"), web(2, 'Failed to set up MCP app for "Charts".')]
    assert outline(diagnosis_of(logs, page)) == [("charts:draw", "failed"), ("maps:show", "no-mount-seen")]


@pytest.mark.parametrize(
    ("before", "causes"),
    [
        ('Message from client: method="notifications/cancelled" params', ["server-timeout"]),
        ("Shutting down server...", []),
    ],
)
def test_a_close_that_was_asked_for_is_no_crash(logs, before, causes):
    traffic = [server(0, "Initializing server..."), server(60.1, before), server(60.2, CRASH)]
    assert [finding.cause for finding in diagnosis_of(logs, traffic=traffic).findings] == causes


def test_two_calls_of_one_turn_get_a_mount_each(logs):
    page = [gate(0, "s:a"), gate(1, "s:b"), web(2, MOUNT), web(2, MOUNT)]
    assert outline(diagnosis_of(logs, page)) == [("s:a", "mounted"), ("s:b", "mounted")]


def test_a_mount_goes_to_the_call_whose_view_was_read(logs):
    page = [gate(0), gate(1, "files:list"), web(2, MOUNT)]
    diagnosis = diagnosis_of(logs, page, [call(0.2), read(0.3), answer(0.4), answer(0.5, 2)])
    assert outline(diagnosis) == [("charts:draw", "mounted"), ("files:list", "no-mount-seen")]


def test_a_widgets_own_call_does_not_take_its_errors(logs):
    page = [gate(0), web(1, MOUNT), web(12, "McpAppGuestInitializeTimeoutError")]
    diagnosis = diagnosis_of(logs, page, [call(0.2), answer(0.4), call(10, 2), answer(10.1, 2)])
    assert outline(diagnosis) == [("charts:draw", "failed"), ("charts", "no-mount-seen")]


def test_a_call_whose_input_took_a_minute_to_write_is_still_its_gates(logs):
    assert outline(diagnosis_of(logs, [gate(0)], [call(70)])) == [("charts:draw", "no-mount-seen")]


def widget_log(at, name):
    return web(at, f"[MCP App: mcp__{name}__show][info] payload withheld (9 chars)")


def test_a_widgets_first_log_line_names_its_mount(logs):
    page = [gate(0, "maps:show"), gate(1, "files:list"), web(2, MOUNT), widget_log(2, "maps")]
    assert outline(diagnosis_of(logs, page)) == [("maps:show", "mounted"), ("files:list", "no-mount-seen")]


def test_a_widget_that_keeps_logging_does_not_claim_anothers_mount(logs):
    page = [web(0, MOUNT), *(widget_log(at, "maps") for at in range(0, 100, 20))]
    page += [gate(99), web(100, MOUNT), widget_log(100, "maps")]
    assert outline(diagnosis_of(logs, page)) == [("maps", "mounted"), ("charts:draw", "mounted")]


def test_names_that_differ_only_in_case_are_two_servers_in_the_mcp_logs(logs):
    traffic = [
        call(0, name="Files"),
        call(1, name="files"),
        server(2, CRASH, "files"),
        answer(3, name="Files"),
    ]
    assert outline(diagnosis_of(logs, traffic=traffic)) == [("Files", "no-mount-seen"), ("files", "failed")]
    assert outline(diagnosis_of(logs, chosen="files")) == [("files", "failed")]


def test_a_read_alone_shows_a_widget_but_no_join_by_time(logs):
    (attempt,) = diagnosis_of(logs, [gate(0)], [call(0.2), read(0.3)]).attempts
    assert (attempt.involves_widget, attempt.joined_by_time) == (True, False)
