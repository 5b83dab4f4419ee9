"""Read logs from start to end, and account for what could not be read."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import tzinfo
from typing import Literal, TypeVar

from msgspec import Struct

from ..core.errors import RenderJournalError
from ..core.events import Event
from ..core.text import counted
from ..core.times import find_zone
from ..core.witnesses import Gap
from .claude.infer_zone import infer_zone
from .claude.prefix import Layout
from .claude.signatures import Signatures
from .lines import CHUNK_BYTES, LineReader
from .listing import family_of, is_tap_name
from .merge import Merger
from .reader import EventReader
from .sources import Paths, Source, open_sources

T = TypeVar("T")
MAX_EVENTS = 2_000_000
_NAMES_LISTED = 5
_ZONE_SOURCES = {
    "given": "as given",
    "machine": "this machine's",
    "launches": "worked out from server launches",
}
Progress = Callable[[int, int], None]
"""Called with the bytes read so far and the total."""


class Scan(Struct, kw_only=True):
    """The events of some logs, and an account of what was read."""

    zone: tzinfo
    zone_from: Literal["given", "machine", "launches"]
    log_zone: tzinfo | None = None
    """The zone in which to read the logs again, if its offset changed within them. `zone` is the last one."""
    events: list[Event] = []
    files: dict[str, int] = {}
    """The size of each."""
    gaps: list[Gap] = []
    """Everything that was not read. No absence may be concluded across a gap."""
    unreadable: list[str] = []
    """One message for each named path that could not be read."""
    notices: list[str] = []
    has_known_lines: bool = False

    def describe_zone(self) -> str:
        """Say which zone local times were read in, and why."""
        return f"{self.zone} ({_ZONE_SOURCES[self.zone_from]})"

    def describe_unrecognised(self) -> str:
        """Name the files in which no line is known. The text is empty if there are none."""
        files = [gap.file for gap in self.gaps if gap.reason == "unrecognised"]
        names = ", ".join(files[:_NAMES_LISTED])
        if len(files) > _NAMES_LISTED:
            names += f" and {counted(len(files) - _NAMES_LISTED, 'other file')}"
        return names and f"No line recognised in {names}"

    def note_unreadable(self, source: Source, error: RenderJournalError) -> None:
        """Record that a source could not be read, or not to its end."""
        (self.unreadable if source.named else self.notices).append(str(error))
        self.gaps.append(Gap("unreadable", source.name))


def scan(
    paths: Paths,
    zone: tzinfo | None = None,
    signatures: Signatures | None = None,
    *,
    progress: Progress | None = None,
    ends: Mapping[str, int] | None = None,
) -> Scan:
    """Return all events in `paths`, in time order. `ends` stops each file where a tail takes over."""
    result = Scan(zone=zone or find_zone(), zone_from="given" if zone else "machine")
    known = signatures or Signatures()
    readers: list[EventReader] = []

    def make_reader(file: str) -> EventReader:
        readers.append(EventReader(file, result.zone, result.notices.append, known))
        return readers[-1]

    events = _gather(read_all(paths, make_reader, result, progress, ends or {}))
    if result.files and not any(reader.has_page_text for reader in readers):
        result.gaps.append(Gap("no-web-log"))
    if result.describe_unrecognised():
        result.notices.append(f"{result.describe_unrecognised()}. Expected a Claude log or console text.")
    inferred = None if zone else infer_zone(events)
    if inferred:
        result.zone, result.log_zone, result.zone_from = inferred.latest, inferred, "launches"
    result.events = Merger().merge(events)
    return result


def _gather(batches: Iterable[list[Event]]) -> list[Event]:
    events: list[Event] = []
    for batch in batches:
        events += batch
        if len(events) > MAX_EVENTS:
            advice = "Scan fewer files at a time, or give --since."
            raise RenderJournalError(f"These logs hold more than {MAX_EVENTS:,} events", advice)
    return events


def read_all(
    paths: Paths,
    make_reader: Callable[[str], LineReader[T]],
    result: Scan,
    progress: Progress | None,
    ends: Mapping[str, int],
) -> Iterator[list[T]]:
    """Feed every source to a reader of its own, and note in `result` what was read and what was not."""
    with open_sources(paths, result.note_unreadable) as sources:
        total, done = sum(source.size for source in sources), 0
        previous: LineReader[T] | None = None
        for source in sources:
            reader = make_reader(source.name)
            if previous and family_of(previous.file) == family_of(source.name):
                reader.follow(previous)
            for size, items in _read_source(source, reader, result, ends.get(source.name)):
                yield items
                if progress:
                    progress(done + min(size, source.size), total)
            previous, done = reader, done + source.size


def _read_source(
    source: Source, reader: LineReader[T], result: Scan, end: int | None
) -> Iterator[tuple[int, list[T]]]:
    """Yields the bytes read so far, with the items that they completed."""
    size = 0
    try:
        for chunk in source.chunks(0, end):
            items = reader.feed(chunk) if len(chunk) == CHUNK_BYTES else reader.finish(chunk)
            size += len(chunk)
            yield size, items
    except RenderJournalError as error:
        result.note_unreadable(source, error)
        if not size:
            return
        yield size, reader.finish()
    else:
        # Claude and the tap leave empty files, but nobody sends one on purpose.
        may_be_empty = (
            not source.named or Layout.for_name(source.name).named != "other" or is_tap_name(source.name)
        )
        if not reader.is_recognised and (size or not may_be_empty):
            result.gaps.append(Gap("unrecognised", source.name))
    result.files[source.name] = size
    result.has_known_lines = result.has_known_lines or reader.is_recognised
    if reader.has_cut_record:
        result.gaps.append(Gap("cut", source.name))
