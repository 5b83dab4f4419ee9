"""The options that several commands share."""

import datetime as dt
from typing import TYPE_CHECKING

import click

from .output import echo_err

if TYPE_CHECKING:
    from ..journal.folder import Journal


def open_journal(path: str | None) -> "Journal":
    from ..journal.folder import Journal

    return Journal.find(path, echo_err)


def complete_id(context: click.Context, parameter: click.Parameter, incomplete: str) -> list[str]:
    from ..journal.entry_files import default_id

    journal = open_journal(context.params.get("journal_path"))
    names = [default_id(file.name) for file in journal.entry_files()]
    if incomplete[:1].isupper():
        names += journal.read().labels.values()
    return [name for name in names if name.startswith(incomplete)]


def as_day(context: click.Context, parameter: click.Parameter, text: str | None) -> dt.date | None:
    from ..core.times import parse_day

    return None if text is None else parse_day(text, dt.date.today())


journal_option = click.option(
    "--journal",
    "journal_path",
    metavar="DIR",
    help="The journal. Default: $RENDERJOURNAL_DIR, else the nearest render-journal/.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
raw_option = click.option(
    "--raw", is_flag=True, help="Keep free text, secrets and conversation. Not for sharing."
)
paths_argument = click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(readable=False))
logs_option = click.option(
    "--logs",
    multiple=True,
    type=click.Path(readable=False),
    help="A log file or folder. Repeatable. Default: Claude's.",
)
zone_option = click.option(
    "--tz", metavar="ZONE", help="The zone that the main and web logs were written in."
)
since_option = click.option(
    "--since", metavar="T", help="From this time: 10m, 2h, today, 14:30 or 2026-08-16."
)
until_option = click.option("--until", metavar="T", help="Up to and including this time.")
server_option = click.option("--server", metavar="NAME", help="Follow only this server.")
date_option = click.option(
    "--date", "day", metavar="DAY", callback=as_day, help="The day that it speaks of. Default: today."
)
because_option = click.option("--because", default="", metavar="TEXT", help="The reason.")
notes_option = click.option(
    "--notes", "notes_file", metavar="FILE", help="A body in Markdown: a file, or - for standard input."
)
id_argument = click.argument("entry_id", metavar="ID", shell_complete=complete_id)
