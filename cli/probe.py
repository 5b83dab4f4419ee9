"""The `probe` command's options."""

import sys
from pathlib import Path
from typing import Literal

import click

from .options import (
    journal_option,
    json_option,
    open_journal,
)


@click.command()
@click.argument("target", nargs=-1, metavar="[URL | -- COMMAND...]")
@click.option("--server", metavar="NAME", help="A server in Claude's config.")
@click.option("--connector-url", metavar="URL", help="As entered in Claude. Hashed, never dialled.")
@click.option(
    "--host", metavar="HOST", help="claude (default), spec, chatgpt, mcpjam, copilotkit, open-webui."
)
@click.option("--tool", metavar="NAME", help="Call this tool and check its result.")
@click.option("--args", "arguments", metavar="JSON", help="The tool's arguments, as an object.")
@click.option("--render", is_flag=True, help="Run the widget in Chrome, Edge or Chromium.")
@click.option(
    "--screenshot",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="Write the PNG here. Implies --render.",
)
@click.option(
    "--header",
    "-H",
    "headers",
    metavar="'NAME: VALUE'",
    multiple=True,
    help="Repeatable. Also $RENDERJOURNAL_HEADERS, one a line.",
)
@click.option("--token", metavar="TOKEN", help="A bearer token. Default: $RENDERJOURNAL_TOKEN.")
@click.option("--timeout", metavar="SECONDS", type=float, help="For each request. Default: 20.")
@click.option("--save", is_flag=True, help="Store a redacted snapshot in the journal.")
@click.option("--allow-tool", "allow_tools", multiple=True)
@click.option("--expect-text", multiple=True)
@click.option("--click", "clicks", multiple=True)
@click.option("--theme", type=click.Choice(["light", "dark"]), default="light")
@click.option("--width", type=int)
@click.option("--without-structured-content", is_flag=True)
@click.option("--show", is_flag=True)
@click.option("--raw", is_flag=True)
@json_option
@journal_option
def probe(
    target: tuple[str, ...],
    server: str | None,
    connector_url: str | None,
    host: str | None,
    tool: str | None,
    arguments: str | None,
    render: bool,
    screenshot: Path | None,
    headers: tuple[str, ...],
    token: str | None,
    timeout: float | None,
    save: bool,
    allow_tools: tuple[str, ...],
    expect_text: tuple[str, ...],
    clicks: tuple[str, ...],
    theme: Literal["light", "dark"],
    width: int | None,
    without_structured_content: bool,
    show: bool,
    raw: bool,
    as_json: bool,
    journal_path: str | None,
) -> None:
    """Ask a server for the faults that no log shows.

    With no server, it repeats the last saved probe. Exits 1 if it finds an error.
    It calls no tool but the one that you name.

    \b
    renderjournal probe https://example.com/mcp
    renderjournal probe --server charts --tool show_sales --args '{"year": 2026}' --render
    renderjournal probe --connector-url https://example.com/mcp --save -- node dist/index.js
    """
    from ..journal.config import ProbeDefaults
    from ..probe.request import DEFAULT_TIMEOUT, ProbeRequest, ToolCheck, parse_arguments
    from ..probe.target import choose_target, with_headers
    from ..workflows.probing import save_probe
    from .probe_run import run_probe, with_saved
    from .probe_view import show_json, show_report

    folder = open_journal(journal_path)
    given = ProbeDefaults(
        server=server, connector_url=connector_url, host=host, tool=tool, arguments=arguments
    )
    chosen = with_saved(given, list(target), folder.config().probe)
    render = render or screenshot is not None
    request = ProbeRequest(
        with_headers(choose_target(chosen.server, chosen.url, chosen.command), headers, token),
        host=chosen.host or "claude",
        connector_url=chosen.connector_url,
        checks=[
            ToolCheck(
                chosen.tool,
                parse_arguments(chosen.arguments),
                list(expect_text),
                list(allow_tools),
                list(clicks),
            )
        ]
        if chosen.tool
        else [],
        theme=theme,
        width=width,
        without_structured_content=without_structured_content,
        show=show,
        render=render,
        screenshot=screenshot,
        timeout=DEFAULT_TIMEOUT if timeout is None else timeout,
        signatures=folder.signatures() if render else None,
    )
    report = run_probe(request, quiet=as_json)
    # A screenshot shows the tool's result, so only one that was asked for goes into the journal.
    entry = save_probe(folder, report.snapshot, chosen, screenshot and report.screenshot) if save else None
    if raw and as_json:
        import msgspec

        from .output import emit_json

        emit_json(
            msgspec.to_builtins(report.snapshot)
            | {
                "findings": report.snapshot.findings,
                "renderings": msgspec.to_builtins(report.renderings, enc_hook=str),
            }
        )
        sys.exit(int(report.failed))
    (show_json if as_json else show_report)(report, entry.id if entry else None)
    if report.failed:
        sys.exit(1)
