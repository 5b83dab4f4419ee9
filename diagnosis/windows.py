"""Joining by time: one table of how far apart two things may be, and one function that finds the near ones.

Most of what Claude logs names no call, so only time can tie it to one. Exact joins always come first.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from math import inf
from typing import Any, Final, Generic, NamedTuple, TypeVar

from ..core.events import by_time

T = TypeVar("T")
U = TypeVar("U")

# ---- Seconds

STAMPED: Final = 1
"""The app's logs have whole seconds, so a line happened up to this much later than it says."""
SKEW: Final = 2
"""Two processes stamp one moment up to this far apart: the page logs through another process."""
AT_ONCE: Final = 5
"""What one action causes, such as a mount and its widget's first line, happens within this."""
NEAR: Final = 30 + STAMPED
"""A host mounts a view, or gives up on it, within half a minute."""
HANDSHAKE_LIMIT: Final = 60
"""How long Claude waits for a server's handshake. It is also the MCP SDK's default for any request."""
CALL_LIMIT: Final = 240
"""How long Claude waits for a tool's result. A model may take as long to write the call's input."""
APPROVAL: Final = 15 * 60
"""How long an approval prompt is taken to wait."""
DAY: Final = 24 * 3600
"""After this long a quiet server may have gone, and a cause is no longer today's."""


class Window(NamedTuple):
    """A thing is near from `before` its start until `after` its end."""

    before: float
    after: float

    def holds(self, start: float, seconds: float) -> bool:
        """Tell whether a moment is near a thing that took no time."""
        return -self.before <= seconds - start <= self.after


# ---- What is near what. Each name reads: the first, around the second.

CALL_AT_GATE: Final = Window(SKEW, CALL_LIMIT)
"""A gate is logged before the call's input is written."""
READ_AT_ATTEMPT: Final = Window(NEAR, NEAR)
"""A host may read the view before the call, or only after the result."""
MESSAGE_AT_ATTEMPT: Final = Window(STAMPED, NEAR)
"""A mount, a host's message, or an error that may or may not be the widget's."""
VIOLATION_AT_MESSAGE: Final = Window(SKEW, NEAR)
"""A blocked load names no frame, so it counts only around a message that shows a widget at work."""
LOG_LINE_AT_MOUNT: Final = Window(0, AT_ONCE)
"""A widget's first line names the server of the mount before it."""
FAILURE_AT_STDERR: Final = Window(STAMPED, HANDSHAKE_LIMIT + AT_ONCE)
"""A server that hangs has said its last words a minute before Claude gives up."""
CRASH_AT_ERROR: Final = Window(0, APPROVAL)
"""In a server's own log, stderr has only the time of the record above it."""
ERROR_AT_FAILURE: Final = Window(NEAR, AT_ONCE)
"""An error of the same server may say why, where Claude's own message does not."""
ECHO_AT_FAILURE: Final = Window(0, NEAR)
"""Claude logs one exit in several files, and in several wordings."""
TIMEOUT_AT_FAILURE: Final = Window(NEAR, HANDSHAKE_LIMIT + AT_ONCE)
"""Claude goes on waiting for a dead server, and for its second copy."""
EXIT_AT_STOP: Final = Window(0, 0.5)
"""A server that was asked to stop closes at once. Later it is a crash."""
CANCEL_AT_LIMIT: Final = Window(STAMPED, AT_ONCE)
"""Builds without payloads log no reason for a cancellation, but only a timeout comes right at a limit."""
LAUNCH_AT_LAUNCH: Final = Window(0, AT_ONCE)
"""The app prints each launch twice."""
TAP_AT_LOG: Final = Window(SKEW, SKEW)
"""Both witnesses' records of one message."""
BEACON_AT_LOG: Final = Window(NEAR, NEAR)
"""A page of the tap's, around the host's lines about it."""
CALL_AT_PAGE: Final = Window(CALL_LIMIT + NEAR, NEAR)
"""A host may mount the view while the model is still writing the call, or after a slow result."""
CALL_AT_READ: Final = Window(CALL_LIMIT + NEAR, inf)
"""The host keeps a view that it has read."""
PAGE_AT_PAGE: Final = Window(NEAR, NEAR)
"""A host may mount one call's view twice."""

_MOST = 64
"""Only the latest of the near things are considered, so that a burst cannot take quadratic time."""


class Near(Generic[T]):
    """Finds those of `things` that are near a moment. It is fastest when asked in time order.

    `things` are sorted by `start`. `end` is asked anew each time, so a thing can go on, or be used up.
    """

    def __init__(
        self,
        things: Sequence[T],
        window: Window,
        start: Callable[[Any], float] = by_time,
        end: Callable[[T], float] | None = None,
    ) -> None:
        self._things, self._starts = things, list(map(start, things))
        self._before, self._after = window
        self._end = end or start
        self._open: list[T] = []
        self._opened, self._asked = 0, -inf

    def __call__(self, seconds: float) -> list[T]:
        """Return the near things, the oldest first."""
        if seconds < self._asked:
            self._open, self._opened = [], 0
        begun = bisect_right(self._starts, seconds + self._before, self._opened)
        self._open += self._things[max(self._opened, begun - _MOST) : begun]
        self._opened, self._asked = begun, seconds
        end, earliest = self._end, seconds - self._after
        self._open = [thing for thing in self._open[-_MOST:] if end(thing) >= earliest]
        return self._open

    def add(self, thing: T) -> None:
        """Take in a thing that begins now."""
        self._open.append(thing)


def pair_off(fits: Iterable[tuple[T, U]], doubt: Callable[[T, U], Any]) -> dict[T, U]:
    """Give each thing at most one partner, the surest pairs first."""
    pairs: dict[T, U] = {}
    taken = set()
    for one, other in sorted(fits, key=lambda fit: doubt(*fit)):
        if one not in pairs and id(other) not in taken:
            pairs[one] = other
            taken.add(id(other))
    return pairs
