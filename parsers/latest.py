"""The newest records of many files, read from their ends so that old history costs nothing."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import tzinfo

from renderjournal.parsers.events import by_time
from renderjournal.parsers.lines import CHUNK_BYTES, count_newlines
from renderjournal.parsers.marks import Mark, count_lines, line_start, read_range
from renderjournal.parsers.prefix import next_record
from renderjournal.parsers.records import Record, RecordReader

_FIRST_BLOCK_BYTES = 16 * 1024


def latest_records(ends: Sequence[Mark], zone: tzinfo, limit: int) -> list[Record]:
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


def _blocks(mark: Mark, zone: tzinfo) -> Iterator[list[Record]]:
    """Runs of records, the last first. The file is never open between two of them."""
    end, size, lines_before_end = mark.offset, _FIRST_BLOCK_BYTES, None
    with suppress(OSError):
        while end > 0:
            reader = RecordReader(mark.path, zone, lambda notice: None)
            with open(mark.path, "rb") as file:
                if not mark.fits(file):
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
