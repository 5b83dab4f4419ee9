"""The tap for a Streamable HTTP server: a reverse proxy on loopback."""

import asyncio
import hashlib
import logging
import os
import signal
import socket
import sys
from collections.abc import Awaitable, Callable, MutableMapping
from functools import partial
from typing import Any, NamedTuple

import anyio
import httpx2
import uvicorn

from ..core.errors import RenderJournalError, reason
from ..core.secrets import redact
from ..core.text import printable
from ..diagnosis.domain import expected_domain
from ..parsers.tap_format import Failure, Start, Stop
from . import messages
from .bodies import LARGEST_MESSAGE, JsonBody, body_reader
from .questions import Route
from .recorder import warn
from .session import Session
from .settings import Settings
from .state import Peer, Tap, remember
from .upstream import REPEATING_REDIRECTS, WELL_KNOWN, Headers, Upstream, end_to_end

_Message = MutableMapping[str, Any]
_Receive = Callable[[], Awaitable[_Message]]
_Send = Callable[[_Message], Awaitable[None]]

_SESSION_ID = "mcp-session-id"
_PLAIN_ENCODINGS = ("", "identity")
_DECODED_ENCODINGS = ("gzip", "deflate")
_FOLLOW_SECONDS = 10
"""How long a host may take to follow a redirect."""


def serve(url: str, port: int, settings: Settings, announce: Callable[[str], None]) -> None:
    """Run the tap until it is interrupted. `announce` gets the tap's own URL once it listens."""
    upstream = Upstream(url)
    if upstream.is_loopback and upstream.url.port == port:
        raise RenderJournalError(
            f"Port {port} is the server's own", "Choose another for the tap with --port."
        )
    listener = _listen(port)
    tap = Tap(settings, upstream.url.host)
    proxy = HttpProxy(tap, upstream)
    config = uvicorn.Config(
        proxy,
        interface="asgi3",
        lifespan="off",
        ws="none",
        log_config=None,
        log_level=logging.CRITICAL,
        proxy_headers=False,
        server_header=False,
        date_header=False,
        timeout_keep_alive=120,  # longer than a tunnel keeps an idle connection
        timeout_graceful_shutdown=1,
    )
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    tap.recorder.write(Start(transport="http"))
    try:
        announce(upstream.url_of_tap(listener.getsockname()[1]))
        tap.later(0, "check", proxy.check_server)
        uvicorn.Server(config).run([listener])
    finally:
        tap.recorder.write(Stop())


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        why = os.strerror(error.errno) if error.errno and sys.platform != "win32" else reason(error)
        advice = "Choose another with --port, or any free one with --port 0."
        raise RenderJournalError(f"Cannot listen on port {port}: {why}", advice) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class _Exchange:
    """One request of the host, and the way back to it."""

    def __init__(self, scope: _Message, send: _Send) -> None:
        self.method: str = scope["method"]
        self.path: str = scope["path"]
        self.target: bytes = scope["raw_path"] + (
            b"?" + scope["query_string"] if scope["query_string"] else b""
        )
        self.raw_headers: Headers = scope["headers"]
        self.headers = httpx2.Headers(self.raw_headers)
        self.has_started = False
        self._send = send

    @property
    def public_url(self) -> str:
        """The URL as it is entered in the host, as far as a tunnel lets it be seen."""
        scheme = self.headers.get("x-forwarded-proto", "")
        host = (self.headers.get("x-forwarded-host") or self.headers.get("host", "")).partition(",")[0]
        if scheme not in ("http", "https"):
            scheme = "http" if ":" in host else "https"
        return f"{scheme}://{host.strip()}{self.target.decode('latin-1')}"[:2000]

    async def start(self, status: int, headers: Headers) -> None:
        self.has_started = True
        await self._send({"type": "http.response.start", "status": status, "headers": headers})

    async def write(self, data: bytes, *, is_last: bool = False) -> None:
        if data or is_last:
            await self._send({"type": "http.response.body", "body": data, "more_body": not is_last})

    async def answer(self, status: int, body: bytes) -> None:
        """Reply in the server's place, in a way that a host in a browser may read."""
        headers = {"content-type": "application/json", "content-length": str(len(body))}
        if "origin" in self.headers:
            headers["access-control-allow-origin"] = self.headers["origin"]
            headers["access-control-allow-credentials"] = "true"
            headers["vary"] = "Origin"
        await self.start(status, httpx2.Headers(headers).raw)
        await self.write(body, is_last=True)

    async def refuse(self, status: int, why: str, request_id: object = None) -> None:
        error = {"code": -32000, "message": f"renderjournal tap: {why}"}
        await self.answer(status, messages.encode({"jsonrpc": "2.0", "id": request_id, "error": error}))


class _Asked(NamedTuple):
    """The requests in one body."""

    session: Session
    ids: set[str | int]

    def refuse(self, status: int) -> None:
        for request_id in self.ids:
            self.session.refused(request_id, status)


class HttpProxy:
    """The ASGI application."""

    def __init__(self, tap: Tap, upstream: Upstream) -> None:
        self._tap = tap
        self._upstream = upstream
        # A bare transport follows no redirect, keeps no cookie and adds no header.
        self._transport = httpx2.AsyncHTTPTransport(limits=httpx2.Limits(keepalive_expiry=1))
        self._sessions: dict[str, Session] = {}
        self._peers: dict[str, Peer] = {}
        self._redirected: dict[bytes, _Asked] = {}
        """The requests that the host should send again, by the hash of their body."""
        self._is_down = False
        self._said_down = False

    def check_server(self) -> None:
        """Say so if the server is down. Until a host asks, that is no failure, so nothing is recorded."""
        try:
            self._upstream.check_connection()
        except OSError as error:
            self._say_down(error)

    async def __call__(self, scope: _Message, receive: _Receive, send: _Send) -> None:
        """Handle one request, and drop the server's connection as soon as the host drops its own."""
        exchange = _Exchange(scope, send)
        if not self._upstream.allows(exchange.path):
            await exchange.refuse(404, "only the server's MCP endpoint and its login are forwarded")
            return
        body = bytearray()
        while (message := await receive())["type"] == "http.request":
            body += message["body"]
            if len(body) > LARGEST_MESSAGE:
                await exchange.refuse(413, f"the request is larger than {LARGEST_MESSAGE >> 20} MB")
                return
            if not message.get("more_body"):
                await self._handle_until_disconnect(exchange, bytes(body), receive)
                return

    async def _handle_until_disconnect(self, exchange: _Exchange, body: bytes, receive: _Receive) -> None:
        async def cancel_on_disconnect() -> None:
            await receive()
            tasks.cancel_scope.cancel()

        async with anyio.create_task_group() as tasks:
            tasks.start_soon(cancel_on_disconnect)
            try:
                await self._handle(exchange, body)
            finally:
                self._tap.recorder.flush()
                tasks.cancel_scope.cancel()

    async def _handle(self, exchange: _Exchange, body: bytes) -> None:
        asked = self._redirected.pop(_digest(body), None) if self._redirected else None
        if asked is None:
            session = self._session_for(exchange, body)
            earlier = session.waiting_ids
            reply = session.from_host(body, self._route_of(exchange))
            if reply is not None:
                await exchange.answer(200 if reply else 202, reply)
                return
            asked = _Asked(session, session.waiting_ids - earlier)
            self._tap.recorder.flush()
        try:
            status = await self._forward(exchange, body, asked)
        except httpx2.HTTPError as error:
            if exchange.has_started:
                return  # leaving the response unfinished breaks the connection, as the server did
            status = 502
            self._record_down()
            await exchange.refuse(status, self._say_down(error), next(iter(asked.ids), None))
        if status >= 300 and status not in REPEATING_REDIRECTS:
            asked.refuse(status)

    def _route_of(self, exchange: _Exchange) -> Route:
        url, _, _ = exchange.public_url.partition("?")
        domain = expected_domain(exchange.public_url)
        if (
            exchange.method == "POST"
            and url.startswith("https:")
            and self._upstream.is_endpoint(exchange.path)
        ):
            self._tap.recorder.warn_once(f"Reached as {redact(printable(url))}. A ui.domain must be {domain}")
        return Route(partial(self._upstream.ask, exchange.target, exchange.raw_headers), url, domain)

    def _session_for(self, exchange: _Exchange, body: bytes) -> Session:
        """A server without sessions gives no sign of who asks, so its clients go by their User-Agent."""
        session_id, agent = exchange.headers.get(_SESSION_ID), exchange.headers.get("user-agent", "")
        if session_id in self._sessions:
            return self._sessions[session_id]
        is_opening = b'"initialize"' in body and b'"clientInfo"' in body
        if is_opening or agent not in self._peers:
            remember(self._peers, agent, Peer())
        session = Session(self._tap, self._peers[agent])
        if session_id:
            remember(self._sessions, session_id, session)
        return session

    async def _forward(self, exchange: _Exchange, body: bytes, asked: _Asked) -> int:
        request = self._upstream.request(exchange.method, exchange.target, exchange.raw_headers, body)
        response = await self._transport.handle_async_request(request)
        response.request = request
        self._is_down = self._said_down = False
        try:
            if _SESSION_ID in response.headers:
                remember(self._sessions, response.headers[_SESSION_ID], asked.session)
            if asked.ids and response.status_code in REPEATING_REDIRECTS:
                self._await_repeat(body, asked, response.status_code)
            await self._relay(response, exchange, asked.session)
        finally:
            with anyio.CancelScope(shield=True):
                await response.aclose()
        return response.status_code

    def _await_repeat(self, body: bytes, asked: _Asked, status: int) -> None:
        """A redirected request and its repeat are one request, which fails only if no repeat comes."""
        key = _digest(body)

        def give_up() -> None:
            if self._redirected.get(key) is asked:
                del self._redirected[key]
                asked.refuse(status)
                self._tap.recorder.flush()

        remember(self._redirected, key, asked)
        asyncio.get_running_loop().call_later(_FOLLOW_SECONDS, give_up)

    async def _relay(self, response: httpx2.Response, exchange: _Exchange, session: Session) -> None:
        encoding = response.headers.get("content-encoding", "").lower()
        reader = self._reader_for(response, exchange, session)
        if not reader or encoding not in (*_PLAIN_ENCODINGS, *_DECODED_ENCODINGS):
            await exchange.start(response.status_code, end_to_end(response.headers.raw))
            async for chunk in response.aiter_raw():
                await exchange.write(chunk)
            await exchange.write(b"", is_last=True)
            return
        # A resumed stream can bring the reply to any request.
        may_change = session.may_change_reply or exchange.method == "GET"
        outdated = (b"content-length", b"content-encoding") if may_change or encoding else ()
        await exchange.start(response.status_code, end_to_end(response.headers.raw, *outdated))
        async for chunk in response.aiter_bytes():
            if may_change:
                await exchange.write(reader.feed(chunk))
            else:
                await exchange.write(chunk)
                reader.feed(chunk)
            self._tap.recorder.flush()
        rest = reader.finish()
        await exchange.write(rest if may_change else b"", is_last=True)

    def _reader_for(
        self, response: httpx2.Response, exchange: _Exchange, session: Session
    ) -> JsonBody | None:
        content_type = response.headers.get("content-type", "")
        if exchange.path.startswith(WELL_KNOWN):
            return body_reader(content_type, self._upstream.allow_login_endpoints)
        return body_reader(content_type, partial(session.from_server, status=response.status_code))

    def _record_down(self) -> None:
        if not self._is_down:
            self._is_down = True
            self._tap.recorder.add(Failure(cause="server-unreachable"))

    def _say_down(self, error: Exception) -> str:
        """Return the reason, and print it once until the server has answered again."""
        why = f"Cannot reach the server at {self._upstream.origin}: {reason(error)}"
        if not self._said_down:
            self._said_down = True
            warn(f"{why}. Start it; the tap keeps listening.")
        return why


def _digest(body: bytes) -> bytes:
    return hashlib.sha256(body).digest()
