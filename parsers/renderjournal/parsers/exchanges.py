"""Pair tool calls and resource reads with their replies, within one log."""

from typing import Any

from renderjournal.parsers import traffic
from renderjournal.parsers.events import (
    RESOURCE_RESULT,
    SERVER_READY,
    SERVER_START,
    TOOL_CALL,
    TOOL_RESULT,
    Event,
)

REPLY_WAIT = 15 * 60


class Exchanges:
    """The requests that wait for a reply. While there are none, replies need no parsing at all."""

    def __init__(self) -> None:
        self.waiting: dict[tuple[str | None, str | None], Event] = {}

    def started(self, start: Event) -> None:
        """Ids begin again with a new process, and its first reply shows that it is up."""
        for key in [key for key in self.waiting if key[0] == start.server]:
            del self.waiting[key]
        if start.signature != "server-connecting-2024":
            self.waiting[start.server, None] = start

    def request(self, event: Event, payload: bytes) -> bool:
        """Fill `event` in from a client's message. False if it is no request that we track."""
        message = traffic.parse(payload)
        kind = traffic.TRACKED_METHODS.get(message.method or "")
        if kind is None:
            return False
        event.kind = kind
        if message.params and kind == TOOL_CALL:
            event.tool = message.params.name
        elif message.params and message.params.uri:
            event.fields["uri"] = message.params.uri
        if message.id is not None:
            event.request_id = str(message.id)
            self.waiting[event.server, event.request_id] = event
        return True

    def reply(self, event: Event, payload: bytes) -> bool:
        """Fill `event` in from a server's message. False if nothing waited for it."""
        message = traffic.parse(payload)
        request = None
        if message.method is None and message.id is not None:
            event.request_id = str(message.id)
            start = self.waiting.pop((event.server, None), None)
            request = self.waiting.pop((event.server, event.request_id), start)
        if request is None or event.seconds - request.seconds > REPLY_WAIT:
            self._forget_before(event.seconds - REPLY_WAIT)
            return False
        if request.kind == SERVER_START:
            event.kind = SERVER_READY
            return True
        event.kind = TOOL_RESULT if request.kind == TOOL_CALL else RESOURCE_RESULT
        event.tool = request.tool
        event.fields.update(request.fields)
        if failure := _failure(message):
            event.cause = "call-failed" if request.kind == TOOL_CALL else "resource-read-failed"
            event.fields.update(failure)
        return True

    def _forget_before(self, seconds: float) -> None:
        while self.waiting and (oldest := next(iter(self.waiting.items())))[1].seconds < seconds:
            del self.waiting[oldest[0]]


def _failure(message: traffic.Message) -> dict[str, Any]:
    if message.error is not None:
        said = message.error.get("message")
        return {"code": message.error.get("code"), **({"error": str(said)[:300]} if said else {})}
    return {"isError": True} if message.result and message.result.is_error else {}
