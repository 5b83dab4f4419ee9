"""A second connection, which shows two faults: links that depend on the client, and a copy that fails.

Claude runs two copies of a local server, and opens some connections with `server/discover`.
"""

from dataclasses import dataclass

import anyio
from msgspec.structs import replace

from ..core.findings import Finding, make_finding
from ..diagnosis.metadata import Json, conditional_link_findings
from .report import ReportBuilder
from .server.connection import Connection
from .server.failures import RequestFailedError, first_leaf


@dataclass
class _Listing:
    tools: list[Json] | None = None
    crash: Finding | None = None


async def check_second_copy(builder: ReportBuilder, links: dict[str, str], start_up: float) -> None:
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
    findings = _crash_findings(first, last) if is_local else []
    if last.tools is None:
        builder.check(
            "plain client", "a second connection, without MCP Apps, failed", findings, settled=False
        )
        return
    withheld = conditional_link_findings(links, last.tools, builder.host)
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


def _crash_in(group: BaseException) -> Finding | None:
    error = first_leaf(group)
    if isinstance(error, RequestFailedError) and error.finding.cause == "server-crashed":
        return error.finding
    return None


def _crash_findings(after_discover: _Listing, after_initialize: _Listing) -> list[Finding]:
    if after_initialize.crash:
        detail = "It exits when another copy is running."
        return [make_finding("second-copy-failed", after_initialize.crash.evidence, detail=detail)]
    if after_discover.crash and after_initialize.tools is not None:
        finding = make_finding(
            "second-copy-failed",
            after_discover.crash.evidence,
            detail="Claude opens some connections, such as an extension's, with that request.",
            fix="Answer an unknown request with the error -32601 (Method not found), and keep running.",
        )
        return [replace(finding, title="The server exits when its first request is server/discover")]
    return []
