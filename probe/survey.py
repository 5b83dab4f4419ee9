"""The probe's course: connect, list, read, call, then judge the views."""

from contextlib import suppress
from typing import TYPE_CHECKING

import anyio
from anyio.abc import Process
from msgspec.structs import replace

from renderjournal.diagnosis.findings import Finding, failed_stages, make_finding
from renderjournal.parsers.errors import RenderJournalError
from renderjournal.parsers.events import Evidence
from renderjournal.parsers.text import counted, one_line
from renderjournal.probe.domains import check_domains
from renderjournal.probe.facts import result_facts, tool_facts, view_facts
from renderjournal.probe.links import check_links, check_plain_links
from renderjournal.probe.render.bridge import Call, Server
from renderjournal.probe.report import Ledger
from renderjournal.probe.results import characters, result_findings, result_text
from renderjournal.probe.server.connection import Connection, Json
from renderjournal.probe.server.endpoint import check_endpoint
from renderjournal.probe.server.failures import RequestFailedError
from renderjournal.probe.views import View, view_findings, view_from
from renderjournal.probe.widgets import check_widgets

if TYPE_CHECKING:
    from renderjournal.probe.render.browser import Launch


async def survey(ledger: Ledger, browser: "Launch | None", started: list[Process]) -> None:
    connection = Connection(ledger, ledger.request.timeout, started)
    start = anyio.current_time()
    try:
        async with connection.opened():
            try:
                await _ask(ledger, connection, browser, anyio.current_time() - start)
            except RequestFailedError as failure:
                ledger.check("server", "", [failure.finding])
    except RequestFailedError as failure:
        ledger.check("connect", "", [failure.finding])
    if junk := connection.failures.junk():
        ledger.check("stdout", "holds more than JSON-RPC", junk)


async def _ask(ledger: Ledger, connection: Connection, browser: "Launch | None", start_up: float) -> None:
    _note_server(ledger, connection)
    tools = await connection.tools()
    ledger.facts |= tool_facts(tools)
    named, names = ledger.request.tool, [tool["name"] for tool in tools]
    if named and named not in names:
        advice = f"It has: {one_line(', '.join(names), 600) or 'none'}."
        raise RenderJournalError(f"The server has no tool named {named!r}", advice)
    links = check_links(ledger, tools)
    views = await _read_views(ledger, connection, links)
    call = await _call(ledger, connection, named, links.get(named)) if named else None
    async with anyio.create_task_group() as tasks:
        if links:
            tasks.start_soon(_ask_as_plain_client, ledger, links, start_up)
        if ledger.request.target.url:
            tasks.start_soon(check_endpoint, ledger, connection)
        if views:
            # In a thread, so that the second server and the browser get going meanwhile.
            ledger.facts |= await anyio.to_thread.run_sync(view_facts, views)
            check_domains(ledger, views)
            server = Server(connection, tools, named)
            await check_widgets(ledger, views, browser, server, call, links.get(named or ""))


def _note_server(ledger: Ledger, connection: Connection) -> None:
    client, request = connection.client, ledger.request
    name = f"{info.name} {info.version}".strip() if (info := client.server_info) else "unnamed"
    ledger.facts |= {
        "server: name": name,
        "server: protocol": client.protocol_version,
        "server: transport": "streamable HTTP" if request.target.url else "stdio",
        "server: capabilities": ", ".join(sorted(client.server_capabilities.model_dump(exclude_none=True))),
    }
    place = request.target.address
    findings = [
        make_finding(cause, [Evidence(text=f"The host is {ledger.host.name}", file=place)])
        for cause in ledger.host.notes
    ]
    if not (request.target.url or request.connector_url or ledger.host.starts_commands):
        findings.append(make_finding("transport-unsupported", [Evidence(text="It speaks stdio", file=place)]))
    ledger.check(
        "connect", f"{one_line(name, 80)}, protocol {client.protocol_version}", findings, passes="server"
    )


async def _read_views(ledger: Ledger, connection: Connection, links: dict[str, str]) -> list[View]:
    uris = list(dict.fromkeys(links.values()))
    if not uris:
        return []
    entries = {each["uri"]: each for each in await _listed(ledger, connection)}
    views: list[View] = []
    findings: list[Finding] = []
    for uri in uris:
        try:
            view = view_from(uri, await connection.read(uri), entries.get(uri), ledger.host)
        except RequestFailedError as failure:
            view = failure.finding
            view.evidence = [replace(view.evidence[0], file=uri), *view.evidence[1:]]
            if failure.fatal:
                raise
        if isinstance(view, View):
            views.append(view)
            findings += view_findings(view, ledger.host)
        else:
            findings.append(view)
    size = sum(len(view.html) for view in views)
    ledger.check("views", f"{counted(len(views), 'view')} read, {size:,} bytes", findings, passes="view")
    return views


async def _listed(ledger: Ledger, connection: Connection) -> list[Json]:
    """A view need not be listed, so a fault here alone does not keep it from showing."""
    try:
        return await connection.resources()
    except RequestFailedError as failure:
        if failure.fatal:
            raise
        ledger.check("resources", "no list", [replace(failure.finding, severity="warning")], settled=False)
        return []


async def _call(ledger: Ledger, connection: Connection, tool: str, uri: str | None) -> Call | None:
    """The call, if its result would reach a widget."""
    try:
        result = await connection.call(tool, ledger.request.arguments)
    except RequestFailedError as failure:
        failure.finding.tool, ledger.tool_error = tool, failure.said
        if failure.fatal:
            raise
        ledger.check("call", "", [failure.finding])
        return None
    ledger.masks.add_result(result)
    ledger.facts |= result_facts(result)
    if result.get("isError"):
        ledger.tool_error = result_text(result)
    findings = list(result_findings(result, tool, ledger.host, has_view=uri is not None))
    ledger.check("call", f"{tool} returned {characters(result):,} characters", findings, passes="call")
    return None if failed_stages(findings) else Call(ledger.request.arguments, result)


async def _ask_as_plain_client(ledger: Ledger, links: dict[str, str], start_up: float) -> None:
    """Only now, and not for long: a second copy of a server may find a port or a lock taken."""
    connection = Connection(ledger, min(ledger.request.timeout, 3 * start_up + 4), [])
    tools = None
    with suppress(RequestFailedError):
        async with connection.opened(with_apps=False):
            with suppress(RequestFailedError):
                tools = await connection.tools()
    check_plain_links(ledger, links, tools)
