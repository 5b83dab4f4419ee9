"""Every record of a log, not only the events: for browsing, and for the lines around an event."""

import os
from contextlib import suppress
from datetime import tzinfo

from renderjournal.parsers.events import NO_TIME, TEXT_KEPT, Evidence
from renderjournal.parsers.lines import MAX_RECORD_BYTES, LineReader, Notify
from renderjournal.parsers.marks import line_start, read_range
from renderjournal.parsers.prefix import PREFIX, SERVER_PREFIX, next_record, text_start
from renderjournal.parsers.watched import watched_files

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
