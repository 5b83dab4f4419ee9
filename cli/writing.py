"""The commands that add to the journal. Each prints the new id, alone."""

import datetime as dt
from functools import partial

import click

from renderjournal.cli.long_text import long_text
from renderjournal.cli.options import (
    because_option,
    complete_id,
    date_option,
    id_argument,
    journal_option,
    logs_option,
    open_journal,
    server_option,
    since_option,
    until_option,
    zone_option,
)
from renderjournal.cli.output import say, tell
from renderjournal.journal.vocabulary import RELATIONS, TYPED_KINDS, Kind, Relation
from renderjournal.parsers.errors import RenderJournalError

_text_argument = click.argument("text", required=False)
_predicts_option = click.option(
    "--predicts",
    multiple=True,
    metavar="P",
    help="rendered, an event kind or a cause id, or no: before one. Repeatable.",
)
_link_option = partial(click.option, multiple=True, metavar="ID", shell_complete=complete_id)


@click.command()
@click.argument("kind", type=click.Choice(TYPED_KINDS), metavar="KIND")
@_text_argument
@date_option
@_predicts_option
@_link_option("--supersedes", help="An entry that this replaces. Repeatable.")
@_link_option("--narrows", help="An entry that this overturns in part. Repeatable.")
@_link_option("--refutes", help="An entry that this disproves. Repeatable.")
@_link_option("--confirms", help="An entry that this bears out. Repeatable.")
@_link_option("--corrects", help="An entry that this mends a detail of. Repeatable.")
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
    day: dt.date | None,
    predicts: tuple[str, ...],
    because: str,
    since: str | None,
    until: str | None,
    logs: tuple[str, ...],
    server: str | None,
    tz: str | None,
    journal: str | None,
    **targets: tuple[str, ...],
) -> None:
    """Add an entry to the journal.

    KIND is hypothesis, observation, decision, lesson or next-step. Leave TEXT out for $EDITOR, or give - for
    standard input. With --since, --until or --logs, those events are stored as redacted evidence.

    \b
    renderjournal add hypothesis "The hash lacks the trailing slash" --predicts no:domain-rejected
    renderjournal add observation "Blank again" --since 10m --refutes trailing-slash
    """
    from renderjournal.journal.entries import Link
    from renderjournal.journal.writing import add_entry

    book, evidence = open_journal(journal), None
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
        from renderjournal.journal.capture import capture
        from renderjournal.journal.looking import look

        seen = look(book, logs, tz=tz, since=since, until=until, server=server).require_whole(book)
        evidence = capture(seen.diagnosis, seen.scan.zone)
        tell(
            f"Events stored as evidence: {len(evidence.events):,} of "
            f"{len(seen.diagnosis.events):,} in that span."
        )
    with long_text(text) as words:
        say(add_entry(book, kind, words, day=day, predicts=predicts, links=links, capture=evidence).id)


@click.command()
@id_argument
@_text_argument
@click.option("--in-part", is_flag=True, help="The rest of the old entry still stands.")
@because_option
@_predicts_option
@date_option
@journal_option
def supersede(
    entry_id: str,
    text: str | None,
    in_part: bool,
    because: str,
    predicts: tuple[str, ...],
    day: dt.date | None,
    journal: str | None,
) -> None:
    """Replace an entry with a new one of its kind. The old one stays, marked.

    \b
    renderjournal supersede trailing-slash "The handshake is rejected" --because "The probe says so"
    """
    from renderjournal.journal import writing

    book = open_journal(journal)
    with long_text(text) as words:
        say(
            writing.supersede(
                book, entry_id, words, in_part=in_part, because=because, day=day, predicts=predicts
            ).id
        )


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
    journal: str | None,
) -> None:
    """Turn a finding into a hypothesis. Its evidence and prediction are filled in.

    Without a CAUSE id, it takes the leading finding.

    \b
    renderjournal suspect
    renderjournal suspect handshake-invalid --from probe-handshake
    """
    from renderjournal.journal import suspects
    from renderjournal.journal.looking import look

    book = open_journal(journal)
    if source:
        entry = book.read().find(source)
        finding = suspects.pick_finding(entry.findings, cause, entry.id)
    else:
        seen = look(book, logs, tz=tz, since=since, server=server).require_whole(book)
        finding = suspects.pick_finding(seen.diagnosis.findings, cause, "the logs")
    hypothesis = suspects.suspect(book, finding, text)
    tell(f"{hypothesis.text} Predicts {' and '.join(hypothesis.predicts)}.")
    say(hypothesis.id)


@click.command()
@click.argument("source", metavar="ID", shell_complete=complete_id)
@click.argument("relation", type=click.Choice(RELATIONS))
@click.argument("target", metavar="ID", shell_complete=complete_id)
@because_option
@date_option
@journal_option
def link(
    source: str, relation: Relation, target: str, because: str, day: dt.date | None, journal: str | None
) -> None:
    """Link two entries that exist, the newer to the older.

    \b
    renderjournal link second-try refutes trailing-slash --because "Still blank"
    """
    from renderjournal.journal.writing import link_entries

    say(link_entries(open_journal(journal), source, relation, target, because, day).id)


@click.command()
@id_argument
@because_option
@journal_option
def retract(entry_id: str, because: str, journal: str | None) -> None:
    """Void an entry or a link that was made by mistake. Its file stays.

    \b
    renderjournal retract trailing-slash --because "Wrong journal"
    """
    from renderjournal.journal import writing

    say(writing.retract(open_journal(journal), entry_id, because).id)
