"""The tap for a server that the host starts: two threads that copy lines."""

import queue
import sys
import threading
from collections import deque
from contextlib import suppress
from typing import IO

from ..core.events import BEACON_TOOL, BEACON_URI
from ..parsers.tap_format import CALL, Failure, Json, Start, Stop
from . import messages
from .process import ServerProcess
from .questions import ASK_SECONDS, Route
from .session import Session
from .state import Peer, Tap

_OWN_ID = messages.OWN_ID_PREFIX.encode()
_CALL = f'"{CALL}"'.encode()
_REPORT_TOOL = BEACON_TOOL.encode()
_REPORT_URI = BEACON_URI.encode()
_BUFFER_BYTES = 2**16
_DRAIN_SECONDS = 1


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


class StdioProxy:
    """Stands between this process's own stdin and stdout, and a server's."""

    def __init__(self, tap: Tap, server: ServerProcess) -> None:
        assert server.popen.stdin
        assert server.popen.stdout
        self._recorder = tap.recorder
        self._session = Session(tap, Peer())
        self._server = server
        self._from_server = server.popen.stdout
        self._to_server = _Outlet(server.popen.stdin)
        self._to_host = _Outlet(open(sys.stdout.fileno(), "wb"))  # noqa: SIM115 - closed when the server's is
        self._own_requests: dict[str, queue.SimpleQueue[Json]] = {}
        self._route = Route(self._ask)
        self._unnoted_calls: deque[bytes] = deque()
        self._noting = threading.Lock()
        self._host_hung_up = False

    def run(self) -> int:
        """Pass traffic until the server exits, and return its exit code."""
        self._recorder.add(Start(transport="stdio"))
        threading.Thread(target=self._copy_requests, daemon=True).start()
        replies = threading.Thread(target=self._copy_replies, daemon=True)
        replies.start()
        code = self._server.wait()
        was_asked = self._host_hung_up or self._server.was_signalled
        # A slow host still gets the last replies, but a stray process that holds the pipe is not awaited.
        replies.join(_DRAIN_SECONDS)
        while replies.is_alive() and self._to_host.busy.locked() and not self._server.was_signalled:
            replies.join(_DRAIN_SECONDS)
        if not was_asked:
            self._recorder.add(Failure(cause="server-crashed", exit_code=code))
        self._recorder.write(Stop(exit_code=code))
        return code

    def _copy_requests(self) -> None:
        host = open(sys.stdin.fileno(), "rb", _BUFFER_BYTES, closefd=False)  # noqa: SIM115 - it stays open
        with suppress(OSError, ValueError):
            for line in host:
                self._pass_request(line)
                self._recorder.flush()
            self._host_hung_up = True
        self._to_server.close()

    def _pass_request(self, line: bytes) -> None:
        if _CALL in line and _REPORT_TOOL not in line and _REPORT_URI not in line:
            # The tap changes neither a call nor its result, so the server need not wait for the parsing.
            self._unnoted_calls.append(line)
            self._to_server.write(line)
            self._note_calls()
            return
        reply = self._session.from_host(line, self._route)
        if reply is None:
            self._to_server.write(line)
        elif reply:
            self._to_host.write(reply + b"\n")

    def _note_calls(self) -> None:
        """Both threads run this, so that a call is always noted before its reply."""
        with self._noting:
            while self._unnoted_calls:
                self._session.from_host(self._unnoted_calls.popleft(), self._route)

    def _copy_replies(self) -> None:
        session = self._session
        with suppress(OSError), self._from_server:
            for line in self._from_server:
                if _OWN_ID in line and self._take_own_reply(line):
                    continue
                may_change = session.may_change_reply
                if not may_change:
                    self._to_host.write(line)
                self._note_calls()
                inspected = session.from_server(line)
                if may_change:
                    self._to_host.write(inspected)
                self._recorder.flush()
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
        for reply in messages.objects(messages.decode(line)):
            request_id = str(reply.get("id"))
            if request_id.startswith(messages.OWN_ID_PREFIX):
                self._own_requests.get(request_id, queue.SimpleQueue()).put(reply)
                return True
        return False
