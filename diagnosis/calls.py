"""First pass of correlation: gates, calls, replies, reads and server failures, which name their server."""

from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence

from ..core import events as kinds
from ..core.events import Event, server_key
from .attempts import APPROVAL_SECONDS, NEAR_SECONDS, Attempt

_SAME_FAULT_SECONDS = 30
_SHUTDOWN_SECONDS = 0.5
_LATE_GATE_SECONDS = 2
_QUEUE_LIMIT = 64


class _Server:
    """What is open for one server at the moment that the pass has reached."""

    def __init__(self) -> None:
        self.attempts: list[Attempt] = []
        self.gates: deque[Attempt] = deque(maxlen=_QUEUE_LIMIT)
        self.gateless: deque[Attempt] = deque(maxlen=_QUEUE_LIMIT)
        self.unanswered: dict[str | int, Attempt] = {}
        self.reads: list[list[Event]] = []
        self.open_reads: dict[str | None, list[Event]] = {}
        self.up = False
        self.started = self.stopped = float("-inf")
        self.fault: list[Event] = []


class Calls:
    def __init__(self, events: Iterable[Event]) -> None:
        self.attempts: list[Attempt] = []
        self.faults: list[tuple[list[Event], list[Attempt]]] = []
        """Each server fault's events, and the attempts whose call it left unanswered."""
        self.stray_reads: list[Event] = []
        """Failed reads that are near no attempt."""
        self._servers: defaultdict[str, _Server] = defaultdict(_Server)
        self._by_tool_id: dict[str, Attempt] = {}
        handlers: dict[str, Callable[[Event, _Server], None]] = {
            kinds.GATE: self._gate,
            kinds.TOOL_CALL: self._call,
            kinds.TOOL_RESULT: self._reply,
            kinds.RESOURCE_READ: self._read,
            kinds.RESOURCE_RESULT: self._read_reply,
            kinds.SERVER_START: self._restart,
            kinds.SERVER_STOP: self._stop,
            kinds.SERVER_READY: self._ready,
            kinds.SERVER_FAILURE: self._failure,
        }
        for event in events:
            if handler := handlers.get(event.kind):
                handler(event, self._servers[server_key(event.server)])
        for server in self._servers.values():
            self.stray_reads += place_reads(server.reads, server.attempts)

    def _start(self, event: Event, server: _Server) -> Attempt:
        attempt = Attempt(events=[event], server=event.server, tool=event.tool, server_was_up=server.up)
        self.attempts.append(attempt)
        server.attempts.append(attempt)
        return attempt

    def _gate(self, event: Event, server: _Server) -> None:
        tool_id = str(event.fields.get("toolId") or "")
        # The page logs through another process, so a gate can be stamped just after its call.
        attempt = self._by_tool_id.get(tool_id) or (
            event.server
            and (
                _take(server.gateless, event, late=True)
                or _take(self._servers[""].gateless, event, late=True)
            )
        )
        if attempt:
            attempt.events.append(event)
            attempt.server, attempt.tool = attempt.server or event.server, attempt.tool or event.tool
        else:
            attempt = self._start(event, server)
            attempt.built_in = event.server is None and event.tool is not None
            attempt.server_was_up = server.up and event.server is not None
            server.gates.append(attempt)
        attempt.needs_approval = attempt.needs_approval or event.fields.get("approvalRequired") is True
        if tool_id:
            self._by_tool_id[tool_id] = attempt

    def _call(self, event: Event, server: _Server) -> None:
        # A remote call names only its tool, so any server's gate for that tool will do.
        if event.server or not event.tool:
            attempt = _take(server.gates, event) if event.server else None
        else:
            attempt = next(filter(None, (_take(each.gates, event) for each in self._servers.values())), None)
        if attempt:
            attempt.events.append(event)
            attempt.tool, attempt.built_in = attempt.tool or event.tool, False
        else:
            attempt = self._start(event, server)
            server.gateless.append(attempt)
        attempt.called = True
        server.unanswered[event.request_id or id(event)] = attempt

    def _reply(self, event: Event, server: _Server) -> None:
        if event.request_id is None:  # a remote reply names nothing: it is for the latest call
            attempt = server.unanswered.popitem()[1] if server.unanswered else None
        else:
            attempt = server.unanswered.pop(event.request_id, None)
            server.up, server.fault = True, []
        if attempt and event.seconds - attempt.events[-1].seconds <= APPROVAL_SECONDS:
            attempt.events.append(event)
            attempt.answered = event.seconds

    def _read(self, event: Event, server: _Server) -> None:
        server.reads.append([event])
        server.open_reads[event.request_id] = server.reads[-1]

    def _read_reply(self, event: Event, server: _Server) -> None:
        server.up = True
        server.open_reads.pop(event.request_id, []).append(event)

    def _restart(self, event: Event, server: _Server) -> None:
        server.up, server.fault, server.started = False, [], event.seconds
        server.unanswered.clear()

    def _stop(self, event: Event, server: _Server) -> None:
        server.up = False
        # Just after a start it is a second copy that stops, which says nothing of the first.
        if event.seconds - server.started > _SAME_FAULT_SECONDS:
            server.stopped = event.seconds

    def _ready(self, event: Event, server: _Server) -> None:
        server.up = True

    def _failure(self, event: Event, server: _Server) -> None:
        fault = server.fault
        was_asked = (
            event.cause == "server-crashed" and 0 <= event.seconds - server.stopped <= _SHUTDOWN_SECONDS
        )
        if event.cause is None or (was_asked and server.started < server.stopped):
            return
        # A spawn error is logged twice, and a disconnect is the echo of the fault just before it.
        is_echo = (
            fault
            and event.seconds - fault[-1].seconds <= _SAME_FAULT_SECONDS
            and (
                event.cause == fault[0].cause
                or (event.cause == "server-crashed" and fault[0].cause != "stdout-not-json")
            )
        )
        left = self._left_unanswered(event, server)
        if is_echo and not left:
            fault.append(event)
            return
        server.fault = [fault[0], event] if is_echo and event.cause != fault[0].cause else [event]
        self.faults.append((server.fault, left))
        for attempt in left:
            attempt.events.append(event)

    def _left_unanswered(self, event: Event, server: _Server) -> list[Attempt]:
        if event.cause == "server-timeout" and event.request_id:
            left = [server.unanswered.pop(event.request_id)] if event.request_id in server.unanswered else []
        elif event.cause in ("server-crashed", "server-timeout"):
            left, server.unanswered, server.up = list(server.unanswered.values()), {}, False
        else:
            left = []
        return [attempt for attempt in left if event.seconds - attempt.events[-1].seconds <= APPROVAL_SECONDS]


def _take(queue: deque[Attempt], event: Event, *, late: bool = False) -> Attempt | None:
    """Remove the oldest attempt that still waits for `event`, its call or (with `late`) its gate."""
    if not queue:
        return None
    fitting = []
    for attempt in list(queue):
        patience = (
            _LATE_GATE_SECONDS if late else APPROVAL_SECONDS if attempt.needs_approval else NEAR_SECONDS
        )
        if event.seconds - attempt.events[0 if late else -1].seconds > patience:
            queue.remove(attempt)
        elif attempt.tool == event.tool or (
            not (attempt.tool and event.tool) and attempt.server and event.server
        ):
            fitting.append(attempt)
    # A prompt that has long gone unanswered does not take the call of a gate that needs no approval.
    if len(fitting) > 1 and not all(each.needs_approval for each in fitting):
        fitting = [each for each in fitting if event.seconds - each.events[-1].seconds <= NEAR_SECONDS]
    if fitting:
        queue.remove(fitting[0])
    return fitting[0] if fitting else None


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
