"""Work out the zone of logs that come from another machine.

`Launching MCP Server: X` (local time) and `[X] Initializing server...` (UTC) are the same moment.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import timedelta, tzinfo

from ...core.events import SERVER_LAUNCH, SERVER_START, Event, server_key
from ...core.times import fixed_zone

_STEP = 15 * 60  # every zone's offset is a multiple of this
_SLACK = 3
_WIDEST = 14 * 3600


def infer_zone(events: Sequence[Event]) -> tzinfo | None:
    """If launches contradict the zone that `events` were read in, restamp them and return the true one."""
    starts: defaultdict[str, list[float]] = defaultdict(list)
    for event in events:
        if event.kind == SERVER_START and not event.local_time:
            starts[server_key(event.server)].append(event.seconds)
    for times in starts.values():
        times.sort()
    launches = [event for event in events if event.kind == SERVER_LAUNCH and event.local_time]
    agreeing = sum(_has_start(starts[server_key(launch.server)], launch.seconds) for launch in launches)
    if agreeing * 2 >= len(launches):
        return None
    options = [
        (_wall(launch), _offsets(_wall(launch), starts[server_key(launch.server)])) for launch in launches
    ]
    votes = Counter(offset for _, offsets in options for offset in offsets)
    if not votes or max(votes.values()) <= agreeing:
        return None
    usual = max(votes, key=lambda offset: (votes[offset], -abs(offset)))
    # The other machine may have changed its clocks, so each event takes the offset of the nearest launch.
    known = sorted(
        (wall, offset)
        for wall, offsets in options
        if (offset := next((o for o in (usual, usual + 3600, usual - 3600) if o in offsets), None))
        is not None
    )
    for event in events:
        if event.local_time and event.time:
            wall = _wall(event)
            at = bisect_left(known, (wall,))
            _, offset = min(known[max(0, at - 1) : at + 1], key=lambda launch: abs(launch[0] - wall))
            event.time = event.time.replace(tzinfo=fixed_zone(timedelta(seconds=offset)))
            event.seconds = wall - offset
    return fixed_zone(timedelta(seconds=known[-1][1]))


def _wall(event: Event) -> float:
    offset = event.time.utcoffset() if event.time else None
    return event.seconds + (offset.total_seconds() if offset else 0)


def _has_start(starts: list[float], seconds: float) -> bool:
    return bisect_left(starts, seconds - _SLACK) < bisect_left(starts, seconds + _SLACK)


def _offsets(wall: float, starts: list[float]) -> set[int]:
    near = starts[bisect_left(starts, wall - _WIDEST - _SLACK) : bisect_left(starts, wall + _WIDEST + _SLACK)]
    return {
        offset
        for start in near
        if abs(wall - start - (offset := round((wall - start) / _STEP) * _STEP)) < _SLACK
    }
