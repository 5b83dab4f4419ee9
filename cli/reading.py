"""The commands that read the journal."""

import datetime as dt
import sys
from typing import TYPE_CHECKING

import click

from ..core.errors import RenderJournalError
from ..core.text import counted, printable
from .options import (
    as_day,
    complete_id,
    id_argument,
    journal_option,
    json_option,
    open_journal,
    raw_option,
)
from .output import echo, echo_err, emit_json

if TYPE_CHECKING:
    from ..journal.ledger import Ledger


def _report_problems(ledger: "Ledger") -> None:
    """After the results: a broken entry hides no other."""
    for problem in ledger.problems:
        echo_err(problem)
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
    journal_path: str | None,
) -> None:
    """List entries with their status, oldest first.

    Each WORD must be in the entry's text, reasons or evidence.

    \b
    renderjournal list --kind hypothesis --status open
    renderjournal list trailing slash
    """
    from ..journal.ledger import select
    from .entry_view import entry_lines

    journal = open_journal(journal_path)
    ledger = journal.read()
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
        echo("\n".join(line for entry in entries for line in entry_lines(ledger, entry)))
    else:
        echo_err(
            "No entry matches."
            if ledger.entries
            else f"{journal.path} has no entries. Add one: renderjournal add hypothesis TEXT"
        )
    _report_problems(ledger)


@click.command()
@id_argument
@json_option
@raw_option
@journal_option
def show(entry_id: str, as_json: bool, raw: bool, journal_path: str | None) -> None:
    """Show one entry with its links and evidence.

    The text includes what was withheld from git, if this computer stored it. JSON does only with --raw.

    \b
    renderjournal show trailing-slash
    """
    from ..workflows.views.entries import entry_view
    from .entry_view import show_entry

    journal = open_journal(journal_path)
    ledger = journal.read()
    entry = ledger.find(entry_id)
    if as_json:
        from ..workflows.views.journal_data import entry_json

        emit_json(entry_json(ledger, entry) | ({"pieces": journal.pieces(entry)} if raw else {}))
    else:
        show_entry(entry_view(ledger, entry, journal.pieces(entry)))
    _report_problems(ledger)


@click.command()
@json_option
@journal_option
def status(as_json: bool, journal_path: str | None) -> None:
    """Say where the investigation stands.

    \b
    renderjournal status
    """
    from ..workflows.render_tests.open_test import current_test
    from .entry_view import show_standing

    journal = open_journal(journal_path)
    ledger = journal.read()
    test = current_test(journal)
    if as_json:
        from ..workflows.views.journal_data import status_json

        emit_json(status_json(ledger, test))
    else:
        if test:
            echo(printable(f"The test {test.plan.title!r} is open, since {test.started:%Y-%m-%d %H:%M}.\n"))
        show_standing(ledger)
    _report_problems(ledger)


@click.command()
@click.argument("left", metavar="ID", shell_complete=complete_id)
@click.argument("right", metavar="ID", shell_complete=complete_id)
@json_option
@journal_option
def compare(left: str, right: str, as_json: bool, journal_path: str | None) -> None:
    """Show what differs between two tests or saved probes.

    \b
    renderjournal compare first-try second-try
    """
    from ..journal import compare as comparing
    from .entry_view import show_differences

    journal = open_journal(journal_path)
    ledger = journal.read()
    one, two = ledger.find(left), ledger.find(right)
    differences = comparing.compare(one, two, journal.path)
    if as_json:
        emit_json(differences)
    else:
        show_differences(printable(ledger.describe(one)), printable(ledger.describe(two)), differences)
    _report_problems(ledger)


@click.command()
@journal_option
def check(journal_path: str | None) -> None:
    """Check entries, links, config.yaml and signatures.yaml. Exits 1 on a fault.

    \b
    renderjournal check
    """
    from ..journal.predictions import prediction_faults

    journal = open_journal(journal_path)
    ledger = journal.read()
    faults = [*ledger.faults(), *prediction_faults(ledger, journal)]
    for read in (journal.config, journal.signatures):
        try:
            read()
        except RenderJournalError as error:
            faults.append(str(error))
    for fault in faults:
        echo(printable(fault))
    echo(f"{counted(len(journal.entry_files()), 'entry file')} checked: {counted(len(faults), 'fault')}.")
    if faults:
        sys.exit(1)
