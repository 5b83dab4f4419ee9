"""Every record of a log, known or not: from the start, from the end, or around one place."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import tzinfo

from ...core.events import NO_TIME, TEXT_KEPT, Evidence, by_time
from ..checkpoints import Checkpoint, count_lines, line_start, read_range
from ..lines import CHUNK_BYTES, MAX_RECORD_BYTES, LineReader, Notify, count_newlines
from ..watched import watched_files
from .prefix import PREFIX, SERVER_PREFIX, next_record, text_start

_AROUND_BYTES = 256 * 1024


class Record(Evidence, kw_only=True, gc=False):
    seconds: float = NO_TIME
    offset: int = 0
    level: str = ""
    """`stderr` for a server's own output, and empty in a console paste."""
    server: str | None = None


class RecordReader(LineReader[Record]):
    def __init__(self, file: str, zone: tzinfo, notify: Notify) -> None:
        super().__init__(file, zone, notify)
        self._last: Record | None = None
        self._in_metadata = False

    def read_lines(self, lines: bytes) -> list[Record]:
        records = []
        start = 0
        while start < len(lines):
            end = lines.index(b"\n", start) + 1
            prefix = self.layout.prefix_in(lines, start, end)
            has_stderr = self.layout.server is not None
            if prefix and prefix.start() > start:
                end, prefix = prefix.start(), None
            last = self._last
            record = Record(
                text="", file=self.file, line=self.line_at(lines, start), offset=self.offset + start
            )
            body = start
            if prefix:
                mcp = self.layout.is_mcp(prefix)
                record.time, record.seconds, _ = self.clock.time_of(prefix, mcp)
                record.level = (prefix[3] or prefix[4]).decode()
                name = (prefix[2] or prefix[5]) if mcp else None
                record.server = name.decode(errors="replace") if name else None
                body = prefix.end() if mcp else text_start(prefix)
            text = lines[body : min(end, body + TEXT_KEPT)].decode("utf-8-sig", errors="replace").rstrip()
            start = end
            if not prefix and last and last.level and (self._in_metadata or not has_stderr):
                last.text = f"{last.text}\n{text}"[:TEXT_KEPT]
                self._in_metadata = not text.startswith("}")
            elif text or prefix:
                if not prefix and last and has_stderr:
                    record.time, record.seconds, record.server = last.time, last.seconds, last.server
                    record.level = "stderr"
                record.text, self._last = text, record
                self._in_metadata = bool(prefix) and text.endswith("{")
                records.append(record)
        return records


def surroundings(item: Evidence, offset: int, around: int = 5) -> tuple[list[str], str, list[str]] | None:
    """The lines before a record, the whole record and the lines after. None once it has rotated away."""
    opening = item.text.partition("\n")[0][:60].partition("\ufffd")[0].encode()
    for name in sorted(watched_files([item.file]), key=lambda name: name != item.file):
        with suppress(OSError), open(name, "rb") as file:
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


_FIRST_BLOCK_BYTES = 16 * 1024


def latest_records(ends: Sequence[Checkpoint], zone: tzinfo, limit: int) -> list[Record]:
    """The last `limit` records before `ends`, merged by time."""
    files = [
        (first, blocks) for blocks in (_blocks(end, zone) for end in ends) if (first := next(blocks, None))
    ]
    kept: list[Record] = []
    for block, earlier in sorted(files, key=lambda file: -file[0][-1].seconds):
        taken = 0
        while block and taken < limit and (len(kept) < limit or block[-1].seconds >= kept[0].seconds):
            kept = sorted(block + kept, key=by_time)[-limit:]
            taken += len(block)
            block = next(earlier, [])
    return kept


def _blocks(checkpoint: Checkpoint, zone: tzinfo) -> Iterator[list[Record]]:
    """Runs of records, the last first. The file is never open between two of them."""
    end, size, lines_before_end = checkpoint.offset, _FIRST_BLOCK_BYTES, None
    with suppress(OSError):
        while end > 0:
            reader = RecordReader(checkpoint.path, zone, lambda notice: None)
            with open(checkpoint.path, "rb") as file:
                if not checkpoint.fits(file):
                    return
                reader.layout.learn(read_range(file, 0, _FIRST_BLOCK_BYTES))
                start = line_start(file, max(0, end - size))
                data = read_range(file, start, end)
                lines_before_end = count_lines(file, end) if lines_before_end is None else lines_before_end
            # Lines above a block's first prefix belong to a record in the block before.
            if start and (skip := next_record(data, 0)) < len(data):
                start, data = start + skip, data[skip:]
            lines_before_end -= count_newlines(data)
            reader.offset, reader.line = start, lines_before_end + 1
            if records := reader.feed(data):
                yield records
            end, size = start, CHUNK_BYTES
