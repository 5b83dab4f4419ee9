"""Seeded log folders. Their lines are reconstructions, in the proportions of a heavy user's folder."""

import json
import random
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

ROTATION_BYTES = 10 * 2**20
CALL_SHARE = 0.055
SERVERS = ("atlas", "Filesystem", "charts", "notes v2", "tides")
MOUNT = "[MCP Apps] oncalltool handler replaced. Previous handler will no longer be called."
_MAIN = (
    "[updater] Checking for updates",
    "[IdleManager:session] Initialized with {n}s timeout",
    "[growthbook] next refresh in {n} min",
    (
        "Successfully fetched blocklist from "
        "https://claude.ai/api/organizations/{n}/dxt/blocklist with 0 entries"
    ),
    "[Chrome Extension MCP] Native host sync complete",
    (
        "Error in claudeURLHandler: {{\n  error: TypeError: Invalid URL\n "
        "     at new URL (node:internal/url:{n}:25)\n}}"
    ),
)
_WEB = (
    "Error with Permissions-Policy header: Unrecognized feature: 'bluetooth'.",
    "ResizeObserver loop completed with undelivered notifications.",
    '[REACT_QUERY_CLIENT] QueryClient error: {"name":"TypeError","message":"Failed to fetch"}',
)
_FAULTS = (
    '[mcp-ext-apps-host] ui.domain validation failed for connector "https://atlas.example.com/mcp"',
    "Unsupported UI resource content format",
)
LogLine = tuple[str, str]
"""A file's name without `.log`, and its next line."""


class Mix(NamedTuple):
    """What a folder is made of."""

    servers: tuple[str, ...]
    summaries_only: str = ""
    """The server whose traffic is logged without payloads."""
    gates_per_call: int = 1
    """All but one are for built-in tools, which have no traffic."""


HEAVY_USER = Mix(SERVERS)
FIVE_FILES = Mix(("atlas", "tides"), summaries_only="tides", gates_per_call=2)
"""Without rotation it gives five large files, and a web log that holds two fifths of all events."""


def gate(number: int, name: str) -> str:
    fields = {
        "toolId": f"toolu_{number:010}",
        "toolName": name,
        "approvalRequired": False,
        "hasBufferedInput": False,
    }
    return "[MCP] tool_approval_gate " + _json(fields)


def make_logs(
    folder: Path,
    megabytes: float,
    *,
    seed: int = 1,
    call_share: float = CALL_SHARE,
    result_bytes: int = 300,
    rotation_bytes: float = ROTATION_BYTES,
    only: str = "",
    mix: Mix = HEAVY_USER,
) -> Path:
    """Write a folder of logs. By default one line in fifty matters; with `call_share` 1, most do."""
    folder.mkdir(parents=True, exist_ok=True)
    pending: defaultdict[str, bytearray] = defaultdict(bytearray)
    archives: defaultdict[str, list[Path]] = defaultdict(list)
    written = 0
    for name, line in log_lines(random.Random(seed), call_share, result_bytes, mix=mix):
        if only and name != only:
            continue
        pending[name] += line.encode() + b"\n"
        written += len(line) + 1
        if len(pending[name]) >= rotation_bytes:
            archives[name].append(folder / f"{name}.{len(archives[name])}.tmp")
            archives[name][-1].write_bytes(pending.pop(name))
        if written >= megabytes * 1e6:
            break
    for name, data in pending.items():
        (folder / f"{name}.log").write_bytes(data)
    for name, paths in archives.items():
        for age, path in enumerate(reversed(paths), 1):
            path.rename(folder / (f"{name}{age}.log" if len(paths) < 10 else f"{name}.log.{age}"))
    return folder


def _json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def log_lines(
    chance: random.Random,
    call_share: float = CALL_SHARE,
    result_bytes: int = 300,
    start_month: int = 3,
    mix: Mix = HEAVY_USER,
) -> Iterator[LogLine]:
    """Yield the lines of all files in time order, without end."""
    time, number = datetime(2026, start_month, 1, tzinfo=UTC), 0
    while True:
        time += timedelta(seconds=chance.uniform(2, 8))
        number += 2
        server = chance.choice(mix.servers)
        moment = _Moment(time, server, server == mix.summaries_only)
        if chance.random() < call_share:
            for extra in range(1, mix.gates_per_call):
                yield moment.web(gate(number + extra, "bash_tool"))
            yield from _call(moment, chance, number, result_bytes)
        else:
            yield from _polling(moment, chance, number)


class _Moment:
    """Writes the lines of one time and one server."""

    def __init__(self, time: datetime, server: str, is_summary: bool) -> None:
        self.server, self.local = server, f"{time:%Y-%m-%d %H:%M:%S}"
        self._stamp, self._is_summary = time.isoformat(timespec="milliseconds")[:-6] + "Z", is_summary

    def web(self, text: str) -> LogLine:
        level = "error" if text in _WEB[1:] else "warn"
        return "claude.ai-web", f"{self.local} [{level}] {text}"

    def exchange(self, number: int, method: str, params: object, result: object) -> Iterator[LogLine]:
        if self._is_summary:
            request, reply = f'method="{method}" id={number} params', f"id={number} result"
        else:
            request = _json({"method": method, "params": params, "jsonrpc": "2.0", "id": number})
            reply = _json({"jsonrpc": "2.0", "id": number, "result": result})
        for text in (f"Message from client: {request}", f"Message from server: {reply}"):
            yield "mcp", f"{self._stamp} [info] [{self.server}] {text}"
            own = f"{self._stamp} [{self.server}] [info] {text} {{ metadata: undefined }}"
            yield f"mcp-server-{self.server}", own


def _call(moment: _Moment, chance: random.Random, number: int, result_bytes: int) -> Iterator[LogLine]:
    yield moment.web(gate(number, f"{moment.server}:show"))
    params = {"name": "show", "arguments": {"query": f"rows {number}"}}
    content = [{"type": "text", "text": "row " * (result_bytes // 4)}]
    yield from moment.exchange(number, "tools/call", params, {"content": content})
    if chance.random() < 0.4:
        yield from moment.exchange(number + 1, "resources/read", {"uri": "ui://app/view"}, {"contents": []})
        yield moment.web(MOUNT if chance.random() < 0.9 else chance.choice(_FAULTS))


def _polling(moment: _Moment, chance: random.Random, number: int) -> Iterator[LogLine]:
    listed = chance.choice(("resources", "prompts"))
    yield from moment.exchange(number, f"{listed}/list", {}, {listed: []})
    for _ in range(5):
        yield "main", f"{moment.local} [info] {chance.choice(_MAIN).format(n=number % 900)}"
    if chance.random() < 0.5:
        yield moment.web(chance.choice(_WEB))
