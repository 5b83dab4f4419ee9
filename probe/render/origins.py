"""Serve one page on a loopback origin of its own."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress


@asynccontextmanager
async def serving(html: bytes, csp: str | None = None) -> AsyncIterator[str]:
    """Yields the page's URL, which other programs on this computer cannot guess. All else is a 404."""
    path = f"/{secrets.token_hex(16)}"
    policy = f"Content-Security-Policy: {csp}\r\n" if csp else ""
    open_connections: set[asyncio.StreamWriter] = set()

    async def respond(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        open_connections.add(writer)
        with suppress(OSError, EOFError, asyncio.LimitOverrunError):
            found = (await reader.readuntil(b"\r\n\r\n")).startswith(f"GET {path} ".encode())
            status, body = ("200 OK", html) if found else ("404 Not Found", b"")
            head = f"HTTP/1.1 {status}\r\nContent-Type: text/html; charset=utf-8\r\n{policy}"
            writer.write(f"{head}Content-Length: {len(body)}\r\nConnection: close\r\n\r\n".encode() + body)
            await writer.drain()
        writer.close()
        open_connections.discard(writer)

    server = await asyncio.start_server(respond, "127.0.0.1", 0)
    try:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}{path}"
    finally:
        server.close()
        for writer in open_connections:  # browsers open some in advance
            writer.close()
