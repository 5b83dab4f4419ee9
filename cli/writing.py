"""The commands that add to the journal. Each prints the new id, alone."""

import datetime as dt
from functools import partial
from typing import TYPE_CHECKING

import click

from ..core.errors import RenderJournalError
from ..core.text import counted
from ..journal.vocabulary import RELATIONS, TYPED_KINDS, Kind, Relation
from .long_text import read_notes, text_and_notes
from .options import (
    because_option,
    complete_id,
    date_option,
    id_argument,
    journal_option,
    logs_option,
    notes_option,
    open_journal,
    server_option,
    since_option,
    until_option,
    zone_option,
)
from .output import echo, echo_err, has_terminal

if TYPE_CHECKING:
    from ..journal.entries import Entry
    from ..journal.folder import Journal

_text_argument = click.argument("text", required=False)
_predicts_option = click.option(
    "--predicts",
    multiple=True,
    metavar="P",
    help="rendered, an event kind or a cause id, or no: before one. Repeatable.",
)
_link_option = partial(click.option, multiple=True, metavar="ID", shell_complete=complete_id)


def _report(journal: "Journal", entry: "Entry") -> None:
    """The id goes to stdout. Which entries the person's words selected goes to stderr."""
    if entry.links or entry.retracts:
        ledger = journal.read()
        source = ledger.describe(ledger.by_id[entry.source]) if entry.source else ledger.label(entry)
        for each in entry.links:
            echo_err(f"{source} {each.relation} {ledger.describe(ledger.by_id[each.target])}.")
        if entry.retracts:
            echo_err(f"Retracted {ledger.describe(ledger.by_id[entry.retracts])}.")
    if entry.label:
        echo_err(f"Added {entry.label}.")
    echo(entry.id)


@click.command()
@click.argument("kind", type=click.Choice(TYPED_KINDS), metavar="KIND")
@_text_argument
@notes_option
@date_option
@_predicts_option
@_link_option("--supersedes", help="An entry that this replaces. Repeatable.")
@_link_option("--narrows", help="An entry that this overturns in part. Repeatable.")
@_link_option("--refutes", help="An entry that this disproves. Repeatable.")
@_link_option("--confirms", help="An entry that this bears out. Repeatable.")
@_link_option("--corrects", help="An entry that this fixes a detail of. Repeatable.")
@because_option
@since_option
@until_option
@logs_option
@server_option
@zone_option
@journal_option
def add(
    kind: Kind,
    text: str | None,
    notes_file: str | None,
    day: dt.date | None,
    predicts: tuple[str, ...],
    because: str,
    since: str | None,
    until: str | None,
    logs: tuple[str, ...],
    server: str | None,
    tz: str | None,
    journal_path: str | None,
    **targets: tuple[str, ...],
) -> None:
    """Add an entry to the journal.

    KIND is hypothesis, observation, decision, lesson or next-step. Give - as TEXT for standard input, or
    leave it out for $EDITOR, where the lines after the first are its notes. With --since, --until or --logs,
    those events are stored as evidence.

    \b
    renderjournal add hypothesis "The hash lacks the trailing slash" --predicts no:domain-rejected
    renderjournal add observation "Blank again" --since 10m --refutes trailing-slash
    """
    from ..journal.entries import Link
    from ..journal.writing import add_entry

    journal, evidence = open_journal(journal_path), None
    links = [
        Link(relation=relation, target=part, because=because)
        for relation in RELATIONS
        for part in targets[relation]
    ]
    if because and not links:
        raise RenderJournalError(
            "--because is the reason for a link, and no link was given", "Put it in the text."
        )
    if since or until or logs:
        from ..journal.capture import EvidenceCopy
        from ..workflows.scanning import scan_logs

        result = scan_logs(journal, logs, tz=tz, since=since, until=until, server=server).require_whole(
            journal
        )
        evidence = EvidenceCopy(result.scan.zone).add_diagnosis(result.diagnosis, result.scan.gaps)
        stored = len(evidence.capture.events) if evidence.capture else 0
        echo_err(f"Events stored as evidence: {stored:,} of {len(result.diagnosis.events):,} in that span.")
    with text_and_notes(text, notes_file) as (words, notes):
        entry = add_entry(
            journal, kind, words, notes=notes, day=day, predicts=predicts, links=links, evidence=evidence
        )
    _report(journal, entry)


@click.command()
@id_argument
@_text_argument
@notes_option
@click.option("--in-part", is_flag=True, help="The rest of the old entry still stands.")
@because_option
@_predicts_option
@date_option
@journal_option
def supersede(
    entry_id: str,
    text: str | None,
    notes_file: str | None,
    in_part: bool,
    because: str,
    predicts: tuple[str, ...],
    day: dt.date | None,
    journal_path: str | None,
) -> None:
    """Replace an entry with a new one. The old one stays, marked.

    \b
    renderjournal supersede trailing-slash "The handshake is rejected" --because "The probe says so"
    """
    from ..journal import writing

    journal = open_journal(journal_path)
    with text_and_notes(text, notes_file) as (words, notes):
        entry = writing.supersede(
            journal,
            entry_id,
            words,
            in_part=in_part,
            because=because,
            notes=notes,
            day=day,
            predicts=predicts,
        )
    _report(journal, entry)


@click.command()
@id_argument
@click.option("--fix", required=True, metavar="TEXT", help="What you changed.")
@click.option(
    "--verified-by",
    "proof",
    required=True,
    metavar="TEST",
    shell_complete=complete_id,
    help="The test in which the widget rendered.",
)
@click.option("--text", default="", metavar="TEXT", help="The cause, if not in the words of the hypothesis.")
@notes_option
@_link_option("--supersedes", help="An earlier conclusion that this replaces. Repeatable.")
@date_option
@journal_option
def conclude(
    entry_id: str,
    fix: str,
    proof: str,
    text: str,
    notes_file: str | None,
    supersedes: tuple[str, ...],
    day: dt.date | None,
    journal_path: str | None,
) -> None:
    """Say that a hypothesis was the cause. The record then opens with cause, fix and proof.

    \b
    renderjournal conclude H2 --fix "Send appInfo in ui/initialize" --verified-by T3
    """
    from ..journal import writing

    journal = open_journal(journal_path)
    notes = read_notes(notes_file)
    entry = writing.conclude(
        journal, entry_id, fix, proof, text=text, notes=notes, supersedes=supersedes, day=day
    )
    ledger = journal.read()
    echo_err(f"The proof is {ledger.describe(ledger.find(proof))}.")
    _report(journal, entry)


@click.command()
@click.argument("cause", required=False)
@click.option(
    "--from",
    "source",
    metavar="ID",
    shell_complete=complete_id,
    help="A test or saved probe. Default: the logs.",
)
@click.option("--text", metavar="TEXT", help="Your own words for the claim.")
@since_option
@logs_option
@server_option
@zone_option
@journal_option
def suspect(
    cause: str | None,
    source: str | None,
    text: str | None,
    since: str | None,
    logs: tuple[str, ...],
    server: str | None,
    tz: str | None,
    journal_path: str | None,
) -> None:
    """Turn a finding into a hypothesis. Its evidence and prediction are filled in.

    Without a CAUSE id, it takes the leading finding.

    \b
    renderjournal suspect
    renderjournal suspect handshake-invalid --from probe-handshake
    """
    from ..journal import hypotheses
    from ..workflows.scanning import scan_logs

    journal, notes = open_journal(journal_path), ""
    if source:
        ledger = journal.read()
        entry = ledger.find(source)
        notes = hypotheses.experiments_of(entry)
        finding = hypotheses.pick_finding(
            hypotheses.findings_of(journal, entry), cause, ledger.describe(entry)
        )
        echo_err(f"From {ledger.describe(entry)}:")
    else:
        result = scan_logs(journal, logs, tz=tz, since=since, server=server).require_whole(journal)
        finding = hypotheses.pick_finding(result.diagnosis.findings, cause, "the logs")
    hypothesis = hypotheses.suspect(journal, finding, text, notes)
    echo_err(f"{hypothesis.text}\nIt predicts {' and '.join(hypothesis.predicts)}.\n{notes}".strip())
    _report(journal, hypothesis)


@click.command()
@click.argument("source", metavar="ID", shell_complete=complete_id)
@click.argument("relation", type=click.Choice(RELATIONS))
@click.argument("target", metavar="ID", shell_complete=complete_id)
@because_option
@date_option
@journal_option
def link(
    source: str, relation: Relation, target: str, because: str, day: dt.date | None, journal_path: str | None
) -> None:
    """Link two entries that exist, the newer to the older.

    \b
    renderjournal link second-try refutes trailing-slash --because "Still blank"
    """
    from ..journal.writing import link_entries

    journal = open_journal(journal_path)
    _report(journal, link_entries(journal, source, relation, target, because, day))


@click.command()
@id_argument
@because_option
@journal_option
def retract(entry_id: str, because: str, journal_path: str | None) -> None:
    """Void an entry, a link or a publication that was made by mistake. Its file stays.

    \b
    renderjournal retract trailing-slash --because "Wrong journal"
    """
    from ..journal import writing

    journal = open_journal(journal_path)
    _report(journal, writing.retract(journal, entry_id, because))


@click.command()
@id_argument
@click.argument("numbers", nargs=-1, type=int, metavar="[PIECE]...")
@journal_option
def publish(entry_id: str, numbers: tuple[int, ...], journal_path: str | None) -> None:
    """Share withheld text that you have read, such as the stderr of a crash.

    It goes into git and the record. `show` gives the number of each PIECE. With none, a terminal shows each
    piece and asks.

    \b
    renderjournal publish T2 1
    """
    from ..journal import writing

    journal = open_journal(journal_path)
    ledger = journal.read()
    entry = ledger.find(entry_id)
    published = ledger.published.get(entry.id, {})
    pieces = {number: text for number, text in journal.pieces(entry).items() if number not in published}
    if not numbers and not pieces:
        raise RenderJournalError(f"This computer has no withheld text of {ledger.describe(entry)}")
    if not numbers and not has_terminal():
        advice = f"Read them with `renderjournal show {ledger.label(entry)}`, then give their numbers."
        raise RenderJournalError("Say which pieces to publish", advice)
    chosen = numbers or [number for number, text in pieces.items() if _is_approved(number, text)]
    if chosen:
        publication = writing.publish(journal, entry.id, chosen)
        echo_err(f"Published {counted(len(set(chosen)), 'piece')} of {ledger.describe(entry)}.")
        echo(publication.id)


def _is_approved(number: int, text: str) -> bool:
    echo_err(f"\nPiece {number}:\n{text}\n")
    return click.confirm("Put this into git and the record?", err=True)
