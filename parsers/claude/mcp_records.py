"""Events from the MCP logs: a server's life and stderr, and requests paired with their replies."""

import re
import sys
from functools import lru_cache

from ...core.events import (
    CANCELLED,
    RESOURCE_RESULT,
    SERVER_FAILURE,
    SERVER_READY,
    SERVER_START,
    TEXT_KEPT,
    TOOL_CALL,
    TOOL_RESULT,
    Event,
)
from . import traffic
from .prefix import SERVER_PREFIX
from .signatures import Signatures, fill_from_signature
from .traffic import FROM_CLIENT, FROM_SERVER

WINDOW_BYTES = 8192
_LINES_KEPT = 15


def last_stderr(window: bytes) -> str:
    """The unprefixed lines in the last bytes of a per-server log, since the server last started."""
    lines = window.splitlines()
    kept: list[bytes] = []
    in_metadata = False
    # A full window opens mid-line, perhaps inside a payload.
    for line in lines[1:] if len(window) >= WINDOW_BYTES else lines:
        if prefix := SERVER_PREFIX.search(line):
            kept.append(line[: prefix.start()])
            in_metadata = line.endswith(b"{")
            if line.startswith(b"Initializing server", prefix.end()):
                kept.clear()
        elif in_metadata:
            in_metadata = not line.startswith(b"}")
        else:
            kept.append(line)
    return b"\n".join([line for line in kept if line.strip()][-_LINES_KEPT:]).decode(errors="replace")


REPLY_WAIT = 15 * 60
_HANDSHAKE_SECONDS = 59
_DIRECTION = len(FROM_CLIENT)
# Traffic is most of what a scan holds in memory, and the start of a good result says little.
_MESSAGE_KEPT, _RESULT_KEPT = 600, 120
_ID = re.compile(rb'id(?:": ?|=)"?([^\s",}]*)')
_server_name = lru_cache(maxsize=256)(lambda name: name.decode(errors="replace"))


class McpRecords:
    """The state of one log, which carries on through its rotations."""

    def __init__(self, signatures: Signatures) -> None:
        self.waiting: dict[tuple[str | None, str | None], Event] = {}
        """By server and id. While nothing waits, replies are not even looked for."""
        self._signatures = signatures
        self._last_bytes = b""

    def end_chunk(self, lines: bytes) -> None:
        self._last_bytes = (self._last_bytes + lines[-WINDOW_BYTES:])[-WINDOW_BYTES:]

    def may_be_awaited(self, lines: bytes, start: int, end: int) -> bool:
        """A quick look at a reply's two ends, which spares parsing the polling around a slow call."""
        found = _ID.findall(lines, start, min(end, start + 120)) + _ID.findall(
            lines, max(start, end - 160), end
        )
        return not found or any(wanted is None or wanted.encode() in found for _, wanted in self.waiting)

    def read(self, event: Event, prefix: re.Match[bytes], end: int) -> None:
        """Gives the blank `event` a kind if its record, the line up to `end`, is one."""
        lines, start = prefix.string, prefix.end()
        if name := prefix[2] or prefix[5]:
            event.server = _server_name(name)
        direction = lines[start : start + _DIRECTION]
        if direction != FROM_SERVER and direction != FROM_CLIENT:
            text = traffic.payload_of(lines[start:end]).decode(errors="replace")
            if found := self._signatures.match(text, "mcp"):
                fill_from_signature(event, *found, text[:TEXT_KEPT])
                self._note_life(event, prefix)
            return
        payload = traffic.payload_of(lines[start + _DIRECTION : end])
        message = traffic.parse(payload)
        if message.id is not None:
            event.request_id = str(message.id)
        if direction == FROM_SERVER:
            self._reply(event, message)
        elif message.method in traffic.TRACKED_METHODS:
            self._request(event, message, traffic.TRACKED_METHODS[message.method])
        elif found := self._signatures.match(payload[:_MESSAGE_KEPT].decode(errors="replace"), "traffic"):
            fill_from_signature(event, *found, "")
            self._note_life(event, prefix)
        if event.kind:
            event.size = len(payload)
            kept = _RESULT_KEPT if direction == FROM_SERVER and not event.cause else _MESSAGE_KEPT
            event.text = lines[start : start + _DIRECTION + min(kept, event.size)].decode("utf-8", "replace")

    def _request(self, event: Event, message: traffic.Message, kind: str) -> None:
        event.kind = kind
        if params := message.params:
            if kind == TOOL_CALL:
                event.tool = params.name and sys.intern(params.name)
            elif params.uri:
                event.fields = {"uri": params.uri}
        if event.request_id is not None:
            self.waiting[event.server, event.request_id] = event

    def _reply(self, event: Event, message: traffic.Message) -> None:
        waiting, request = self.waiting, None
        if message.method is None and event.request_id is not None:
            request = waiting.pop((event.server, event.request_id), waiting.pop((event.server, None), None))
        if request is None or event.seconds - request.seconds > REPLY_WAIT:
            while waiting and event.seconds - waiting[oldest := next(iter(waiting))].seconds > REPLY_WAIT:
                del waiting[oldest]
        elif request.kind == SERVER_START:
            event.kind = SERVER_READY
        else:
            is_call = request.kind == TOOL_CALL
            event.kind = TOOL_RESULT if is_call else RESOURCE_RESULT
            event.tool, event.request_id, event.fields = request.tool, request.request_id, request.fields
            if failure := message.failure():
                event.cause = "call-failed" if is_call else "resource-read-failed"
                event.fields = {**request.fields, **failure}

    def _note_life(self, event: Event, prefix: re.Match[bytes]) -> None:
        if event.kind == SERVER_START:
            # Ids begin again with a new process, and its first reply shows that it is up.
            for key in [key for key in self.waiting if key[0] == event.server]:
                del self.waiting[key]
            self.waiting[event.server, None] = event
        # Builds without payloads log no reason, but only a timeout cancels a handshake after its full minute.
        start = self.waiting.get((event.server, None)) if event.kind == CANCELLED else None
        if start and _HANDSHAKE_SECONDS <= event.seconds - start.seconds <= REPLY_WAIT:
            event.kind, event.cause = SERVER_FAILURE, "server-timeout"
        if event.kind == SERVER_FAILURE and prefix[2] is not None:
            recent = prefix.string[max(0, prefix.start() - WINDOW_BYTES) : prefix.end()]
            if said := last_stderr((self._last_bytes + recent)[-WINDOW_BYTES:]):
                event.fields = {**event.fields, "stderr": said}
