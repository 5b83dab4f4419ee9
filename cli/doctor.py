"""`doctor`: whether we are looking at the right logs."""

import time

import click

from renderjournal.cli.options import (
    journal_option,
    open_journal,
    zone_option,
)
from renderjournal.cli.output import say, styled
from renderjournal.parsers.errors import RenderJournalError
from renderjournal.parsers.text import ago, counted

_ROTATION_BYTES = 10 * 2**20


@click.command()
@zone_option
@journal_option
def doctor(tz: str | None, journal: str | None) -> None:
    """Show log folders, servers, app version and time zone.

    \b
    renderjournal doctor
    """
    from renderjournal.diagnosis.launches import app_version
    from renderjournal.journal.looking import look
    from renderjournal.parsers.locations import Machine

    machine, book = Machine(), open_journal(journal)
    say(styled("Log folders, freshest first", bold=True))
    folders = machine.log_folders()
    for folder in folders:
        if folder.written:
            freshness = f"{counted(folder.files, 'file')}, last written {ago(time.time() - folder.written)}"
            say(f"  {styled(str(folder.path), 'green' if folder is folders[0] else None)}  {freshness}")
        else:
            say(styled(f"  {folder.path}  no logs", dim=True))
    if not folders[0].files:
        say("  None has logs. Start Claude Desktop once, or name a folder: renderjournal scan PATH")
    say(styled("\nLocal servers", bold=True))
    if not _show_servers():
        say("  No claude_desktop_config.json was found.")
    seen = look(book, tz=tz)
    say(f"\n{styled('App version', bold=True)}  {styled(app_version(seen.scan.events) or 'not in the logs')}")
    say(f"{styled('Time zone', bold=True)}    {seen.scan.describe_zone()}")
    say(
        f"{styled('Journal', bold=True)}      {styled(str(book.path))}, "
        f"{counted(len(book.entry_files()), 'entry file')}"
    )
    if book.config().logs:
        say(styled(f"             Its config.yaml reads these logs instead: {', '.join(seen.paths)}"))
    for name, size in seen.scan.files.items():
        if machine.platform == "win32" and name.endswith(("main.log", "web.log")) and size >= _ROTATION_BYTES:
            say(
                styled(
                    f"{name} has reached 10 MiB, where Windows builds have been reported to stop logging.",
                    "yellow",
                )
            )
    for message in seen.scan.unreadable:
        say(styled(message, "yellow"))


def _show_servers() -> bool:
    """Names and programs only: arguments and `env` often hold secrets."""
    from renderjournal.journal.redact import redact
    from renderjournal.parsers.claude_config import read_config
    from renderjournal.parsers.locations import Machine

    files = Machine().config_files()
    for path in files:
        say(styled(f"  {path}", dim=True))
        try:
            servers = read_config(path)
        except RenderJournalError as error:
            say(styled(f"    {error}", "red"))
            continue
        for name, server in servers.items():
            say(
                f"    {styled(name, bold=True)}  "
                f"{styled(redact(server.url or server.command or 'no command'))}"
            )
        if not servers:
            say("    It names none. Remote connectors are not listed in this file.")
    return bool(files)
