"""The one HTTP server behind the tap: where it is, and with which headers it is asked."""

import re
import socket
from contextlib import suppress
from typing import Final
from urllib.parse import urlsplit

import httpx2

from ..core.errors import RenderJournalError
from ..diagnosis.hosts.csp import is_loopback
from ..parsers.replies import Json, objects
from . import messages
from .bodies import body_reader
from .exchange import Headers, end_to_end
from .questions import ASK_SECONDS

CONNECT_SECONDS: Final = 10
REPEATING_REDIRECTS: Final = (307, 308)
"""A client sends the same request again, as from /mcp to /mcp/."""


class Upstream:
    """The server at the one URL that the tap was given."""

    def __init__(self, url: str) -> None:
        self.url = _parse(url)
        self.is_loopback = is_loopback(url)

    @property
    def origin(self) -> str:
        """Return the URL without its path and query, which may hold a secret."""
        return f"{self.url.scheme}://{self.url.netloc.decode()}"

    def url_of_tap(self, port: int) -> str:
        """Return the URL that stands for the server's, on a tap that listens at `port`."""
        return f"http://127.0.0.1:{port}{self.url.raw_path.decode()}"

    def check_connection(self) -> None:
        """Connect without sending anything, and raise OSError if nothing listens."""
        port = self.url.port or (443 if self.url.scheme == "https" else 80)
        socket.create_connection((self.url.host, port), CONNECT_SECONDS).close()

    def is_endpoint(self, path: str) -> bool:
        """Tell whether a decoded path is the MCP endpoint's."""
        return path.rstrip("/") == self.url.path.rstrip("/")

    def request(self, method: str, target: bytes, headers: Headers, body: bytes) -> httpx2.Request:
        """Return the host's request as the server gets it."""
        dropped = [b"accept-encoding", b"content-length", b"expect"]
        # A local server must see the tunnel's name, as without the tap. A hosted one routes by its own.
        if not self.is_loopback:
            dropped.append(b"host")
        return httpx2.Request(
            method,
            self.url.copy_with(raw_path=target),
            headers=[*end_to_end(headers, *dropped), (b"accept-encoding", b"identity")],
            content=body,
            extensions={"timeout": {"connect": CONNECT_SECONDS}},
        )

    def ask(self, target: bytes, headers: Headers, request: Json) -> Json:
        """Send a request of the tap's own with the host's login and session, and return the reply.

        It is empty if none comes, or if the server turns the request away.
        """
        replies: list[Json] = []

        def keep(data: bytes) -> bytes:
            replies.extend(each for each in objects(messages.decode(data)) if "method" not in each)
            return data

        def send(client: httpx2.Client, to: bytes) -> httpx2.Response:
            outgoing = self.request("POST", to, _routing_headers(headers, request), messages.encode(request))
            outgoing.extensions["timeout"]["read"] = ASK_SECONDS
            return client.send(outgoing, stream=True)

        with suppress(httpx2.HTTPError), httpx2.Client(trust_env=False) as client:
            response = send(client, target)
            if response.next_request and self.is_endpoint(response.next_request.url.path):
                response = send(client, response.next_request.url.raw_path)
            reader = body_reader(response.headers.get("content-type", ""), keep)
            if reader and response.is_success:
                for chunk in response.iter_bytes():
                    reader.feed(chunk)
                    if replies:
                        break
                reader.finish()
        return replies[0] if replies else {}


def _routing_headers(headers: Headers, request: Json) -> Headers:
    """The 2026 era repeats a request's method and name in headers, which must match the body."""
    kept = [(name, value) for name, value in headers if not re.match(rb"mcp-(method|name|param-)", name)]
    if len(kept) < len(headers):
        kept.append((b"mcp-method", request["method"].encode()))
        if "uri" in request["params"]:
            kept.append((b"mcp-name", request["params"]["uri"].encode()))
    return kept


def _parse(url: str) -> httpx2.URL:
    advice = "Give one such as http://localhost:3000/mcp, or put -- before a command."
    try:
        parsed, port = httpx2.URL(url), urlsplit(url).port
    except (httpx2.InvalidURL, ValueError):
        raise RenderJournalError("The server's URL is not valid", advice) from None
    if parsed.scheme not in ("http", "https") or not parsed.host or port == 0:
        raise RenderJournalError("The server's URL is not an HTTP URL", advice)
    if parsed.userinfo:
        raise RenderJournalError(
            "The server's URL holds a login", "Leave it out: the host's own login passes."
        )
    return parsed
