"""Write sample logs. They are reconstructions: Claude's attested words, with made-up names and times.

The tap's lines are real. They were recorded in a test host, not in Claude, and only their times are changed.
"""

import json
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path
from typing import Literal

Ending = Literal[
    "text-only", "mounted", "domain-format", "domain-rejected", "csp-blocked", "read-failed", "crashed"
]

TapRun = Literal["broken", "handshake", "mended"]

CONNECTOR_URL = "https://tides.example.com/"
MOUNT = "[MCP Apps] oncalltool handler replaced. Previous handler will no longer be called."
_PAGE_ERRORS = {
    "domain-format": (
        'Invalid ui.domain format: expected "{hash}.claudemcpcontent.com", got "tides.example.com".'
    ),
    "domain-rejected": f'[mcp-ext-apps-host] ui.domain validation failed for connector "{CONNECTOR_URL}"',
    "csp-blocked": (
        "Loading the script 'https://cdn.example.org/plot.js' violates the following Content Security Policy "
        "directive: \"script-src 'self' 'unsafe-inline'\"."
    ),
}
_NOISE = (
    "Unrecognized Content-Security-Policy directive 'webrtc'.",
    "ResizeObserver loop completed with undelivered notifications.",
)


class LogWriter:
    """All times are UTC."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._numbers = count(1)
        folder.mkdir(parents=True, exist_ok=True)

    def launch(self, at: datetime, version: str, servers: tuple[str, ...]) -> None:
        self._app(
            "main.log", at, "info", f"Starting app {{\n  appVersion: '{version}',\n  isPackaged: true\n}}"
        )
        for server in servers:
            self._app("main.log", at, "info", f"Launching MCP Server: {server}")
            self._mcp(at, server, "Initializing server...")
            self._mcp(_after(at, 0.1), server, 'Message from client: method="initialize" id=0 params')
            self._mcp(_after(at, 0.6), server, "Message from server: id=0 result")

    def attempt(self, at: datetime, server: str, tool: str, ending: Ending) -> None:
        """A server whose name starts in upper case is a remote connector, which logs no traffic."""
        number = next(self._numbers)
        gate = {
            "toolId": f"toolu_01Sample{number:04}",
            "toolName": f"{server}:{tool}",
            "approvalRequired": False,
            "hasBufferedInput": False,
        }
        self._web(at, "warn", "[MCP] tool_approval_gate " + json.dumps(gate, separators=(",", ":")))
        if server[0].isupper():
            self._app("main.log", at, "info", f"Making remote MCP tool call: {tool}")
            self._app("main.log", _after(at, 1), "info", "Remote tool call succeeded")
        else:
            self._local_traffic(at, server, number * 2, ending)
        if ending in ("mounted", "csp-blocked"):
            self._web(_after(at, 1), "warn", MOUNT)
            self._web(_after(at, 1), "warn", _NOISE[number % 2])
        if ending in _PAGE_ERRORS:
            self._web(_after(at, 1), "error", _PAGE_ERRORS[ending])

    def tap(self, at: datetime, run: TapRun) -> None:
        """Add what the tap recorded in a real run of the demo's server, moved so that its call is at `at`."""
        recorded = Path(__file__).with_name(f"tap-{run}.jsonl").read_text("utf-8")
        lines = [json.loads(line) for line in recorded.splitlines()]
        call = next(line for line in lines if line.get("method") == "tools/call")
        shift = _after(at, 0.2) - datetime.fromisoformat(call["time"])
        name = f"sample{next(self._numbers):04}"
        for line in lines:
            line |= {"time": (datetime.fromisoformat(line["time"]) + shift).isoformat(), "tap": name}
            for holder in (line, line.get("report", {})):
                if "page" in holder:  # each replay is a page of its own
                    holder["page"] = name
            self._append(f"tap-{at:%Y%m%d}.jsonl", json.dumps(line, separators=(",", ":")))

    def _local_traffic(self, at: datetime, server: str, request_id: int, ending: Ending) -> None:
        self._mcp(_after(at, 0.2), server, f'Message from client: method="tools/call" id={request_id} params')
        if ending == "crashed":
            self._append(
                f"mcp-server-{server}.log", "Traceback (most recent call last):\nKeyError: 'harbour'"
            )
            self._mcp(
                _after(at, 0.5),
                server,
                "Server transport closed unexpectedly, this is likely due to the process exiting early.",
            )
            return
        if ending != "text-only":
            reply = "error(code=-32603)" if ending == "read-failed" else "result"
            self._mcp(
                _after(at, 0.3),
                server,
                f'Message from client: method="resources/read" id={request_id + 1} params',
            )
            self._mcp(_after(at, 0.4), server, f"Message from server: id={request_id + 1} {reply}")
        self._mcp(_after(at, 0.6), server, f"Message from server: id={request_id} result(1 blocks)")

    def _web(self, at: datetime, level: str, text: str) -> None:
        self._app("claude.ai-web.log", at, level, text)

    def _app(self, name: str, at: datetime, level: str, text: str) -> None:
        self._append(name, f"{at:%Y-%m-%d %H:%M:%S} [{level}] {text}")

    def _mcp(self, at: datetime, server: str, text: str) -> None:
        stamp = f"{at:%Y-%m-%dT%H:%M:%S}.{at.microsecond // 1000:03}Z"
        self._append(
            f"mcp-server-{server}.log", f"{stamp} [{server}] [info] {text} {{ metadata: undefined }}"
        )
        self._append("mcp.log", f"{stamp} [info] [{server}] {text}")

    def _append(self, name: str, text: str) -> None:
        with open(self.folder / name, "ab") as file:
            file.write(text.encode() + b"\n")


def _after(at: datetime, seconds: float) -> datetime:
    return at + timedelta(seconds=seconds)
