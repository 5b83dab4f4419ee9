"""Every record of a log, known or not: from the start, from the end, or around one place."""

import math
import os
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime, tzinfo
from itertools import accumulate
from operator import attrgetter
from typing import Self

from ...core.events import NO_TIME, STDERR, TEXT_KEPT, Event, Evidence, by_time
from ...core.sharing import shared_method
from ..checkpoints import Checkpoint
from ..files import count_lines, count_newlines, line_start, open_log, read_range
from ..lines import CHUNK_BYTES, MAX_RECORD_BYTES, Chunk, LineReader, Notify
from ..tap import is_tap_line
from ..watched import watched_files
from . import traffic
from .app_records import ConsoleLine
from .clock import LocalClock
from .prefix import PREFIX, SERVER_PREFIX, Layout, Prefix, level_of, next_record, text_start
from .signatures import Log, Signatures, fill_from_signature

_AROUND_BYTES = 256 * 1024
_FIRST_BLOCK_BYTES = 16 * 1024
_TRAFFIC = (traffic.FROM_CLIENT.decode(), traffic.FROM_SERVER.decode())


class Record(Evidence, kw_only=True, gc=False):
    """One entry of a log, as it was written. `as_event` gives the form that can be shared."""

    seconds: float = NO_TIME
    offset: int = 0
    level: str = ""
    """`stderr` for a server's own output, and empty in a console paste."""
    server: str | None = None


def as_event(record: Record, signatures: Signatures) -> Event:
    """Return a record as an event, so that `shared_text` knows which of its words are safe."""
    event = Event(
        kind="record",
        text=record.text[:TEXT_KEPT],
        file=record.file,
        line=record.line,
        time=record.time,
        seconds=record.seconds,
        offset=record.offset,
        server=record.server,
    )
    if record.level == "stderr":
        event.kind = STDERR
    elif record.text.startswith(_TRAFFIC):
        _fill_from_traffic(event)
    else:
        _fill_from_any_signature(event, record, signatures)
    return event


def _fill_from_traffic(event: Event) -> None:
    """The kind is the method, which is all that `shared_text` says of a message beside its id."""
    payload = traffic.payload_of(event.text.encode(errors="replace")[len(traffic.FROM_CLIENT) :])
    message = traffic.parse(payload)
    if message.method == "initialize":
        event.kind = message.method
    elif message.method:
        event.kind = shared_method(message.method) or "request"
    else:
        event.kind = "reply" if message.error is None else "error reply"
    event.size = max(1, len(payload))
    event.request_id = None if message.id is None else str(message.id)


def _fill_from_any_signature(event: Event, record: Record, signatures: Signatures) -> None:
    text = record.text if record.level else ConsoleLine(record.text).text
    logs: tuple[Log, ...] = ("web", "main", "mcp")
    if record.server:
        text, logs = text.removesuffix(" { metadata: undefined }"), ("mcp",)
    for log in logs:
        found = signatures.find(text, log)
        if found:
            fill_from_signature(event, *found, text)
            return


class RecordReader(LineReader[Record]):
    """Reads every record of one file."""

    def __init__(self, file: str, zone: tzinfo, notify: Notify, text_kept: int = TEXT_KEPT) -> None:
        super().__init__(file, notify)
        self._text_kept = text_kept
        self._layout = Layout.for_name(file)
        self._clock = LocalClock(zone)
        self._last: Record | None = None
        self._more_lines: list[str] = []
        """Lines still to be added to the last record. One at a time would take quadratic time."""
        self._in_metadata = False

    @property
    def is_recognised(self) -> bool:
        return self._last is not None

    def prepare_to_skip(self, opening: bytes) -> bool:
        self._layout.learn(opening)
        return super().prepare_to_skip(opening)

    def follow(self, earlier: Self) -> None:
        self._clock = earlier._clock

    def read_chunk(self, chunk: Chunk) -> list[Record]:
        lines, layout = chunk.data, self._layout
        if not layout.prefixed:
            layout.learn(lines)
        self._clock.start_chunk()
        records, start = [], 0
        while start < len(lines):
            end = lines.index(b"\n", start) + 1
            prefix = layout.prefix_in(lines, start, end)
            if prefix and prefix.start() > start:  # stderr with no final newline comes first
                end, prefix = prefix.start(), None
            line, offset = chunk.place_of(start)
            record = Record(text="", file=self.file, line=line, offset=offset)
            body = self._read_prefix(record, prefix) if prefix else start
            record.text = (
                lines[body : min(end, body + self._text_kept)].decode("utf-8-sig", "replace").rstrip()
            )
            if not prefix and is_tap_line(lines[start : start + 200]):
                _read_tap_stamp(record)
            if prefix or self._stands_alone(record):
                self._add_more_lines()
                self._last, self._in_metadata = record, prefix is not None and record.text.endswith("{")
                records.append(record)
            start = end
        self._add_more_lines()
        return records

    def _add_more_lines(self) -> None:
        if self._last and self._more_lines and len(self._last.text) < self._text_kept:
            self._last.text = "\n".join([self._last.text, *self._more_lines])[: self._text_kept]
        self._more_lines = []

    def _read_prefix(self, record: Record, prefix: Prefix) -> int:
        """Returns where the record's text starts."""
        is_mcp = self._layout.is_mcp(prefix)
        record.time, record.seconds, _ = self._clock.time_of(prefix, is_mcp)
        record.level = level_of(prefix).decode()
        if not is_mcp:
            return text_start(prefix)
        record.server = (prefix["server"] or prefix["tag"] or b"").decode(errors="replace") or None
        return prefix.end()

    def _stands_alone(self, line: Record) -> bool:
        """Whether a line with no prefix is a record. If not, it is added to the record above."""
        last, has_stderr = self._last, self._layout.server is not None
        may_go_on = last and last.level and (self._in_metadata or not has_stderr)
        if last and may_go_on and not (line.text[:1].strip() and ConsoleLine(line.text).is_marked):
            self._more_lines.append(line.text)
            self._in_metadata = not line.text.startswith("}")
            return False
        if last and has_stderr:
            line.time, line.seconds, line.server, line.level = last.time, last.seconds, last.server, "stderr"
        return bool(line.text)


def _read_tap_stamp(record: Record) -> None:
    stamp = re.search(r'"time":"([^"]{20,40})"', record.text)
    if stamp:
        with suppress(ValueError):
            record.time = datetime.fromisoformat(stamp[1])
            record.seconds = record.time.timestamp()


def surroundings(item: Evidence, offset: int, around: int = 5) -> tuple[list[str], str, list[str]] | None:
    """Return the lines before a record, the record and the lines after, or None if it has rotated away."""
    opening = item.text.partition("\n")[0][:60].partition("\ufffd")[0].encode()
    for name in sorted(watched_files([item.file]), key=lambda name: name != item.file):
        with suppress(OSError), open_log(name) as file:
            if offset < 0 or opening not in read_range(file, offset, offset + 1024):
                continue
            floor = line_start(file, max(0, offset - _AROUND_BYTES))
            before = read_range(file, floor, offset).decode(errors="replace").splitlines()[-around:]
            rest = read_range(
                file, offset, min(offset + MAX_RECORD_BYTES // 8, os.fstat(file.fileno()).st_size)
            )
            spans_lines = PREFIX.match(rest) and not SERVER_PREFIX.match(rest)
            end = next_record(rest, 0) if spans_lines else rest.find(b"\n") + 1 or len(rest)
            after = rest[end : end + _AROUND_BYTES].decode(errors="replace").splitlines()[:around]
            return before, rest[:end].decode("utf-8-sig", errors="replace").rstrip(), after
    return None


def latest_records(
    ends: Sequence[Checkpoint],
    zone: tzinfo,
    limit: int,
    *,
    text_kept: int = TEXT_KEPT,
    max_characters: float = math.inf,
) -> list[Record]:
    """Return the last records before `ends` in time order: at most `limit`, of `max_characters` in all."""
    started = [(next(blocks, []), blocks) for blocks in (_blocks(end, zone, text_kept) for end in ends)]
    files = [(last_block, earlier) for last_block, earlier in started if last_block]
    kept: list[Record] = []
    is_full = False
    for block, earlier in sorted(files, key=lambda file: -file[0][-1].seconds):
        while block:
            merged = sorted(block + kept, key=by_time)
            if is_full and merged[len(block) - 1] is block[-1]:  # the whole block is too old
                break
            kept = last_that_fit(merged[-limit:], max_characters)
            is_full = is_full or len(kept) < len(merged)
            block = next(earlier, [])
    return kept


def last_that_fit(records: list[Record], max_characters: float) -> list[Record]:
    """Return the last records whose texts have at most this many characters in all, and at least one."""
    if max_characters == math.inf:
        return records
    sizes = list(accumulate(map(len, map(attrgetter("text"), reversed(records)))))
    return records[-max(1, bisect_right(sizes, max_characters)) :]


def _blocks(checkpoint: Checkpoint, zone: tzinfo, text_kept: int) -> Iterator[list[Record]]:
    """Runs of records, the last first. The file is never open between two of them."""
    end, size, lines_before_end = checkpoint.offset, _FIRST_BLOCK_BYTES, None
    with suppress(OSError):
        while end > 0:
            reader = RecordReader(checkpoint.path, zone, lambda notice: None, text_kept)
            with open_log(checkpoint.path) as file:
                if not checkpoint.fits(file):
                    return
                can_skip = reader.prepare_to_skip(read_range(file, 0, _FIRST_BLOCK_BYTES))
                start = line_start(file, max(0, end - size)) if can_skip else 0
                data = read_range(file, start, end)
                lines_before_end = count_lines(file, end) if lines_before_end is None else lines_before_end
            # Lines above a block's first prefix belong to a record in the block before.
            skip = next_record(data, 0) if start else len(data)
            if skip < len(data):
                start, data = start + skip, data[skip:]
            lines_before_end -= count_newlines(data)
            reader.offset, reader.line = start, lines_before_end + 1
            records = reader.finish(data)
            if records:
                yield records
            end, size = start, CHUNK_BYTES
