"""Time zones, and the times that people type after --since and --until."""

import re
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import cache

from msgspec import Struct

from .errors import RenderJournalError
from .events import Event

_AGO = re.compile(r"(\d{1,6}) ?(s|m|h|d|w)(?:ec(?:ond)?|in(?:ute)?|(?:ou)?r|ay|eek)?s?(?: ago)?")
_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_DAYS_BACK = {"today": 0, "yesterday": 1}


fixed_zone = cache(timezone)


def find_zone(name: str | None = None) -> tzinfo:
    """Look up an IANA zone or an offset such as `+05:30`. With no name, return this machine's zone."""
    from zoneinfo import ZoneInfo

    try:
        if name is None:
            from tzlocal import get_localzone

            return get_localzone()
        if name.upper() in {"UTC", "Z"}:
            return UTC
        offset = re.fullmatch(r"(?:UTC)?(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>[0-5]\d)?", name)
        if offset:
            size = timedelta(hours=int(offset["hours"]), minutes=int(offset["minutes"] or 0))
            return fixed_zone(size if offset["sign"] == "+" else -size)
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise RenderJournalError(
            f"Unknown time zone {name!r}" if name else "This machine's time zone has no name that we know",
            "Give --tz a name such as Europe/Paris, or an offset such as +02:00.",
        ) from None


class Span(Struct, frozen=True):
    """A span of time that includes both its ends. Either may be open."""

    since: datetime | None = None
    until: datetime | None = None

    @classmethod
    def parse(cls, since: str | None, until: str | None, zone: tzinfo) -> "Span":
        """Read the values of --since and --until."""
        span = cls(
            parse_time(since, zone) if since else None, parse_time(until, zone, end=True) if until else None
        )
        if span.since and span.until and span.since > span.until:
            raise RenderJournalError(f"--since {since} is later than --until {until}")
        return span

    def __bool__(self) -> bool:
        return bool(self.since or self.until)

    def holds(self, event: Event) -> bool:
        """Tell whether an event is in the span. One without a time is: nothing says that it is outside."""
        if event.time is None:
            return True
        return (not self.since or event.time >= self.since) and (not self.until or event.time <= self.until)


def parse_time(text: str, zone: tzinfo, *, end: bool = False) -> datetime:
    """Read a time as people type it. With `end`, a day or a whole second stands for its last instant."""
    now = datetime.now(zone)
    words = text.strip().lower()
    try:
        ago = _AGO.fullmatch(words)
        if ago:
            return now.astimezone(UTC) - timedelta(seconds=int(ago[1]) * _UNIT_SECONDS[ago[2]])
        if words == "now":
            return now.astimezone(UTC)
        if words in _DAYS_BACK or re.fullmatch(r"\d{4}-\d\d-\d\d", words):
            moment = datetime.combine(parse_day(words, now.date()), time.max if end else time.min)
        elif re.fullmatch(r"\d\d?:\d\d(:\d\d)?", words):
            moment = datetime.combine(now.date(), time.fromisoformat(words.zfill(8 if len(words) > 5 else 5)))
        else:
            moment = datetime.fromisoformat(words.upper())
        if end and not moment.microsecond:
            moment = moment.replace(microsecond=999_999)
        return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC)
    except (ValueError, OverflowError):
        advice = "Write 2026-08-16, '2026-08-16 14:30', 14:30, today, or a time ago such as 10m, 2h or 3d."
        raise RenderJournalError(f"Cannot read the time {text!r}", advice) from None


def parse_day(text: str, today: date) -> date:
    """Read a day such as `2026-08-16` or `yesterday`."""
    words = text.strip().lower()
    try:
        return today - timedelta(days=_DAYS_BACK[words]) if words in _DAYS_BACK else date.fromisoformat(words)
    except ValueError:
        raise RenderJournalError(
            f"Cannot read the day {text!r}", "Write 2026-08-16, today or yesterday."
        ) from None
