"""Bytes in, events out: the one path that both scanning and tailing take.

A multi-literal search finds the few records that can matter, and only those are parsed.
"""

import re
from collections.abc import Callable
from datetime import tzinfo
from typing import Self

from renderjournal.parsers import details, stderr, traffic
from renderjournal.parsers.events import (
    APP_START,
    DOMAIN_FAILURE,
    GATE,
    SERVER_FAILURE,
    SERVER_LAUNCH,
    SERVER_START,
    TEXT_KEPT,
    Event,
)
from renderjournal.parsers.exchanges import Exchanges
from renderjournal.parsers.lines import MAX_RECORD_BYTES, LineReader, Notify
from renderjournal.parsers.prefix import (
    CONSOLE_LEAD,
    PREFIX,
    SERVER_PREFIX,
    next_record,
    record_above,
    text_start,
)
from renderjournal.parsers.signatures import PAGE_TAGS, Signature, Signatures

_PAYLOAD_KEPT = 600
_DIRECTION = len(traffic.FROM_CLIENT)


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
        self._exchanges = Exchanges()
        self._is_main = self.layout.named_main
        self._events: list[Event] = []
        self._last_bytes = b""
        # The last app record, which later lines may continue. Its event has no kind until it matches.
        self._open: tuple[Event, bytes] | None = None
        self._before_first_record = True

    def follow(self, earlier: Self) -> None:
        super().follow(earlier)
        self._exchanges, self._last_bytes, self._open = earlier._exchanges, earlier._last_bytes, earlier._open
        self._is_main = earlier._is_main
        if earlier.layout.prefixed:
            self.layout.prefixed, self.layout.server = True, earlier.layout.server
            self._before_first_record = False

    def read_lines(self, lines: bytes) -> list[Event]:
        self._events = []
        done = floor = self._continue_open_record(lines)
        waiting = self._exchanges.waiting
        for _, hit, _ in self._signatures.finder.find_matches_as_indexes(lines):
            if hit >= done:
                start = lines.rfind(b"\n", 0, hit) + 1
                if waiting:
                    self._read_replies(lines, done, start)
                done = self._read_candidate(lines, start, done)
        if waiting:
            self._read_replies(lines, done, len(lines))
        if self.layout.prefixed:
            self._keep_last_record(lines, floor)
        self._last_bytes = (self._last_bytes + lines[-stderr.WINDOW_BYTES :])[-stderr.WINDOW_BYTES :]
        return self._events

    def _read_replies(self, lines: bytes, position: int, end: int) -> None:
        while self._exchanges.waiting and (hit := lines.find(traffic.FROM_SERVER, position, end)) >= 0:
            start, position = lines.rfind(b"\n", 0, hit) + 1, lines.index(b"\n", hit) + 1
            if (prefix := self._prefix(lines, start, position)) and self.layout.is_mcp(prefix):
                self._read_mcp_record(prefix, position)

    def _read_candidate(self, lines: bytes, start: int, floor: int) -> int:
        """Read the record that holds the line at `start`, and return where it ends."""
        end = lines.index(b"\n", start) + 1
        prefix = self._prefix(lines, start, end)
        if prefix and self.layout.is_mcp(prefix):
            self._read_mcp_record(prefix, end)
            return end
        if self.layout.named_server and (self.layout.server or not self.layout.prefixed):
            return end
        if prefix := prefix or (record_above(lines, start, floor) if self.layout.prefixed else None):
            end = next_record(lines, end - 1) if prefix[2] is None else end
            if not self.layout.is_mcp(prefix):
                self._read_app_record(self._blank_event(prefix), lines[text_start(prefix) : end])
        elif not self.layout.prefixed or (self._before_first_record and start < _first_record(lines)):
            self._read_console_line(lines, start, end)
        return end

    def _prefix(self, lines: bytes, start: int, end: int) -> re.Match[bytes] | None:
        prefix = PREFIX.match(lines, start)
        if prefix and prefix[2] is not None:
            self.layout.server = prefix[2]
            return prefix
        if self.layout.server is None:
            return prefix
        # Raw stderr may have timestamps of its own, and may quote the records of other servers.
        midline = SERVER_PREFIX.search(lines, start, end)
        if (
            midline
            and midline[2].lower() == self.layout.server.lower()
            and (not prefix or self.layout.named_server)
        ):
            return midline
        return None if self.layout.named_server else prefix

    def _blank_event(self, prefix: re.Match[bytes], *, mcp: bool = False) -> Event:
        start = prefix.start()
        time, local = self.clock.time_of(prefix, mcp=mcp)
        line = self.line_at(prefix.string, start)
        event = Event(kind="", text="", file=self.file, line=line, offset=self.offset + start, time=time)
        if time:
            event.seconds, event.local_time = time.timestamp(), local
        return event

    def _read_mcp_record(self, prefix: re.Match[bytes], end: int) -> None:
        lines, start = prefix.string, prefix.end()
        is_reply = lines.startswith(traffic.FROM_SERVER, start)
        if is_reply and not self._exchanges.waiting:
            return
        event = self._blank_event(prefix, mcp=True)
        if name := prefix[2] or prefix[5]:
            event.server = name.decode(errors="replace")
        if is_reply or lines.startswith(traffic.FROM_CLIENT, start):
            payload = traffic.payload_of(lines[start + _DIRECTION : end])
            tracked = (self._exchanges.reply if is_reply else self._exchanges.request)(event, payload)
            if is_reply and not tracked:
                return
            event.size = len(payload)
            event.text = lines[start : start + _DIRECTION + min(event.size, _PAYLOAD_KEPT)].decode(
                errors="replace"
            )
            found = None if tracked else self._signatures.match(event.text[_DIRECTION:], "traffic")
        else:
            text = traffic.payload_of(lines[start:end]).decode(errors="replace")
            event.text, found = text[:TEXT_KEPT], self._signatures.match(text, "mcp")
        if found:
            _fill(event, found, event.text)
            if event.kind == SERVER_START:
                self._exchanges.started(event)
            elif event.kind == SERVER_FAILURE and prefix[2] is not None:
                window = self._last_bytes + lines[max(0, prefix.start() - stderr.WINDOW_BYTES) : start]
                if said := stderr.last_stderr(window[-stderr.WINDOW_BYTES :]):
                    event.fields["stderr"] = said
        if event.kind:
            self._events.append(event)

    def _read_app_record(self, event: Event, record: bytes) -> None:
        text = record.decode(errors="replace").replace("\r\n", "\n").rstrip()
        is_web_log = not self._is_main and self.layout.server is None
        found = (
            self._signatures.match(text, "main") if not is_web_log else self._signatures.match(text, "web")
        )
        found = found or (
            self._signatures.match(text, "main") if is_web_log else self._signatures.match_unquoted(text)
        )
        if not found:
            return
        if event.kind:
            self._on_amend()
        else:
            self._events.append(event)
        _fill(event, found, text)
        self._is_main = self._is_main or event.kind in (APP_START, SERVER_LAUNCH)

    def _read_console_line(self, lines: bytes, start: int, end: int) -> None:
        line = lines[start:end].decode("utf-8-sig", errors="replace").rstrip()
        lead = CONSOLE_LEAD.match(line)
        text = line[lead.end() :] if lead else line
        # Above prefixed records stand titles and notes, unless they plainly come from a console.
        is_title = self.layout.prefixed and not (lead and lead["source"]) and not text.startswith(PAGE_TAGS)
        if not is_title and not text.startswith("#") and (found := self._signatures.match(text, "web")):
            event = Event(
                kind="", text="", file=self.file, line=self.line_at(lines, start), offset=self.offset + start
            )
            _fill(event, found, text)
            self._events.append(event)

    def _continue_open_record(self, lines: bytes) -> int:
        if self._open is None or PREFIX.match(lines):
            return 0
        event, record = self._open
        end = next_record(lines, 0)
        if len(record) < MAX_RECORD_BYTES:
            record = (record + lines[:end])[:MAX_RECORD_BYTES]
            if len(record) == MAX_RECORD_BYTES:
                self.note_cut(event.line)
            self._open = (event, record)
            if event.kind or self._signatures.finder.find_matches_as_indexes(lines[:end]):
                self._read_app_record(event, record)
        return end

    def _keep_last_record(self, lines: bytes, floor: int) -> None:
        self._before_first_record = False
        if self.layout.named_server and self.layout.server:
            return
        prefix = record_above(lines, len(lines), floor)
        if prefix and self.layout.is_mcp(prefix):
            self._open = None
        elif prefix:
            matched = self._events and self._events[-1].offset == self.offset + prefix.start()
            event = self._events[-1] if matched else self._blank_event(prefix)
            self._open = (event, lines[text_start(prefix) :])


def _first_record(lines: bytes) -> int:
    return 0 if PREFIX.match(lines) else next_record(lines, 0)


def _fill(event: Event, found: tuple[Signature, dict[str, str]], text: str) -> None:
    signature, fields = found
    event.kind, event.signature = signature.kind, signature.id
    event.cause, event.severity = signature.cause, signature.severity
    event.text = text[:TEXT_KEPT]
    event.server = fields.pop("server", event.server)
    event.tool = fields.pop("tool", None)
    event.request_id = fields.pop("request_id", None)
    event.fields = fields
    if event.kind == GATE:
        details.add_gate_details(event, text)
    elif event.kind == DOMAIN_FAILURE:
        details.add_connector_url(event, text)
