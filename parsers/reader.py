"""Bytes in, events out: the one path that scans, tails and standard input all take.

The parser is chosen for each file, and for each file that `tail` or `grep` has put into one stream.
"""

import re
from collections.abc import Callable, Iterator
from datetime import tzinfo
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import Self

from ..core.errors import RenderJournalError
from ..core.events import Event
from .claude.mcp_records import AnsweredRequests
from .claude.parser import LogParser
from .claude.pastes import PasteRepairer
from .claude.prefix import PREFIX, first_record, record_above
from .claude.signatures import Signatures
from .claude.wrapping import unwrapped
from .lines import Chunk, LineReader, Notify, RewrittenChunk
from .listing import is_tap_name
from .tap import TapParser, is_tap_line

Line = tuple[bytes, int, int]
"""A line without its end, its number and its offset."""

_SHORT_ENOUGH_TO_BE_PASTED = 16 * 1024
_HAR = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"log"\s*:\s*\{')
_FILE = rb"(?:[A-Za-z]:)?[^:\n]{0,300}?(?:\.log(?:\.\d+)?|\.txt|\.jsonl)"
_TAIL_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?==> (?P<file>.{1,400}) <==\s*$")
# `file:12:`, `file:`, `12:`, the same with dashes for lines of context, and `cat -n`.
_GREP_FILE = rb"(?![\[{ ]|\d{4}-\d\d-\d\d[T ]\d\d:)(?P<file>%b)(?::\d+:|-\d+-|:|-)" % _FILE
_GREP_LEAD = re.compile(rb"(?:\xef\xbb\xbf)?(?:%b|\d+[:-]| *\d+\t)" % _GREP_FILE)
# In a long stream of whole records, only these lines make a chunk worth reading line by line.
_PASTED_LINE = re.compile(rb"\n(?:==> |```|\[MCP|\[mcp-ext|[A-Za-z]\S{0,200}:\d+ )")


class _LogFile:
    """One of Claude's logs, or text that was pasted from one."""

    def __init__(self, parser: LogParser, signatures: Signatures) -> None:
        self.parser = parser
        self.repairer = PasteRepairer(parser.layout, signatures)
        self._signatures = signatures

    def is_whole(self, chunk: Chunk) -> bool:
        """Whether a chunk is as Claude wrote it, and so needs no repair."""
        layout, data = self.parser.layout, chunk.data
        is_short = len(data) < _SHORT_ENOUGH_TO_BE_PASTED
        if layout.named != "other":
            return layout.prefixed or (not is_short and first_record(data) < len(data))
        if chunk.offset == 0 or is_short or _PASTED_LINE.search(b"\n" + data):
            return False
        last = record_above(data, len(data), 0)
        if last:
            self.repairer.note_record(last)
        return last is not None

    def parse_pasted(self, lines: list[Line], file: str, *, may_be_wrapped: bool) -> list[Event]:
        texts = [text for text, _, _ in lines]
        kept = unwrapped(texts, self._signatures) if may_be_wrapped else dict(enumerate(texts))
        repaired = zip(kept, self.repairer.repair(list(kept.values())), strict=True)
        records = [(text, *lines[index][1:]) for index, text in repaired if text is not None]
        return self.parser.parse(RewrittenChunk(records, file)) if records else []


class EventReader(LineReader[Event]):
    """Reads the events of one file or stream, whatever wrote it."""

    def __init__(
        self,
        file: str,
        zone: tzinfo,
        notify: Notify,
        signatures: Signatures,
        on_amend: Callable[[], None] = lambda: None,
        answered: AnsweredRequests | None = None,
    ) -> None:
        """`on_amend` is called when a late line changes an event that was already given."""
        super().__init__(file, notify)
        self._make_parser = partial(
            LogParser, zone=zone, signatures=signatures, on_amend=on_amend, answered=answered
        )
        self._signatures = signatures
        self._own = _LogFile(self._make_parser(file), signatures)
        self._logs = {"": self._own}
        """By the name that `tail` or `grep` gave. The empty name is the file's own text."""
        self._taps: dict[str, TapParser] = {"": TapParser()} if is_tap_name(file) else {}
        self._current = ""
        """The name in the last `tail` header."""
        self._has_numbers = False
        self._has_tap_lines = False

    @property
    def is_recognised(self) -> bool:
        return self._has_tap_lines or any(log.parser.layout.prefixed for log in self._logs.values())

    @property
    def has_page_text(self) -> bool:
        """Whether it is a web log, or has held lines of one or of a console."""
        return any(log.parser.has_page_text for log in self._logs.values())

    def prepare_to_skip(self, opening: bytes) -> bool:
        layout = self._own.parser.layout
        layout.learn(opening)
        return layout.prefixed and super().prepare_to_skip(opening)

    def follow(self, earlier: Self) -> None:
        self._own.parser.follow(earlier._own.parser)

    def continue_from(self, earlier: Self) -> None:
        super().continue_from(earlier)
        self._own.parser.continue_from(earlier._own.parser)
        self._own.repairer = earlier._own.repairer

    def read_chunk(self, chunk: Chunk) -> list[Event]:
        if chunk.offset == 0 and _HAR.match(chunk.data):
            advice = "It holds chat text and no logs. Save the browser's console instead."
            raise RenderJournalError(f"Cannot read {self.file}: it is a HAR file", advice)
        log = self._logs.get(self._current)
        may_switch = self._has_numbers or (log is not self._own and b"==> " in chunk.data)
        if log and self._current not in self._taps and not may_switch and log.is_whole(chunk):
            return log.parser.parse(chunk)
        events = []
        for name, run in groupby(self._lines_by_file(chunk), itemgetter(0)):
            events += self._read_lines(name, [line for _, line in run], is_first=chunk.offset == 0)
        return events

    def _lines_by_file(self, chunk: Chunk) -> Iterator[tuple[str, Line]]:
        """Each line without what `tail` or `grep` added, and the name of the file that it came from."""
        texts = chunk.data.split(b"\n")[:-1]
        if chunk.offset == 0:
            self._has_numbers = _are_numbered(texts)
        number, offset = chunk.place_of(0)
        for text in texts:
            header, lead = _TAIL_HEADER.match(text), _GREP_LEAD.match(text)
            line = text.rstrip(b"\r")
            if header:
                self._current = header["file"].decode(errors="replace")
            elif lead and lead["file"] and (self._has_numbers or PREFIX.match(text, lead.end())):
                yield lead["file"].decode(errors="replace"), (line[lead.end() :], number, offset)
            elif lead and self._has_numbers:
                yield self._current, (line[lead.end() :], number, offset)
            elif not (self._has_numbers and line == b"--"):
                yield self._current, (line, number, offset)
            number, offset = number and number + 1, offset + len(text) + 1

    def _read_lines(self, name: str, lines: list[Line], *, is_first: bool) -> list[Event]:
        opening = next((text for text, _, _ in lines if text.strip()), b"")
        if name not in self._taps and is_tap_line(opening):
            self._taps[name] = TapParser()
        if name in self._taps:
            return self._read_tap_lines(self._taps[name], lines)
        if name not in self._logs:
            self._logs[name] = _LogFile(self._make_parser(name), self._signatures)
        return self._logs[name].parse_pasted(lines, self.file, may_be_wrapped=is_first)

    def _read_tap_lines(self, parser: TapParser, lines: list[Line]) -> list[Event]:
        events = []
        for text, number, offset in lines:
            self._has_tap_lines = self._has_tap_lines or is_tap_line(text)
            for event in parser.parse(text):
                event.file, event.line, event.offset = self.file, number, offset
                events.append(event)
        return events


def _are_numbered(lines: list[bytes]) -> bool:
    """Whether most lines open with a file name or a line number, as from `grep` or `cat -n`."""
    filled = [line for line in lines[:200] if line.strip() not in (b"", b"--")]
    leads = [lead for lead in map(_GREP_LEAD.match, filled) if lead]
    # A date or a time also opens with a number and a dash or a colon.
    sure = [lead for lead in leads if not re.match(rb"\d{4}-\d\d-\d\d[T ]|\d\d:\d\d:\d\d", lead.string)]
    return len(sure) * 2 > len(filled)
