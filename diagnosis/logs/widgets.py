"""Join what names no call: mounts and the host's messages. Only time, and at times a name, can place them."""

from collections.abc import Sequence
from math import inf

from msgspec import Struct

from ...core.events import (
    ACTIVATION,
    EVENT_KINDS,
    GATE,
    RESOURCE_READ,
    TOOL_CALL,
    WIDGET_LOG,
    Event,
    Role,
    kind_of,
    looks_like_name,
)
from ..attempts import Attempt
from ..names import ServerNames
from ..windows import APPROVAL, AT_ONCE, LOG_LINE_AT_MOUNT, MESSAGE_AT_ATTEMPT, NEAR, STAMPED, Near
from .calls import shows_mount

JOINED_BY_TIME: tuple[Role, ...] = ("mount", "message", "banner", "remark", "violation")
# A widget that logs all day must not keep its attempt open, and `answered` stands for a reply.
_ACTIVITY = frozenset(
    name
    for name, kind in EVENT_KINDS.items()
    if kind.role in ("gate", "call", "read", "failure", "mount", "message", "banner")
)


class Anchor(Struct, gc=False):
    """A message that shows a widget at work, and the attempt that it joined."""

    event: Event
    attempt: Attempt | None


class Widgets:
    """One pass over the page's events in their order, which places `messages` among `attempts`."""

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
        self._anchors: list[Anchor] = []
        self._violations: list[tuple[Event, int]] = []
        self._names, self._pastes = names, pastes
        self._mount_servers = _servers_of_mounts(messages, names)
        self._last_active: dict[Attempt, float] = {}
        if messages:
            self._sweep(events, set(map(id, messages)), [each for each in attempts if not each.built_in])

    @property
    def violations(self) -> list[tuple[Event, list[Anchor]]]:
        """Each CSP violation, with the widget's messages just before and after it."""
        return [(event, self._anchors[max(0, at - 1) : at + 1]) for event, at in self._violations]

    def _sweep(self, events: Sequence[Event], messages: set[int], attempts: Sequence[Attempt]) -> None:
        # The page logs gates and messages in their true order, which says more than a whole-second stamp.
        opened_by = {id(each.events[0]): each for each in attempts if each.events[0].kind == GATE}
        others = sorted((each for each in attempts if each.events[0].kind != GATE), key=Attempt.began)
        self._near = Near(others, MESSAGE_AT_ATTEMPT, Attempt.began, self._open_until)
        for event in events:
            if event.kind == GATE and id(event) in opened_by:
                self._near.add(opened_by[id(event)])
            elif id(event) in messages:
                self._take(event)

    def _open_until(self, attempt: Attempt) -> float:
        if attempt not in self._last_active:
            is_waiting = attempt.needs_approval and not attempt.called
            self._last_active[attempt] = _last_active(attempt, inf) + (APPROVAL - NEAR if is_waiting else 0)
        return self._last_active[attempt]

    def _take(self, event: Event) -> None:
        kind = kind_of(event.kind)
        if kind.role == "violation":
            self._violations.append((event, len(self._anchors)))
            return
        attempt = self._place(event, kind.role)
        if attempt is None:
            self.unplaced.append(event)
        if kind.of_widget and (attempt or kind.role != "banner"):
            self._anchors.append(Anchor(event, attempt))

    def _place(self, event: Event, role: Role) -> Attempt | None:
        server = self._server_named_by(event)
        if candidates := self._candidates(event, role, server):
            attempt, rival = (candidates[0], None) if len(candidates) == 1 else _likeliest(candidates, event)
            attempt.events.append(event)
            if event.time and not attempt.joined_by_time:
                attempt.rival = rival
            attempt.joined_by_time = True
        elif role in ("mount", "message") or (role == "banner" and event.file in self._pastes):
            attempt = Attempt(events=[event])
            self.orphans.append(attempt)
            self._near.add(attempt)
        else:
            return None
        attempt.server = attempt.server or server
        attempt.mounted = attempt.mounted or shows_mount(event)
        if event.kind in _ACTIVITY:  # which also shows that any prompt was answered
            self._last_active[attempt] = max(event.seconds, attempt.answered)
        return attempt

    def _server_named_by(self, event: Event) -> str | None:
        if event.server:
            return self._names.resolve(event.server)
        if connector := event.fields.get("connector"):
            return self._names.opening(connector)
        return self._mount_servers.get(id(event))

    def _candidates(self, event: Event, role: Role, server: str | None) -> list[Attempt]:
        """The attempts that `event` may belong to."""
        near = self._near(event.seconds)
        if role == "banner" and event.file not in self._pastes:
            near = [each for each in near if _fits_banner(each, event, server)]
        if event.tool and (named := [each for each in near if each.tool == event.tool]):
            near = named
            if not any(each.server == server for each in near):
                return near
        if server is None:
            return near
        return [each for each in near if each.server == server] or [each for each in near if not each.server]


def _last_active(attempt: Attempt, until: float) -> float:
    """When something last happened in an attempt, as far as it had got. A call goes on until its reply."""
    last = -inf
    for event in attempt.events:
        if event.kind in _ACTIVITY and event.seconds < until:
            end = attempt.answered if event.kind == TOOL_CALL and attempt.answered else event.seconds
            if end > last:
                last = end
    return last


def _likeliest(attempts: list[Attempt], event: Event) -> tuple[Attempt, Attempt | None]:
    """The latest attempt, unless what we know of widgets speaks for another. And one that fits as well."""
    kind, until = kind_of(event.kind), event.seconds + STAMPED
    latest_first = sorted(attempts, key=lambda each: _called_by(each, until))[::-1]
    last = {each: _last_active(each, until) for each in attempts}
    kinds = {each: {one.kind for one in each.events} for each in attempts}
    gated_widgets = {each.server for each in attempts if each.mounted and GATE in kinds[each]}

    def doubt(attempt: Attempt) -> tuple[bool, ...]:
        if kind.needs == "mount":  # only a frame that has mounted can throw or log
            return (not attempt.mounted,)
        # The model's calls pass a gate, so one without is probably the widget's own.
        is_widgets_call = attempt.server in gated_widgets and GATE not in kinds[attempt]
        is_older = last[latest_first[0]] - last[attempt] > AT_ONCE
        has_its_mount = attempt.mounted and kind.role == "mount"
        awaits_its_mount = RESOURCE_READ in kinds[attempt] and not attempt.joined_by_time
        return is_widgets_call, is_older, has_its_mount, not awaits_its_mount

    best, *others = sorted(latest_first, key=doubt)
    rivals = (each for each in others if last[best] - last[each] <= AT_ONCE and not each.joined_by_time)
    return best, next(rivals, None)


def _called_by(attempt: Attempt, until: float) -> float:
    """When its call was sent, or when it began if that is still to come."""
    for event in attempt.events:
        if event.kind == TOOL_CALL and event.seconds < until:
            return event.seconds
    return attempt.began()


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
            was_running = event.seconds - last_logged.get(server, -inf) <= NEAR
            last_logged[server] = event.seconds
            if mount and not was_running and LOG_LINE_AT_MOUNT.holds(mount.seconds, event.seconds):
                servers[id(mount)] = server
                mount = None
    return servers
