"""The options that several commands share."""

import datetime as dt
from typing import TYPE_CHECKING, Annotated

import typer

from renderjournal.cli.output import tell

if TYPE_CHECKING:
    from renderjournal.journal.folder import Journal


def open_journal(path: str | None) -> "Journal":
    from renderjournal.journal.folder import Journal

    return Journal.find(path, tell)


def parse_date(text: str | None) -> dt.date | None:
    if text is None:
        return None
    from renderjournal.parsers.timespan import parse_day

    return parse_day(text, dt.date.today())


def complete_id(context: typer.Context, incomplete: str) -> list[str]:
    files = open_journal(context.params.get("journal")).entry_files()
    return [file.stem for file in files if file.stem.startswith(incomplete)]


JournalOption = Annotated[
    str | None,
    typer.Option(
        "--journal",
        metavar="DIR",
        help="The journal. Default: $RENDERJOURNAL_DIR, else the nearest render-journal/.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
RawOption = Annotated[
    bool, typer.Option("--raw", help="Do not remove secrets and conversation from the output.")
]
PathsArgument = Annotated[
    list[str] | None,
    typer.Argument(metavar="[PATH]...", help="Files or folders. Default: Claude's log folders."),
]
LogsOption = Annotated[
    list[str] | None,
    typer.Option("--logs", metavar="PATH", help="A log file or folder; repeat for more. Default: Claude's."),
]
ZoneOption = Annotated[
    str | None,
    typer.Option("--tz", metavar="ZONE", help="The zone that the main and web logs were written in."),
]
SinceOption = Annotated[
    str | None,
    typer.Option("--since", metavar="T", help="From this time: 10m, 2h, today, 14:30 or 2026-08-16."),
]
UntilOption = Annotated[
    str | None, typer.Option("--until", metavar="T", help="Up to and including this time.")
]
ServerOption = Annotated[
    str | None, typer.Option("--server", metavar="NAME", help="Follow only this server.")
]
DateOption = Annotated[
    str | None, typer.Option("--date", metavar="DAY", help="The day that it speaks of. Default: today.")
]
BecauseOption = Annotated[
    str, typer.Option("--because", metavar="TEXT", help="The reason.", show_default=False)
]
IdArgument = Annotated[
    str, typer.Argument(metavar="ID", help="An id, or any unique part of one.", autocompletion=complete_id)
]
