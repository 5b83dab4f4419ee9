"""The forms that write to the journal."""

from collections.abc import Iterable
from typing import cast

from ...core.errors import RenderJournalError
from ...core.events import Evidence
from ...core.findings import Finding
from ...core.sharing import local_text, shared_text
from ...core.text import one_line
from ...core.times import parse_day
from ...journal import hypotheses, writing
from ...journal.capture import EvidenceCopy
from ...journal.entries import Entry, Link
from ...journal.ledger import Ledger
from ...journal.vocabulary import RELATIONS, TYPED_KINDS, Kind, Relation
from ...workflows.views.entries import headline
from ..parts.form import Field, Form, Options, Values
from ..shell import Shell

NOTES = Field("notes", "Notes", long=True, hint="Optional. Your reasoning, in Markdown.")
_BECAUSE = Field("because", "Because", hint="Optional")


def entry_options(ledger: Ledger, entries: Iterable[Entry], none: str = "") -> Options:
    """Return a picker's options: newest first, after a choice of none if that has a label."""
    options = [(f"{ledger.label(entry)} {headline(entry)}", entry.id) for entry in entries][::-1]
    return [(none, ""), *options] if none else options


def standing_hypotheses(ledger: Ledger) -> list[Entry]:
    """Return the hypotheses that can still be tested or concluded, oldest first."""
    return [entry for entry in ledger.entries if entry.kind == "hypothesis" and ledger.stands(entry)]


def _plain(values: Iterable[str]) -> Options:
    return [(value, value) for value in values]


def entry_form(app: Shell, relation: Relation | None = None, target: Entry | None = None) -> Form:
    """Add an entry, which may link to an older one."""
    journal, ledger = app.session.journal, app.feed.ledger

    def save(values: Values) -> Entry:
        return writing.add_entry(
            journal,
            cast("Kind", values["kind"]),
            values["text"],
            notes=values["notes"],
            day=parse_day(values["date"], journal.now().date()) if values["date"].strip() else None,
            predicts=values["predicts"].replace(",", " ").split(),
            links=_links(values),
        )

    target_id = target.id if target else ""
    fields = [
        Field("kind", "Kind", _usual_kind(relation, target), _plain(TYPED_KINDS)),
        Field("text", "Headline", hint="One claim, or what you saw. Enter saves."),
        NOTES,
        Field("predicts", "Predicts", hint="For example: rendered, no:domain-rejected"),
        Field("relation", "Link", relation or "", [("no link", ""), *_plain(RELATIONS)]),
        Field("target", "Target", target_id, entry_options(ledger, ledger.entries, "no target")),
        _BECAUSE,
        Field("date", "Date", hint="today"),
    ]
    title = f"New entry that {relation} {ledger.label(target)}" if relation and target else "New entry"
    return Form(title, fields, save, draft=f"add {relation} {target_id}")


def _usual_kind(relation: Relation | None, target: Entry | None) -> Kind:
    if target is None:
        return "hypothesis"
    if relation in ("supersedes", "narrows") and target.kind in TYPED_KINDS:
        return target.kind
    return "observation"


def _links(values: Values) -> list[Link]:
    relation, target, because = values["relation"], values["target"], values["because"]
    if not (relation or target or because):
        return []
    if not (relation and target):
        raise RenderJournalError("A link needs both a relation and a target")
    return [Link(relation=cast("Relation", relation), target=target, because=because)]


def link_form(app: Shell, source: Entry) -> Form:
    """Link an entry to an older one."""
    journal, ledger = app.session.journal, app.feed.ledger

    def save(values: Values) -> Entry:
        if not values["target"]:
            raise RenderJournalError("Choose the target")
        relation = cast("Relation", values["relation"])
        return writing.link_entries(journal, source.id, relation, values["target"], values["because"])

    older = [entry for entry in ledger.entries if entry.id != source.id and entry.date <= source.date]
    fields = [
        Field("relation", "Link", "confirms", _plain(RELATIONS)),
        Field("target", "Target", options=entry_options(ledger, older, "choose one")),
        _BECAUSE,
    ]
    title = f"Link {ledger.label(source)} to an older entry"
    return Form(title, fields, save, intro=one_line(headline(source)), draft=f"link {source.id}")


def retract_form(app: Shell, entry: Entry) -> Form:
    """Void an entry."""
    return Form(
        f"Retract {app.feed.ledger.label(entry)} as a mistake",
        [_BECAUSE],
        lambda values: writing.retract(app.session.journal, entry.id, values["because"]),
        intro=one_line(headline(entry)),
        draft=f"retract {entry.id}",
    )


def conclude_form(app: Shell, entry: Entry | None) -> Form | None:
    """Name the cause, its fix and its proof. `entry` is the hypothesis or the test to start from.

    If the journal has nothing to conclude from, say so and return None.
    """
    journal, ledger = app.session.journal, app.feed.ledger
    standing = list(filter(ledger.stands, ledger.entries))
    proofs = [each for each in standing if each.test and each.test.shows_a_render]
    claims = standing_hypotheses(ledger)
    if not (proofs and claims):
        app.inform("A conclusion needs a hypothesis, and a test that rendered with no experiment.")
        return None

    def save(values: Values) -> Entry:
        if not values["fix"].strip():
            raise RenderJournalError("Say what you changed")
        return writing.conclude(
            journal,
            values["cause"],
            values["fix"],
            values["proof"],
            notes=values["notes"],
            supersedes=[values["replaces"]] if values.get("replaces") else [],
        )

    proof = entry if entry and entry in proofs else proofs[-1]
    tested = proof.test.hypotheses if proof.test else []
    cause = entry.id if entry and entry in claims else next(iter(tested), "")
    fields = [
        Field("cause", "Cause", cause, entry_options(ledger, claims)),
        Field("fix", "Fix", hint="What you changed. Enter saves."),
        Field("proof", "Proof", proof.id, entry_options(ledger, proofs)),
        NOTES,
    ]
    if earlier := [each for each in standing if each.conclusion]:
        fields.append(Field("replaces", "Supersedes", options=entry_options(ledger, earlier, "nothing")))
    intro = "The record will open with the cause, the fix and the proof."
    return Form("Conclude", fields, save, intro=intro)


def pin_form(app: Shell, item: Evidence) -> Form:
    """Store a log record as an observation's evidence."""

    def save(values: Values) -> Entry:
        evidence = EvidenceCopy(app.session.zone).add([item])
        return writing.add_entry(
            app.session.journal, "observation", values["text"], notes=values["notes"], evidence=evidence
        )

    intro = f"Others will read: {one_line(shared_text(item), 300)}"
    if local_text(item):
        intro += "\nThe withheld text stays on this computer."
    fields = [Field("text", "It shows", hint="Enter saves."), NOTES]
    return Form("Pin as evidence", fields, save, intro=intro, draft=f"pin {item.place}")


def suspect_form(app: Shell, finding: Finding) -> Form:
    """Turn a finding into a hypothesis."""
    predictions = " and ".join(hypotheses.predictions_for(finding))
    return Form(
        "Turn the finding into a hypothesis",
        [Field("text", "Claim", hypotheses.claim_for(finding)), NOTES],
        lambda values: hypotheses.suspect(app.session.journal, finding, values["text"], values["notes"]),
        intro=f"With its evidence, and predicting {predictions} after the fix.",
        draft=f"suspect {finding.cause}",
    )
