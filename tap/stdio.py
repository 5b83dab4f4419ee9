"""The tap for a server that the host starts: two threads that copy lines."""

import queue
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import IO

from ..core.events import BEACON_TOOL, BEACON_URI
from ..parsers.replies import CALL, Json, objects
from ..parsers.tap_format import Failure, Start, Stop
from . import messages
from .process import ServerProcess
from .questions import ASK_SECONDS, Route
from .recorder import Recorder
from .session import TapSession
from .state import Peer, Tap

_OWN_ID = messages.OWN_ID_PREFIX.encode()
_CALL = f'"{CALL}"'.encode()
_REPORT_TOOL = BEACON_TOOL.encode()
_REPORT_URI = BEACON_URI.encode()
_BUFFER_BYTES = 2**16
_DRAIN_SECONDS = 1
_NOTE_AFTER_SECONDS = 0.005
_LONGEST_BACKLOG = 100


class _Outlet:
    """A stream that several threads write whole lines to."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.busy = threading.Lock()

    def write(self, line: bytes) -> None:
        with self.busy:
            self._stream.write(line)
            self._stream.flush()

    def close(self) -> None:
        with self.busy, suppress(OSError):
            self._stream.close()


class _Backlog:
    """Lines that the tap never changes. They are forwarded at once, and noted in order a moment later."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._lines: deque[tuple[bytes, Callable[[bytes], object]]] = deque()
        self._noting = threading.Lock()
        self._has_lines = threading.Event()
        threading.Thread(target=self._keep_up, daemon=True).start()

    def forward(self, line: bytes, outlet: _Outlet, note: Callable[[bytes], object]) -> None:
        self._lines.append((line, note))  # first, so that it comes before whatever answers it
        outlet.write(line)
        if len(self._lines) > _LONGEST_BACKLOG or len(line) > _BUFFER_BYTES:
            self.catch_up()
        elif not self._has_lines.is_set():
            self._has_lines.set()

    def catch_up(self) -> None:
        with self._noting:
            while self._lines:
                line, note = self._lines.popleft()
                note(line)
        self._recorder.flush()

    def _keep_up(self) -> None:
        while self._has_lines.wait():
            time.sleep(_NOTE_AFTER_SECONDS)
            self._has_lines.clear()
            self.catch_up()


class StdioProxy:
    """Stands between this process's own stdin and stdout, and a server's."""

    def __init__(self, tap: Tap, server: ServerProcess) -> None:
        assert server.popen.stdin
        assert server.popen.stdout
        self._recorder = tap.recorder
        self._session = TapSession(tap, Peer())
        self._server = server
        self._from_server = server.popen.stdout
        self._to_server = _Outlet(server.popen.stdin)
        self._to_host = _Outlet(open(sys.stdout.fileno(), "wb"))  # noqa: SIM115 - closed when the server's is
        self._own_requests: dict[str, queue.SimpleQueue[Json]] = {}
        self._route = Route(self._ask)
        self._backlog = _Backlog(tap.recorder)
        self._host_hung_up = False

    def run(self) -> int:
        """Pass traffic until the server exits, and return its exit code."""
        self._recorder.write(Start(transport="stdio"))
        threading.Thread(target=self._copy_requests, daemon=True).start()
        replies = threading.Thread(target=self._copy_replies, daemon=True)
        replies.start()
        code = self._server.wait()
        was_asked = self._host_hung_up or self._server.was_signalled
        # A slow host still gets the last replies, but a stray process that holds the pipe is not awaited.
        replies.join(_DRAIN_SECONDS)
        while replies.is_alive() and self._to_host.busy.locked() and not self._server.was_signalled:
            replies.join(_DRAIN_SECONDS)
        self._backlog.catch_up()
        if not was_asked:
            self._recorder.add(Failure(cause="server-crashed", exit_code=code))
        self._recorder.write(Stop(exit_code=code))
        return code

    def _copy_requests(self) -> None:
        host = open(sys.stdin.fileno(), "rb", _BUFFER_BYTES, closefd=False)  # noqa: SIM115 - it stays open
        with suppress(OSError, ValueError):
            for line in host:
                if _CALL in line and _REPORT_TOOL not in line and _REPORT_URI not in line:
                    self._backlog.forward(line, self._to_server, self._note_call)
                else:
                    self._inspect_request(line)
            self._host_hung_up = True
        self._to_server.close()

    def _note_call(self, line: bytes) -> None:
        self._session.from_host(line, self._route)

    def _inspect_request(self, line: bytes) -> None:
        self._backlog.catch_up()
        reply = self._session.from_host(line, self._route)
        if reply is None:
            self._to_server.write(line)
        elif reply:
            self._to_host.write(reply + b"\n")
        self._recorder.flush()

    def _copy_replies(self) -> None:
        with suppress(OSError), self._from_server:
            for line in self._from_server:
                if _OWN_ID in line and self._take_own_reply(line):
                    continue
                if self._session.may_change_reply:
                    self._backlog.catch_up()
                    self._to_host.write(self._session.from_server(line))
                    self._recorder.flush()
                else:
                    self._backlog.forward(line, self._to_host, self._session.from_server)
        self._to_host.close()

    def _ask(self, request: Json) -> Json:
        replies = self._own_requests[request["id"]] = queue.SimpleQueue()
        try:
            self._to_server.write(messages.encode(request) + b"\n")
            return replies.get(timeout=ASK_SECONDS)
        except (OSError, ValueError, queue.Empty):
            return {}
        finally:
            del self._own_requests[request["id"]]

    def _take_own_reply(self, line: bytes) -> bool:
        """The host never asked, so it must not get the reply, even a late one."""
        for reply in objects(messages.decode(line)):
            request_id = str(reply.get("id"))
            if request_id.startswith(messages.OWN_ID_PREFIX):
                self._own_requests.get(request_id, queue.SimpleQueue()).put(reply)
                return True
        return False
