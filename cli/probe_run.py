"""From the `probe` command's words to a target, and a run that any signal ends cleanly."""

import asyncio
import os
import shlex
import shutil
import signal
import sys
import tempfile
from pathlib import Path

from msgspec.structs import replace

from ..core.errors import RenderJournalError
from ..core.secrets import redact
from ..journal.config import ProbeDefaults
from ..probe.run import ProbeRequest, Report, probe
from .output import echo_err
from .probe_view import show_check


def with_saved(given: ProbeDefaults, words: list[str], saved: ProbeDefaults) -> ProbeDefaults:
    """With no server named, the saved probe fills in whatever else is not given."""
    if (words and given.server) or (len(words) > 1 and "://" in words[0]):
        raise RenderJournalError("Name one server to probe", "Give a URL, --server NAME or -- COMMAND.")
    if words or given.server:
        is_url = bool(words) and ("://" in words[0] or _is_no_command(words))
        chosen = replace(given, url=words[0] if is_url else None, command=[] if is_url else words)
        # Another server's connector URL would raise a false alarm.
        if _server_of(saved) in (_server_of(chosen), _server_of(ProbeDefaults())):
            chosen.connector_url = given.connector_url or saved.connector_url
        return chosen
    if saved.command:  # a journal may come from someone else, so say what its config runs
        echo_err(f"Repeating the saved probe: {redact(shlex.join(saved.command))}")
    same_tool = given.tool in (None, saved.tool)
    return replace(
        saved,
        connector_url=given.connector_url or saved.connector_url,
        host=given.host or saved.host,
        tool=given.tool or saved.tool,
        arguments=given.arguments or (saved.arguments if same_tool else None),
    )


def run_probe(request: ProbeRequest, *, quiet: bool) -> Report:
    folder = None
    if request.render and not request.screenshot:
        folder = Path(tempfile.mkdtemp(prefix="renderjournal-"))
        request = replace(request, screenshot=folder / "widget.png")
    try:
        return asyncio.run(_until_signalled(request, quiet))
    except asyncio.CancelledError:
        sys.exit(128 + signal.SIGTERM)
    finally:
        if folder and not any(folder.iterdir()):
            folder.rmdir()


async def _until_signalled(request: ProbeRequest, quiet: bool) -> Report:
    # asyncio handles Ctrl-C. The server has a session of its own, so it would outlive these two.
    if sys.platform != "win32" and (task := asyncio.current_task()):
        for number in (signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, task.cancel)
    return await probe(request, None if quiet else show_check)


def _is_no_command(words: list[str]) -> bool:
    """Such as `localhost:3000/mcp`, which is a URL without its scheme."""
    return len(words) == 1 and "--" not in sys.argv and not shutil.which(words[0])


def _server_of(defaults: ProbeDefaults) -> tuple[object, ...]:
    return defaults.url, defaults.server, [os.path.expanduser(word) for word in defaults.command]
