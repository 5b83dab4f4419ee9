"""A `resources/read` may come before its call or after it, so reads are placed once all calls are known."""

from bisect import bisect_right
from collections.abc import Sequence

from renderjournal.diagnosis.attempts import NEAR_SECONDS, Attempt
from renderjournal.parsers.events import Event

_ATTEMPTS_BACK = 3


def place_reads(reads: Sequence[list[Event]], attempts: Sequence[Attempt]) -> list[Event]:
    """Join a server's reads, with their replies, to its nearest attempts. Returns the failures left."""
    starts = [attempt.events[0].seconds for attempt in attempts]
    placed = [(_nearest(read[0], attempts, starts), read) for read in reads]
    for attempt, read in placed:
        if attempt:
            attempt.events += read
    return [read[-1] for attempt, read in placed if attempt is None and read[-1].cause]


def _nearest(request: Event, attempts: Sequence[Attempt], starts: list[float]) -> Attempt | None:
    if not request.fields.get("uri", "ui://").startswith("ui://"):  # the host also reads other things
        return None
    at = bisect_right(starts, request.seconds)
    least: float = NEAR_SECONDS
    nearest = None
    for attempt in attempts[max(0, at - _ATTEMPTS_BACK) : at + 1]:
        for event in attempt.events:
            if (distance := abs(event.seconds - request.seconds)) <= least:
                least, nearest = distance, attempt
    return nearest
