"""The view model of a live diagnosis: the call that was just made, and what to do about it."""

from bisect import bisect_left
from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct

from ...core.errors import RenderJournalError
from ...core.events import GATE, TOOL_CALL, Event, by_time
from ...core.findings import Finding
from ...core.sharing import stderr_of
from ...core.witnesses import Gap
from ...diagnosis.attempts import Attempt
from ...diagnosis.diagnose import Diagnosis, diagnose
from ...diagnosis.windows import APPROVAL, CALL_LIMIT, NEAR
from ...journal.folder import Journal
from ...journal.vocabulary import DESKTOP
from ...parsers.claude.locations import Machine
from ...parsers.watched import watched_files
from ..advice.next_step import finding_to_fix, next_step_after
from .ladders import Tone, tone
from .overview import Overview, overview_of

_LEAST_DIAGNOSED = 3000
_FINDINGS_NAMED = 2
_SERVERS_NAMED = 8
_WAITS = (NEAR, CALL_LIMIT, APPROVAL)


class LiveView(Struct, kw_only=True):
    """A diagnosis of the recent events, for a person who has just sent a prompt."""

    diagnosis: Diagnosis
    overview: Overview
    attempts: list[Attempt]
    """Every call, since one that stays text-only may be the failure."""
    owners: dict[int, Attempt]
    """The attempt of each event, by the event's `id()`."""
    explained: dict[int, Finding]
    """The latest finding that has each event as evidence, likewise."""
    to_fix: Finding | None
    next_step: str
    other_servers: list[str]
    """Those that have calls when the chosen one has none, since its name may be mistyped."""
    now: float | None
    """The time up to which the logs were taken to be complete."""
    since: datetime | None
    """Where the diagnosis starts, if it may leave out earlier events."""

    @property
    def attempt(self) -> Attempt | None:
        return self.attempts[-1] if self.attempts else None

    @property
    def findings(self) -> list[Finding]:
        """The latest attempt's first findings, besides the one that the headline names."""
        own = self.attempt.findings if self.attempt else []
        leading = self.overview.leading
        named = leading if leading and leading.severity != "note" else None
        return [each for each in own if each is not named][:_FINDINGS_NAMED]

    @property
    def quotations(self) -> list[tuple[str, str]]:
        """The place and text of what says more than any cause: a crash's last words, an unknown error."""
        overview, leading = self.overview, self.overview.leading
        evidence = leading.evidence if leading else ()
        quoted = [(item.place, _last_line(stderr_of(item))) for item in evidence if stderr_of(item)][-1:]
        unexplained = (
            evidence if leading and leading.is_vague else overview.unplaced or overview.unknown_messages
        )
        # The events are listed anyway, but a fix may also point at what a witness read out of them.
        cited = [item for item in self.to_fix.evidence if not isinstance(item, Event)] if self.to_fix else []
        return quoted + [(item.place, item.text) for item in (*cited[:1], *unexplained[-1:])]

    def owner_of(self, event: Event | None) -> Attempt | None:
        """The attempt that an event belongs to."""
        return self.owners.get(id(event))

    def finding_of(self, event: Event | None) -> Finding | None:
        """The latest finding that has this event as evidence."""
        return self.explained.get(id(event))

    def tone_of(self, event: Event) -> Tone:
        """An event has the tone of its finding, so that noise is never red."""
        finding = self.finding_of(event)
        return tone(finding.severity) if finding else "info"

    def finding_near(self, event: Event | None) -> Finding | None:
        """The finding to act on: the event's own, else its attempt's, else the one that is on show."""
        owner = self.owner_of(event)
        candidates = [
            self.finding_of(event),
            *(owner.findings if owner else ()),
            self.to_fix,
            *(self.attempt.findings if self.attempt else ()),
        ]
        return next(filter(None, candidates), None)

    def seconds_valid(self) -> float | None:
        """How long until an open call may turn out to be stuck, with no further event to say so."""
        now = self.now
        if now is None:
            return None
        open_calls = (each for each in self.attempts if each.time and not each.answered)
        deadlines = (each.events[-1].seconds + wait + 1 for each in open_calls for wait in _WAITS)
        return min((deadline - now for deadline in deadlines if deadline > now), default=None)


def live_view(
    journal: Journal, events: Sequence[Event], server: str | None, *, gaps: Sequence[Gap], now: float | None
) -> LiveView:
    """Diagnose the recent ones of `events`, and choose what to show. See `diagnose` for the options."""
    recent = _recent(events)
    diagnosis = diagnose(recent, server, gaps=gaps, now=now)
    overview, attempts = overview_of(diagnosis), diagnosis.live_attempts()
    attempt = attempts[-1] if attempts else None
    return LiveView(
        diagnosis=diagnosis,
        overview=overview,
        attempts=attempts,
        owners={id(event): each for each in diagnosis.attempts for event in each.events},
        explained={id(item): each for each in diagnosis.findings for item in each.evidence},
        to_fix=finding_to_fix(attempt, overview.leading),
        next_step=_next_step(journal, attempt, overview, now),
        other_servers=_called_servers(recent) if server and not attempts else [],
        now=now,
        since=recent[0].time if len(recent) >= _LEAST_DIAGNOSED else None,
    )


def _recent(events: Sequence[Event]) -> Sequence[Event]:
    """The latest events, and more if a chatty server would push out a call that may still be open."""
    if len(events) <= _LEAST_DIAGNOSED:
        return events
    start = bisect_left(events, events[-1].seconds - APPROVAL, key=by_time)
    return events[min(start, len(events) - _LEAST_DIAGNOSED) :]


def _next_step(journal: Journal, attempt: Attempt | None, overview: Overview, now: float | None) -> str:
    try:
        return next_step_after(journal, attempt, overview.leading, in_claude=overview.in_claude, now=now)
    except RenderJournalError as error:
        return str(error)


def _last_line(text: str) -> str:
    return text.rstrip().rpartition("\n")[2]


def _called_servers(events: Sequence[Event]) -> list[str]:
    names = (event.server for event in reversed(events) if event.kind in (GATE, TOOL_CALL))
    return list(dict.fromkeys(filter(None, names)))[:_SERVERS_NAMED]


def telling_event(attempt: Attempt) -> Event:
    """The event that stands for an attempt: the evidence of its first finding, or else its first."""
    evidence = (item for finding in attempt.findings for item in finding.evidence)
    return next((item for item in evidence if isinstance(item, Event)), attempt.events[0])


def logs_for_test(host: str, watched: Sequence[str]) -> list[str]:
    """The watched paths that a test in `host` takes. Another host takes only those of a tap."""
    if host == DESKTOP:
        return list(watched)
    usual = Machine().log_paths()
    return [
        path
        for path in watched
        if path not in usual and all(name.endswith(".jsonl") for name in watched_files([path]))
    ]
