"""`tap`: stand between a real host and a server. The host waits for this to start, so imports come late."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import click

from ..core.errors import RenderJournalError, reason
from ..core.probe_marks import PROBE_VARIABLE
from ..core.user_folder import tap_folder
from ..tap.settings import DEFAULT_PORT, EXPERIMENTS, Settings
from .output import echo, echo_err

if TYPE_CHECKING:
    from ..parsers.tap_format import Experiment


@click.command()
@click.argument("target", nargs=-1, metavar="[URL | -- COMMAND...]")
@click.option("--name", metavar="NAME", help="The server's name in the host. Default: what it calls itself.")
@click.option(
    "--out", metavar="DIR", help="Where to record. Default: a folder that scans read by themselves."
)
@click.option(
    "--port", type=click.IntRange(0, 65535), metavar="N", help=f"For a URL. Default: {DEFAULT_PORT}; 0: any."
)
@click.option(
    "--forward", "forwarded", metavar="PREFIX", multiple=True, help="For a URL: forward these paths too."
)
@click.option(
    "--allow-origin", "origins", metavar="ORIGIN", multiple=True, help="For a URL: let this site's pages in."
)
@click.option("--no-beacon", is_flag=True, help="Record the traffic, and add no script to the views.")
@click.option(
    "--try", "experiments", type=click.Choice(EXPERIMENTS), multiple=True, help="Run an experiment."
)
@click.option("--server", metavar="NAME", help="With --print-config: a server in Claude's config.")
@click.option("--print-config", is_flag=True, help="Print the entry that starts a server through the tap.")
def tap(
    target: tuple[str, ...],
    name: str | None,
    out: str | None,
    port: int | None,
    forwarded: tuple[str, ...],
    origins: tuple[str, ...],
    no_beacon: bool,
    experiments: "tuple[Experiment, ...]",
    server: str | None,
    print_config: bool,
) -> None:
    """Watch a render test from inside the real host.

    The tap passes a server's traffic on, records its shapes, and adds a script to each view that reports
    what the widget does. Read the result with scan, watch or a render test.

    \b
    renderjournal tap --server charts --print-config
    renderjournal tap http://localhost:3000/mcp
    renderjournal tap --try handshake -- node server.js

    \b
    Experiments:
      control    Swap in a known-good widget
      handshake  Finish the handshake for the widget, and report a size
      mime       Correct the view's MIME type
      no-domain  Drop the view's ui.domain
    """
    folder = Path(os.path.expanduser(out)).absolute() if out else tap_folder()
    origins = tuple(origin.lower().removesuffix("/") for origin in origins)
    experiments = tuple(dict.fromkeys(experiments))
    settings = Settings(folder, name or server, not no_beacon, experiments, forwarded, origins)
    is_url = len(target) == 1 and ("://" in target[0] or target[0].startswith(("localhost:", "127.0.0.1:")))
    if no_beacon and "handshake" in experiments:
        raise click.UsageError("--try handshake needs the beacon: leave out --no-beacon.")
    if bool(target) == bool(server):
        raise click.UsageError("Give one of a URL, -- COMMAND, or --server NAME --print-config.")
    if server and not print_config:
        raise click.UsageError("The host starts a configured server. Add --print-config to get its entry.")
    if (port is not None or forwarded or origins) and not is_url:
        raise click.UsageError("--port, --forward and --allow-origin are for a URL.")
    if not all(re.fullmatch(r"/[^*?#]*", prefix) for prefix in forwarded):
        raise click.UsageError("--forward takes the start of a path, such as /static/.")
    if not all(re.fullmatch(r"[a-z][\w+.-]*://[^/*\s]+|null", origin) for origin in origins):
        raise click.UsageError("--allow-origin takes a scheme and a host, such as https://chat.example.com.")
    port = DEFAULT_PORT if port is None else port
    if print_config and is_url:
        _print_remote_steps(target[0], port)
    elif print_config:
        _print_config(server, target, settings)
    elif is_url:
        _tap_url(target[0], port, settings)
    else:
        _tap_command(target, settings)


def _tap_command(command: tuple[str, ...], settings: Settings) -> NoReturn:
    from ..tap.process import ServerProcess, exit_like, run_untapped

    try:
        if PROBE_VARIABLE in os.environ:
            exit_like(run_untapped(command))
        server = ServerProcess(command)
    except OSError as error:
        _record_failed_start(command, settings)
        advice = "Give the command's absolute path: a host's PATH is shorter than your shell's."
        raise RenderJournalError(f"Cannot start {command[0]}: {reason(error)}", advice) from None
    # The rest loads while the server starts.
    from ..tap.state import Tap
    from ..tap.stdio import StdioProxy

    exit_like(StdioProxy(Tap(settings, Path(command[0]).stem), server).run())


def _record_failed_start(command: tuple[str, ...], settings: Settings) -> None:
    from ..parsers.tap_format import Failure
    from ..tap.recorder import Recorder

    Recorder(settings, Path(command[0]).stem).write(Failure(cause="server-start-failed"))


def _tap_url(url: str, port: int, settings: Settings) -> None:
    from ..tap.http import serve
    from ..workflows.taps.setup import tunnel_steps

    def announce(own_url: str) -> None:
        echo(own_url)
        echo_err(tunnel_steps(own_url))

    serve(url, port, settings, announce)


def _print_remote_steps(url: str, port: int) -> None:
    from ..tap.upstream import Upstream
    from ..workflows.taps.setup import tunnel_steps

    own_url = Upstream(url).url_of_tap(port)
    echo(f"A URL has no entry in Claude's config. Without --print-config, the tap listens at {own_url}")
    echo(tunnel_steps(own_url))


def _print_config(server: str | None, command: tuple[str, ...], settings: Settings) -> None:
    import json

    from ..workflows.taps.setup import config_entry

    entry, steps = config_entry(server, command, settings)
    echo(json.dumps(entry, indent=2))
    echo_err(steps)
