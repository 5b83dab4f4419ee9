"""A connection to a server, on which every request ends in time: with plain JSON, or with a finding."""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

import anyio
from anyio.abc import Process
from mcp import Client
from mcp.client import advertise
from mcp.shared.exceptions import ConnectionClosedError, MCPError, RequestTimeoutError
from mcp.types import METHOD_NOT_FOUND, Implementation
from pydantic import BaseModel

from ...core.events import Evidence
from ...core.findings import make_finding
from ...diagnosis.hosts import APP_MIME_TYPE
from ..report import ReportBuilder
from .failures import CALL, CONNECT, READ, Failures, RequestFailedError, first_leaf
from .http import http_transport
from .stdio import stdio_transport
from .wire import Wire

Json = dict[str, Any]
MAX_PAGES, MAX_ITEMS = 1000, 50_000
_APPS = advertise("io.modelcontextprotocol/ui", {"mimeTypes": [APP_MIME_TYPE]})

# The SDK logs a traceback for what becomes a finding here.
for _logger in ("mcp", "client"):
    logging.getLogger(_logger).addHandler(logging.NullHandler())


class Connection:
    client: Client

    def __init__(self, builder: ReportBuilder, timeout: float, started: list[Process]) -> None:
        self._started = started
        self.wire = Wire()
        self.failures = Failures(builder.request.target, self.wire, builder.masks, timeout)
        self._target, self._host, self.timeout = builder.request.target, builder.host, timeout

    @asynccontextmanager
    async def opened(self, *, with_apps: bool = True) -> AsyncIterator[None]:
        """Opens with `initialize`, as Claude does: some older servers ignore or die of `server/discover`."""
        async with AsyncExitStack() as stack:
            for mode in ("legacy", "auto"):
                try:
                    self.client = await stack.enter_async_context(self._client(mode, with_apps))
                    break
                except Exception as group:
                    error = first_leaf(group)
                    if mode == "auto" or not self._may_be_modern(error):
                        raise self.failures.explain(CONNECT, error) from None
            yield

    async def tools(self) -> list[Json]:
        return await self._list("tools", self.client.list_tools)

    async def resources(self) -> list[Json]:
        offered = self.client.server_capabilities.resources is not None
        return await self._list("resources", self.client.list_resources) if offered else []

    async def read(self, uri: str) -> Json:
        return await self._ask(READ, self.client.read_resource(uri))

    async def call(self, tool: str, arguments: Json) -> Json:
        self.failures.masks.add_arguments(arguments)
        result = await self._ask(CALL, self.client.call_tool(tool, arguments))
        self.failures.masks.add_result(result)
        return result

    def _client(self, mode: str, with_apps: bool) -> Client:
        return Client(
            http_transport(self._target, self._host, self.timeout, self.wire)
            if self._target.url
            else stdio_transport(self._target, self.wire, self._started),
            mode=mode,
            client_info=Implementation(name="renderjournal", version="1"),
            extensions=[_APPS] if with_apps else [],
            read_timeout_seconds=self.timeout,
            validate_tool_results=False,
            cache=None,
        )

    def _may_be_modern(self, error: BaseException) -> bool:
        """A server of the 2026 era alone refuses `initialize` with an error."""
        lost = isinstance(error, ConnectionClosedError | RequestTimeoutError)
        return isinstance(error, MCPError) and not lost and self.wire.status in (None, 200, 400, 404)

    async def _ask(self, method: str, request: Awaitable[BaseModel]) -> Json:
        try:
            with anyio.fail_after(self.timeout):
                return (await request).model_dump(mode="json", by_alias=True, exclude_unset=True)
        except Exception as error:  # whatever the SDK makes of a bad reply is the server's finding
            raise self.failures.explain(method, first_leaf(error)) from None

    async def _list(self, kind: str, fetch: Callable[..., Awaitable[BaseModel]]) -> list[Json]:
        method, deadline = f"{kind}/list", anyio.current_time() + self.timeout
        items: list[Json] = []
        cursors: set[str] = set()
        cursor = None
        while True:
            try:
                page = await self._ask(method, fetch(cursor=cursor))
            except RequestFailedError as failure:
                if failure.code == METHOD_NOT_FOUND:
                    return items
                raise
            items += page[kind]
            if not (cursor := page.get("nextCursor")):
                return items
            if cursor in cursors:
                text = f"Page {len(cursors) + 1} repeats an earlier nextCursor"
                break
            cursors.add(cursor)
            if len(cursors) >= MAX_PAGES or len(items) > MAX_ITEMS or anyio.current_time() > deadline:
                text = f"There is still a nextCursor after {len(cursors):,} pages and {len(items):,} {kind}"
                break
        finding = make_finding("server-list-endless", [Evidence(text=text, file=method)])
        raise RequestFailedError(finding, fatal=False)
