"""The local times that the main and web logs write without one."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from ...core.events import NO_TIME
from ...core.times import fixed_zone
from .prefix import Prefix

_LOCAL_STAMP = re.compile(rb"^(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d) \[", re.MULTILINE)
_JITTER_SECONDS = 120  # stamps go back a few seconds now and then, with no change of the clocks


class LocalClock:
    """Gives one file's stamps their offset, also in the hour that repeats when clocks go back."""

    def __init__(self, zone: tzinfo) -> None:
        self._zone = zone
        self._stamp = b""
        self._time: tuple[datetime | None, float, bool] = None, NO_TIME, False
        """Of the last stamp, since neighbours often share one."""
        self._minutes = b""
        self._offsets = (UTC, UTC)
        self._examined = 0
        self._latest = b"", 0
        self._second_pass_on = b""

    def start_chunk(self) -> None:
        """Note that the prefixes to come are in a new chunk of the file."""
        self._examined = 0

    def time_of(self, prefix: Prefix, mcp: bool) -> tuple[datetime | None, float, bool]:
        """Return a record's time, the same in seconds, and whether it was written in local time."""
        stamp = prefix["stamp"]
        if stamp != self._stamp or self._offsets[0] is not self._offsets[1]:
            self._stamp, self._time = stamp, self._read(prefix, mcp)
        return self._time

    def _read(self, prefix: Prefix, mcp: bool) -> tuple[datetime | None, float, bool]:
        stamp = prefix["stamp"]
        if not b"1972" <= stamp < b"3000":  # Windows cannot convert these
            return None, NO_TIME, False
        try:
            time = datetime.fromisoformat(stamp.decode())
        except ValueError:  # an impossible date
            return None, NO_TIME, False
        if time.tzinfo:
            return time, time.timestamp(), False
        is_local = not mcp or len(stamp) == len("2026-01-01 00:00:00")
        if is_local and stamp[:15] != self._minutes:
            self._minutes, self._offsets = stamp[:15], self._offsets_at(time)
        first, second = self._offsets if is_local else (UTC, UTC)
        offset = second if first is not second and self._went_back(prefix) else first
        time = datetime.combine(time, time.time(), offset)  # several times as fast as `replace`
        return time, time.timestamp(), is_local

    def _offsets_at(self, time: datetime) -> tuple[timezone, timezone]:
        first, second = (self._zone.utcoffset(time.replace(fold=fold)) or timedelta() for fold in (0, 1))
        return fixed_zone(first), fixed_zone(second)

    def _went_back(self, prefix: Prefix) -> bool:
        # Any line may be the one that shows the jump, so here, for one hour a year, we read every stamp.
        day = prefix["stamp"][:10]
        for stamp in _LOCAL_STAMP.findall(prefix.string, self._examined, prefix.end()):
            if stamp.startswith(day):
                seconds = int(stamp[11:13]) * 3600 + int(stamp[14:16]) * 60 + int(stamp[17:])
                if self._latest[0] == day and seconds < self._latest[1] - _JITTER_SECONDS:
                    self._second_pass_on = day
                self._latest = day, seconds
        self._examined = prefix.end()
        return self._second_pass_on == day
