"""Work out the zone of logs that come from another machine.

`Launching MCP Server: X` (local time) and `[X] Initializing server...` (UTC) are the same moment.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, tzinfo

from ...core.events import SERVER_LAUNCH, SERVER_START, Event, server_key
from ...core.times import fixed_zone

_STEP = 15 * 60  # every zone's offset is a multiple of this
_SLACK = 3
_WIDEST = 14 * 3600
_HOUR = 3600


class LaunchZone(tzinfo):
    """The other machine may have changed its clocks, so each time takes the offset of the nearest launch."""

    def __init__(self, launches: list[tuple[float, int]]) -> None:
        """`launches` holds each launch's wall-clock time and offset, both in seconds."""
        self._launches = sorted(launches)
        self.latest = fixed_zone(timedelta(seconds=self._launches[-1][1]))

    def offset_at(self, wall: float) -> int:
        """Return the offset in seconds at a wall-clock time."""
        wall -= wall % 600  # `LocalClock` asks once for every ten minutes, and the two must agree
        at = bisect_left(self._launches, (wall,))
        return min(self._launches[max(0, at - 1) : at + 1], key=lambda launch: abs(launch[0] - wall))[1]

    def utcoffset(self, time: datetime | None) -> timedelta | None:
        if time is None:
            return None
        return timedelta(seconds=self.offset_at(time.replace(tzinfo=UTC).timestamp()))

    def dst(self, time: datetime | None) -> None:
        return None

    def tzname(self, time: datetime | None) -> None:
        return None


def infer_zone(events: Sequence[Event]) -> LaunchZone | None:
    """If launches contradict the zone that `events` were read in, restamp them and return the true one."""
    zone = _zone_of_launches(events)
    if zone is None:
        return None
    for event in events:
        if event.local_time and event.time:
            wall = _wall(event)
            offset = zone.offset_at(wall)
            event.time = event.time.replace(tzinfo=fixed_zone(timedelta(seconds=offset)))
            event.seconds = wall - offset
    return zone


def _zone_of_launches(events: Sequence[Event]) -> LaunchZone | None:
    launches = [event for event in events if event.kind == SERVER_LAUNCH and event.local_time]
    if not launches:
        return None
    starts: defaultdict[str, list[float]] = defaultdict(list)
    for event in events:
        if event.kind == SERVER_START and event.witness == "logs" and not event.local_time:
            starts[server_key(event.server)].append(event.seconds)
    for times in starts.values():
        times.sort()
    agreeing = sum(_has_start(starts[server_key(launch.server)], launch.seconds) for launch in launches)
    if agreeing * 2 >= len(launches):
        return None
    options = [(_wall(each), _offsets(_wall(each), starts[server_key(each.server)])) for each in launches]
    votes = Counter(offset for _, offsets in options for offset in offsets)
    if not votes or max(votes.values()) <= agreeing:
        return None
    usual = max(votes, key=lambda offset: (votes[offset], -abs(offset)))
    known = []
    for wall, offsets in options:
        likely = [offset for offset in (usual, usual + _HOUR, usual - _HOUR) if offset in offsets]
        if likely:
            known.append((wall, likely[0]))
    return LaunchZone(known)


def _wall(event: Event) -> float:
    """The time that was written, as if it were UTC."""
    offset = event.time.utcoffset() if event.time else None
    return event.seconds + (offset.total_seconds() if offset else 0)


def _has_start(starts: list[float], seconds: float) -> bool:
    return bisect_left(starts, seconds - _SLACK) < bisect_left(starts, seconds + _SLACK)


def _offsets(wall: float, starts: list[float]) -> set[int]:
    """The offsets under which a launch would be the same moment as one of its server's starts."""
    near = starts[bisect_left(starts, wall - _WIDEST - _SLACK) : bisect_left(starts, wall + _WIDEST + _SLACK)]
    rounded = ((wall - start, round((wall - start) / _STEP) * _STEP) for start in near)
    return {offset for exact, offset in rounded if abs(exact - offset) < _SLACK}
