"""One HTTP request to the tap: who sent it, and the way back."""

import hashlib
import re
from collections.abc import Awaitable, Callable, Collection, Iterable, MutableMapping
from datetime import UTC, datetime
from typing import Any, Final

import httpx2

from . import messages

Headers = list[tuple[bytes, bytes]]
Message = MutableMapping[str, Any]
Send = Callable[[Message], Awaitable[None]]

SESSION_ID: Final = "mcp-session-id"
_HOP_BY_HOP = frozenset(
    {b"connection", b"keep-alive", b"proxy-connection", b"te", b"trailer", b"transfer-encoding", b"upgrade"}
)
# A login can be in any header, so a client is known by all but those that change with each request.
_PER_REQUEST = re.compile(
    rb"accept|content-|last-event-id|mcp-(?!session-id)|baggage|cf-ray|.*(?:trace|request-id|-for$|-ip$)"
)
_LOOPBACK = r"(?:[\w.-]+\.)?localhost|127(?:\.\d+){3}|\[::1\]"
_USUAL_ORIGINS = re.compile(rf"https?://(?:{_LOOPBACK})(?::\d+)?|https://claude\.(?:ai|com)")
# No stranger's DNS can answer for these. Docker calls this computer host.docker.internal.
_FIXED_HOSTS = re.compile(rf"{_LOOPBACK}|[\d.]+|\[.*\]|.*\.internal")


def end_to_end(headers: Iterable[tuple[bytes, bytes]], *also_without: bytes) -> Headers:
    """Return the headers that a proxy passes on."""
    return [(name, value) for name, value in headers if name.lower() not in {*_HOP_BY_HOP, *also_without}]


class Exchange:
    """Anyone may have sent it, so nothing in it is believed until the server has accepted its client."""

    def __init__(self, scope: Message, send: Send) -> None:
        self.began = datetime.now(UTC)
        self.method: str = scope["method"]
        self.path: str = scope["path"]
        self.query: bytes = scope["query_string"]
        self.target: bytes = scope["raw_path"] + (b"?" + self.query if self.query else b"")
        self.raw_headers: Headers = scope["headers"]
        self.headers = httpx2.Headers(self.raw_headers)
        self.body = b""
        self.has_started = self.is_finished = False
        self._port: int = scope["server"][1]
        self._send = send

    @property
    def public_host(self) -> str:
        """The name and port that the host dialled, as far as a tunnel lets them be seen."""
        names = self.headers.get("x-forwarded-host") or self.headers.get("host", "")
        return names.partition(",")[0].strip()[:260]

    @property
    def public_origin(self) -> str:
        """The same with its scheme."""
        scheme = self.headers.get("x-forwarded-proto", "")
        if scheme not in ("http", "https"):
            scheme = "http" if ":" in self.public_host else "https"
        return f"{scheme}://{self.public_host}"

    @property
    def public_url(self) -> str:
        """The URL as it is entered in the host."""
        return f"{self.public_origin}{self.target.decode('latin-1')}"[:2000]

    @property
    def client(self) -> bytes:
        """A hash that two requests share only if they come with the same login and session."""
        headers = sorted(each for each in end_to_end(self.raw_headers) if not _PER_REQUEST.match(each[0]))
        return hashlib.sha256(repr((self.query, headers)).encode()).digest()

    def has_foreign_host(self, allowed_origins: Collection[str]) -> bool:
        """Tell whether a page may have pointed its own name at this computer, which is DNS rebinding.

        Such a page dials the tap's own port. A tunnel's name comes with the tunnel's port, or with none.
        """
        host = self.headers.get("host", "").lower()
        name, _, port = host.rpartition(":")
        is_direct = port == str(self._port)
        return is_direct and not _FIXED_HOSTS.fullmatch(name) and f"http://{host}" not in allowed_origins

    def has_foreign_origin(self, allowed_origins: Collection[str]) -> bool:
        """Tell whether a page of some other site sent it. A client outside a browser names no origin."""
        origin = self.headers.get("origin")
        if origin is None or _USUAL_ORIGINS.fullmatch(origin):
            return False
        return origin != self.public_origin and origin.lower() not in allowed_origins

    async def start(self, status: int, headers: Headers) -> None:
        """Begin the response."""
        self.has_started = True
        await self._send({"type": "http.response.start", "status": status, "headers": headers})

    async def write(self, data: bytes, *, is_last: bool = False) -> None:
        """Send a part of the response's body."""
        self.is_finished = is_last
        if data or is_last:
            await self._send({"type": "http.response.body", "body": data, "more_body": not is_last})

    async def answer(self, status: int, body: bytes, *, with_cors: bool = True) -> None:
        """Reply in the server's place, in a way that a host in a browser may read."""
        headers = {"content-type": "application/json", "content-length": str(len(body))}
        if with_cors and "origin" in self.headers:
            headers["access-control-allow-origin"] = self.headers["origin"]
            headers["access-control-allow-credentials"] = "true"
            headers["vary"] = "Origin"
        # A tunnel's cache would go on refusing a file after --forward has let it through.
        await self.start(status, httpx2.Headers({**headers, "cache-control": "no-store"}).raw)
        await self.write(body, is_last=True)

    async def refuse(
        self, status: int, why: str, request_id: object = None, *, with_cors: bool = False
    ) -> None:
        """Answer with an error of the tap's own."""
        error = {"code": -32000, "message": f"renderjournal tap: {why}"}
        body = messages.encode({"jsonrpc": "2.0", "id": request_id, "error": error})
        await self.answer(status, body, with_cors=with_cors)
