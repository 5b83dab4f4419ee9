"""Getting started with the tap: the entry for a local server, and the steps for a remote one."""

import os
import shutil
import sys
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlsplit

from ..core.errors import RenderJournalError
from ..parsers.claude.config import configured_servers
from ..tap.settings import Settings

# -E and -P keep the server's PYTHONPATH, and the folder that the host starts in, from shadowing our modules.
_LAUNCH = ("-E", "-P", "-m", "renderjournal", "tap")


def configured_command(name: str) -> tuple[list[str], dict[str, str]]:
    """Return the command and variables of a server in Claude's config, without any tap around it."""
    servers = configured_servers()
    if name not in servers:
        known = f"It has: {', '.join(sorted(servers))}." if servers else "No configured server was found."
        advice = f"{known} For a remote connector, run: renderjournal tap URL"
        raise RenderJournalError(f"Claude's config has no server named {name!r}", advice)
    server = servers[name]
    if not server.command:
        raise RenderJournalError(
            f"The server {name!r} has no command", "For a URL, run: renderjournal tap URL"
        )
    words = [server.command, *server.args]
    if "--" in words:
        launcher = words[: words.index("--")]
        if "tap" in launcher and any("renderjournal" in word for word in launcher):
            words = words[len(launcher) + 1 :] or words
    return words, server.env


def config_entry(command: Sequence[str], env: Mapping[str, str], settings: Settings) -> dict[str, Any]:
    """Return the entry that starts `command` through the tap, with absolute paths."""
    options = ["--out", str(settings.folder)]
    if settings.name:
        options += ["--name", settings.name]
    if not settings.beacon:
        options.append("--no-beacon")
    for experiment in settings.experiments:
        options += ["--try", experiment]
    found = shutil.which(command[0], path=env.get("PATH"))
    program = os.path.abspath(found) if found else command[0]
    entry: dict[str, Any] = {
        "command": sys.executable,
        "args": [*_LAUNCH, *options, "--", program, *command[1:]],
    }
    if env:
        entry["env"] = dict(env)
    return entry


def paste_steps(server: str | None, *, has_env: bool) -> str:
    """Say what to do with the entry."""
    place = (
        f"as the value of {server!r}, and keep the old value for later"
        if server
        else "under a name of your choice"
    )
    steps = [
        f'In the "mcpServers" of claude_desktop_config.json, paste this {place}.',
        "Quit and reopen Claude, run `renderjournal watch`, and send your prompt.",
    ]
    if has_env:
        steps.append("The entry repeats the server's variables, so do not share it.")
    return "\n".join(steps)


def tunnel_steps(own_url: str) -> str:
    """Say how a remote connector reaches the tap that listens at `own_url`."""
    parts = urlsplit(own_url)
    public = f"https://TUNNEL{parts.path}"
    return (
        "A local host can use that URL. Claude needs a public one:\n"
        f"1. Open a tunnel to the tap, such as: cloudflared tunnel --url http://{parts.netloc}\n"
        f"2. Add {public} as a custom connector. The server must accept the tunnel's name as its Host.\n"
        f"3. If the view declares a ui.domain, it must be what this prints: renderjournal domain {public}\n"
        "   Or start the tap with --try no-domain.\n"
        "4. Run `renderjournal watch`, and send your prompt in Claude on any device."
    )
