"""A connection to a server, on which every request ends in time: with plain JSON, or with a fault."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from typing import Any

import anyio
from anyio.abc import Process
from mcp import Client
from mcp.client import advertise
from mcp.shared.exceptions import ConnectionClosedError, MCPError, RequestTimeoutError
from mcp.types import METHOD_NOT_FOUND, Implementation
from pydantic import BaseModel

from ...core.events import Evidence
from ...diagnosis.facts import WireFault
from ...parsers.replies import APP_MIME_TYPE, CALL, READ, Json
from ..report import ReportBuilder
from .failures import CONNECT, Failures, RequestFailedError, Wire, first_leaf, null_fields
from .http import http_transport
from .stdio import stdio_transport

MAX_PAGES, MAX_ITEMS = 1000, 50_000
_TELL_AFTER_SECONDS = 10
_APPS = advertise("io.modelcontextprotocol/ui", {"mimeTypes": [APP_MIME_TYPE]})

# The SDK logs a traceback for what becomes a finding here.
for _logger in ("mcp", "client"):
    logging.getLogger(_logger).addHandler(logging.NullHandler())


async def _with_content(message: Any, call_next: Callable[[Any], Awaitable[Json]]) -> Json:
    """Hosts accept a tool's result without `content`, but the Python SDK does not."""
    result = await call_next(message)
    return {"content": [], **result} if message.method == CALL else result


class Connection:
    """One connection to the probe's target. A failed request raises `RequestFailedError`."""

    client: Client

    def __init__(
        self,
        builder: ReportBuilder,
        started: list[Process] | None = None,
        headers: dict[str, str] | None = None,
    ) -> None:
        self.wire = Wire()
        self.failures = Failures(builder.request, self.wire, builder.masks)
        self.refused_initialize = False
        self._builder, self._request, self._masks = builder, builder.request, builder.masks
        self._started, self._headers = [] if started is None else started, headers or {}
        self._faults: list[WireFault] = []

    @asynccontextmanager
    async def opened(self, *, with_apps: bool = True, discover: bool = False) -> AsyncIterator[None]:
        """Connect with `initialize`, as Claude does, or with `server/discover` first if `discover` is set.

        A server that refuses `initialize` is tried again in the 2026 protocol era.
        """
        async with AsyncExitStack() as stack:
            for mode in ("auto",) if discover else ("legacy", "auto"):
                try:
                    with self._telling_of_a_wait(CONNECT):
                        self.client = await stack.enter_async_context(self._client(mode, with_apps))
                    break
                except Exception as group:
                    error = first_leaf(group)
                    if mode == "auto" or not self._may_be_modern(error):
                        raise self.failures.explain(CONNECT, error) from None
                    self.refused_initialize = True
            if self.client.session.initialize_result:
                self._note_null_fields(CONNECT, self.client.session.initialize_result)
            yield

    @property
    def is_modern(self) -> bool:
        """Whether it speaks the protocol's 2026 era."""
        return self.client.session.initialize_result is None

    async def ping(self) -> None:
        """Send a ping, which only the 2025 era has."""
        await self._ask("ping", self.client.session.send_ping())

    async def tools(self) -> list[Json]:
        """List the tools, over all pages."""
        return await self._list("tools", self.client.list_tools)

    async def resources(self) -> list[Json]:
        """List the resources, over all pages."""
        offered = self.client.server_capabilities.resources is not None
        return await self._list("resources", self.client.list_resources) if offered else []

    async def read(self, uri: str) -> Json:
        """Read a resource."""
        return await self._ask(READ, self.client.read_resource(uri))

    async def call(self, tool: str, arguments: Json) -> Json:
        """Call a tool. The result always has `content`."""
        self._masks.add_arguments(arguments)
        call = self.client.call_tool(tool, arguments, read_timeout_seconds=self._request.seconds_for(CALL))
        result = await self._ask(CALL, call)
        self._masks.add_result(result)
        return result

    def take_faults(self) -> list[WireFault]:
        """Return, once, what hosts would reject in the replies so far, although the Python SDK took them."""
        faults, self._faults = self._faults, []
        return faults

    def _note_null_fields(self, method: str, reply: BaseModel) -> None:
        self._faults += null_fields(method, reply, is_modern=self.is_modern)

    @contextmanager
    def _telling_of_a_wait(self, method: str) -> Iterator[None]:
        seconds = self._request.seconds_for(method)
        news = f"no reply to {method} yet; the probe waits {seconds:g} s, or as long as --timeout says"
        notice = asyncio.get_running_loop().call_later(
            _TELL_AFTER_SECONDS, self._builder.tell, "waiting", news
        )
        try:
            yield
        finally:
            notice.cancel()

    def _client(self, mode: str, with_apps: bool) -> Client:
        return Client(
            http_transport(self._request, self._headers, self.wire, self._masks)
            if self._request.target.url
            else stdio_transport(self._request.target, self.wire, self._started),
            mode=mode,
            client_info=Implementation(name="renderjournal", version="1"),
            extensions=[_APPS] if with_apps else [],
            read_timeout_seconds=self._request.seconds_for(CONNECT),
            validate_tool_results=False,
            middleware=[_with_content],
            cache=None,
        )

    def _may_be_modern(self, error: BaseException) -> bool:
        """A server of the 2026 era alone refuses `initialize` with an error."""
        lost = isinstance(error, ConnectionClosedError | RequestTimeoutError)
        return isinstance(error, MCPError) and not lost and self.wire.status in (None, 200, 400, 404)

    async def _ask(self, method: str, request: Awaitable[BaseModel]) -> Json:
        try:
            with anyio.fail_after(self._request.seconds_for(method)), self._telling_of_a_wait(method):
                reply = await request
            self._note_null_fields(method, reply)
            return reply.model_dump(mode="json", by_alias=True, exclude_unset=True)
        except Exception as error:  # whatever the SDK makes of a bad reply is the server's finding
            raise self.failures.explain(method, first_leaf(error)) from None

    async def _list(self, kind: str, fetch: Callable[..., Awaitable[BaseModel]]) -> list[Json]:
        method = f"{kind}/list"
        deadline = anyio.current_time() + self._request.seconds_for(method)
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
            cursor = page.get("nextCursor")
            if not cursor:
                return items
            if cursor in cursors:
                text = f"Page {len(cursors) + 1} repeats an earlier nextCursor"
                break
            cursors.add(cursor)
            if len(cursors) >= MAX_PAGES or len(items) > MAX_ITEMS or anyio.current_time() > deadline:
                text = f"There is still a nextCursor after {len(cursors):,} pages and {len(items):,} {kind}"
                break
        raise RequestFailedError(WireFault("endless-list", method, [Evidence.in_our_words(text, method)]))
