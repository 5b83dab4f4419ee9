"""The commands that add to the journal. Each prints the new id, alone."""

import datetime as dt
from functools import partial

import click

from ..core.errors import RenderJournalError
from ..journal.vocabulary import RELATIONS, TYPED_KINDS, Kind, Relation
from .long_text import long_text
from .options import (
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
from .output import echo, echo_err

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

    KIND is hypothesis, observation, decision, lesson or next-step. Leave TEXT out for $EDITOR, or give - for
    standard input. With --since, --until or --logs, those events are stored as redacted evidence.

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
        from ..journal.capture import capture
        from ..workflows.scanning import scan_logs

        result = scan_logs(journal, logs, tz=tz, since=since, until=until, server=server).require_whole(
            journal
        )
        evidence = capture(result.diagnosis, result.scan.zone)
        echo_err(
            f"Events stored as evidence: {len(evidence.events):,} of "
            f"{len(result.diagnosis.events):,} in that span."
        )
    with long_text(text) as words:
        echo(add_entry(journal, kind, words, day=day, predicts=predicts, links=links, capture=evidence).id)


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
    journal_path: str | None,
) -> None:
    """Replace an entry with a new one of its kind. The old one stays, marked.

    \b
    renderjournal supersede trailing-slash "The handshake is rejected" --because "The probe says so"
    """
    from ..journal import writing

    journal = open_journal(journal_path)
    with long_text(text) as words:
        echo(
            writing.supersede(
                journal, entry_id, words, in_part=in_part, because=because, day=day, predicts=predicts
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

    journal = open_journal(journal_path)
    if source:
        entry = journal.read().find(source)
        finding = hypotheses.pick_finding(entry.findings, cause, entry.id)
    else:
        result = scan_logs(journal, logs, tz=tz, since=since, server=server).require_whole(journal)
        finding = hypotheses.pick_finding(result.diagnosis.findings, cause, "the logs")
    hypothesis = hypotheses.suspect(journal, finding, text)
    echo_err(f"{hypothesis.text} Predicts {' and '.join(hypothesis.predicts)}.")
    echo(hypothesis.id)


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

    echo(link_entries(open_journal(journal_path), source, relation, target, because, day).id)


@click.command()
@id_argument
@because_option
@journal_option
def retract(entry_id: str, because: str, journal_path: str | None) -> None:
    """Void an entry or a link that was made by mistake. Its file stays.

    \b
    renderjournal retract trailing-slash --because "Wrong journal"
    """
    from ..journal import writing

    echo(writing.retract(open_journal(journal_path), entry_id, because).id)
