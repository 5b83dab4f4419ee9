"""Bytes in, events out: the one path that both scanning and tailing take.

A multi-literal search finds the few records that can matter, and only those are parsed.
"""

import re
from collections.abc import Callable
from datetime import tzinfo
from typing import Self

from ...core.events import APP_START, SERVER_LAUNCH, Event
from ...core.text import without_colours
from ..lines import MAX_RECORD_BYTES, LineReader, Notify
from .mcp_records import McpRecords
from .prefix import (
    CONSOLE_LEAD,
    first_record,
    next_record,
    record_above,
    text_start,
)
from .signatures import PAGE_TAGS, Signatures, fill_from_signature
from .traffic import FROM_SERVER


class EventReader(LineReader[Event]):
    def __init__(
        self,
        file: str,
        zone: tzinfo,
        notify: Notify,
        signatures: Signatures,
        on_amend: Callable[[], None] = lambda: None,
    ) -> None:
        super().__init__(file, zone, notify)
        self._signatures = signatures
        self._on_amend = on_amend
        self._mcp = McpRecords(signatures)
        self._is_web: bool | None = False if self.layout.named_main else None
        """What its latest telling record said. A paste can join several logs."""
        self._events: list[Event] = []
        # The last app record, which later lines may continue. Its event has no kind until it matches.
        self._open: tuple[Event, bytes] | None = None
        self._has_had_record = False

    def follow(self, earlier: Self) -> None:
        super().follow(earlier)
        self._mcp = earlier._mcp

    def continue_from(self, earlier: Self) -> None:
        super().continue_from(earlier)
        self._open, self._is_web = earlier._open, earlier._is_web
        if earlier.layout.prefixed:
            self.layout.prefixed, self.layout.server = True, earlier.layout.server
            self._has_had_record = True

    def read_lines(self, lines: bytes) -> list[Event]:
        self._events = []
        layout, waiting = self.layout, self._mcp.waiting
        done = floor = self._continue_open_record(lines)
        bare_lines_end = 0 if self._has_had_record or layout.named_server else first_record(lines)
        for _, hit, _ in self._signatures.finder.find_matches_as_indexes(lines):
            if hit < done:
                continue
            start, end = lines.rfind(b"\n", 0, hit) + 1, lines.index(b"\n", hit) + 1
            if waiting:
                self._read_replies(lines, done, start)
            prefix = layout.prefix_in(lines, start, end)
            if prefix and (prefix[2] is not None or layout.is_mcp(prefix)):
                self._read_mcp_record(prefix, end)
            elif start < bare_lines_end:
                self._read_console_line(lines, start, end)
            elif not (layout.named_server and layout.server):
                end = self._read_other_line(lines, prefix or record_above(lines, start, done), start, end)
            done = end
        if waiting:
            self._read_replies(lines, done, len(lines))
        if layout.prefixed:
            self._keep_last_record(lines, floor)
        self._mcp.end_chunk(lines)
        return self._events

    def _read_other_line(self, lines: bytes, owner: re.Match[bytes] | None, start: int, end: int) -> int:
        """The line is in an app record, whose end is returned, or stands below an MCP record."""
        if owner and not self.layout.is_mcp(owner):
            end = next_record(lines, end - 1)
            self._read_app_record(self._blank_event(owner, False), lines[text_start(owner) : end])
        elif not (self.layout.named_mcp or self.layout.named_server):
            self._read_console_line(lines, start, end)
        return end

    def _read_replies(self, lines: bytes, end: int, limit: int) -> None:
        mcp, is_first = self._mcp, True
        while mcp.waiting and (hit := lines.find(FROM_SERVER, end, limit)) >= 0:
            end = lines.index(b"\n", hit) + 1
            # The first is mostly the one awaited, and parsing it also lets old requests expire.
            if is_first or mcp.may_be_awaited(lines, hit, end):
                prefix = self.layout.prefix_in(lines, lines.rfind(b"\n", 0, hit) + 1, end)
                if prefix and (prefix[2] is not None or self.layout.is_mcp(prefix)):
                    self._read_mcp_record(prefix, end)
            is_first = False

    def _blank_event(self, prefix: re.Match[bytes], mcp: bool) -> Event:
        start = prefix.start()
        time, seconds, local = self.clock.time_of(prefix, mcp)
        line = self.line_at(prefix.string, start)
        return Event(
            kind="",
            text="",
            file=self.file,
            line=line,
            offset=self.offset + start,
            time=time,
            seconds=seconds,
            local_time=local,
        )

    def _read_mcp_record(self, prefix: re.Match[bytes], end: int) -> None:
        event = self._blank_event(prefix, True)
        self._mcp.read(event, prefix, end)
        if event.kind:
            self._events.append(event)

    def _read_app_record(self, event: Event, record: bytes) -> None:
        text, signatures = record.decode("utf-8", "replace").replace("\r\n", "\n").rstrip(), self._signatures
        if self._is_web is False or (self._is_web is None and self.layout.server is not None):
            found = signatures.match(text, "main") or signatures.match_unquoted(text)
        else:
            found = signatures.match(text, "web") or signatures.match(text, "main")
        if not found:
            return
        if event.kind:
            self._on_amend()
        else:
            self._events.append(event)
        fill_from_signature(event, *found, text)
        if event.kind in (APP_START, SERVER_LAUNCH):
            self._is_web = False
        elif not self._is_web and not self.layout.named_main and text.startswith(PAGE_TAGS):
            self._is_web = True

    def _read_console_line(self, lines: bytes, start: int, end: int) -> None:
        line = without_colours(lines[start:end].decode("utf-8-sig", errors="replace")).rstrip()
        lead = CONSOLE_LEAD.match(line)
        text = line[lead.end() :] if lead else line
        # Among prefixed records stand titles, notes and stderr, so there it must plainly be a console's.
        is_tagged = text.startswith(PAGE_TAGS) and self.layout.server is None
        is_console = (
            not self.layout.prefixed or is_tagged or (lead and lead["source"] and ".js:" in line[:400])
        )
        if is_console and not text.startswith("#") and (found := self._signatures.match(text, "web")):
            event = Event(
                kind="", text="", file=self.file, line=self.line_at(lines, start), offset=self.offset + start
            )
            fill_from_signature(event, *found, text)
            self._events.append(event)

    def _continue_open_record(self, lines: bytes) -> int:
        end = first_record(lines) if self._open else 0
        if self._open and end and len(self._open[1]) < MAX_RECORD_BYTES:
            event, record = self._open = self._open[0], (self._open[1] + lines[:end])[:MAX_RECORD_BYTES]
            if len(record) == MAX_RECORD_BYTES:
                self.note_cut(event.line)
            if event.kind or self._signatures.finder.find_matches_as_indexes(lines[:end]):
                self._read_app_record(event, record)
        return end

    def _keep_last_record(self, lines: bytes, floor: int) -> None:
        self._has_had_record = True
        if self.layout.named_server and self.layout.server:
            return
        prefix = record_above(lines, len(lines), floor)
        if prefix and self.layout.is_mcp(prefix):
            self._open = None
        elif prefix:
            matched = self._events and self._events[-1].offset == self.offset + prefix.start()
            event = self._events[-1] if matched else self._blank_event(prefix, False)
            self._open = (event, lines[text_start(prefix) :])
