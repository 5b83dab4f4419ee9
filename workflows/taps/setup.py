"""Getting started with the tap: the entry for a local server, and the steps for a remote one."""

import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ...core.errors import RenderJournalError
from ...diagnosis.rules import config as rules
from ...parsers.claude.config import configured_server, launch_of
from ...parsers.claude.locations import Machine
from ...parsers.claude.programs import EntryFacts, missing_program, protected_folders
from ...tap.settings import Settings

# -E and -P keep the server's PYTHONPATH, and the folder that the host starts in, from shadowing our modules.
_LAUNCH = ("-E", "-P", "-m", "renderjournal", "tap")


def config_entry(
    name: str | None, typed: Sequence[str], settings: Settings, machine: Machine | None = None
) -> tuple[dict[str, Any], str]:
    """Return the entry that starts a configured server or a typed command through the tap, and the steps."""
    machine = machine or Machine()
    env: dict[str, str] = {}
    facts = EntryFacts(name=name)
    if name:
        for_a_url = "For a remote connector, run: renderjournal tap URL"
        server = configured_server(name, for_a_url, machine)
        if not server.command:
            raise RenderJournalError(f"The server {name!r} has no command", for_a_url)
        # The shell may have another node than Claude has, and the tap must not change which one runs.
        launch = launch_of(name, server, machine)
        command, env = launch.command, server.env
        facts.missing = list(filter(None, [missing_program(server, launch, machine)]))
    else:
        found = shutil.which(typed[0])
        command = [os.path.abspath(found) if found else typed[0], *typed[1:]]
    args = [*_LAUNCH, *_options(settings)]
    # An editable install runs from its source folder.
    own_files = [[sys.executable, *args], [str(Path(__file__).parents[1])]]
    facts.protected_folders = protected_folders([command, *own_files], machine)
    entry = {"command": sys.executable, "args": [*args, "--", *command], **({"env": env} if env else {})}
    steps = _paste_steps(name, may_hold_secrets=bool(env or command[1:]))
    warnings = [
        f"{each.title}. {each.detail} {each.fix} {each.private}".strip() for each in rules.config_entry(facts)
    ]
    return entry, "\n".join([*steps, *warnings])


def _options(settings: Settings) -> list[str]:
    options = ["--out", str(settings.folder)]
    if settings.name:
        options += ["--name", settings.name]
    if not settings.beacon:
        options.append("--no-beacon")
    for experiment in settings.experiments:
        options += ["--try", experiment]
    return options


def _paste_steps(server: str | None, *, may_hold_secrets: bool) -> list[str]:
    place = (
        f"as the value of {server!r}, and keep the old value for later"
        if server
        else "under a name of your choice"
    )
    steps = [
        f'In the "mcpServers" of claude_desktop_config.json, paste this {place}.',
        "Quit and reopen Claude, run `renderjournal watch`, and send your prompt.",
    ]
    if may_hold_secrets:
        steps.append(
            "The entry repeats the server's arguments and variables, with any token, so do not share it."
        )
    return steps


def tunnel_steps(own_url: str) -> str:
    """Say how a remote connector reaches the tap that listens at `own_url`."""
    parts = urlsplit(own_url)
    public = parts._replace(scheme="https", netloc="TUNNEL").geturl()
    quoted = f'"{public}"' if parts.query else public  # double quotes, which every shell takes
    return (
        "A local host can use that URL. Claude needs a public one:\n"
        f"1. Open a tunnel to the tap, such as: cloudflared tunnel --url http://{parts.netloc}\n"
        f"2. Add {public} as a custom connector. The server must accept the tunnel's name as its Host.\n"
        f"3. If the view declares a ui.domain, it must be what this prints: renderjournal domain {quoted}\n"
        "   Or start the tap with --try no-domain.\n"
        "4. Run `renderjournal watch`, and send your prompt in Claude on any device."
    )
