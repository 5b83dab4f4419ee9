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

GROUPS = {
    "Find the cause": {
        "why": "why:why",
        "scan": "scan:scan",
        "probe": "probe:probe",
        "domain": "domain:domain",
    },
    "Watch": {
        "watch": "live:watch",
        "tap": "tap:tap",
        "test": "render_test:test",
        "notebook": "notebook:notebook",
    },
    "Keep the record": {
        "add": "writing:add",
        "suspect": "writing:suspect",
        "supersede": "writing:supersede",
        "link": "writing:link",
        "conclude": "writing:conclude",
        "retract": "writing:retract",
        "publish": "writing:publish",
        "list": "reading:list_entries",
        "show": "reading:show",
        "status": "reading:status",
        "compare": "reading:compare",
        "check": "reading:check",
        "record": "record:record",
    },
    "Set up": {"demo": "live:demo", "doctor": "doctor:doctor", "completion": "main:completion"},
}
COMMANDS = {name: place for group in GROUPS.values() for name, place in group.items()}


class _Commands(click.Group):
    """Loads only the module of the command that runs."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, _, name = COMMANDS[cmd_name].partition(":")
        return cast("click.Command", getattr(import_module(f"renderjournal.cli.{module}"), name))

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for title, names in GROUPS.items():
            commands = ((name, self.get_command(ctx, name)) for name in names)
            room = formatter.width - width - 6
            with formatter.section(title):
                formatter.write_dl(
                    [(name.ljust(width), each.get_short_help_str(room)) for name, each in commands if each]
                )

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

    Start with `renderjournal why`, or look around with `renderjournal demo`. With no command, opens the TUI.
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
