"""Scan and diagnose logs with a journal's settings: the step that every interface starts from."""

import os
from collections.abc import Sequence

from msgspec import Struct

from ..core.errors import RenderJournalError
from ..core.times import Span, find_zone
from ..diagnosis.attempts import NEAR_SECONDS
from ..diagnosis.diagnose import Diagnosis, diagnose
from ..journal.folder import Journal
from ..parsers.scan import Progress, Scan, scan


class ScanResult(Struct):
    paths: list[str]
    scan: Scan
    span: Span
    diagnosis: Diagnosis

    def require_whole(self, journal: Journal) -> "ScanResult":
        """Evidence is stored for good, so it must not quietly lack a file."""
        if self.scan.unreadable:
            raise RenderJournalError(" ".join(self.scan.unreadable).rstrip("."), "Nothing was written.")
        for notice in self.scan.notices:
            journal.notify(notice)
        return self


def scan_logs(
    journal: Journal,
    paths: Sequence[str] | None = None,
    *,
    tz: str | None = None,
    since: str | None = None,
    until: str | None = None,
    server: str | None = None,
    progress: Progress | None = None,
) -> ScanResult:
    zone = find_zone(tz) if tz else None
    Span.parse(since, until, zone or find_zone())  # a typo should not have to wait for the scan
    places = journal.log_paths(paths)
    chosen = places if paths or journal.config().logs else [path for path in places if os.path.isdir(path)]
    result = scan(chosen, zone, journal.signatures(), progress=progress)
    span = Span.parse(since, until, result.zone)
    if span and result.events and result.events[-1].time is None:
        result.notices.append("Some lines have no time, so they are kept whatever the span.")
    events = result.events
    if span.until:  # what came much later must not mark a finding of the span as mended
        horizon = span.until.timestamp() + NEAR_SECONDS
        events = [event for event in events if event.seconds <= horizon or event.time is None]
    return ScanResult(places, result, span, diagnose(events, server).within(span))
