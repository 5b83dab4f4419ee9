"""Time zones, and the local times that the main and web logs write without one."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache

from renderjournal.parsers.errors import RenderJournalError

_LOCAL_STAMP = re.compile(rb"^(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d) \[", re.MULTILINE)
_JITTER = timedelta(minutes=2)  # stamps go back a few seconds now and then, with no change of the clocks
fixed_zone = cache(timezone)


def find_zone(name: str | None = None) -> tzinfo:
    """An IANA zone or an offset such as `+05:30`. With no name, this machine's zone."""
    from zoneinfo import ZoneInfo

    try:
        if name is None:
            from tzlocal import get_localzone

            return get_localzone()
        if name.upper() in {"UTC", "Z"}:
            return UTC
        if offset := re.fullmatch(r"(?:UTC)?([+-])(\d\d?):?([0-5]\d)?", name):
            size = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
            return fixed_zone(size if offset[1] == "+" else -size)
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise RenderJournalError(
            f"Unknown time zone {name!r}" if name else "This machine's time zone has no name that we know",
            "Give --tz a name such as Europe/Paris, or an offset such as +02:00.",
        ) from None


class LocalClock:
    """Gives one file's stamps their offset, also in the hour that repeats when clocks go back."""

    def __init__(self, zone: tzinfo) -> None:
        self._zone = zone
        self._minutes = b""
        self._offsets = (UTC, UTC)
        self._examined = 0
        self._latest = datetime.min
        self._second_pass_on = datetime.min.date()

    def start_chunk(self) -> None:
        self._examined = 0

    def time_of(self, prefix: re.Match[bytes], *, mcp: bool) -> tuple[datetime | None, bool]:
        """A record's time, and whether it was written in local time. An impossible date gives none."""
        stamp = prefix[1]
        try:
            time = datetime.fromisoformat(stamp.decode())
            if not 1971 < time.year < 3000:
                return None, False
            if time.tzinfo:
                return time, False
            if mcp and len(stamp) > len("2026-01-01 00:00:00"):
                return time.replace(tzinfo=UTC), False
            if stamp[:15] != self._minutes:
                self._minutes, self._offsets = stamp[:15], self._offsets_at(time)
            first, second = self._offsets
            repeated = first is not second and self._went_back(time, prefix)
            return time.replace(tzinfo=second if repeated else first), True
        except ValueError:
            return None, False

    def _offsets_at(self, time: datetime) -> tuple[timezone, timezone]:
        first, second = (self._zone.utcoffset(time.replace(fold=fold)) or timedelta() for fold in (0, 1))
        return fixed_zone(first), fixed_zone(second)

    def _went_back(self, time: datetime, prefix: re.Match[bytes]) -> bool:
        # Any line may be the one that shows the jump, so here, for one hour a year, we read every stamp.
        day = prefix[1][:10]
        for stamp in _LOCAL_STAMP.findall(prefix.string, self._examined, prefix.end()):
            if stamp.startswith(day):
                seen = datetime.fromisoformat(stamp.decode())
                if self._latest.date() == seen.date() and seen < self._latest - _JITTER:
                    self._second_pass_on = seen.date()
                self._latest = seen
        self._examined = prefix.end()
        return self._second_pass_on == time.date()
