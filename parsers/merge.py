"""Merge the events of many files by time, counting once what Claude writes to two files."""

from collections.abc import Callable, Hashable, Iterable

from msgspec import Struct

from ..core.events import NO_TIME, Event, by_time

_TWIN_SECONDS = 0.05  # a message's two copies have been seen up to 3 ms apart
_REMEMBERED = 4000
_UNDATED_GAP = 10_000


class _Repeats(Struct, gc=False):
    """The same message at the same moment: those kept, and how often each source has logged it."""

    kept: list[Event]
    logged: dict[str, int]


class Merger:
    def __init__(self, source_of: Callable[[str], str] = str) -> None:
        self._source_of = source_of
        self._recent: dict[Hashable, _Repeats] = {}
        self._older: dict[Hashable, _Repeats] = {}
        self._undated_files: dict[str, int] = {}

    def merge(self, events: Iterable[Event]) -> list[Event]:
        """Those of `events` that are new, in time order. A repeat within one source is never dropped."""
        merged, undated = [], []
        for event in sorted(events, key=by_time):
            if event.time is None:
                # Each undated file gets a moment of its own, so that only its events are neighbours.
                place = self._undated_files.setdefault(event.file, len(self._undated_files))
                event.seconds = NO_TIME + place * _UNDATED_GAP
                undated.append(event)
            elif self._is_new(event):
                merged.append(event)
        return merged + sorted(undated, key=by_time)

    def _is_new(self, event: Event) -> bool:
        key: Hashable
        if event.local_time and not event.request_id:
            key = (event.seconds, event.text.partition("\n")[0])
        else:
            key = (event.signature or event.kind, event.server, event.request_id, int(event.seconds))
        repeats = self._recent.get(key) or self._older.get(key)
        if repeats is None and not (
            event.local_time or _TWIN_SECONDS < event.seconds % 1 < 1 - _TWIN_SECONDS
        ):
            repeats = self._across_the_second(event)
        source = self._source_of(event.file)
        if repeats is None:
            if len(self._recent) >= _REMEMBERED:
                self._older, self._recent = self._recent, {}
            self._recent[key] = _Repeats([event], {source: 1})
            return True
        position = repeats.logged.get(source, 0)
        while position < len(repeats.kept) and repeats.kept[position].seconds < event.seconds - _TWIN_SECONDS:
            position += 1
        repeats.logged[source] = position + 1
        if position == len(repeats.kept):
            repeats.kept.append(event)
            return True
        if event.cause and "stderr" in event.fields:  # only the per-server copy has it
            repeats.kept[position].fields = event.fields
        return False

    def _across_the_second(self, event: Event) -> _Repeats | None:
        second = int(event.seconds) + (1 if event.seconds % 1 > 0.5 else -1)
        key = (event.signature or event.kind, event.server, event.request_id, second)
        repeats = self._recent.get(key) or self._older.get(key)
        return repeats if repeats and abs(repeats.kept[-1].seconds - event.seconds) <= _TWIN_SECONDS else None
