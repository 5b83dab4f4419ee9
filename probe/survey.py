"""The course of a probe: connect, list the tools, read the views, make the calls, then judge the pages."""

import difflib
import time
from typing import TYPE_CHECKING

import anyio
from anyio.abc import Process

from ..core.errors import RenderJournalError
from ..core.events import Evidence
from ..core.findings import failed_stages
from ..core.text import counted, one_line
from ..diagnosis.attempts import describe_host
from ..diagnosis.facts import WireFault
from ..diagnosis.hosts.domain import expected_domain, hashed_url
from ..diagnosis.hosts.profiles import host_named
from ..diagnosis.hosts.seen import aspects, profile_for
from ..parsers.replies import Json, is_visible_to, read_tool, section
from .calls import ToolCaller, ViewRun
from .description import describe_server, describe_tools, describe_views
from .other_clients import check_other_era, check_second_copy, read_under_public_name
from .report import ReportBuilder
from .schemas import missing_arguments
from .server.connection import Connection
from .server.endpoint import check_endpoint
from .server.failures import CONNECT, RequestFailedError
from .views import View, check_old_views, read_views
from .widgets import run_widgets

if TYPE_CHECKING:
    from .render.browser import StartingBrowser


async def survey(builder: ReportBuilder, browser: "StartingBrowser | None", started: list[Process]) -> None:
    """Run every check that the request asks for. `started` holds the server, if it is running already."""
    connection = Connection(builder, started)
    if builder.host.measured:
        _tell_what_was_measured(builder)
    config_findings = builder.request.target.config_findings
    if config_findings:
        builder.check("config", "read", config_findings)
    try:
        async with connection.opened():
            _check_connection(builder, connection)
            try:
                await _check_server(builder, connection, browser, time.monotonic() - builder.began)
            except RequestFailedError as failure:
                builder.check("server", "", builder.add_faults([failure.fault]))
    except RequestFailedError as failure:
        is_explained = failure.fault.how == "not-started" and failed_stages(config_findings)
        if not is_explained:
            builder.check("connect", "", builder.add_faults([failure.fault]))
    if junk := builder.add_faults(connection.failures.junk()):
        builder.check("stdout", "holds more than JSON-RPC", junk)


def _tell_what_was_measured(builder: ReportBuilder) -> None:
    host = builder.host
    assumed = [name for name in aspects(host) if name not in host.measured]
    source = profile_for(host.welcome.name) or host_named("spec")
    builder.description |= {f"host, measured: {name}": value for name, value in host.measured.items()}
    builder.description |= {f"host, from the profile: {name}": aspects(host)[name] for name in assumed}
    builder.check("host", f"as the tap measured it: {describe_host(host.measured)}")
    rest = ", ".join([*assumed, "the rules for servers and views"])
    builder.check("profile", f"of {source.name}, for what was not measured: {rest}")


async def _check_server(
    builder: ReportBuilder, connection: Connection, browser: "StartingBrowser | None", start_up: float
) -> None:
    tools = await connection.tools()
    links = _check_links(builder, connection, tools)
    showing = [tool for tool in tools if tool["name"] in links and is_visible_to(tool, "model")]
    if builder.request.choose_checks:
        builder.request.checks = await builder.request.choose_checks(showing)
    views = await read_views(builder, connection, list(links.values()))
    for tool in () if builder.request.checks else showing:
        builder.uncalled[tool["name"]] = missing_arguments({}, section(tool, "inputSchema"))
    runs = await _make_calls(builder, connection, tools, links, views)
    await read_under_public_name(builder, views)
    await check_old_views(builder, connection, list(links.values()))
    pages = [view for view in views if view.gets_a_frame]
    if browser and not builder.request.checks:
        runs = [ViewRun(view) for view in pages]
    async with anyio.create_task_group() as tasks:
        if links:  # only now, since a second copy may find a port or a lock taken
            tasks.start_soon(check_second_copy, builder, start_up)
        if builder.request.target.url:
            tasks.start_soon(check_endpoint, builder, connection)
            if links and len(builder.host.eras) > 1:
                tasks.start_soon(check_other_era, builder, connection, views, start_up)
        if views:
            # In a thread, so that the second server and the browser get going meanwhile.
            builder.description |= await anyio.to_thread.run_sync(describe_views, views)
            _check_metadata(builder)
            _check_pages(builder, pages, runs if browser else [])
        if browser and runs:
            await run_widgets(builder, browser, connection, tools, runs)
    if findings := builder.judge("sandbox"):
        builder.check("sandbox", "restricts the page", findings)
    if findings := builder.add_faults(connection.take_faults()):
        builder.check("widget's replies", "", findings)


def _check_connection(builder: ReportBuilder, connection: Connection) -> None:
    server = describe_server(connection.client, builder.request.target)
    builder.description |= server
    builder.facts.address = builder.request.target.address
    faults = connection.take_faults()
    if connection.refused_initialize and builder.request.is_local_in_claude:
        evidence = [Evidence.in_our_words("It refuses initialize, and answers only server/discover", CONNECT)]
        faults.append(WireFault("refused-initialize", CONNECT, evidence))
    detail = f"{one_line(server['server: name'], 80)}, protocol {server['server: protocol']}"
    builder.check("connect", detail, builder.add_faults(faults) + builder.judge("transport"), passes="server")


def _check_links(builder: ReportBuilder, connection: Connection, tools: list[Json]) -> dict[str, str]:
    """Return the valid links, by tool."""
    builder.description |= describe_tools(tools)
    builder.facts.tools = list(map(read_tool, tools))
    links = builder.host.links(tools)
    builder.tools_with_views = list(links)
    _require_tools(builder.facts.expected_tools, [tool["name"] for tool in tools], list(links))
    findings = builder.add_faults(connection.take_faults()) + builder.judge("links")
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
        if view and can_be_shown and view.gets_a_frame:
            runs.append(ViewRun(view, call))
        elif builder.request.render:
            detail = f"{check.tool} has no view that a host would show"
            builder.check("render", detail, passes="visible", settled=False)
    return runs


def _check_metadata(builder: ReportBuilder) -> None:
    facts, host, findings = builder.facts, builder.host, builder.judge("domain")
    declaring = [facts.public_views.get(view.uri) for view in facts.pages if view.ui.get("domain")]
    if not declaring:
        builder.check("domain", "none declared, which is fine", passes="domain")
    elif host.domain == "ignored":
        builder.check("domain", f"{host.name} ignores it", passes="domain")
    elif host.domain == "unchecked":
        builder.check("domain", f"no rule is known for {host.name}", settled=False)
    elif host.domain == "origin":
        builder.check("domain", "declared", findings, passes="domain", settled=not findings)
    elif hashed_url(facts.connector_url, facts.dialled_url):
        builder.check("domain", "the hash of the connector's URL", findings, passes="domain")
    elif all(public and public.domain == expected_domain(public.url) for public in declaring):
        builder.check("domain", "the hash of whichever URL it is reached under", findings, passes="domain")
    else:
        detail = "the hash is unchecked: a loopback URL is not a connector's, so pass --connector-url"
        builder.check("domain", detail, findings, settled=False)
    if findings := builder.judge("declarations"):
        builder.check("declarations", "some are ignored", findings)


def _check_pages(builder: ReportBuilder, views: list[View], runs: list[ViewRun]) -> None:
    facts, host, whose = builder.facts, builder.host, "other " if runs else ""
    facts.code = {view.uri: view.code for view in views}
    facts.views_to_run = [run.view.uri for run in runs]
    if unrun := [view.code for view in views if view.uri not in facts.views_to_run]:
        is_whole = all(code.is_whole for code in unrun)
        detail = "compared with the URLs in the HTML" if is_whole else "a script takes too long to parse"
        builder.check(f"{whose}csp", detail, builder.judge("loads"), settled=is_whole)
        detail = next(
            (code.handshake.doubt for code in unrun if code.handshake.doubt), unrun[0].handshake.summary
        )
        if not all(map(host.needs_handshake, unrun)):
            detail = f"{host.name} needs none from this page"
        elif host.handshake != "strict":
            detail = f"{host.name} does not insist on it"
        builder.check(f"{whose}handshake", detail, builder.judge("handshake"), settled=False, optional=True)
