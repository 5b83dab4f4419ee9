"""The probe's course: connect, list, read, call, then judge the views."""

from contextlib import suppress
from typing import TYPE_CHECKING

import anyio
from anyio.abc import Process
from msgspec.structs import replace

from ..core.errors import RenderJournalError
from ..core.events import Evidence
from ..core.findings import Finding, failed_stages, make_finding
from ..core.text import counted, one_line
from .domains import check_domains
from .facts import result_facts, tool_facts, view_facts
from .links import check_links, check_plain_links
from .render.bridge import Call, Server
from .report import ReportBuilder
from .results import characters, result_findings, result_text
from .server.connection import Connection, Json
from .server.endpoint import check_endpoint
from .server.failures import RequestFailedError
from .views import View, view_findings, view_from
from .widgets import check_widgets

if TYPE_CHECKING:
    from .render.browser import Launch


async def survey(builder: ReportBuilder, browser: "Launch | None", started: list[Process]) -> None:
    connection = Connection(builder, builder.request.timeout, started)
    start = anyio.current_time()
    try:
        async with connection.opened():
            try:
                await _ask(builder, connection, browser, anyio.current_time() - start)
            except RequestFailedError as failure:
                builder.check("server", "", [failure.finding])
    except RequestFailedError as failure:
        builder.check("connect", "", [failure.finding])
    if junk := connection.failures.junk():
        builder.check("stdout", "holds more than JSON-RPC", junk)


async def _ask(
    builder: ReportBuilder, connection: Connection, browser: "Launch | None", start_up: float
) -> None:
    _note_server(builder, connection)
    tools = await connection.tools()
    builder.facts |= tool_facts(tools)
    named, names = builder.request.tool, [tool["name"] for tool in tools]
    if named and named not in names:
        advice = f"It has: {one_line(', '.join(names), 600) or 'none'}."
        raise RenderJournalError(f"The server has no tool named {named!r}", advice)
    links = check_links(builder, tools)
    views = await _read_views(builder, connection, links)
    call = await _call(builder, connection, named, links.get(named)) if named else None
    async with anyio.create_task_group() as tasks:
        if links:
            tasks.start_soon(_ask_as_plain_client, builder, links, start_up)
        if builder.request.target.url:
            tasks.start_soon(check_endpoint, builder, connection)
        if views:
            # In a thread, so that the second server and the browser get going meanwhile.
            builder.facts |= await anyio.to_thread.run_sync(view_facts, views)
            check_domains(builder, views)
            server = Server(connection, tools, named)
            await check_widgets(builder, views, browser, server, call, links.get(named or ""))


def _note_server(builder: ReportBuilder, connection: Connection) -> None:
    client, request = connection.client, builder.request
    name = f"{info.name} {info.version}".strip() if (info := client.server_info) else "unnamed"
    builder.facts |= {
        "server: name": name,
        "server: protocol": client.protocol_version,
        "server: transport": "streamable HTTP" if request.target.url else "stdio",
        "server: capabilities": ", ".join(sorted(client.server_capabilities.model_dump(exclude_none=True))),
    }
    place = request.target.address
    findings = [
        make_finding(cause, [Evidence(text=f"The host is {builder.host.name}", file=place)])
        for cause in builder.host.notes
    ]
    if not (request.target.url or request.connector_url or builder.host.starts_commands):
        findings.append(make_finding("transport-unsupported", [Evidence(text="It speaks stdio", file=place)]))
    builder.check(
        "connect", f"{one_line(name, 80)}, protocol {client.protocol_version}", findings, passes="server"
    )


async def _read_views(builder: ReportBuilder, connection: Connection, links: dict[str, str]) -> list[View]:
    uris = list(dict.fromkeys(links.values()))
    if not uris:
        return []
    entries = {each["uri"]: each for each in await _listed(builder, connection)}
    views: list[View] = []
    findings: list[Finding] = []
    for uri in uris:
        try:
            view = view_from(uri, await connection.read(uri), entries.get(uri), builder.host)
        except RequestFailedError as failure:
            view = failure.finding
            view.evidence = [replace(view.evidence[0], file=uri), *view.evidence[1:]]
            if failure.fatal:
                raise
        if isinstance(view, View):
            views.append(view)
            findings += view_findings(view, builder.host)
        else:
            findings.append(view)
    size = sum(len(view.html) for view in views)
    builder.check("views", f"{counted(len(views), 'view')} read, {size:,} bytes", findings, passes="view")
    return views


async def _listed(builder: ReportBuilder, connection: Connection) -> list[Json]:
    """A view need not be listed, so a fault here alone does not keep it from showing."""
    try:
        return await connection.resources()
    except RequestFailedError as failure:
        if failure.fatal:
            raise
        builder.check("resources", "no list", [replace(failure.finding, severity="warning")], settled=False)
        return []


async def _call(builder: ReportBuilder, connection: Connection, tool: str, uri: str | None) -> Call | None:
    """The call, if its result would reach a widget."""
    try:
        result = await connection.call(tool, builder.request.arguments)
    except RequestFailedError as failure:
        failure.finding.tool, builder.tool_error = tool, failure.said
        if failure.fatal:
            raise
        builder.check("call", "", [failure.finding])
        return None
    builder.masks.add_result(result)
    builder.facts |= result_facts(result)
    if result.get("isError"):
        builder.tool_error = result_text(result)
    findings = list(result_findings(result, tool, builder.host, has_view=uri is not None))
    builder.check("call", f"{tool} returned {characters(result):,} characters", findings, passes="call")
    return None if failed_stages(findings) else Call(builder.request.arguments, result)


async def _ask_as_plain_client(builder: ReportBuilder, links: dict[str, str], start_up: float) -> None:
    """Only now, and not for long: a second copy of a server may find a port or a lock taken."""
    connection = Connection(builder, min(builder.request.timeout, 3 * start_up + 4), [])
    tools = None
    with suppress(RequestFailedError):
        async with connection.opened(with_apps=False):
            with suppress(RequestFailedError):
                tools = await connection.tools()
    check_plain_links(builder, links, tools)
