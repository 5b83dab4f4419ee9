"""`scan`: read logs once, and say what went wrong."""

import sys

import click

from .options import (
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
from .output import echo_err, progress_line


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
    journal_path: str | None,
) -> None:
    """Read logs, and explain each failure.

    A PATH is a file, a folder, a .gz, a .zip, a .tar.gz, or - for standard input.

    \b
    renderjournal scan --since 10m
    renderjournal scan logs.zip --tz Europe/Paris --json
    pbpaste | renderjournal scan -
    """
    from ..workflows.scanning import scan_logs

    if csv and as_json:
        raise click.UsageError("Choose --csv or --json, not both.")
    journal = open_journal(journal_path)
    with progress_line("Reading logs") as progress:
        result = scan_logs(journal, paths, tz=tz, since=since, until=until, server=server, progress=progress)
    if as_json or csv:
        from .scan_data import write_csv, write_json

        write_csv(result, table, raw=raw) if csv else write_json(result, raw=raw)
    elif result.scan.files or not result.scan.unreadable:
        from .scan_report import show_report

        show_report(result, journal, raw=raw)
    for message in (*result.scan.notices, *result.scan.unreadable):
        echo_err(message)
    if result.scan.unreadable:
        sys.exit(2)
