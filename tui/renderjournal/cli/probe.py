"""The `probe` command's options."""

from pathlib import Path
from typing import Annotated

import typer

from renderjournal.cli.options import JournalOption, JsonOption, open_journal


def probe(
    target: Annotated[
        list[str] | None,
        typer.Argument(metavar="[URL | -- COMMAND...]", help="Default: the last saved probe's server."),
    ] = None,
    server: Annotated[
        str | None, typer.Option("--server", metavar="NAME", help="A server in Claude's config.")
    ] = None,
    connector_url: Annotated[
        str | None,
        typer.Option("--connector-url", metavar="URL", help="As entered in Claude. Hashed, never dialled."),
    ] = None,
    host: Annotated[
        str | None,
        typer.Option(
            "--host",
            metavar="HOST",
            help="claude (default), spec, chatgpt, mcpjam, copilotkit, open-webui.",
        ),
    ] = None,
    tool: Annotated[
        str | None, typer.Option("--tool", metavar="NAME", help="Call this tool and check its result.")
    ] = None,
    arguments: Annotated[
        str | None, typer.Option("--args", metavar="JSON", help="The tool's arguments, as an object.")
    ] = None,
    render: Annotated[
        bool, typer.Option("--render", help="Run the widget in Chrome, Edge or Chromium.")
    ] = False,
    screenshot: Annotated[
        Path | None,
        typer.Option("--screenshot", metavar="FILE", help="Write the PNG here. Implies --render."),
    ] = None,
    headers: Annotated[
        list[str] | None,
        typer.Option(
            "--header",
            "-H",
            metavar="'NAME: VALUE'",
            help="Repeat for more. Also $RENDERJOURNAL_HEADERS, one a line.",
        ),
    ] = None,
    token: Annotated[
        str | None,
        typer.Option("--token", metavar="TOKEN", help="A bearer token. Default: $RENDERJOURNAL_TOKEN."),
    ] = None,
    timeout: Annotated[
        float | None, typer.Option("--timeout", metavar="SECONDS", help="For each request. Default: 20.")
    ] = None,
    save: Annotated[bool, typer.Option("--save", help="Store a redacted snapshot in the journal.")] = False,
    as_json: JsonOption = False,
    journal: JournalOption = None,
) -> None:
    """Ask a server about its widget, and name the faults that no log shows.

    Exits 1 if it finds an error. It calls no tool but the one that you name.

    \b
    renderjournal probe https://example.com/mcp
    renderjournal probe --server charts --tool show_sales --args '{"year": 2026}' --render
    renderjournal probe --connector-url https://example.com/mcp --save -- node dist/index.js
    """
    from renderjournal.cli.probe_run import choose_target, run_probe, with_headers, with_saved
    from renderjournal.cli.probe_view import show_json, show_report
    from renderjournal.journal.config import ProbeDefaults
    from renderjournal.journal.probes import save_probe
    from renderjournal.probe.request import DEFAULT_TIMEOUT, ProbeRequest, parse_arguments

    folder = open_journal(journal)
    given = ProbeDefaults(
        server=server, connector_url=connector_url, host=host, tool=tool, arguments=arguments
    )
    chosen = with_saved(given, target or [], folder.config().probe)
    render = render or screenshot is not None
    request = ProbeRequest(
        with_headers(choose_target(chosen), headers or [], token),
        host=chosen.host or "claude",
        connector_url=chosen.connector_url,
        tool=chosen.tool,
        arguments=parse_arguments(chosen.arguments),
        render=render,
        screenshot=screenshot,
        timeout=DEFAULT_TIMEOUT if timeout is None else timeout,
        signatures=folder.signatures() if render else None,
    )
    report = run_probe(request, quiet=as_json)
    # A screenshot shows the tool's result, so only one that was asked for goes into the journal.
    entry = save_probe(folder, report.snapshot, chosen, screenshot and report.screenshot) if save else None
    (show_json if as_json else show_report)(report, entry.id if entry else None)
    if report.failed:
        raise typer.Exit(1)
