"""Read logs from start to end."""

from collections.abc import Callable, Iterator, Mapping
from datetime import tzinfo
from typing import Literal, TypeVar

from msgspec import Struct

from ..core.errors import RenderJournalError
from ..core.events import Event
from ..core.text import counted
from ..core.times import find_zone
from .claude.infer_zone import infer_zone
from .claude.reader import EventReader
from .claude.signatures import Signatures
from .lines import LineReader
from .listing import family_of
from .merge import Merger
from .sources import Paths, Source, find_sources

T = TypeVar("T")
MAX_EVENTS = 2_000_000
Progress = Callable[[int, int], None]
"""Hears the bytes done and the bytes in all."""


class Scan(Struct, kw_only=True):
    zone: tzinfo
    zone_from: Literal["given", "machine", "launches"]
    events: list[Event] = []
    files: dict[str, int] = {}
    """The bytes read from each."""
    unreadable: list[str] = []
    """One message for each named path that could not be read."""
    notices: list[str] = []

    def describe_zone(self) -> str:
        how = {
            "given": "as given",
            "machine": "this machine's",
            "launches": "worked out from server launches",
        }
        return f"{self.zone} ({how[self.zone_from]})"


def scan(
    paths: Paths,
    zone: tzinfo | None = None,
    signatures: Signatures | None = None,
    *,
    progress: Progress | None = None,
    ends: Mapping[str, int] | None = None,
) -> Scan:
    """All events in `paths`, in time order. `ends` stops files at an offset, where a tail takes over."""
    result = Scan(zone=zone or find_zone(), zone_from="given" if zone else "machine")
    known = signatures or Signatures()

    def make_reader(file: str) -> EventReader:
        return EventReader(file, result.zone, result.notices.append, known)

    events: list[Event] = []
    for batch in read_all(paths, make_reader, result, progress, ends or {}):
        events += batch
        if len(events) > MAX_EVENTS:
            raise RenderJournalError(
                f"These logs hold more than {MAX_EVENTS:,} events", "Scan fewer files at a time."
            )
    if zone is None and (true_zone := infer_zone(events)):
        result.zone, result.zone_from = true_zone, "launches"
    result.events = Merger().merge(events)
    return result


def read_all(
    paths: Paths,
    make_reader: Callable[[str], LineReader[T]],
    result: Scan,
    progress: Progress | None,
    ends: Mapping[str, int],
) -> Iterator[list[T]]:
    """Feed every source to a reader of its own, and note in `result` what was read and what was not."""
    sources = find_sources(paths, result.unreadable.append, result.notices.append)
    total, done = sum(source.size for source in sources), 0
    unknown: list[Source] = []
    previous: LineReader[T] | None = None
    for source in sources:
        reader = make_reader(source.name)
        if previous and family_of(previous.file) == family_of(source.name):
            reader.follow(previous)
        previous, size, recognised = reader, 0, False
        try:
            for chunk in source.chunks(ends.get(source.name)):
                size += len(chunk)
                items = reader.feed(chunk)
                recognised = recognised or bool(items)
                yield items
                if progress:
                    progress(done + min(size, source.size), total)
        except RenderJournalError as error:
            (result.unreadable if source.named else result.notices).append(str(error))
            if not size:
                continue
            recognised = True
        items = reader.finish()
        yield items
        done += source.size
        result.files[source.name] = size
        if size and not (recognised or items or reader.layout.prefixed):
            unknown.append(source)
    if unknown:
        names = ", ".join(source.name for source in unknown[:5])
        more = f" and {counted(len(unknown) - 5, 'other file')}" if len(unknown) > 5 else ""
        result.notices.append(
            f"No line recognised in {names}{more}. Expected a Claude log or console text, in UTF-8."
        )
