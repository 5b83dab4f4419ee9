"""Three made-up weeks of logs: the widget under investigation, among a person's other tools."""

import random
from datetime import UTC, datetime, timedelta

from .log_writer import Ending, LogWriter, TapRun

_VERSIONS = {1: "1.100.0", 9: "1.101.0", 16: "1.102.0"}
_LOCAL_SERVERS = ("tides-dev", "charts", "notes")
# From each day on: how the tide widget's attempts end, as the journal's changes take effect.
_TIDES: dict[int, tuple[str, Ending]] = {
    1: ("tides-dev", "read-failed"),
    4: ("tides-dev", "text-only"),
    10: ("Tides", "domain-format"),
    14: ("Tides", "domain-rejected"),
    15: ("Tides", "mounted"),
}
_TAPPED: dict[int, dict[int, TapRun]] = {17: {14: "broken", 16: "handshake"}, 18: {14: "mended"}}
"""By day and hour: the attempts that went through the tap."""


def moment(day: int, hour: int, minute: int = 0) -> datetime:
    return datetime(2026, 9, day, hour, minute, tzinfo=UTC)


def write_history(writer: LogWriter) -> None:
    """Write the logs. Each working day has an attempt at 14:00, which a render test can record."""
    chance = random.Random(7)
    for day in range(1, 19):
        if moment(day, 9).weekday() >= 5:
            continue
        writer.launch(
            moment(day, 9), _VERSIONS[max(first for first in _VERSIONS if first <= day)], _LOCAL_SERVERS
        )
        server, ending = _TIDES[max(first for first in _TIDES if first <= day)]
        calls: list[tuple[str, str, Ending]] = [(server, "show_tides", ending)] * chance.randint(1, 4)
        for _ in range(chance.randint(1, 3)):
            calls.append(("charts", "draw", "csp-blocked" if 9 <= day <= 11 else "mounted"))
        for _ in range(chance.randint(0, 2)):
            calls.append(("notes", "search", "text-only"))
        chance.shuffle(calls)
        for number, call in enumerate(calls):
            writer.attempt(moment(day, 9, 20) + timedelta(minutes=23 * number), *call)
        writer.attempt(moment(day, 14), server, "show_tides", "crashed" if day == 2 else ending)
        for hour, run in _TAPPED.get(day, {}).items():
            if hour != 14:
                writer.attempt(moment(day, hour), server, "show_tides", ending)
            writer.tap(moment(day, hour), run)
