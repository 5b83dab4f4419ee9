"""`doctor`: whether we read the right logs, and whether Claude can start its servers."""

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from ..core.text import ago, counted
from .options import journal_option, json_option, open_journal, raw_option, zone_option
from .output import echo, emit_json, styled

if TYPE_CHECKING:
    from ..parsers.claude.config import ConfigFile
    from ..parsers.claude.locations import LogFolder


@click.command()
@zone_option
@json_option
@raw_option
@journal_option
def doctor(tz: str | None, as_json: bool, raw: bool, journal_path: str | None) -> None:
    """Check Claude's config, log folders, version and time zone.

    It reads the config and the extensions as Claude does, and starts nothing.

    \b
    renderjournal doctor
    renderjournal doctor --json
    """
    from ..core.sharing import screen_finding
    from ..workflows.doctor import check_up, checkup_json
    from .views import show_finding

    journal = open_journal(journal_path)
    checkup = check_up(journal, tz)
    if as_json:
        emit_json(checkup_json(checkup, raw=raw))
        return
    _show_log_folders(checkup.log_folders)
    _show_configs(checkup.configs)
    _show_fact("App version", checkup.app_version or "not in the logs")
    _show_fact("Time zone", checkup.zone)
    _show_fact("Tap", "; ".join(tap.describe() for tap in checkup.taps) or "none has run")
    _show_fact("Journal", f"{journal.path}, {counted(len(journal.entry_files()), 'entry file')}")
    if checkup.journal_logs:
        _show_fact("", f"Its config.yaml reads these logs instead: {', '.join(checkup.journal_logs)}")
    for gap in checkup.gaps:
        _show_fact("Gap", gap)
    for warning in checkup.warnings:
        echo(styled(warning, "yellow"))
    if checkup.findings:
        echo()
    for finding in checkup.findings:
        shown = screen_finding(finding, raw=raw)
        show_finding(shown, shown.server or "")


def _show_fact(label: str, value: str) -> None:
    echo(f"{styled(f'{label:<12}', bold=True)} {styled(value)}")


def _show_log_folders(folders: "Sequence[LogFolder]") -> None:
    echo(styled("Log folders, freshest first", bold=True))
    for folder in folders:
        if folder.written:
            freshness = f"{counted(folder.files, 'file')}, last written {ago(time.time() - folder.written)}"
            echo(f"  {styled(str(folder.path), 'green' if folder is folders[0] else None)}  {freshness}")
        else:
            echo(styled(f"  {folder.path}  no logs", dim=True))
    if not folders[0].files:
        echo("  None has logs. Start Claude Desktop once, or name a folder: renderjournal scan PATH")
    echo()


def _show_configs(configs: "Sequence[ConfigFile]") -> None:
    """Names and programs only: arguments and `env` often hold secrets."""
    from ..core.events import Evidence
    from ..core.sharing import screen_text, shared_name

    echo(styled("Local servers", bold=True))
    if all(config.is_extension for config in configs):
        echo("  No claude_desktop_config.json was found.")
    for config in configs:
        echo(styled(f"  {config.path}", dim=True))
        if config.shadowed_by:
            echo(styled("    Claude does not read this copy.", "yellow"))
        elif config.is_disabled:
            echo("    This extension is turned off.")
        elif config.problem:
            echo(styled(f"    Claude loads nothing from it: {config.problem}.", "red"))
        elif not config.servers:
            echo("    It names none. Remote connectors are not listed in this file.")
        for name, server in config.servers.items():
            what = screen_text(Evidence(text=server.url or server.command or "", file=""))
            skipped = styled(f"  skipped: {server.skipped}", "red") if server.skipped else ""
            tapped = styled("  through the tap: put the old entry back when you are done", "yellow")
            remarks = f"{skipped}{tapped if server.tap else ''}"
            echo(f"    {styled(shared_name(name) or '', bold=True)}  {styled(what)}{remarks}")
    echo()
