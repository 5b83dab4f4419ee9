"""The entry point: which commands exist, and how an error ends the process."""

import gc
import io
import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from renderjournal.cli.options import JournalOption
from renderjournal.cli.output import tell
from renderjournal.parsers.errors import RenderJournalError, reason

COMMANDS = {
    "watch": "live:watch",
    "demo": "live:demo",
    "scan": "scan:scan",
    "doctor": "doctor:doctor",
    "domain": "domain:domain",
    "probe": "probe:probe",
    "add": "writing:add",
    "supersede": "writing:supersede",
    "suspect": "writing:suspect",
    "link": "writing:link",
    "retract": "writing:retract",
    "test": "tests:app",
    "list": "reading:list_entries",
    "show": "reading:show",
    "status": "reading:status",
    "compare": "reading:compare",
    "check": "reading:check",
    "record": "record:record",
    "notebook": "notebook:notebook",
}


def root(
    context: typer.Context,
    journal: JournalOption = None,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Find out why an MCP App stays blank in Claude, and keep the record.

    With no command, opens the TUI on Claude's logs. To look around first: renderjournal demo
    """
    if version:
        from importlib.metadata import version as installed

        typer.echo(f"renderjournal {installed('renderjournal')}")
        raise typer.Exit
    if journal:
        os.environ["RENDERJOURNAL_DIR"] = journal
    if context.invoked_subcommand is None:
        from renderjournal.cli.live import open_tui

        open_tui()


def build_app(only: str | None = None) -> typer.Typer:
    """Building a command costs milliseconds, so with `only` the others are left out."""
    app = typer.Typer(
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback(invoke_without_command=True)(root)
    for name in [only] if only in COMMANDS else COMMANDS:
        module, _, attribute = COMMANDS[name].partition(":")
        command = getattr(import_module(f"renderjournal.cli.{module}"), attribute)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def run() -> None:
    # Most of what a scan allocates lives to the end, so frequent collections only cost time.
    gc.set_threshold(200_000, 20, 20)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows would give a pipe its legacy code page
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        # Expanding `*` and `~` as a Unix shell would is wrong for arguments that are prose.
        app = build_app(sys.argv[1] if len(sys.argv) > 1 else None)
        app(prog_name="renderjournal", windows_expand_args=False)
    except RenderJournalError as error:
        tell(str(error))
        sys.exit(2)
    except OSError as error:
        tell(f"{error.filename}: {reason(error)}." if error.filename else f"{reason(error)}.")
        sys.exit(2)
