"""Join what names no call: mounts and the host's messages. Only time, and at times a name, can place them."""

from collections.abc import Sequence

from msgspec import Struct

from ..core.events import (
    ACTIVATION,
    EVENT_KINDS,
    GATE,
    RESOURCE_READ,
    WIDGET_LOG,
    Event,
    Role,
    kind_of,
    looks_like_name,
)
from .attempts import APPROVAL_SECONDS, NEAR_SECONDS, Attempt
from .calls import shows_mount
from .names import ServerNames

JOINED_BY_TIME: tuple[Role, ...] = ("mount", "message", "banner", "remark")
# A reply does not make its attempt the latest: `answered` and the read stand for it.
_ACTIVITY = {
    name: kind.role for name, kind in EVENT_KINDS.items() if kind.role in ("gate", "call", "read", "failure")
}
_AS_LIKELY_SECONDS = 5
_FIRST_LINE_SECONDS = 5
_RECENT_LIMIT = 32


class Anchor(Struct, gc=False):
    """A message that shows a widget at work, and the attempt that it joined."""

    event: Event
    attempt: Attempt | None


class _Recent(Struct, gc=False):
    """An attempt, as far as the pass has seen it."""

    attempt: Attempt
    last: float = 0
    waiting: bool = False


class Widgets:
    """One pass over all events, which places `messages` among `attempts`."""

    def __init__(
        self,
        events: Sequence[Event],
        messages: Sequence[Event],
        attempts: Sequence[Attempt],
        names: ServerNames,
        pastes: set[str],
    ) -> None:
        self.orphans: list[Attempt] = []
        """Attempts formed by messages with no call near."""
        self.unplaced: list[Event] = []
        self.anchors: list[Anchor] = []
        self._names = names
        self._pastes = pastes
        self._mount_servers = _servers_of_mounts(messages, names)
        self._recent: dict[Attempt, _Recent] = {}
        """In the order of their latest gate or call."""
        if messages:
            self._sweep(events, {id(event) for event in messages}, attempts)

    def _sweep(self, events: Sequence[Event], messages: set[int], attempts: Sequence[Attempt]) -> None:
        owners = {
            id(event): attempt
            for attempt in attempts
            if not attempt.built_in
            for event in attempt.events
            if event.kind in _ACTIVITY
        }
        held: list[Event] = []
        for event in events:
            role = _ACTIVITY.get(event.kind)
            # A whole-second message may have come after that second's traffic, but not after a later gate.
            if held and (role == "gate" or event.seconds >= held[0].seconds + 1):
                self._place_all(held)
            if role is None:
                if id(event) in messages:
                    held.append(event)
            elif attempt := owners.get(id(event)):
                self._touch(attempt, event.seconds, role)
        self._place_all(held)

    def _touch(self, attempt: Attempt, seconds: float, role: Role) -> None:
        """Note that something happened in an attempt. This runs for most events, so it does little."""
        recent = self._recent.get(attempt)
        if recent is None:
            recent = self._recent[attempt] = _Recent(
                attempt, waiting=role == "gate" and attempt.needs_approval
            )
            if len(self._recent) > _RECENT_LIMIT:
                del self._recent[next(iter(self._recent))]
        if role == "call":
            self._recent[attempt] = self._recent.pop(attempt)
            seconds = attempt.answered or seconds  # it is in flight until then
        if role not in ("gate", "read"):
            recent.waiting = False
        if seconds > recent.last:
            recent.last = seconds

    def _place_all(self, held: list[Event]) -> None:
        for event in held:
            kind = kind_of(event.kind)
            attempt = self._place(event, kind.role)
            if attempt is None:
                self.unplaced.append(event)
            if kind.of_widget and (attempt or kind.role != "banner"):
                self.anchors.append(Anchor(event, attempt))
        held.clear()

    def _place(self, event: Event, role: Role) -> Attempt | None:
        server = self._server_named_by(event)
        if candidates := self._candidates(event, role, server):
            if len(candidates) > 1:
                candidates = _likeliest_first(candidates, event)
            attempt = candidates[0].attempt
            attempt.events.append(event)
            if len(candidates) > 1 and event.time and not attempt.joined_by_time:
                attempt.rival = _rival(candidates)
            attempt.joined_by_time = True
        elif role in ("mount", "message") or (role == "banner" and event.file in self._pastes):
            attempt = Attempt(events=[event])
            self.orphans.append(attempt)
        else:
            return None
        attempt.server = attempt.server or server
        attempt.mounted = attempt.mounted or shows_mount(event)
        if role != "remark":  # a widget that logs all day must not keep its attempt open
            self._touch(attempt, event.seconds, role)
        return attempt

    def _server_named_by(self, event: Event) -> str | None:
        if event.server:
            return self._names.resolve(event.server)
        if connector := event.fields.get("connector"):
            return self._names.opening(connector)
        return self._mount_servers.get(id(event))

    def _candidates(self, event: Event, role: Role, server: str | None) -> list[_Recent]:
        """The attempts that `event` may belong to, the latest first."""
        near = []
        for recent in tuple(reversed(self._recent.values())):
            if event.seconds - recent.last <= (APPROVAL_SECONDS if recent.waiting else NEAR_SECONDS):
                near.append(recent)
            else:
                del self._recent[recent.attempt]
        if role == "banner" and event.file not in self._pastes:
            near = [recent for recent in near if _fits_banner(recent.attempt, event, server)]
        if event.tool and (named := [recent for recent in near if recent.attempt.tool == event.tool]):
            near = named
            if not any(recent.attempt.server == server for recent in near):
                return near
        if server is None:
            return near
        named = [recent for recent in near if recent.attempt.server == server]
        return named or [recent for recent in near if recent.attempt.server is None]


def _likeliest_first(latest_first: list[_Recent], event: Event) -> list[_Recent]:
    """The latest attempt is the likeliest, unless what we know of widgets speaks for another."""
    kind, latest = kind_of(event.kind), latest_first[0]
    mounted = [recent.attempt for recent in latest_first if recent.attempt.mounted]
    gated_widgets = {attempt.server for attempt in mounted if attempt.has(GATE)}

    def doubt(recent: _Recent) -> tuple[bool, ...]:
        attempt = recent.attempt
        if kind.needs == "mount":  # only a frame that has mounted can throw or log
            return (not attempt.mounted,)
        # The model's calls pass a gate, so one without is probably the widget's own.
        is_widgets_call = attempt.server in gated_widgets and not attempt.has(GATE)
        is_older = latest.last - recent.last > _AS_LIKELY_SECONDS
        has_its_mount = attempt.mounted and kind.role == "mount"
        awaits_its_mount = attempt.has(RESOURCE_READ) and not attempt.joined_by_time
        return is_widgets_call, is_older, has_its_mount, not awaits_its_mount

    return sorted(latest_first, key=doubt)


def _rival(candidates: list[_Recent]) -> Attempt | None:
    for other in candidates[1:]:
        if candidates[0].last - other.last <= _AS_LIKELY_SECONDS and not other.attempt.joined_by_time:
            return other.attempt
    return None


def _fits_banner(attempt: Attempt, banner: Event, server: str | None) -> bool:
    """Common words count only near a gate or a mount, and not if they name something that is no server."""
    if not attempt.mounted and not attempt.has(GATE):
        return False
    if server is not None or attempt.server is None or "connector" not in banner.fields:
        return True
    # The host may show a title that is nothing like the name in the gate.
    return looks_like_name(banner.fields["connector"].partition(". ")[0].strip("\"'. "))


def _servers_of_mounts(messages: Sequence[Event], names: ServerNames) -> dict[int, str | None]:
    """A mount names no server, but a widget that starts to log right after it does."""
    servers: dict[int, str | None] = {}
    last_logged: dict[str | None, float] = {}
    mount = None
    for event in messages:
        if event.kind == ACTIVATION:
            mount = event
        elif event.kind == WIDGET_LOG and event.server:
            server = names.resolve(event.server)
            was_running = event.seconds - last_logged.get(server, float("-inf")) <= NEAR_SECONDS
            last_logged[server] = event.seconds
            if mount and not was_running and event.seconds - mount.seconds <= _FIRST_LINE_SECONDS:
                servers[id(mount)] = server
                mount = None
    return servers
