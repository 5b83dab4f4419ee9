"""A second connection, which shows two faults: links that depend on the client, and a copy that fails.

Claude runs two copies of a local server, and opens some connections with `server/discover`.
"""

from dataclasses import dataclass

import anyio
from msgspec.structs import replace

from ..diagnosis.facts import WireFault
from ..parsers.replies import Json, read_tool
from .report import ReportBuilder
from .server.connection import Connection
from .server.failures import RequestFailedError, first_leaf


@dataclass
class _Listing:
    tools: list[Json] | None = None
    crash: WireFault | None = None


async def check_second_copy(builder: ReportBuilder, start_up: float) -> None:
    """Connect again, without advertising MCP Apps. The first copy took at most `start_up` seconds."""
    request = builder.request
    is_local = request.is_local_in_claude
    first = _Listing()
    if is_local:
        # Many servers ignore an unknown request, so this wait is short.
        first = await _list_tools(builder, 1.5 * start_up + 1.5, discover=True)
    last = first
    if first.tools is None:
        last = await _list_tools(builder, min(request.timeout, 3 * start_up + 4), discover=False)
    findings = builder.add_faults(_crashes(first, last) if is_local else [])
    if last.tools is None:
        builder.check(
            "plain client", "a second connection, without MCP Apps, failed", findings, settled=False
        )
        return
    builder.facts.tools_by_client = builder.facts.tools or [], list(map(read_tool, last.tools))
    withheld = builder.judge("clients")
    detail = "links are withheld" if withheld else "gets the links too, without advertising MCP Apps"
    if is_local and first.tools is None and not first.crash:
        detail += "; server/discover got no answer in time"
    builder.check("plain client", detail, [*findings, *withheld])


async def _list_tools(builder: ReportBuilder, seconds: float, *, discover: bool) -> _Listing:
    listing = _Listing()
    connection = Connection(builder, builder.request.timeout, [])
    with anyio.move_on_after(seconds):
        try:
            async with connection.opened(with_apps=False, discover=discover):
                listing.tools = await connection.tools()
        except* RequestFailedError as group:
            listing.crash = _crash_in(group)
    return listing


def _crash_in(group: BaseException) -> WireFault | None:
    error = first_leaf(group)
    return error.fault if isinstance(error, RequestFailedError) and error.fault.how == "exited" else None


def _crashes(after_discover: _Listing, after_initialize: _Listing) -> list[WireFault]:
    if after_initialize.crash:
        return [replace(after_initialize.crash, how="second-copy-exited")]
    if after_discover.crash and after_initialize.tools is not None:
        return [replace(after_discover.crash, how="exited-on-discover")]
    return []
