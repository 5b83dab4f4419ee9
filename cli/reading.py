"""The commands that read the journal."""

import datetime as dt
import sys
from typing import TYPE_CHECKING

import click

from renderjournal.cli.options import (
    as_day,
    complete_id,
    id_argument,
    journal_option,
    json_option,
    open_journal,
)
from renderjournal.cli.output import emit_json, say, tell
from renderjournal.parsers.errors import RenderJournalError
from renderjournal.parsers.text import counted, printable

if TYPE_CHECKING:
    from renderjournal.journal.ledger import Ledger


def _report_problems(ledger: "Ledger") -> None:
    """After the results: a broken entry hides no other."""
    for problem in ledger.problems:
        tell(problem)
    if ledger.problems:
        sys.exit(2)


@click.command("list")
@click.argument("words", nargs=-1, metavar="[WORD]...")
@click.option("--kind", metavar="KIND", multiple=True, help="Only this kind. Repeatable.")
@click.option("--status", metavar="STATUS", multiple=True, help="Only this status. Repeatable.")
@click.option("--since", metavar="DAY", callback=as_day, help="From this day.")
@click.option("--until", metavar="DAY", callback=as_day, help="Up to this day.")
@json_option
@journal_option
def list_entries(
    words: tuple[str, ...],
    kind: tuple[str, ...],
    status: tuple[str, ...],
    since: dt.date | None,
    until: dt.date | None,
    as_json: bool,
    journal: str | None,
) -> None:
    """List entries with their status, oldest first.

    Each WORD must be in the entry's text, reasons or evidence.

    \b
    renderjournal list --kind hypothesis --status open
    renderjournal list trailing slash
    """
    from renderjournal.cli.listing import entry_lines
    from renderjournal.journal.search import select

    book = open_journal(journal)
    ledger = book.read()
    entries = select(
        ledger,
        kinds=kind,
        statuses=status,
        since=since,
        until=until,
        words=" ".join(words),
    )
    if as_json:
        emit_json([ledger.as_row(entry) for entry in entries])
    elif entries:
        say("\n".join(line for entry in entries for line in entry_lines(entry, ledger)))
    else:
        tell(
            "No entry matches."
            if ledger.entries
            else f"{book.path} has no entries. Add one: renderjournal add hypothesis TEXT"
        )
    _report_problems(ledger)


@click.command()
@id_argument
@json_option
@journal_option
def show(entry_id: str, as_json: bool, journal: str | None) -> None:
    """Show one entry with its links and evidence.

    \b
    renderjournal show trailing-slash
    """
    import msgspec

    from renderjournal.cli.entry_view import show_entry

    ledger = open_journal(journal).read()
    entry = ledger.find(entry_id)
    if as_json:
        emit_json(msgspec.to_builtins(entry) | ledger.as_row(entry))
    else:
        show_entry(entry, ledger)
    _report_problems(ledger)


@click.command()
@journal_option
def status(journal: str | None) -> None:
    """Say where the investigation stands.

    \b
    renderjournal status
    """
    from renderjournal.cli.listing import show_standing
    from renderjournal.journal.open_test import current_test

    book = open_journal(journal)
    ledger = book.read()
    if test := current_test(book):
        say(printable(f"The test {test.plan.title!r} is open, since {test.started:%Y-%m-%d %H:%M}."))
    show_standing(ledger)
    _report_problems(ledger)


@click.command()
@click.argument("left", metavar="ID", shell_complete=complete_id)
@click.argument("right", metavar="ID", shell_complete=complete_id)
@json_option
@journal_option
def compare(left: str, right: str, as_json: bool, journal: str | None) -> None:
    """Show what differs between two tests or saved probes.

    \b
    renderjournal compare first-try second-try
    """
    from renderjournal.cli.entry_view import show_differences
    from renderjournal.journal import compare as comparing

    ledger = open_journal(journal).read()
    one, two = ledger.find(left), ledger.find(right)
    differences = comparing.compare(one, two)
    if as_json:
        emit_json(differences)
    else:
        show_differences(one, two, differences)
    _report_problems(ledger)


@click.command()
@journal_option
def check(journal: str | None) -> None:
    """Check entries, links, config.yaml and signatures.yaml. Exits 1 on a fault.

    \b
    renderjournal check
    """
    from renderjournal.journal.predictions import prediction_faults

    book = open_journal(journal)
    ledger = book.read()
    faults = [*ledger.faults(), *prediction_faults(ledger, book)]
    for read in (book.config, book.signatures):
        try:
            read()
        except RenderJournalError as error:
            faults.append(str(error))
    for fault in faults:
        say(printable(fault))
    say(f"{counted(len(book.entry_files()), 'entry file')} checked: {counted(len(faults), 'fault')}.")
    if faults:
        sys.exit(1)
