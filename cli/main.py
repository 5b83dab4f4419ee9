"""The entry point: which commands exist, and how an error ends the process."""

import errno
import gc
import io
import os
import sys
from importlib import import_module
from typing import Any, cast

import click

from ..core.errors import RenderJournalError, reason
from .options import journal_option
from .output import echo, echo_err

COMMANDS = {
    "watch": "live:watch",
    "demo": "live:demo",
    "scan": "scan:scan",
    "doctor": "doctor:doctor",
    "domain": "domain:domain",
    "probe": "probe:probe",
    "tap": "tap:tap",
    "add": "writing:add",
    "supersede": "writing:supersede",
    "suspect": "writing:suspect",
    "conclude": "writing:conclude",
    "link": "writing:link",
    "retract": "writing:retract",
    "publish": "writing:publish",
    "test": "render_test:test",
    "list": "reading:list_entries",
    "show": "reading:show",
    "status": "reading:status",
    "compare": "reading:compare",
    "check": "reading:check",
    "record": "record:record",
    "notebook": "notebook:notebook",
    "completion": "main:completion",
}


class _Commands(click.Group):
    """Loads only the module of the command that runs."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, _, name = COMMANDS[cmd_name].partition(":")
        return cast("click.Command", getattr(import_module(f"renderjournal.cli.{module}"), name))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            ctx.exit(130)  # click would exit 1, which here means that a check found an error


@click.group(
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@journal_option
@click.version_option(package_name="renderjournal", message="%(prog)s %(version)s")
@click.pass_context
def program(context: click.Context, journal_path: str | None) -> None:
    """Find out why an MCP App stays blank in Claude, and keep the record.

    With no command, opens the TUI on Claude's logs. To look around first: renderjournal demo
    """
    if journal_path:
        os.environ["RENDERJOURNAL_DIR"] = journal_path
    if context.invoked_subcommand is None:
        from .live import open_tui

        open_tui(context)


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish", "powershell"]))
def completion(shell: str) -> None:
    """Print the script that completes commands, options and ids.

    \b
    eval "$(renderjournal completion zsh)"
    renderjournal completion powershell | Out-String | Invoke-Expression
    """
    from click.shell_completion import get_completion_class

    if completer := get_completion_class(shell):
        echo(completer(program, {}, "renderjournal", "_RENDERJOURNAL_COMPLETE").source())


def run() -> None:
    # Most of what a scan allocates lives to the end, so frequent collections only cost time.
    gc.set_threshold(200_000, 20, 20)
    if sys.stdout is None:
        echo_err("Standard output is closed.")
        sys.exit(2)
    sys.stdin = sys.stdin or open(os.devnull)  # noqa: SIM115 - for the life of the process
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows would give a pipe its legacy code page
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        # Windows shells leave `*.log` to the program. That suits paths, but would garble prose.
        program(prog_name="renderjournal", windows_expand_args=sys.argv[1:2] in (["scan"], ["watch"]))
    except RenderJournalError as error:
        echo_err(str(error))
        sys.exit(2)
    except MemoryError:
        echo_err("Out of memory. Read fewer files at a time, or a shorter span with --since.")
        sys.exit(2)
    except OSError as error:
        is_closed_pipe = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
        if not is_closed_pipe:  # elsewhere it is EPIPE, on which click ends quietly
            echo_err(f"{error.filename}: {reason(error)}." if error.filename else f"{reason(error)}.")
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or a full disk fails again at exit
        sys.exit(1 if is_closed_pipe else 2)
    finally:
        gc.freeze()  # spares the collection of everything at exit
