"""The commands that read the journal."""

from typing import TYPE_CHECKING, Annotated

import typer

from renderjournal.cli.options import IdArgument, JournalOption, JsonOption, open_journal, parse_date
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
        raise typer.Exit(2)


def list_entries(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[WORD]...", help="Search text, reasons and evidence.")
    ] = None,
    kind: Annotated[
        list[str] | None, typer.Option("--kind", metavar="KIND", help="Only this kind. Repeatable.")
    ] = None,
    status: Annotated[
        list[str] | None, typer.Option("--status", metavar="STATUS", help="Only this status. Repeatable.")
    ] = None,
    since: Annotated[str | None, typer.Option(metavar="DAY", help="From this day.")] = None,
    until: Annotated[str | None, typer.Option(metavar="DAY", help="Up to this day.")] = None,
    as_json: JsonOption = False,
    journal: JournalOption = None,
) -> None:
    """List entries with their status, oldest first.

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
        kinds=kind or (),
        statuses=status or (),
        since=parse_date(since),
        until=parse_date(until),
        words=" ".join(words or ()),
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


def show(entry_id: IdArgument, as_json: JsonOption = False, journal: JournalOption = None) -> None:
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


def status(journal: JournalOption = None) -> None:
    """Say where the investigation stands, and whether a test is open.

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


def compare(
    left: IdArgument, right: IdArgument, as_json: JsonOption = False, journal: JournalOption = None
) -> None:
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


def check(journal: JournalOption = None) -> None:
    """Check entries, links, config.yaml and signatures.yaml. Exits 1 on a fault.

    \b
    renderjournal check
    """
    book = open_journal(journal)
    ledger = book.read()
    faults = ledger.faults()
    for read in (book.config, book.signatures):
        try:
            read()
        except RenderJournalError as error:
            faults.append(str(error))
    for fault in faults:
        say(printable(fault))
    say(f"{counted(len(book.entry_files()), 'entry file')} checked: {counted(len(faults), 'fault')}.")
    if faults:
        raise typer.Exit(1)
