"""Checks of an HTTP endpoint that lie beneath the protocol."""

import uuid
from contextlib import suppress

import anyio
import httpx2

from ...core.events import Evidence
from ...diagnosis.facts import WireFault
from ..report import ReportBuilder
from .connection import Connection
from .http import http_client

_SECONDS = 5.0
_PREFLIGHT = {
    "Origin": "http://localhost:8080",
    "Access-Control-Request-Method": "POST",
    "Access-Control-Request-Headers": "content-type",
}


async def check_endpoint(builder: ReportBuilder, connection: Connection) -> None:
    """Try a preflight, if the host needs one, and an unknown session id."""
    request, url = builder.request, connection.wire.endpoint
    async with http_client(request, builder.masks, min(_SECONDS, request.timeout or _SECONDS)) as client:
        if connection.wire.has_session:
            await _check_expiry(builder, client, url, connection.client.protocol_version)
        if builder.host.connects_from_page:
            await _check_preflight(builder, client, url)


async def _check_preflight(builder: ReportBuilder, client: httpx2.AsyncClient, url: str) -> None:
    # A browser sends no credentials with a preflight.
    headers = {**_PREFLIGHT, "User-Agent": builder.host.user_agent}
    client.auth = httpx2.Auth()
    reply = await _head_of(client, httpx2.Request("OPTIONS", url, headers=headers))
    if reply and reply.is_success and "access-control-allow-origin" in reply.headers:
        builder.check("cors", "a preflight is answered")
        return
    text = f"OPTIONS from {_PREFLIGHT['Origin']} is not allowed: {_status_of(reply)}"
    fault = WireFault(
        "no-preflight", "OPTIONS", [Evidence.in_our_words(text, builder.request.target.address)]
    )
    builder.check("cors", "closed to hosts that connect from a web page", builder.add_faults([fault]))


def _status_of(reply: httpx2.Response | None) -> str:
    return f"HTTP {reply.status_code}" if reply else "no answer"


async def _check_expiry(builder: ReportBuilder, client: httpx2.AsyncClient, url: str, version: str) -> None:
    headers = {
        "Accept": "application/json, text/event-stream",
        "Mcp-Session-Id": str(uuid.uuid4()),
        "Mcp-Protocol-Version": version,
    }
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    reply = await _head_of(client, client.build_request("POST", url, headers=headers, json=message))
    text = f"an unknown session id gets {_status_of(reply)}"
    faults = []
    if reply and reply.status_code == 400:
        evidence = [Evidence.in_our_words(text, builder.request.target.address)]
        faults.append(WireFault("unknown-session-400", "tools/list", evidence))
    builder.check("session", text, builder.add_faults(faults), settled=reply is not None)


async def _head_of(client: httpx2.AsyncClient, request: httpx2.Request) -> httpx2.Response | None:
    with suppress(httpx2.HTTPError), anyio.move_on_after(client.timeout.read):
        reply = await client.send(request, stream=True)
        await reply.aclose()
        return reply
    return None
