"""The SDK's streamable HTTP transport, with a cap on replies and a note of each status."""

import re
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import httpx2
from mcp.client.streamable_http import MCP_SESSION_ID, streamable_http_client

from ...core.probe_marks import PROBE_HEADER
from ...diagnosis.hosts.csp import is_loopback
from ...parsers.replies import CALL
from ..masking import Masks
from ..request import ProbeRequest
from ..target import Target
from .failures import MAX_MESSAGE_BYTES, Wire

_REASON_BYTES = 4096
_GOODBYE = httpx2.Timeout(1.0)


def http_client(request: ProbeRequest, masks: Masks, timeout: float) -> httpx2.AsyncClient:
    """Make a client that follows no redirect. The SDK follows those within the origin, so headers stay."""
    target = request.target
    assert target.url
    headers = httpx2.Headers(
        {"User-Agent": request.host.user_agent, "Accept-Encoding": "identity", PROBE_HEADER: "1"}
    )
    headers.update(target.headers)
    auth = _Refreshing(target, masks) if target.refresh else None
    return httpx2.AsyncClient(
        headers=headers, auth=auth, timeout=timeout, trust_env=not is_loopback(target.url)
    )


class _Refreshing(httpx2.Auth):
    """Repeats a request that got a 401 once, with a new token. A server may revoke one before it expires."""

    def __init__(self, target: Target, masks: Masks) -> None:
        self._target, self._masks = target, masks

    async def async_auth_flow(
        self, request: httpx2.Request
    ) -> AsyncGenerator[httpx2.Request, httpx2.Response]:
        headers, refresh = self._target.headers, self._target.refresh
        sent = request.headers["Authorization"] = headers["Authorization"]
        response = yield request
        if response.status_code == 401 and refresh and (token := await refresh(sent.removeprefix("Bearer "))):
            request.headers["Authorization"] = headers["Authorization"] = f"Bearer {token}"
            self._masks.add_headers(headers)
            yield request


@asynccontextmanager
async def http_transport(
    probe: ProbeRequest, headers: dict[str, str], wire: Wire, masks: Masks
) -> AsyncIterator[Any]:
    """Yield the SDK's streams to the target's URL, and note on `wire` how each POST was answered."""

    async def before(request: httpx2.Request) -> None:
        if request.method == "POST":
            wire.status = None
        elif request.method == "DELETE":
            request.extensions["timeout"] = _GOODBYE.as_dict()

    async def after(response: httpx2.Response) -> None:
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        response.stream = _Capped(response.stream, wire)
        if response.request.method == "POST":
            wire.status, wire.endpoint = response.status_code, str(response.url)
            wire.content_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
            wire.has_session |= MCP_SESSION_ID in response.headers
            if response.status_code in (401, 403, 421):
                wire.has_challenge = "www-authenticate" in response.headers
                wire.refusal = await _reason_of(response)

    assert probe.target.url
    # The request's own deadline must come first, so that a silent server is a timeout and nothing else.
    async with http_client(probe, masks, probe.seconds_for(CALL) + 1) as client:
        client.headers.update(headers)
        client.event_hooks = {"request": [before], "response": [after]}
        async with streamable_http_client(
            probe.target.url, http_client=client, max_sse_event_size=None, keep_open_on_network_error=True
        ) as streams:
            yield streams


async def _reason_of(response: httpx2.Response) -> str:
    """A server gives its reason in the challenge, in the body, or in both."""
    challenge = response.headers.get("www-authenticate", "")
    reasons = re.findall(r'\berror(?:_description)?="([^"]*)"', challenge)
    body = (await response.aread())[:_REASON_BYTES].decode(errors="replace").strip()
    return "; ".join(filter(None, [*(each for each in reasons if each not in body), body]))


class _Capped(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream, wire: Wire) -> None:
        self._stream, self._wire = stream, wire

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            size += len(chunk)
            if size > MAX_MESSAGE_BYTES:
                self._wire.oversized = True
                raise httpx2.ReadError("The reply is too large")
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()
