"""Every record of the logs as a DataFrame, also those that no signature knows."""

from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, tzinfo
from typing import Unpack

import pandas as pd

from ..core.errors import RenderJournalError
from ..core.events import by_time
from ..core.sharing import shared_text
from ..parsers.claude.records import Record, RecordReader, as_event
from ..parsers.lines import Chunk, Notify
from ..parsers.scan import Scan, read_all
from .columns import TEXT, TIME, Schema, from_columns, one_of, require, row_places, times, with_caveats
from .data import Data, Logs, Options, of_logs
from .log_frames import PLACE, names, places
from .private import notify

_RECORDS: Schema = {
    "time": TIME,
    "level": one_of(("error", "warn", "warning", "info", "log", "verbose", "debug", "stderr")),
    "server": TEXT,
    "text": TEXT,
    **PLACE,
}
_ZONE_SLACK = 15 * 3600  # a stamp may be in any zone
_MOST_DAYS_SOUGHT = 10
_LINES_AROUND = 30
_MOST_SECONDS = 366 * 86_400


class _DayReader(RecordReader):
    """Passes over chunks that name none of `days`, since parsing every line is many times a scan's work."""

    def __init__(self, file: str, zone: tzinfo, notify: Notify, days: Sequence[bytes]) -> None:
        super().__init__(file, zone, notify)
        self._days = days
        self._is_near = False

    def read_chunk(self, chunk: Chunk) -> list[Record]:
        # A record may go on in the next chunk.
        was_near = self._is_near
        self._is_near = not self._days or any(day in chunk.data for day in self._days)
        return super().read_chunk(chunk) if was_near or self._is_near else []


def records(
    source: Logs = None,
    *,
    around: pd.DataFrame | None = None,
    seconds: float = 5,
    raw: bool = False,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """Return a row for each record, in time order. What Claude writes to two files is here twice.

    With `around`, rows of any frame, only the records from `seconds` before the first to `seconds` after
    the last. Stderr and console lines have no time of their own, so they are also kept near a row's line.
    Reading every record of a large folder takes far longer than a scan.
    """
    data = of_logs(source, **options)
    zone = data.scanned.scan.zone
    first, last = _bounds(data, around, seconds)
    server, servers = data.options.get("server"), data.scanned.diagnosis.names
    centres = [] if around is None else row_places(around)
    near = {
        (file, line + step) for file, line in centres for step in range(-_LINES_AROUND, _LINES_AROUND + 1)
    }

    def is_wanted(record: Record) -> bool:
        in_span = first <= record.seconds <= last if record.time else around is None
        if not in_span and (record.level == "stderr" or not record.time):
            in_span = (data.file_names.get(record.file), record.line) in near
        return in_span and (not server or not record.server or servers.same(record.server, server))

    found = []
    if first <= last or near:
        days = [] if around is None or around["time"].hasnans else _days_named(first, last)
        found = sorted(_read(data, days, is_wanted), key=by_time)
    data.records_shown |= {(record.file, record.line, record.offset): record for record in found}
    columns = {
        "time": times([record.seconds for record in found], zone),
        "level": [record.level or None for record in found],
        "server": names([record.server for record in found], raw),
        "text": [record.text for record in found] if raw else _shared_texts(data, found),
        **places(data, found),
    }
    frame = with_caveats(from_columns(_RECORDS, columns, zone), data.log_caveats)
    if centres:
        frame.attrs["centre"] = centres[0]
    return frame


def _shared_texts(data: Data, found: Sequence[Record]) -> list[str]:
    """A line of the tap's is told in the words of its event, since no signature knows it."""
    signatures = data.own_journal.signatures()
    tapped = {(event.file, event.line): event for event in data.scanned.scan.events if event.witness == "tap"}
    return [shared_text(tapped.get((each.file, each.line)) or as_event(each, signatures)) for each in found]


def _bounds(data: Data, around: pd.DataFrame | None, seconds: float) -> tuple[float, float]:
    """Return the first and the last second to keep. If the first is the later, nothing is kept."""
    span, endless = data.scanned.span, float("inf")
    if around is None:
        first = span.since.timestamp() if span.since else 0
        return first, span.until.timestamp() if span.until else endless
    require(around, ["time"], "`around`")
    if not 0 <= seconds <= _MOST_SECONDS:
        raise RenderJournalError(f"`seconds` must be from 0 to {_MOST_SECONDS:,}")
    moments = around["time"].dropna()
    if moments.empty:
        return endless, 0
    return moments.min().timestamp() - seconds, moments.max().timestamp() + seconds


def _days_named(first: float, last: float) -> list[bytes]:
    start, end = (datetime.fromtimestamp(at, UTC).date() for at in (first - _ZONE_SLACK, last + _ZONE_SLACK))
    days = range(start.toordinal(), end.toordinal() + 1)
    return [str(date.fromordinal(day)).encode() for day in days] if len(days) <= _MOST_DAYS_SOUGHT else []


def _read(data: Data, days: Sequence[bytes], is_wanted: Callable[[Record], bool]) -> list[Record]:
    """Read up to where the scan ended, and in the zone that it settled on, so that the frames agree."""
    scan = data.scanned.scan
    again = Scan(zone=scan.zone, zone_from=scan.zone_from)
    batches = read_all(
        data.scanned.paths,
        lambda file: _DayReader(file, scan.log_zone or scan.zone, again.notices.append, days),
        again,
        None,
        scan.files,
    )
    found = [record for batch in batches for record in filter(is_wanted, batch) if record.file in scan.files]
    if changed := [file for file, size in scan.files.items() if again.files.get(file) != size]:
        notify(f"Rotated or removed since the scan: {', '.join(changed)}. Load the data again.")
    return found
