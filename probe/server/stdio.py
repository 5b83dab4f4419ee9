"""A stdio transport for the SDK's client.

The SDK's own buffers a line of any length, hides the exit code, and lets a server's children outlive it.
"""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import anyio
from anyio.abc import Process
from anyio.streams.buffered import BufferedByteReceiveStream
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp.shared.message import SessionMessage
from mcp.types import PARSE_ERROR, ErrorData, JSONRPCError, JSONRPCMessage, jsonrpc_message_adapter

from ...parsers.claude.mcp_records import WINDOW_BYTES
from ..target import Target
from .failures import MAX_MESSAGE_BYTES, Wire
from .process import exit_code, running

_JUNK_KEPT = 3
_CLOSED = (anyio.BrokenResourceError, anyio.ClosedResourceError, OSError)


@asynccontextmanager
async def stdio_transport(
    target: Target, wire: Wire, started: list[Process]
) -> AsyncIterator[tuple[Any, Any]]:
    """Run the target's command, or take over the one in `started`, and yield the SDK's two streams."""
    to_client, incoming = anyio.create_memory_object_stream[SessionMessage]()
    outgoing, from_client = anyio.create_memory_object_stream[SessionMessage]()
    with to_client, incoming, outgoing, from_client:
        async with anyio.create_task_group() as pumps:
            try:
                async with running(target, started) as process:
                    stderr_ended = anyio.Event()
                    pumps.start_soon(_keep_stderr, process, wire, stderr_ended)
                    pumps.start_soon(_read, process, wire, to_client, stderr_ended)
                    pumps.start_soon(_write, process, from_client)
                    pumps.start_soon(_notice_crash, process, wire, to_client)
                    yield incoming, outgoing
            finally:
                pumps.cancel_scope.cancel()


async def _keep_stderr(process: Process, wire: Wire, ended: anyio.Event) -> None:
    assert process.stderr
    with suppress(*_CLOSED):
        async for chunk in process.stderr:
            wire.stderr += chunk
            del wire.stderr[:-WINDOW_BYTES]
    ended.set()


async def _read(
    process: Process, wire: Wire, client: MemoryObjectSendStream[SessionMessage], stderr_ended: anyio.Event
) -> None:
    assert process.stdout
    lines = BufferedByteReceiveStream(process.stdout)
    with client, suppress(*_CLOSED):
        try:
            while True:
                message = _parse(await lines.receive_until(b"\n", MAX_MESSAGE_BYTES), wire)
                if message:
                    await client.send(SessionMessage(message))
        except anyio.DelimiterNotFound:
            wire.oversized = True
        except anyio.IncompleteRead:
            # The client hears of the end only once its reasons are in.
            wire.exit_code = await exit_code(process)
            with anyio.move_on_after(0.5):
                await stderr_ended.wait()


async def _notice_crash(process: Process, wire: Wire, client: MemoryObjectSendStream[SessionMessage]) -> None:
    """Its children may keep stdout open. A launcher that leaves the work to them exits with 0."""
    while not process.returncode:  # noqa: ASYNC110
        await anyio.sleep(0.1)
    await anyio.sleep(0.5)  # for what it wrote last
    wire.exit_code = process.returncode
    client.close()


async def _write(process: Process, client: MemoryObjectReceiveStream[SessionMessage]) -> None:
    assert process.stdin
    with suppress(*_CLOSED):
        async for each in client:
            line = each.message.model_dump_json(by_alias=True, exclude_unset=True) + "\n"
            with suppress(*_CLOSED):  # the reader reports a server that has gone
                await process.stdin.send(line.encode())


def _parse(line: bytes, wire: Wire) -> JSONRPCMessage | None:
    text = line.decode(errors="replace").strip()
    if text.startswith("{"):
        with suppress(ValueError):
            return jsonrpc_message_adapter.validate_json(text, by_name=False)
        with suppress(ValueError, RecursionError):
            reply = json.loads(text)
            # A malformed reply fails its request at once, instead of leaving it to time out.
            if "jsonrpc" in reply and "method" not in reply and isinstance(reply.get("id"), int | str):
                error = ErrorData(code=PARSE_ERROR, message="The reply is not valid JSON-RPC")
                return JSONRPCError(jsonrpc="2.0", id=reply["id"], error=error)
    if text and len(wire.junk) < _JUNK_KEPT:
        wire.junk.append(text[:WINDOW_BYTES])
    return None
