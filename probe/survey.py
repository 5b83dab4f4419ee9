"""The course of a probe: connect, list the tools, read the views, make the calls, then judge the pages."""

import difflib
import time
from functools import partial
from typing import TYPE_CHECKING

import anyio
from anyio.abc import Process
from msgspec.structs import replace

from ..core.errors import RenderJournalError
from ..core.events import Evidence
from ..core.findings import Finding, Severity, failed_stages, make_finding
from ..core.text import counted, one_line
from ..diagnosis.metadata import (
    Json,
    domain_findings,
    hashed_url,
    is_visible_to,
    link_findings,
    link_fix,
    valid_links,
)
from .calls import ToolCaller, ViewRun
from .declarations import csp_on_tool_findings, explain_blocked, misspelling_findings
from .facts import server_facts, tool_facts, view_facts
from .page.checks import check_by_reading, sandbox_findings
from .report import ReportBuilder
from .second_copy import check_second_copy
from .server.connection import Connection
from .server.endpoint import check_endpoint
from .server.failures import CONNECT, RequestFailedError
from .views import View, is_app_view, view_findings, view_from
from .widgets import run_widgets

if TYPE_CHECKING:
    from .render.browser import Launch

_UNLINKED_VIEWS_READ = 10


async def survey(builder: ReportBuilder, browser: "Launch | None", started: list[Process]) -> None:
    """Run every check that the request asks for. `started` holds the server, if it is running already."""
    connection = Connection(builder, builder.request.timeout, started)
    config_findings = builder.request.target.config_findings
    if config_findings:
        builder.check("config", "read", config_findings)
    try:
        async with connection.opened():
            _check_connection(builder, connection)
            try:
                await _check_server(builder, connection, browser, time.monotonic() - builder.began)
            except RequestFailedError as failure:
                builder.check("server", "", [failure.finding])
    except RequestFailedError as failure:
        is_explained = failure.finding.cause == "server-start-failed" and failed_stages(config_findings)
        if not is_explained:
            builder.check("connect", "", [failure.finding])
    junk = connection.failures.junk()
    if junk:
        builder.check("stdout", "holds more than JSON-RPC", junk)


async def _check_server(
    builder: ReportBuilder, connection: Connection, browser: "Launch | None", start_up: float
) -> None:
    tools = await connection.tools()
    links = _check_links(builder, connection, tools)
    views = await _read_views(builder, connection, links)
    runs = await _make_calls(builder, connection, tools, links, views)
    pages = [view for view in views if not view.oversized]
    if browser and not builder.request.checks:
        runs = [ViewRun(view) for view in pages]
    async with anyio.create_task_group() as tasks:
        if links:  # only now, since a second copy may find a port or a lock taken
            tasks.start_soon(check_second_copy, builder, links, start_up)
        if builder.request.target.url:
            tasks.start_soon(check_endpoint, builder, connection)
        if views:
            # In a thread, so that the second server and the browser get going meanwhile.
            builder.facts |= await anyio.to_thread.run_sync(view_facts, views)
            _check_domains(builder, views)
            _check_declarations(builder, tools, links, views)
            _check_pages(builder, pages, runs if browser else [])
        if browser and runs:
            await run_widgets(builder, browser, connection, tools, runs)
    rejections = connection.take_rejections()
    if rejections:
        builder.check("widget's replies", "", rejections)


def _check_connection(builder: ReportBuilder, connection: Connection) -> None:
    request, host, place = builder.request, builder.host, builder.request.target.address
    facts = server_facts(connection.client, request.target)
    builder.facts |= facts
    findings = connection.take_rejections()
    findings += [
        make_finding(cause, [Evidence.in_our_words(f"The host is {host.name}", place)])
        for cause in host.notes
    ]
    if not (request.target.url or request.connector_url or host.starts_commands):
        findings.append(
            make_finding("transport-unsupported", [Evidence.in_our_words("It speaks stdio", place)])
        )
    if connection.refused_initialize and request.is_local_in_claude:
        findings.append(_initialize_refused("error" if request.target.name else "warning"))
    detail = f"{one_line(facts['server: name'], 80)}, protocol {facts['server: protocol']}"
    builder.check("connect", detail, findings, passes="server")


def _initialize_refused(severity: Severity) -> Finding:
    finding = make_finding(
        "server-reply-invalid",
        [Evidence.in_our_words("It refuses initialize, and answers only server/discover", CONNECT)],
        detail="Claude Desktop opens every server in its config with initialize.",
        fix="Serve both protocol eras, as the official SDKs do by default.",
        severity=severity,
    )
    return replace(finding, title="The server refuses initialize")


def _check_links(builder: ReportBuilder, connection: Connection, tools: list[Json]) -> dict[str, str]:
    """Return the valid links, by tool."""
    builder.facts |= tool_facts(tools)
    links = valid_links(tools, builder.host)
    builder.tools_with_views = list(links)
    named = [check.tool for check in builder.request.checks]
    _require_tools(named, [tool["name"] for tool in tools], list(links))
    findings = [*connection.take_rejections(), *link_findings(tools, builder.host, named)]
    detail = f"{len(links)} of {counted(len(tools), 'tool')} with a view"
    if links:
        detail += f": {one_line(', '.join(links), 160)}"
    builder.check("links", detail, findings)
    return links


def _require_tools(named: list[str], listed: list[str], with_views: list[str]) -> None:
    for name in named:
        if name not in listed:
            advice = f"It has: {one_line(', '.join(listed), 600) or 'none'}."
            if with_views and with_views != listed:
                advice += f" These have a view: {one_line(', '.join(with_views), 600)}."
            for nearest in difflib.get_close_matches(name, listed, n=1):
                advice += f" Did you mean {one_line(nearest)}?"
            raise RenderJournalError(f"The server has no tool named {name!r}", advice)


async def _read_views(builder: ReportBuilder, connection: Connection, links: dict[str, str]) -> list[View]:
    """Without a link, the listed views are read: their faults would be the next to show."""
    entries = {each["uri"]: each for each in await _listed_resources(builder, connection)}
    uris = list(dict.fromkeys(links.values()))
    if not uris:
        uris = [uri for uri, entry in entries.items() if is_app_view(entry)][:_UNLINKED_VIEWS_READ]
        builder.refiners += [partial(_name_listed_view, uri=uri) for uri in uris[:1]]
    views: list[View] = []
    findings: list[Finding] = []
    for uri in uris:
        view = await _read_view(builder, connection, uri, entries.get(uri))
        if isinstance(view, View):
            views.append(view)
            findings += view_findings(view, builder.host)
        else:
            findings.append(view)
    if uris:
        detail = f"{counted(len(views), 'view')} read, {sum(len(view.html) for view in views):,} bytes"
        builder.check("views", detail, [*findings, *connection.take_rejections()], passes="view")
    return views


def _name_listed_view(finding: Finding, uri: str) -> Finding:
    if finding.cause != "view-link-missing" or finding.detail:
        return finding
    fix = f"Add this to the tool that should show it:\n{link_fix(uri)}"
    return replace(finding, detail="The server lists a view, but no tool links it.", fix=fix)


async def _read_view(
    builder: ReportBuilder, connection: Connection, uri: str, entry: Json | None
) -> View | Finding:
    try:
        return view_from(uri, await connection.read(uri), entry, builder.host)
    except RequestFailedError as failure:
        first, *rest = failure.finding.evidence
        failure.finding.evidence = [replace(first, file=uri), *rest]
        if failure.fatal:
            raise
        return failure.finding


async def _listed_resources(builder: ReportBuilder, connection: Connection) -> list[Json]:
    """A view need not be listed, so a fault here alone does not keep it from showing."""
    try:
        resources = await connection.resources()
    except RequestFailedError as failure:
        if failure.fatal:
            raise
        builder.check("resources", "no list", [replace(failure.finding, severity="warning")], settled=False)
        return []
    warnings = [replace(each, severity="warning") for each in connection.take_rejections()]
    if warnings:
        builder.check("resources", "listed", warnings)
    return resources


async def _make_calls(
    builder: ReportBuilder,
    connection: Connection,
    tools: list[Json],
    links: dict[str, str],
    views: list[View],
) -> list[ViewRun]:
    definitions = {tool["name"]: tool for tool in tools}
    by_uri = {view.uri: view for view in views}
    can_be_shown = any(is_visible_to(definitions[name], "model") for name in links)
    runs = []
    for check in builder.request.checks:
        view = by_uri.get(links.get(check.tool, ""))
        call = await ToolCaller(builder, connection, check, definitions[check.tool], view).call()
        if view and can_be_shown and not view.oversized:
            runs.append(ViewRun(view, call))
        elif builder.request.render:
            detail = f"{check.tool} has no view that a host would show"
            builder.check("render", detail, passes="visible", settled=False)
    return runs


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


def _check_declarations(
    builder: ReportBuilder, tools: list[Json], links: dict[str, str], views: list[View]
) -> None:
    by_uri = {view.uri: view for view in views}
    findings = [each for view in views for each in misspelling_findings(view)]
    for tool in tools:
        view = by_uri.get(links.get(tool["name"], ""))
        if view:
            findings += csp_on_tool_findings(tool, view)
    builder.refiners += [partial(explain_blocked, view=view) for view in views]
    if findings:
        builder.check("declarations", "some are ignored", findings)


def _check_pages(builder: ReportBuilder, views: list[View], runs: list[ViewRun]) -> None:
    """Where the browser runs a view, its result replaces the reading."""
    running = {run.view.uri for run in runs}
    unrun = [view for view in views if view.uri not in running]
    if unrun:
        check_by_reading(builder, unrun, "other " if runs else "")
    is_public = bool(hashed_url(builder.request.connector_url, builder.request.target.url))
    findings = [each for view in views for each in sandbox_findings(view, builder.host, is_public=is_public)]
    if findings:
        builder.check("sandbox", "restricts the page", findings)
