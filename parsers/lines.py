"""Turn the bytes of one file, however they arrive, into chunks of whole lines."""

import codecs
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Callable, Sequence
from datetime import datetime
from itertools import accumulate
from typing import Generic, NamedTuple, Self, TypeVar

from .files import count_newlines

T = TypeVar("T")
Notify = Callable[[str], None]
Stamp = tuple[datetime, bool]
"""A time, and whether it was written in local time."""

CHUNK_BYTES = 96 * 1024  # larger ones would each get fresh pages from the allocator
SHORT_CHUNK_BYTES = 16 * 1024
"""A file that is shorter may well have been pasted."""
MAX_RECORD_BYTES = 16 * 2**20
_NO_BREAK_SPACE = "\N{NO-BREAK SPACE}".encode()
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class Line(NamedTuple):
    """A line without its end, and where it stands in its file."""

    text: bytes
    number: int
    offset: int


class Chunk:
    """Some whole lines, and where they stand in their file."""

    def __init__(self, data: bytes, file: str, offset: int, line: int) -> None:
        self.data = data
        self.file = file
        self.offset = offset
        self._line = line
        self._counted = 0

    def place_of(self, position: int) -> tuple[int, int]:
        """Return the line number and file offset of a position. Positions must not go backwards."""
        if self._line:
            self._line += count_newlines(self.data[self._counted : position])
            self._counted = position
        return self._line, self.offset + position

    def lines(self) -> list[Line]:
        """Split the chunk. The line numbers are 0 if they are not counted."""
        first, offset = self.place_of(0)
        lines = []
        for index, text in enumerate(self.data.split(b"\n")[:-1]):
            lines.append(Line(text.rstrip(b"\r"), first and first + index, offset))
            offset += len(text) + 1
        return lines


class PickedLines(Chunk):
    """Some lines of a paste, without what stood around them. Each keeps its line number and offset."""

    def __init__(self, lines: Sequence[Line], file: str) -> None:
        super().__init__(
            b"".join(line.text + b"\n" for line in lines), file, lines[0].offset, lines[0].number
        )
        self._lines = lines
        self._ends = list(accumulate(len(line.text) + 1 for line in lines))

    def place_of(self, position: int) -> tuple[int, int]:
        line = self._lines[bisect_right(self._ends, position)]
        return line.number, line.offset


class LineReader(ABC, Generic[T]):
    """Holds back the unfinished line and keeps count, so that a subclass sees only whole lines."""

    def __init__(self, file: str, notify: Notify) -> None:
        self.file = file
        self.offset = 0
        """Of the next chunk, in the file."""
        self.line = 1
        """Of the next chunk. Zero turns counting off."""
        self.has_cut_record = False
        self._notify = notify
        self._utf16: codecs.IncrementalDecoder | None = None
        self._unfinished = bytearray()
        self._dropped = 0

    @abstractmethod
    def read_chunk(self, chunk: Chunk) -> list[T]:
        """Return the items in these lines."""

    @property
    @abstractmethod
    def is_recognised(self) -> bool:
        """Whether any line so far had a known prefix or message."""

    @property
    def has_page_text(self) -> bool:
        """Whether this is a web log, or has held lines of one or of a console."""
        return False

    def last_times(self) -> list[Stamp]:
        """Return the time of the last record of each log that it has read, be it an event or not."""
        return []

    def prepare_to_skip(self, opening: bytes) -> bool:
        """Learn what a file's first bytes say. Returns False if it can only be read from its start."""
        return not opening.startswith(_UTF16_MARKS)

    def follow(self, earlier: Self) -> None:
        """Carry on from the file that this one replaced."""

    def continue_from(self, earlier: Self) -> None:
        """Carry on likewise when a tail saw the rotation, which may have split a record or even a line."""
        self.follow(earlier)
        self._unfinished, earlier._unfinished = earlier._unfinished, bytearray()
        self.offset -= len(self._unfinished)

    @property
    def has_unfinished_line(self) -> bool:
        """Whether the bytes so far end in the middle of a line."""
        return bool(self._unfinished)

    def feed(self, data: bytes) -> list[T]:
        """Take the next bytes, and return the items in the lines that they complete."""
        return self._take(self._as_utf8(data))

    def finish(self, data: bytes = b"") -> list[T]:
        """Take the last bytes, and read the last line although it has no newline."""
        data = self._as_utf8(data)
        if b"\n" not in data:  # a paste may have only carriage returns
            self._hold(data)
            data, self._unfinished = bytes(self._unfinished).replace(b"\r", b"\n"), bytearray()
        if data and not data.endswith(b"\n"):
            data += b"\n"
        return self._take(data)

    def _as_utf8(self, data: bytes) -> bytes:
        if self.offset == 0 and not self._unfinished and not self._utf16 and data.startswith(_UTF16_MARKS):
            self._utf16 = codecs.getincrementaldecoder("utf-16")("replace")
        return self._utf16.decode(data).encode() if self._utf16 else data

    def _take(self, data: bytes) -> list[T]:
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

    def _hold(self, data: bytes) -> None:
        room = MAX_RECORD_BYTES - len(self._unfinished)
        self._unfinished += data[:room]
        if len(data) > room:
            if not self._dropped:
                self.has_cut_record = True
                self._notify(f"{self.file}:{self.line}: a record over {MAX_RECORD_BYTES >> 20} MB was cut.")
            self._dropped += len(data) - room

    def _read(self, lines: bytes) -> list[T]:
        if _NO_BREAK_SPACE[1:] in lines and _NO_BREAK_SPACE in lines:
            # Text copied from a web page or a chat has these. The padding keeps each line's offset.
            lines = b"\n".join(
                line.replace(_NO_BREAK_SPACE, b" ").ljust(len(line)) for line in lines.split(b"\n")
            )
        chunk = Chunk(lines, self.file, self.offset + self._dropped, self.line)
        self._dropped = 0
        items = self.read_chunk(chunk)
        self.line, self.offset = chunk.place_of(len(lines))
        return items
