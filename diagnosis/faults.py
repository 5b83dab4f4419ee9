"""A server's faults: each one once, although Claude logs most of them several times and in several ways."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from ..core.events import Event, by_time
from ..core.findings import Effect, causes
from .attempts import Attempt
from .names import ServerNames

SAME_FAULT_SECONDS = 30
_HANDSHAKE_LIMIT_SECONDS = 65
_STDERR_SECONDS = 60
_STDERR_LINES = 15
_FATAL = ("never-started", "exited", "timed-out")


class Fault(Struct, eq=False):
    """One thing that went wrong with a server."""

    cause: str
    events: list[Event]
    """The event that shows the cause, then its echoes."""
    attempts: list[Attempt] = []
    """Those whose call it left unanswered."""
    is_side_effect: bool = False
    """It only follows from another fault, so it is a note."""

    @property
    def effect(self) -> Effect | None:
        return effect_of(self.cause)

    @property
    def is_fatal(self) -> bool:
        return self.effect in _FATAL

    def is_echoed_by(self, failure: Event, cause: str) -> bool:
        """Return whether a later failure of the same run of the server only repeats this one."""
        elapsed, effect = self._seconds_until(failure), effect_of(cause)
        if effect == "timed-out" and self.effect in ("never-started", "exited"):
            return elapsed <= _HANDSHAKE_LIMIT_SECONDS  # Claude goes on waiting for a dead server
        if elapsed > SAME_FAULT_SECONDS:
            return False
        return cause == self.cause or (effect == "exited" and self.is_fatal)

    def is_explained_by(self, failure: Event, cause: str) -> bool:
        """Return whether a later failure says why this exit happened."""
        if (
            self.effect != "exited"
            or cause == self.cause
            or self._seconds_until(failure) > SAME_FAULT_SECONDS
        ):
            return False
        if causes()[self.cause].vague:
            return effect_of(cause) in _FATAL
        return effect_of(cause) == "never-started"

    def _seconds_until(self, failure: Event) -> float:
        # A line without a time, such as a banner copied from the screen, was pasted to go with the rest.
        return failure.seconds - self.events[-1].seconds if failure.time else 0


def effect_of(cause: str) -> Effect | None:
    """Return what a cause means for the server's process."""
    return causes()[cause].effect


def mark_side_effects(faults: Sequence[Fault], names: ServerNames) -> None:
    """Mark a second copy's failure where the first failed too, and a vague fault beside an exact one."""
    fatal: defaultdict[str | None, list[float]] = defaultdict(list)
    for fault in faults:
        if fault.is_fatal and not causes()[fault.cause].vague:
            fatal[names.resolve(fault.events[0].server)].append(fault.events[0].seconds)
    for fault in faults:
        first = fault.events[0]
        if causes()[fault.cause].vague:
            fault.is_side_effect = bool(fatal) and (first.server is None or None in fatal)
        elif fault.effect == "second-copy":
            times = fatal.get(names.resolve(first.server), [])
            at = bisect_left(times, first.seconds - _HANDSHAKE_LIMIT_SECONDS)
            fault.is_side_effect = at < len(times) and times[at] <= first.seconds + SAME_FAULT_SECONDS


def attach_stderr(faults: Sequence[Fault], stderr: Sequence[Event], names: ServerNames) -> None:
    """Give each fault the stderr that main.log has for it. That is where an extension's goes."""
    for fault in faults:
        first = fault.events[0]
        if not fault.effect or "stderr" in first.fields:
            continue
        start = bisect_left(stderr, first.seconds - _STDERR_SECONDS, key=by_time)
        end = bisect_right(stderr, first.seconds + 1, key=by_time)
        lines = [
            str(event.fields.get("line", event.text))
            for event in stderr[start:end]
            if not (event.server and first.server) or names.same(event.server, first.server)
        ]
        if lines:
            said = "\n".join(lines[-_STDERR_LINES:])
            fault.events[0] = replace(first, fields={**first.fields, "stderr": said})
