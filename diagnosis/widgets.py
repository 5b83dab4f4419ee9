"""Second pass of correlation: mounts and host messages, which name no tool and so are joined by time."""

from bisect import bisect_left
from collections.abc import Sequence
from operator import attrgetter

from ..core import events as kinds
from ..core.events import Event
from .attempts import APPROVAL_SECONDS, NEAR_SECONDS, Attempt

_FOLLOWERS = frozenset({kinds.ACTIVATION, kinds.DOMAIN_FAILURE, kinds.HOST_MESSAGE, kinds.HOST_BANNER})
_PASSIVE = frozenset({kinds.WIDGET_LOG, kinds.UNRECOGNISED})
_REPLIES = frozenset({kinds.TOOL_RESULT, kinds.RESOURCE_RESULT})  # `answered` and the read stand for them
_AS_LIKELY_SECONDS = 5
_RECENT_LIMIT = 32
_LINES_AHEAD = 10


class _Recent:
    """An attempt, as far as the sweep has seen it."""

    __slots__ = ("attempt", "last", "waiting")

    def __init__(self, attempt: Attempt) -> None:
        self.attempt = attempt
        self.last = 0.0
        self.waiting = False

    def is_near(self, seconds: float) -> bool:
        return seconds - self.last <= (APPROVAL_SECONDS if self.waiting else NEAR_SECONDS)


class Widgets:
    def __init__(self, events: Sequence[Event], attempts: Sequence[Attempt]) -> None:
        self.orphans: list[Attempt] = []
        """Attempts formed by host messages with no call near."""
        self._anchors: list[tuple[Event, Attempt | None]] = []
        self._recent: dict[Attempt, _Recent] = {}
        """In the order of their latest gate or call."""
        owners = {
            id(event): attempt for attempt in attempts if not attempt.built_in for event in attempt.events
        }
        held: list[Event] = []
        for event in events:
            # A whole-second message may have come after that second's traffic, but not after a later gate.
            if held and (event.seconds >= held[0].seconds + 1 or event.kind == kinds.GATE):
                self._place_all(held)
            if event.kind in _FOLLOWERS or event.kind in _PASSIVE:
                held.append(event)
            elif event.kind not in _REPLIES and (attempt := owners.get(id(event))):
                self._touch(attempt, event)
        self._place_all(held)
        self._anchor_times = [event.seconds for event, _ in self._anchors]

    def anchor_near(self, event: Event) -> tuple[Event, Attempt | None] | None:
        """The MCP Apps message that `event` follows closely, or else one that follows it."""
        at = bisect_left(self._anchor_times, event.seconds)
        end = bisect_left(self._anchor_times, event.seconds + 0.001, at)
        # Within one second, or in a paste with no times, the order of the lines decides.
        at = bisect_left(self._anchors, event.offset, at, end, key=lambda anchor: anchor[0].offset)
        neighbours = self._anchors[max(0, at - 1) : at + 1]
        if len(neighbours) == 2 and neighbours[1][0].seconds == event.seconds != neighbours[0][0].seconds:
            neighbours.reverse()
        return next((each for each in neighbours if _is_close(event, *each)), None)

    def _touch(self, attempt: Attempt, event: Event) -> None:
        recent = self._recent.get(attempt) or _Recent(attempt)
        if event.kind == kinds.TOOL_CALL:
            self._recent.pop(attempt, None)
        self._recent[attempt] = recent
        if event.kind == kinds.GATE and not recent.last:
            recent.waiting = attempt.needs_approval
        elif event.kind not in (kinds.GATE, kinds.RESOURCE_READ):
            recent.waiting = False
        # A call that is answered later is in flight until then.
        recent.last = max(
            recent.last, event.seconds, attempt.answered if event.kind == kinds.TOOL_CALL else 0
        )
        if len(self._recent) > _RECENT_LIMIT:
            del self._recent[next(iter(self._recent))]

    def _place_all(self, held: list[Event]) -> None:
        for event in held:
            attempt = self._place(event)
            if event.kind != kinds.HOST_BANNER:
                self._anchors.append((event, attempt))
        held.clear()

    def _place(self, event: Event) -> Attempt | None:
        near = [recent for recent in reversed(self._recent.values()) if recent.is_near(event.seconds)]
        self._recent = {recent.attempt: recent for recent in reversed(near)}
        if event.kind == kinds.HOST_BANNER:
            near = [recent for recent in near if _fits_banner(recent.attempt, event)]
        named = [recent for recent in near if _is_named(recent.attempt, event)]
        if candidates := named or near:
            attempt = candidates[0].attempt
            attempt.events.append(event)
            rivals = (each for each in candidates[1:] if candidates[0].last - each.last <= _AS_LIKELY_SECONDS)
            if not attempt.joined_by_time and event.time:
                attempt.rival = next(
                    (each.attempt for each in rivals if not each.attempt.joined_by_time), None
                )
        elif event.kind == kinds.HOST_BANNER or event.kind in _PASSIVE:
            return None
        else:
            attempt = Attempt(events=[event])
            self.orphans.append(attempt)
        attempt.joined_by_time = True
        attempt.mounted = attempt.mounted or event.kind == kinds.ACTIVATION
        if event.kind not in _PASSIVE:  # a widget that logs all day must not keep its attempt open
            self._touch(attempt, event)
        return attempt


def _is_close(violation: Event, anchor: Event, attempt: Attempt | None) -> bool:
    """What was blocked before the tool was even called is not the widget's."""
    if violation.time is None:
        return violation.seconds == anchor.seconds and violation.line >= anchor.line - _LINES_AHEAD
    began = min(anchor.seconds - 2, attempt.events[0].seconds if attempt else anchor.seconds)
    return violation.seconds >= began and abs(anchor.seconds - violation.seconds) <= NEAR_SECONDS


def _fits_banner(attempt: Attempt, banner: Event) -> bool:
    """Common words count only near a gate or a mount, and not if they name something else."""
    if not attempt.mounted and kinds.GATE not in map(attrgetter("kind"), attempt.events):
        return False
    connector = banner.fields.get("connector")
    return not (connector and attempt.server) or _resemble(connector, attempt.server)


def _is_named(attempt: Attempt, event: Event) -> bool:
    connector = event.fields.get("connector") or event.server
    by_server = bool(connector and attempt.server and _resemble(connector, attempt.server))
    return attempt.tool == event.tool if event.tool else by_server


def _resemble(said: str, server: str) -> bool:
    said, server = said.casefold().rstrip(". "), server.casefold()
    return server in said or said in server
