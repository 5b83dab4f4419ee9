"""`scan`: read logs once, and say what went wrong."""

from typing import Annotated

import typer

from renderjournal.cli.choices import Table
from renderjournal.cli.options import (
    JournalOption,
    JsonOption,
    PathsArgument,
    RawOption,
    ServerOption,
    SinceOption,
    UntilOption,
    ZoneOption,
    open_journal,
)
from renderjournal.cli.output import progress_line, tell


def scan(
    paths: PathsArgument = None,
    tz: ZoneOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    server: ServerOption = None,
    as_json: JsonOption = False,
    csv: Annotated[bool, typer.Option("--csv", help="Print one table as CSV.")] = False,
    table: Annotated[Table, typer.Option(help="The table for --csv.")] = "events",
    raw: RawOption = False,
    journal: JournalOption = None,
) -> None:
    """Read logs, and explain each failure with its evidence and a fix.

    A PATH is a file, a folder, a .gz, a .zip, or - for standard input.

    \b
    renderjournal scan --since 10m
    renderjournal scan logs.zip --tz Europe/Paris --json
    pbpaste | renderjournal scan -
    """
    from renderjournal.cli import scan_data, scan_report
    from renderjournal.journal.looking import look

    if csv and as_json:
        raise typer.BadParameter("Choose --csv or --json, not both.")
    book = open_journal(journal)
    with progress_line("Reading logs") as progress:
        seen = look(book, paths, tz=tz, since=since, until=until, server=server, progress=progress)
    if as_json:
        scan_data.write_json(seen, raw=raw)
    elif csv:
        scan_data.write_csv(seen, table, raw=raw)
    elif seen.scan.files or not seen.scan.unreadable:
        scan_report.show_report(seen, book, raw=raw)
    for message in (*seen.scan.notices, *seen.scan.unreadable):
        tell(message)
    if seen.scan.unreadable:
        raise typer.Exit(2)
