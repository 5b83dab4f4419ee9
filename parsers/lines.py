"""Turn the bytes of one file, however they arrive, into chunks of whole lines."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from datetime import tzinfo
from typing import Generic, Self, TypeVar

from .claude.clock import LocalClock
from .claude.prefix import Layout

T = TypeVar("T")
Notify = Callable[[str], None]

CHUNK_BYTES = 96 * 1024  # larger ones would each get fresh pages from the allocator
MAX_RECORD_BYTES = 16 * 2**20
_NO_BREAK_SPACE = "\N{NO-BREAK SPACE}".encode()


def count_newlines(data: bytes) -> int:
    return len(data) - len(data.replace(b"\n", b""))  # uses memchr, so it is three times as fast as `count`


class LineReader(ABC, Generic[T]):
    """Holds back the unfinished line and keeps count, so that a subclass sees only whole lines."""

    def __init__(self, file: str, zone: tzinfo, notify: Notify) -> None:
        self.file = file
        self.layout = Layout.for_name(file)
        self.clock = LocalClock(zone)
        self.notify = notify
        self.offset = 0
        """Of the chunk being read, in the file."""
        self.line = 1
        """Of the last position asked for. Zero turns counting off."""
        self._counted = 0
        self._unfinished = bytearray()
        self._dropped = 0

    @abstractmethod
    def read_lines(self, lines: bytes) -> list[T]: ...

    def follow(self, earlier: Self) -> None:
        """Carry on from the file that this one replaced."""
        self.clock = earlier.clock

    def continue_from(self, earlier: Self) -> None:
        """The same, when a tail saw the change: the rotation may have split a record, or even a line."""
        self.follow(earlier)
        self._unfinished, earlier._unfinished = earlier._unfinished, bytearray()
        self.offset -= len(self._unfinished)

    @property
    def has_unfinished_line(self) -> bool:
        return bool(self._unfinished)

    def feed(self, data: bytes) -> list[T]:
        end = data.rfind(b"\n") + 1
        if not end:
            self._hold(data)
            return []
        if self._unfinished:
            first = data.index(b"\n")
            self._hold(data[:first])
            lines = b"".join((self._unfinished, memoryview(data)[first:end]))
        else:
            lines = data[:end]
        self._unfinished = bytearray(data[end:])
        return self._read(lines)

    def finish(self) -> list[T]:
        """Read the last line although it has no newline."""
        self._unfinished = self._unfinished.rstrip(b"\r").replace(
            b"\r", b"\n"
        )  # a paste may have no other kind
        return self.feed(b"\n") if self._unfinished else []

    def line_at(self, lines: bytes, position: int) -> int:
        """The number of the line at `position`. Positions must not go backwards within a chunk."""
        if self.line:
            self.line += count_newlines(lines[self._counted : position])
            self._counted = position
        return self.line

    def note_cut(self, line: int) -> None:
        self.notify(f"{self.file}:{line}: a record over {MAX_RECORD_BYTES >> 20} MB was cut.")

    def _hold(self, data: bytes) -> None:
        room = MAX_RECORD_BYTES - len(self._unfinished)
        self._unfinished += data[:room]
        if len(data) > room:
            if not self._dropped:
                self.note_cut(self.line)
            self._dropped += len(data) - room

    def _read(self, lines: bytes) -> list[T]:
        if _NO_BREAK_SPACE[1:] in lines and _NO_BREAK_SPACE in lines:
            # Text copied from a web page or a chat has these. The padding keeps each line's offset.
            lines = b"\n".join(
                line.replace(_NO_BREAK_SPACE, b" ").ljust(len(line)) for line in lines.split(b"\n")
            )
        if not self.layout.prefixed:
            self.layout.learn(lines)
        self.clock.start_chunk()
        self.offset += self._dropped
        self._counted = self._dropped = 0
        items = self.read_lines(lines)
        self.line_at(lines, len(lines))
        self.offset += len(lines)
        return items
