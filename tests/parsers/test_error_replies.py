"""A reply that is an error is shown once, whichever request it answers."""

import pytest

from tests.lines import events_in, reply, server, shared

START = ["Initializing server...", 'Message from client: method="initialize" id=0 params']
UP = [*START, "Message from server: id=0 result"]


def kinds_of(logs, texts):
    forms = {"mcp-server-charts.log": server, "mcp.log": shared}
    files = {name: [form(at, text) for at, text in enumerate(texts)] for name, form in forms.items()}
    return [(event.kind, event.cause) for event in events_in(logs, files)]


def summary(number, code):
    return f"Message from server: id={number} error(code={code})"


def whole(number, code):
    return reply({"jsonrpc": "2.0", "id": number, "error": {"code": code, "message": "No"}})


each_form = pytest.mark.parametrize("error", [summary, whole])


@each_form
def test_a_server_that_refuses_the_handshake_is_not_ready(logs, error):
    assert kinds_of(logs, [*START, error(0, -32602)])[1:] == [("server_error", "unexplained-error")]


@each_form
@pytest.mark.parametrize(("code", "found"), [(-32603, [("server_error", "unexplained-error")]), (-32601, [])])
def test_only_a_missing_method_is_noise(logs, error, code, found):
    assert kinds_of(logs, [*UP, 'Message from client: method="tools/list" id=1', error(1, code)])[2:] == found


@each_form
def test_a_failed_call_is_no_unexplained_error(logs, error):
    texts = [*UP, 'Message from client: method="tools/call" id=1 params', error(1, -32603)]
    assert kinds_of(logs, texts)[2:] == [("tool_call", None), ("tool_result", "call-failed")]
