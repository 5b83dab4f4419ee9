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
from ..diagnosis.metadata import (
    conditional_link_findings,
    domain_findings,
    hashed_url,
    link_findings,
    valid_links,
)
from .calls import ToolCall, ViewRun
from .facts import result_facts, tool_facts, view_facts
from .page.checks import check_by_reading, sandbox_findings
from .render.bridge import Call, Server
from .report import ReportBuilder
from .request import ToolCheck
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
    request, host = builder.request, builder.host
    definitions = {tool["name"]: tool for tool in tools}
    for check in request.checks:
        if check.tool not in definitions:
            advice = f"It has: {one_line(', '.join(definitions), 600) or 'none'}."
            raise RenderJournalError(f"The server has no tool named {check.tool!r}", advice)
    links = valid_links(tools, host)
    findings = link_findings(tools, host, [check.tool for check in request.checks])
    builder.check("links", f"{len(links)} of {counted(len(tools), 'tool')} with a view", findings)
    views = await _read_views(builder, connection, links)
    usable = {view.uri: view for view in views if not view.oversized}
    runs = []
    for check in request.checks:
        call = await _call(builder, connection, check, definitions[check.tool], links.get(check.tool))
        if links.get(check.tool) in usable:
            runs.append(ViewRun(usable[links[check.tool]], call))
    runs = (runs or [ViewRun(view) for view in usable.values()]) if browser else []
    async with anyio.create_task_group() as tasks:
        if links:
            tasks.start_soon(_ask_as_plain_client, builder, links, start_up)
        if builder.request.target.url:
            tasks.start_soon(check_endpoint, builder, connection)
        if views:
            # In a thread, so that the second server and the browser get going meanwhile.
            builder.facts |= await anyio.to_thread.run_sync(view_facts, views)
            _check_domains(builder, views)
        if unrun := [view for view in usable.values() if all(run.view is not view for run in runs)]:
            check_by_reading(builder, unrun, "other " if runs else "")
        if findings := [each for view in usable.values() for each in sandbox_findings(view, host)]:
            builder.check("sandbox", "restricts the page", findings)
        if browser and runs:
            call = runs[0].call
            server = Server(connection, tools, call.check.tool if call else None)
            legacy = call and Call(call.arguments, call.result)
            await check_widgets(
                builder,
                [run.view for run in runs],
                browser,
                server,
                legacy or None,
                runs[0].view.uri if request.checks else None,
            )


def _check_domains(builder: ReportBuilder, views: list[View]) -> None:
    request, host = builder.request, builder.host
    declared = {view.uri: str(view.ui["domain"]) for view in views if view.ui.get("domain")}
    urls = {"connector_url": request.connector_url, "dialled_url": request.target.url}
    findings = [each for uri, value in declared.items() for each in domain_findings(uri, value, host, **urls)]
    if not declared:
        builder.check("domain", "none declared, which is fine", passes="domain")
    elif host.domain == "unchecked":
        builder.check("domain", f"no rule is known for {host.name}", settled=False)
    elif host.domain == "origin":
        builder.check("domain", "declared", findings, passes="domain", settled=not findings)
    elif hashed_url(**urls):
        builder.check("domain", "the hash of the connector's URL", findings, passes="domain")
    else:
        detail = "the hash is unchecked: a loopback URL is not a connector's, so pass --connector-url"
        builder.check("domain", detail, findings, settled=False)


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


async def _call(
    builder: ReportBuilder, connection: Connection, check: ToolCheck, definition: Json, uri: str | None
) -> ToolCall | None:
    """The call, if its result would reach a widget."""
    tool = check.tool
    try:
        result = await connection.call(tool, check.arguments)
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
    return None if failed_stages(findings) else ToolCall(check, definition, check.arguments, result)


async def _ask_as_plain_client(builder: ReportBuilder, links: dict[str, str], start_up: float) -> None:
    """Only now, and not for long: a second copy of a server may find a port or a lock taken."""
    connection = Connection(builder, min(builder.request.timeout, 3 * start_up + 4), [])
    tools = None
    with suppress(RequestFailedError):
        async with connection.opened(with_apps=False):
            with suppress(RequestFailedError):
                tools = await connection.tools()
    if tools is None:
        builder.check("plain client", "a second connection, without MCP Apps, failed", settled=False)
    else:
        findings = conditional_link_findings(links, tools, builder.host)
        builder.check("plain client", "links are withheld" if findings else "gets the links too", findings)
