"""Show a session the messages in the body of an HTTP response, as its chunks pass."""

import re
from collections.abc import Callable, Iterator
from typing import Final

LARGEST_MESSAGE: Final = 64 * 2**20
"""A longer one passes without being looked at."""

_LINE_END = rb"(?:\r\n|\n|\r(?!\n))"
_EVENT_END = re.compile(_LINE_END * 2)
_LONGEST_EVENT_END = 4
_DATA_LINE = re.compile(rb"(?:\A|(?<=[\r\n]))data: ?([^\r\n]*)" + _LINE_END)

Inspect = Callable[[bytes], bytes]
"""Takes one message, and returns it or what to send in its place."""


class JsonBody:
    """A body that is one message."""

    def __init__(self, inspect: Inspect) -> None:
        self._inspect = inspect
        self._held = bytearray()
        self._is_too_large = False

    def feed(self, chunk: bytes) -> bytes:
        """Take the next chunk, and return the bytes that are ready to send."""
        if self._is_too_large:
            return chunk
        self._held += chunk
        self._is_too_large = len(self._held) > LARGEST_MESSAGE
        if self._is_too_large:
            return self._release()
        return b"".join(self._finished_parts(len(chunk)))

    def finish(self) -> bytes:
        """Return the rest, once the body has ended."""
        return self._inspect(self._release())

    def _finished_parts(self, new_bytes: int) -> Iterator[bytes]:
        return iter(())

    def _release(self, length: int | None = None) -> bytes:
        part = bytes(self._held[:length])
        del self._held[:length]
        return part


class EventStream(JsonBody):
    """A body of server-sent events, each of which may carry a message."""

    def finish(self) -> bytes:
        """Return the unfinished last event, which clients ignore."""
        return self._release()

    def _finished_parts(self, new_bytes: int) -> Iterator[bytes]:
        start = max(0, len(self._held) - new_bytes - _LONGEST_EVENT_END)
        while end := _EVENT_END.search(self._held, start):
            yield self._inspect_event(self._release(end.end()))
            start = 0

    def _inspect_event(self, event: bytes) -> bytes:
        message = b"\n".join(_DATA_LINE.findall(event))
        changed = self._inspect(message)
        if changed == message:
            return event
        replacements = iter([b"data: " + changed.rstrip() + b"\n"])
        return _DATA_LINE.sub(lambda _: next(replacements, b""), event)


def body_reader(content_type: str, inspect: Inspect) -> JsonBody | None:
    """Return the reader for a body of this type, or None if it holds no messages."""
    media_type = content_type.partition(";")[0].strip().lower()
    if media_type == "text/event-stream":
        return EventStream(inspect)
    return JsonBody(inspect) if media_type == "application/json" else None
