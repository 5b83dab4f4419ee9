"""Seeded log folders. Their lines are reconstructions, in the proportions of a heavy user's folder."""

import json
import random
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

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
Line = tuple[str, str]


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
) -> Path:
    """With the defaults, about one line in fifty matters. With `call_share` 1, nearly every line does."""
    folder.mkdir(parents=True, exist_ok=True)
    pending: defaultdict[str, bytearray] = defaultdict(bytearray)
    archives: defaultdict[str, list[Path]] = defaultdict(list)
    written = 0
    for name, line in log_lines(random.Random(seed), call_share, result_bytes):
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
    chance: random.Random, call_share: float = CALL_SHARE, result_bytes: int = 300, start_month: int = 3
) -> Iterator[Line]:
    """Without end: a file's name, and its next line."""
    time, number = datetime(2026, start_month, 1, tzinfo=UTC), 0
    while True:
        time += timedelta(seconds=chance.uniform(2, 8))
        number += 2
        server, local = chance.choice(SERVERS), f"{time:%Y-%m-%d %H:%M:%S}"

        def traffic(
            side: str, message: dict[str, object], at: datetime = time, server: str = server
        ) -> Iterator[Line]:
            stamp, text = (
                at.isoformat(timespec="milliseconds")[:-6] + "Z",
                f"Message from {side}: {_json(message)}",
            )
            yield "mcp", f"{stamp} [info] [{server}] {text}"
            yield f"mcp-server-{server}", f"{stamp} [{server}] [info] {text} {{ metadata: undefined }}"

        if chance.random() < call_share:
            yield "claude.ai-web", f"{local} [warn] {gate(number, f'{server}:show')}"
            params = {"name": "show", "arguments": {"query": f"rows {number}"}}
            yield from traffic(
                "client", {"method": "tools/call", "params": params, "jsonrpc": "2.0", "id": number}
            )
            content = [{"type": "text", "text": "row " * (result_bytes // 4)}]
            yield from traffic("server", {"jsonrpc": "2.0", "id": number, "result": {"content": content}})
            if chance.random() < 0.4:
                read = {
                    "method": "resources/read",
                    "params": {"uri": "ui://app/view"},
                    "jsonrpc": "2.0",
                    "id": number + 1,
                }
                yield from traffic("client", read)
                yield from traffic("server", {"jsonrpc": "2.0", "id": number + 1, "result": {"contents": []}})
                yield (
                    "claude.ai-web",
                    f"{local} [warn] {MOUNT if chance.random() < 0.9 else chance.choice(_FAULTS)}",
                )
            continue
        method = chance.choice(("resources", "prompts"))
        yield from traffic(
            "client", {"method": f"{method}/list", "params": {}, "jsonrpc": "2.0", "id": number}
        )
        yield from traffic("server", {"jsonrpc": "2.0", "id": number, "result": {method: []}})
        for _ in range(5):
            yield "main", f"{local} [info] {chance.choice(_MAIN).format(n=number % 900)}"
        if chance.random() < 0.5:
            yield "claude.ai-web", f"{local} [warn] {chance.choice(_WEB)}"
