"""Ask the server again as its other clients would: a second copy, another protocol era, a public name.

Claude runs two copies of a local server, and opens some connections with `server/discover`.
"""

from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import anyio
from msgspec.structs import replace

from ..core.events import Evidence
from ..core.sharing import shared_name, shared_view_uri
from ..diagnosis.facts import PublicView, WireFault
from ..diagnosis.hosts.csp import is_loopback, origin_of
from ..parsers.replies import LIST_TOOLS, READ, Json, read_tool, read_view
from .report import ReportBuilder
from .server.connection import Connection
from .server.failures import CONNECT, RequestFailedError, first_leaf
from .views import View

_ANY_PUBLIC_ORIGIN = "https://renderjournal.example"


@dataclass
class _Listing:
    tools: list[Json] | None = None
    crash: WireFault | None = None
    faults: list[WireFault] = field(default_factory=list)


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
        last = await _list_tools(builder, _patience(builder, start_up), discover=False)
    findings = builder.add_faults((_crashes(first, last) if is_local else []) + last.faults)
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
    connection = Connection(builder)
    with anyio.move_on_after(seconds):
        try:
            async with connection.opened(with_apps=False, discover=discover):
                listing.tools = await connection.tools()
                if builder.host.pings and not connection.is_modern:
                    listing.faults = await _ping(connection)
        except* RequestFailedError as group:
            listing.crash = _crash_in(group)
    return listing


def _patience(builder: ReportBuilder, start_up: float) -> float:
    return min(builder.request.seconds_for(CONNECT), 3 * start_up + 4)


async def _ping(connection: Connection) -> list[WireFault]:
    try:
        await connection.ping()
    except RequestFailedError as failure:
        return [replace(failure.fault, how="refused-ping")]
    return []


def _crash_in(group: BaseException) -> WireFault | None:
    error = first_leaf(group)
    return error.fault if isinstance(error, RequestFailedError) and error.fault.how == "exited" else None


def _crashes(after_discover: _Listing, after_initialize: _Listing) -> list[WireFault]:
    if after_initialize.crash:
        return [replace(after_initialize.crash, how="second-copy-exited")]
    if after_discover.crash and after_initialize.tools is not None:
        return [replace(after_discover.crash, how="exited-on-discover")]
    return []


async def check_other_era(
    builder: ReportBuilder, first: Connection, views: list[View], start_up: float
) -> None:
    """List and read in the protocol era that the first connection did not speak."""
    if first.is_modern:
        evidence = [Evidence.in_our_words("It answers only server/discover", CONNECT)]
        builder.check(
            "2025 era", "refused", builder.add_faults([WireFault("era-refused", CONNECT, evidence)])
        )
        return
    connection, detail, faults = Connection(builder), "no answer in time", []
    with anyio.move_on_after(_patience(builder, start_up)) as limit:
        try:
            async with connection.opened(discover=True):
                detail = "listed and read" if connection.is_modern else "not offered, so a host falls back"
                faults = await _era_faults(builder, connection, views) if connection.is_modern else []
        except* RequestFailedError as group:
            error = first_leaf(group)
            assert isinstance(error, RequestFailedError)
            detail, faults = "fails", [error.fault]
    findings = builder.add_faults([_in_2026(fault) for fault in faults])
    builder.check("2026 era", detail, findings, settled=not limit.cancelled_caught, optional=True)


async def _era_faults(builder: ReportBuilder, connection: Connection, views: list[View]) -> list[WireFault]:
    linked = builder.host.links(await connection.tools())
    lost = [name for name in builder.tools_with_views if name not in linked]
    texts = [(LIST_TOOLS, f"{shared_name(name)} links no view") for name in lost]
    for view in views:
        facts, _ = read_view(view.uri, await connection.read(view.uri), None)
        if not facts.is_page or facts.mime_type != view.facts.mime_type:
            texts.append((READ, f"{shared_view_uri(view.uri)} is no page of the same type"))
    return [WireFault("invalid", method, [Evidence.in_our_words(text, method)]) for method, text in texts]


def _in_2026(fault: WireFault) -> WireFault:
    evidence = [replace(each, file=f"{each.file}, in the 2026 era") for each in fault.evidence]
    return replace(fault, how="era-fails", evidence=evidence)


async def read_under_public_name(builder: ReportBuilder, views: list[View]) -> None:
    """Some servers build their URLs and `ui.domain` from the name that each request is forwarded for."""
    dialled = builder.facts.dialled_url
    if not dialled or not (is_loopback(dialled) or builder.request.connector_url):
        return
    own_origin = origin_of(dialled)
    url = builder.request.connector_url or _ANY_PUBLIC_ORIGIN + urlsplit(dialled).path
    views = [view for view in views if view.facts.ui.get("domain") or own_origin.encode() in view.html]
    scheme, _, name = origin_of(url).partition("://")
    if not views or origin_of(url) == own_origin or not name.isascii():
        return
    connection = Connection(builder, headers={"X-Forwarded-Host": name, "X-Forwarded-Proto": scheme})
    with suppress(RequestFailedError):  # then the view is judged as it was served
        async with connection.opened():
            for view in views:
                with suppress(RequestFailedError):
                    facts, html = read_view(view.uri, await connection.read(view.uri), None)
                    domain = facts.ui.get("domain", view.facts.ui.get("domain"))
                    builder.facts.public_views[view.uri] = PublicView(
                        url, domain, own_origin.encode() in html
                    )
