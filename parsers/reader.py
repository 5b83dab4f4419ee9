"""Bytes in, events out: the one path that scans, tails and standard input all take."""

import re
from collections.abc import Callable
from datetime import tzinfo
from functools import partial
from typing import TYPE_CHECKING, Self

from ..core.errors import RenderJournalError
from ..core.events import Event
from .claude.mcp_records import AnsweredRequests
from .claude.parser import LogParser
from .claude.prefix import first_record, has_pasted_lines
from .claude.signatures import Signatures
from .lines import SHORT_CHUNK_BYTES, Chunk, LineReader, Notify, Stamp

if TYPE_CHECKING:
    from .streams import MixedStream

_HAR = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"log"\s*:\s*\{')


class EventReader(LineReader[Event]):
    """Reads the events of one file, whatever wrote it.

    A log that is as Claude wrote it goes straight to the parser. All else goes through `streams.py`.
    """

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
        self._signatures = signatures
        self._make_parser = partial(LogParser, zone=zone, signatures=signatures, on_amend=on_amend)
        self._parser = self._make_parser(file, answered=answered)
        self._stream: MixedStream | None = None

    @property
    def is_recognised(self) -> bool:
        return self._parser.layout.prefixed or bool(self._stream and self._stream.is_recognised)

    @property
    def has_page_text(self) -> bool:
        return self._parser.has_page_text or bool(self._stream and self._stream.has_page_text)

    def last_times(self) -> list[Stamp]:
        parsers = self._stream.parsers if self._stream else [self._parser]
        return [stamp for parser in parsers if (stamp := parser.last_time())]

    def prepare_to_skip(self, opening: bytes) -> bool:
        self._parser.layout.learn(opening)
        return self._parser.layout.prefixed and super().prepare_to_skip(opening)

    def follow(self, earlier: Self) -> None:
        self._parser.follow(earlier._parser)

    def continue_from(self, earlier: Self) -> None:
        super().continue_from(earlier)
        self._parser.continue_from(earlier._parser)
        if earlier._stream:
            self._mixed_stream().continue_from(earlier._stream)

    def read_chunk(self, chunk: Chunk) -> list[Event]:
        if chunk.offset == 0 and _HAR.match(chunk.data):
            advice = "It holds chat text and no logs. Save the browser's console instead."
            raise RenderJournalError(f"Cannot read {self.file}: it is a HAR file", advice)
        if self._is_claudes_own(chunk):
            return self._parser.parse(chunk)
        return self._mixed_stream().read(chunk)

    def _is_claudes_own(self, chunk: Chunk) -> bool:
        """People also save a paste under a log's name, so a short file is not taken at its name."""
        layout, size = self._parser.layout, len(chunk.data)
        if layout.named == "other" or (self._stream and self._stream.needs_every_line):
            return False
        if layout.named == "web" and has_pasted_lines(chunk.data):
            return False
        return layout.prefixed or (size >= SHORT_CHUNK_BYTES and first_record(chunk.data) < size)

    def _mixed_stream(self) -> "MixedStream":
        if self._stream is None:
            from .streams import MixedStream  # its patterns take a tenth of a small scan's time to load

            self._stream = MixedStream(self.file, self._parser, self._make_parser, self._signatures)
        return self._stream
