"""`scan`: read logs once, and say what went wrong."""

import sys

import click

from renderjournal.cli.options import (
    journal_option,
    json_option,
    open_journal,
    paths_argument,
    raw_option,
    server_option,
    since_option,
    until_option,
    zone_option,
)
from renderjournal.cli.output import progress_line, tell


@click.command()
@paths_argument
@zone_option
@since_option
@until_option
@server_option
@json_option
@click.option("--csv", is_flag=True, help="Print one table as CSV.")
@click.option(
    "--table",
    type=click.Choice(["events", "attempts", "findings"]),
    default="events",
    help="For --csv. Default: events.",
)
@raw_option
@journal_option
def scan(
    paths: tuple[str, ...],
    tz: str | None,
    since: str | None,
    until: str | None,
    server: str | None,
    as_json: bool,
    csv: bool,
    table: str,
    raw: bool,
    journal: str | None,
) -> None:
    """Read logs, and explain each failure.

    A PATH is a file, a folder, a .gz, a .zip, or - for standard input.

    \b
    renderjournal scan --since 10m
    renderjournal scan logs.zip --tz Europe/Paris --json
    pbpaste | renderjournal scan -
    """
    from renderjournal.cli import scan_data, scan_report
    from renderjournal.journal.looking import look

    if csv and as_json:
        raise click.UsageError("Choose --csv or --json, not both.")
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
        sys.exit(2)
