"""Reconstructed log lines for tests. Times are seconds after 10:00 UTC on one day."""

import json
from datetime import UTC, datetime, timedelta

from renderjournal.diagnosis.diagnose import diagnose
from renderjournal.parsers.scan import scan

START = datetime(2026, 9, 3, 10, tzinfo=UTC)
MOUNT = "[MCP Apps] oncalltool handler replaced. Previous handler will no longer be called."
REJECTED = '[mcp-ext-apps-host] ui.domain validation failed for connector "https://example.com/mcp"'
EXAMPLE_DOMAIN = "c3d80a4ed901ee05b21755a88273b4a4.claudemcpcontent.com"  # from Claude's documentation
CRASH = "Server transport closed unexpectedly, this is likely due to the process exiting early."


def web(at, text, level="warn"):
    return f"{START + timedelta(seconds=at):%Y-%m-%d %H:%M:%S} [{level}] {text}\n"


def gate(at, name="charts:draw", *, approval=False, tool_id=None, **more):
    fields = {
        "toolId": tool_id or f"toolu_{at}{name}",
        "toolName": name,
        "approvalRequired": approval,
        **more,
    }
    return web(at, "[MCP] tool_approval_gate " + json.dumps(fields, separators=(",", ":")))


def _stamp(at):
    return (START + timedelta(seconds=at)).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def server(at, text, name="charts"):
    return f"{_stamp(at)} [{name}] [info] {text} {{ metadata: undefined }}\n"


def shared(at, text, name="charts"):
    return f"{_stamp(at)} [info] [{name}] {text}\n"


def client(message):
    return "Message from client: " + json.dumps(message, separators=(",", ":"))


def reply(message):
    return "Message from server: " + json.dumps(message, separators=(",", ":"))


def call(at, number=1, name="charts"):
    return server(at, f'Message from client: method="tools/call" id={number} params', name)


def read(at, number=2, name="charts"):
    return server(at, f'Message from client: method="resources/read" id={number} params', name)


def answer(at, number=1, outcome="result(1 blocks)", name="charts"):
    return server(at, f"Message from server: id={number} {outcome}", name)


def blocked(at, url="https://cdn.example.org/a.js", action="Loading the script"):
    return web(
        at,
        f"{action} '{url}' violates the following Content Security Policy directive: \"default-src 'none'\".",
    )


def append(path, *lines):
    with open(path, "ab") as file:
        file.write("".join(lines).encode())


def events_in(folder, files):
    for name, lines in files.items():
        append(folder / name, *lines)
    return scan([folder], UTC).events


def diagnosis_of(folder, page=(), traffic=(), main=(), chosen=None):
    files = {"claude.ai-web.log": page, "mcp-server-charts.log": traffic, "main.log": main}
    return diagnose(events_in(folder, files), chosen)
