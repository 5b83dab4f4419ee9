"""`doctor`: whether we are looking at the right logs."""

import time

import click

from ..core.text import ago, counted
from .options import (
    journal_option,
    open_journal,
    zone_option,
)
from .output import echo, styled

_ROTATION_BYTES = 10 * 2**20


@click.command()
@zone_option
@journal_option
def doctor(tz: str | None, journal_path: str | None) -> None:
    """Show log folders, servers, app version and time zone.

    \b
    renderjournal doctor
    """
    from ..diagnosis.launches import app_version
    from ..parsers.claude.locations import Machine
    from ..workflows.scanning import scan_logs

    machine, journal = Machine(), open_journal(journal_path)
    echo(styled("Log folders, freshest first", bold=True))
    folders = machine.log_folders()
    for folder in folders:
        if folder.written:
            freshness = f"{counted(folder.files, 'file')}, last written {ago(time.time() - folder.written)}"
            echo(f"  {styled(str(folder.path), 'green' if folder is folders[0] else None)}  {freshness}")
        else:
            echo(styled(f"  {folder.path}  no logs", dim=True))
    if not folders[0].files:
        echo("  None has logs. Start Claude Desktop once, or name a folder: renderjournal scan PATH")
    echo(styled("\nLocal servers", bold=True))
    if not _show_servers():
        echo("  No claude_desktop_config.json was found.")
    result = scan_logs(journal, tz=tz)
    version = app_version(result.scan.events) or "not in the logs"
    echo(f"\n{styled('App version', bold=True)}  {styled(version)}")
    echo(f"{styled('Time zone', bold=True)}    {result.scan.describe_zone()}")
    echo(
        f"{styled('Journal', bold=True)}      {styled(str(journal.path))}, "
        f"{counted(len(journal.entry_files()), 'entry file')}"
    )
    if journal.config().logs:
        echo(styled(f"             Its config.yaml reads these logs instead: {', '.join(result.paths)}"))
    for name, size in result.scan.files.items():
        if machine.platform == "win32" and name.endswith(("main.log", "web.log")) and size >= _ROTATION_BYTES:
            echo(
                styled(
                    f"{name} has reached 10 MiB, where Windows builds have been reported to stop logging.",
                    "yellow",
                )
            )
    for message in result.scan.unreadable:
        echo(styled(message, "yellow"))


def _show_servers() -> bool:
    """Names and programs only: arguments and `env` often hold secrets."""
    from ..core.secrets import redact
    from ..parsers.claude.config import read_config
    from ..parsers.claude.locations import Machine

    files = Machine().config_files()
    for path in files:
        echo(styled(f"  {path}", dim=True))
        config = read_config(path)
        servers = config.servers
        if config.problem:
            echo(styled(f"    {config.problem}", "red"))
        for name, server in servers.items():
            echo(
                f"    {styled(name, bold=True)}  "
                f"{styled(redact(server.url or server.command or 'no command'))}"
            )
        if not servers:
            echo("    It names none. Remote connectors are not listed in this file.")
    return bool(files)
