"""The `probe` command's options."""

import os
import shlex
import shutil
import sys
from typing import Any

import click

from .options import journal_option, json_option, open_journal, raw_option
from .output import echo_err, emit_json


@click.command()
@click.argument("target", nargs=-1, metavar="[URL | -- COMMAND...]")
@click.option("--server", metavar="NAME", help="A server in Claude's config, started as Claude starts it.")
@click.option("--connector-url", metavar="URL", help="As entered in Claude. Hashed, never dialled.")
@click.option(
    "--host",
    metavar="HOST",
    help="claude (default), spec, chatgpt, mcpjam, copilotkit, open-webui, or seen: as the tap measured it.",
)
@click.option("--tool", "tools", metavar="NAME", multiple=True, help="Call this tool. Repeatable.")
@click.option(
    "--args", "arguments", metavar="JSON", multiple=True, help="Its arguments. One for each --tool."
)
@click.option("--all", "all_checks", is_flag=True, help="Render the checks in the journal's config.yaml.")
@click.option("--render/--no-render", default=None, help="Run the widget in Chrome, Edge or Chromium.")
@click.option("--expect-text", metavar="TEXT", multiple=True, help="The widget must show this. Repeatable.")
@click.option("--click", metavar="TEXT", multiple=True, help="Click the control with this text. Repeatable.")
@click.option(
    "--allow-tool",
    "allow_tools",
    metavar="NAME",
    multiple=True,
    help="Let the widget call a tool that is not marked read-only. Repeatable.",
)
@click.option("--theme", type=click.Choice(["light", "dark"]), help="The host's theme. Default: light.")
@click.option("--width", metavar="PIXELS", type=int, help="The frame's width.")
@click.option(
    "--without-structured-content",
    is_flag=True,
    help="Strip structuredContent and _meta from results, as some builds of Claude Desktop do.",
)
@click.option("--show", is_flag=True, help="Open a browser window with DevTools.")
@click.option(
    "--screenshot", metavar="FILE", type=click.Path(), help="Write the PNG here, and others beside it."
)
@click.option("--login", is_flag=True, help="Sign in with OAuth in your browser. The token is kept for you.")
@click.option("--client-id", metavar="ID", help="With --login: a client that is registered already.")
@click.option("--token", metavar="TOKEN", help="A bearer token. Default: $RENDERJOURNAL_TOKEN.")
@click.option(
    "--header",
    "-H",
    "headers",
    metavar="'NAME: VALUE'",
    multiple=True,
    help="Repeatable. Also $RENDERJOURNAL_HEADERS, one a line.",
)
@click.option(
    "--timeout", metavar="SECONDS", type=float, help="For each request. Default: as long as the host waits."
)
@click.option(
    "--fail-on",
    type=click.Choice(["error", "warning", "unknown"]),
    help="Exit 1 on an error (default), also on a warning, or also on a check that could not be completed.",
)
@click.option("--save", is_flag=True, help="Store the result in the journal, and remember the options.")
@json_option
@raw_option
@journal_option
def probe(
    target: tuple[str, ...],
    login: bool,
    client_id: str | None,
    token: str | None,
    headers: tuple[str, ...],
    save: bool,
    as_json: bool,
    raw: bool,
    journal_path: str | None,
    **given: Any,
) -> None:
    """Ask a server for the faults that no log shows, and run its widget.

    With no server, it repeats the last saved probe. Exits 1 if it finds an error.
    It calls the tools that you name, and lets a widget call only those and read-only ones.
    Every option that needs the browser implies --render.

    \b
    renderjournal probe https://example.com/mcp --login
    renderjournal probe --server charts --tool show_sales --args '{"year": 2026}' --render
    renderjournal probe --connector-url https://example.com/mcp --save -- node dist/index.js
    renderjournal probe --all --fail-on warning
    """
    import msgspec

    from ..core.secrets import redact
    from ..workflows.probes.options import ProbeOptions, complete_options
    from ..workflows.probes.probing import build_request, save_probe
    from ..workflows.views.probes import fails_gate, report_json, report_view
    from .probe_run import TerminalProbe
    from .probe_view import show_report

    journal = open_journal(journal_path)
    asked = msgspec.convert(given | _server_in(list(target), given["server"]), ProbeOptions)
    asked.screenshot = asked.screenshot and os.path.abspath(asked.screenshot)
    options = complete_options(journal, asked)
    if options.command and not asked.command:  # a journal may come from someone else, so say what it runs
        echo_err(f"Starting: {redact(shlex.join(options.command))}")
    request = build_request(journal, options, headers, token)
    request.login, request.client_id = login, client_id
    report = TerminalProbe(request, quiet=as_json, raw=raw).run()
    saved_as = save_probe(journal, report, options).id if save else None
    if as_json:
        emit_json(report_json(report, raw=raw) | {"saved_as": saved_as})
    else:
        show_report(report_view(report, raw=raw), saved_as)
    if fails_gate(report, options.fail_on):
        sys.exit(1)


def _server_in(words: list[str], server: str | None) -> dict[str, Any]:
    """The words after the options are one URL or a command."""
    from ..core.errors import RenderJournalError

    if not words:
        return {}
    if server or (len(words) > 1 and "://" in words[0]):
        raise RenderJournalError("Name one server to probe", "Give a URL, --server NAME or -- COMMAND.")
    # Such as `localhost:3000/mcp`, which is a URL without its scheme.
    is_bad_url = len(words) == 1 and "--" not in sys.argv and not shutil.which(words[0])
    return {"url": words[0]} if "://" in words[0] or is_bad_url else {"command": words}
