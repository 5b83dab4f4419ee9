"""Join what names its server: gates, calls, replies, reads and the server's own life, for one witness."""

from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterable, Sequence

from ..core.events import EVENT_KINDS, Event, Role
from ..core.stages import Stage
from ..core.witnesses import WITNESSES, Witness
from .attempts import APPROVAL_SECONDS, CALL_LIMIT_SECONDS, NEAR_SECONDS, Attempt
from .faults import SAME_FAULT_SECONDS, Fault, attach_stderr, effect_of, mark_side_effects
from .names import ServerNames

LATE_GATE_SECONDS = 2
"""The page logs through another process, so a gate can be stamped just after its call."""
_SHUTDOWN_SECONDS = 0.5
_TIME_LIMITS = (60, CALL_LIMIT_SECONDS)  # the MCP SDK's default, and Claude's own
_TIME_LIMIT_SLACK = 5
_QUEUE_LIMIT = 64
_ATTEMPTS_BACK = 3
_SHOWS_MOUNT = frozenset(name for name, kind in EVENT_KINDS.items() if "mount" in kind.passes)
_SERVER_WAS_UP: dict[Witness, tuple[tuple[Witness, Stage]]] = {
    each: ((each, "server"),) for each in WITNESSES
}


class _Server:
    """What is open for one server at the moment that the pass has reached."""

    def __init__(self, name: str | None) -> None:
        self.name = name
        self.attempts: list[Attempt] = []
        self.gates: deque[Attempt] = deque(maxlen=_QUEUE_LIMIT)
        self.gateless: deque[Attempt] = deque(maxlen=_QUEUE_LIMIT)
        self.unanswered: dict[str | int, Attempt] = {}
        self.reads: list[list[Event]] = []
        self.open_reads: dict[tuple[str | None, str | None], list[Event]] = {}
        self.up = False
        self.started = self.stopped = float("-inf")
        self.faults: list[Fault] = []
        self.open_faults: list[Fault] = []
        """Those since it last started or answered, which a later failure may only echo."""


class Calls:
    """One pass over a witness's events, in time order."""

    def __init__(self, events: Iterable[Event], names: ServerNames) -> None:
        self.attempts: list[Attempt] = []
        self.faults: list[Fault] = []
        self.stray_reads: list[Event] = []
        """Failed reads that are near no attempt."""
        self.others: list[Event] = []
        """What this pass does not join."""
        self._names = names
        self._servers: dict[str | None, _Server] = {}
        """Under each spelling of their names."""
        self._remote = self._server(None)
        """Stands for all remote connectors, whose calls name no server."""
        self._by_tool_id: dict[str, Attempt] = {}
        self._by_call: dict[str, Attempt] = {}
        self._stderr: list[Event] = []
        handlers = self._handlers()
        for event in events:
            if handler := handlers.get(event.kind):
                handler(event, self._servers.get(event.server) or self._server(event.server))
            else:
                self.others.append(event)
        self._finish()

    def _handlers(self) -> dict[str, Callable[[Event, _Server], None]]:
        by_role: dict[Role, Callable[[Event, _Server], None]] = {
            "gate": self._gate,
            "call": self._call,
            "reply": self._reply,
            "cancel": self._cancel,
            "read": self._read,
            "read-reply": self._read_reply,
            "start": self._restart,
            "ready": self._ready,
            "stop": self._stop,
            "failure": self._failure,
            "stderr": lambda event, _: self._stderr.append(event),
        }
        return {name: by_role[kind.role] for name, kind in EVENT_KINDS.items() if kind.role in by_role}

    def _server(self, spelling: str | None) -> _Server:
        name = self._names.resolve(spelling)
        server = self._servers[spelling] = self._servers.get(name) or _Server(name)
        self._servers[name] = server
        return server

    def _finish(self) -> None:
        self.others = [event for event in self.others if not (event.call and self._join_exactly([event]))]
        for server in dict.fromkeys(self._servers.values()):
            reads = [read for read in server.reads if not (read[0].call and self._join_exactly(read))]
            self.stray_reads += place_reads(reads, server.attempts)
            self.faults += server.faults
        mark_side_effects(self.faults, self._names)
        for fault in self.faults:
            # Where two copies of a server run, the other may have answered.
            fault.attempts = [attempt for attempt in fault.attempts if not attempt.answered]
            for attempt in fault.attempts:
                attempt.events.append(fault.events[-1])
                if fault.effect:
                    attempt.stuck = "never-answered"
        if self._stderr:
            attach_stderr(self.faults, self._stderr, self._names)

    def _join_exactly(self, events: list[Event]) -> bool:
        attempt = self._by_call.get(events[0].call or "")
        if attempt is None:
            return False
        attempt.events += events
        attempt.mounted = attempt.mounted or any(map(shows_mount, events))
        return True

    # ---- Requests

    def _start(self, event: Event, server: _Server) -> Attempt:
        attempt = Attempt(events=[event], server=server.name, tool=event.tool)
        if server.up and server.name:
            attempt.also_passed = _SERVER_WAS_UP[event.witness]
        self.attempts.append(attempt)
        server.attempts.append(attempt)
        return attempt

    def _gate(self, event: Event, server: _Server) -> None:
        tool_id = str(event.fields.get("toolId") or "")
        attempt = self._by_tool_id.get(tool_id)
        if attempt is None and (server.gateless or self._remote.gateless):
            attempt = self._call_just_before(event, server)
        if attempt:
            attempt.events.append(event)
            attempt.server = attempt.server or server.name
            attempt.tool = attempt.tool or event.tool
        else:
            attempt = self._start(event, server)
            attempt.built_in = event.server is None and event.tool is not None
            server.gates.append(attempt)
        if event.fields.get("approvalRequired") is True:
            attempt.needs_approval = True
        if tool_id:
            self._by_tool_id[tool_id] = attempt

    def _call_just_before(self, gate: Event, server: _Server) -> Attempt | None:
        if gate.server is None:
            return None
        for queue in (server.gateless, self._remote.gateless):
            while queue and gate.seconds - queue[0].events[0].seconds > LATE_GATE_SECONDS:
                queue.popleft()
            for attempt in queue:
                if _is_same_tool(attempt, gate):
                    queue.remove(attempt)
                    return attempt
        return None

    def _call(self, event: Event, server: _Server) -> None:
        attempt = take_gate(server.gates, event) if event.server else self._gate_of_remote_call(event)
        if attempt:
            attempt.events.append(event)
            attempt.tool = attempt.tool or event.tool
            attempt.built_in = False
        else:
            attempt = self._start(event, server)
            server.gateless.append(attempt)
        attempt.called = True
        server.unanswered[event.call or event.request_id or id(event)] = attempt
        if event.call:
            self._by_call[event.call] = attempt

    def _gate_of_remote_call(self, call: Event) -> Attempt | None:
        """A remote call names only its tool, so any server's gate for that tool will do."""
        for each in self._servers.values():
            if attempt := take_gate(each.gates, call):
                return attempt
        return None

    def _reply(self, event: Event, server: _Server) -> None:
        if key := event.call or event.request_id:
            attempt = server.unanswered.pop(key, None) or self._by_call.get(key)
            server.up = True
            if server.open_faults:
                server.open_faults.clear()
        elif server.unanswered:  # a remote reply names nothing: it is for the latest call
            _, attempt = server.unanswered.popitem()
        else:
            return
        if attempt and (event.call or event.seconds - attempt.events[-1].seconds <= APPROVAL_SECONDS):
            attempt.events.append(event)
            attempt.answered = event.seconds

    def _cancel(self, event: Event, server: _Server) -> None:
        """Builds without payloads log no reason, but only a timeout comes right at a time limit."""
        named = event.call or event.request_id
        for key, attempt in server.unanswered.items():
            waited = event.seconds - attempt.events[-1].seconds
            is_at_limit = any(-1 <= waited - limit <= _TIME_LIMIT_SLACK for limit in _TIME_LIMITS)
            if is_at_limit and named in (None, key):
                del server.unanswered[key]
                _open_fault(server, Fault("server-timeout", [attempt.events[-1], event], [attempt]))
                return

    def _read(self, event: Event, server: _Server) -> None:
        server.reads.append([event])
        server.open_reads[event.call, event.request_id] = server.reads[-1]

    def _read_reply(self, event: Event, server: _Server) -> None:
        server.up = True
        server.open_reads.pop((event.call, event.request_id), []).append(event)

    # ---- The server's life

    def _restart(self, event: Event, server: _Server) -> None:
        server.up, server.started = False, event.seconds
        server.open_faults.clear()
        server.unanswered.clear()

    def _ready(self, event: Event, server: _Server) -> None:
        server.up = True

    def _stop(self, event: Event, server: _Server) -> None:
        server.up = False
        # Just after a start it is a second copy that stops, which says nothing of the first.
        if event.seconds - server.started > SAME_FAULT_SECONDS:
            server.stopped = event.seconds

    def _failure(self, event: Event, server: _Server) -> None:
        cause = event.cause
        if cause is None or (effect_of(cause) == "exited" and _was_asked_to_stop(server, event)):
            return
        left = _left_unanswered(server, event, cause)
        for fault in server.open_faults:
            if fault.is_explained_by(event, cause):
                fault.cause = cause
                fault.events.insert(0, event)
            elif fault.is_echoed_by(event, cause):
                fault.events.append(event)
            else:
                continue
            fault.attempts += left
            return
        _open_fault(server, Fault(cause, [event], left))


def shows_mount(event: Event) -> bool:
    """Return whether an event proves that a widget's frame mounted."""
    return event.kind in _SHOWS_MOUNT


def _open_fault(server: _Server, fault: Fault) -> None:
    server.faults.append(fault)
    server.open_faults = [fault, *(each for each in server.open_faults if each.cause != fault.cause)]


def _was_asked_to_stop(server: _Server, failure: Event) -> bool:
    return server.started < server.stopped and 0 <= failure.seconds - server.stopped <= _SHUTDOWN_SECONDS


def _left_unanswered(server: _Server, failure: Event, cause: str) -> list[Attempt]:
    """Remove and return the calls that will get no reply after this failure."""
    effect, named = effect_of(cause), failure.call or failure.request_id
    left = []
    if named and effect != "exited":
        if named in server.unanswered:
            left = [server.unanswered.pop(named)]
    elif effect in ("exited", "timed-out"):
        left = list(server.unanswered.values())
        server.unanswered.clear()
        server.up = False
    return [attempt for attempt in left if failure.seconds - attempt.events[-1].seconds <= APPROVAL_SECONDS]


def _is_same_tool(attempt: Attempt, event: Event) -> bool:
    if attempt.tool and event.tool:
        return attempt.tool == event.tool
    # Builds without payloads name no tool, so the server must do.
    return bool(attempt.server and event.server)


def take_gate(gates: deque[Attempt], call: Event) -> Attempt | None:
    """Remove and return the gate that `call` belongs to: the oldest of those that still wait for it."""
    if len(gates) == 1 and call.seconds - gates[0].events[-1].seconds <= NEAR_SECONDS:  # the usual case
        return gates.pop() if _is_same_tool(gates[0], call) else None
    fitting, fresh = [], []
    for attempt in tuple(gates):
        waited = call.seconds - attempt.events[-1].seconds
        # A gate is logged before the model has written the call's input, which can take minutes.
        if waited > (APPROVAL_SECONDS if attempt.needs_approval else CALL_LIMIT_SECONDS):
            gates.remove(attempt)
        elif _is_same_tool(attempt, call):
            fitting.append(attempt)
            if waited <= NEAR_SECONDS:
                fresh.append(attempt)
    if not fitting:
        return None
    # Prompts are answered in order. Among other gates, one that has long waited yields to a later one.
    if len(fitting) == 1 or all(attempt.needs_approval for attempt in fitting):
        taken = fitting[0]
    else:
        taken = fresh[0] if fresh else fitting[-1]
    gates.remove(taken)
    return taken


def place_reads(reads: Sequence[list[Event]], attempts: Sequence[Attempt]) -> list[Event]:
    """Join a server's reads, with their replies, to its nearest attempts. Return the failures left."""
    starts = [attempt.events[0].seconds for attempt in attempts]
    placed = [(_nearest(read[0], attempts, starts), read) for read in reads]
    for attempt, read in placed:
        if attempt:
            attempt.events += read
    return [read[-1] for attempt, read in placed if attempt is None and read[-1].cause]


def _nearest(request: Event, attempts: Sequence[Attempt], starts: list[float]) -> Attempt | None:
    uri = request.fields.get("uri", "ui://")
    if not uri.startswith("ui://"):  # the host also reads other things
        return None
    at = bisect_right(starts, request.seconds)
    candidates = attempts[max(0, at - _ATTEMPTS_BACK) : at + 1]
    if request.call:  # a witness that knows its calls also knows which view each tool links
        around = attempts[max(0, at - _QUEUE_LIMIT) : at + _QUEUE_LIMIT]
        candidates = [attempt for attempt in around if attempt.events[0].fields.get("view", uri) == uri]
    least: float = NEAR_SECONDS
    nearest = None
    for attempt in candidates:
        if request.seconds - attempt.events[-1].seconds > NEAR_SECONDS:
            continue
        for event in attempt.events:
            distance = abs(event.seconds - request.seconds)
            if distance <= least:
                least, nearest = distance, attempt
    return nearest
