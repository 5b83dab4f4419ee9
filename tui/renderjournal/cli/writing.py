"""The commands that add to the journal. Each prints the new id, alone."""

from typing import Annotated, Any

import typer

from renderjournal.cli.choices import Relation, TypedKind
from renderjournal.cli.long_text import long_text
from renderjournal.cli.options import (
    BecauseOption,
    DateOption,
    IdArgument,
    JournalOption,
    LogsOption,
    ServerOption,
    SinceOption,
    UntilOption,
    ZoneOption,
    complete_id,
    open_journal,
    parse_date,
)
from renderjournal.cli.output import say, tell
from renderjournal.parsers.errors import RenderJournalError

TextArgument = Annotated[
    str | None,
    typer.Argument(metavar="[TEXT]", help="Leave it out for $EDITOR, or give - for standard input."),
]
PredictsOption = Annotated[
    list[str] | None,
    typer.Option(metavar="P", help="rendered, an event kind or a cause id, or no: before one. Repeatable."),
]


def _link_option(meaning: str) -> Any:
    return typer.Option(
        metavar="ID", help=f"An entry that this {meaning}. Repeatable.", autocompletion=complete_id
    )


def add(
    kind: Annotated[
        TypedKind,
        typer.Argument(metavar="KIND", help="hypothesis, observation, decision, lesson or next-step."),
    ],
    text: TextArgument = None,
    date: DateOption = None,
    predicts: PredictsOption = None,
    supersedes: Annotated[list[str] | None, _link_option("replaces")] = None,
    narrows: Annotated[list[str] | None, _link_option("overturns in part")] = None,
    refutes: Annotated[list[str] | None, _link_option("disproves")] = None,
    confirms: Annotated[list[str] | None, _link_option("bears out")] = None,
    corrects: Annotated[list[str] | None, _link_option("mends a detail of")] = None,
    because: BecauseOption = "",
    since: SinceOption = None,
    until: UntilOption = None,
    logs: LogsOption = None,
    server: ServerOption = None,
    tz: ZoneOption = None,
    journal: JournalOption = None,
) -> None:
    """Add a hypothesis, an observation, a decision, a lesson or a next step.

    With --since, --until or --logs, that span's events are stored with it as redacted evidence.

    \b
    renderjournal add hypothesis "The hash lacks the trailing slash" --predicts no:domain-rejected
    renderjournal add observation "Blank again" --since 10m --refutes trailing-slash
    """
    from renderjournal.journal.entries import RELATIONS, Link
    from renderjournal.journal.writing import add_entry

    book, day, evidence = open_journal(journal), parse_date(date), None
    targets = zip(RELATIONS, (supersedes, narrows, refutes, confirms, corrects), strict=True)
    links = [
        Link(relation=relation, target=part, because=because)
        for relation, parts in targets
        for part in parts or ()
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
        say(add_entry(book, kind, words, day=day, predicts=predicts or (), links=links, capture=evidence).id)


def supersede(
    entry_id: IdArgument,
    text: TextArgument = None,
    in_part: Annotated[
        bool, typer.Option("--in-part", help="The rest of the old entry still stands.")
    ] = False,
    because: BecauseOption = "",
    predicts: PredictsOption = None,
    date: DateOption = None,
    journal: JournalOption = None,
) -> None:
    """Replace an entry with a new one of its kind. The old one stays, marked.

    \b
    renderjournal supersede trailing-slash "The handshake is rejected" --because "The probe says so"
    """
    from renderjournal.journal import writing

    book, day = open_journal(journal), parse_date(date)
    with long_text(text) as words:
        say(
            writing.supersede(
                book, entry_id, words, in_part=in_part, because=because, day=day, predicts=predicts or ()
            ).id
        )


def suspect(
    cause: Annotated[
        str | None, typer.Argument(metavar="[CAUSE]", help="A cause id. Default: the leading finding.")
    ] = None,
    source: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="ID",
            help="A test or saved probe. Default: the logs.",
            autocompletion=complete_id,
        ),
    ] = None,
    text: Annotated[
        str | None, typer.Option("--text", metavar="TEXT", help="Your own words for the claim.")
    ] = None,
    since: SinceOption = None,
    logs: LogsOption = None,
    server: ServerOption = None,
    tz: ZoneOption = None,
    journal: JournalOption = None,
) -> None:
    """Turn a finding into a hypothesis, with its evidence and prediction filled in.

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


def link(
    source: IdArgument,
    relation: Annotated[
        Relation,
        typer.Argument(metavar="RELATION", help="supersedes, narrows, refutes, confirms or corrects."),
    ],
    target: IdArgument,
    because: BecauseOption = "",
    date: DateOption = None,
    journal: JournalOption = None,
) -> None:
    """Link two entries that exist, the newer to the older.

    \b
    renderjournal link second-try refutes trailing-slash --because "Still blank"
    """
    from renderjournal.journal.writing import link_entries

    say(link_entries(open_journal(journal), source, relation, target, because, parse_date(date)).id)


def retract(entry_id: IdArgument, because: BecauseOption = "", journal: JournalOption = None) -> None:
    """Void an entry or a link that was made by mistake. Its file stays.

    \b
    renderjournal retract trailing-slash --because "Wrong journal"
    """
    from renderjournal.journal import writing

    say(writing.retract(open_journal(journal), entry_id, because).id)
