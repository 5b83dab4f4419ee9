"""The forms that write to the journal."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, cast

from ..core.errors import RenderJournalError
from ..core.events import Evidence
from ..core.findings import Finding
from ..core.sharing import shared_text
from ..core.text import one_line
from ..core.times import parse_day
from ..journal import hypotheses, writing
from ..journal.capture import EvidenceCopy
from ..journal.entries import Entry, Link
from ..journal.vocabulary import RELATIONS, TYPED_KINDS, Kind, Relation
from .form import Field, Form, Values

if TYPE_CHECKING:
    from .app import RenderJournalApp

_BECAUSE = Field("because", "Because", hint="Optional")


def entry_options(entries: Iterable[Entry], none: str = "") -> list[tuple[str, str]]:
    """For a picker: newest first, after a choice of none if that has a label."""
    options = [(f"{entry.date:%m-%d} {entry.kind}: {entry.text}", entry.id) for entry in entries][::-1]
    return [(none, ""), *options] if none else options


def _plain(values: Iterable[str]) -> list[tuple[str, str]]:
    return [(value, value) for value in values]


def entry_form(
    app: "RenderJournalApp", relation: Relation | None = None, target: Entry | None = None
) -> Form:
    journal = app.session.journal

    def save(values: Values) -> Entry:
        if bool(values["relation"]) != bool(values["target"]) or (values["because"] and not values["target"]):
            raise RenderJournalError("A link needs both a relation and a target")
        link = Link(
            relation=cast("Relation", values["relation"]), target=values["target"], because=values["because"]
        )
        return writing.add_entry(
            journal,
            cast("Kind", values["kind"]),
            values["text"],
            day=parse_day(values["date"], journal.now().date()) if values["date"].strip() else None,
            predicts=values["predicts"].replace(",", " ").split(),
            links=[link] if link.target else [],
        )

    replaces = relation in ("supersedes", "narrows")
    kind = "hypothesis" if target is None else target.kind if replaces and not target.test else "observation"
    fields = [
        Field("kind", "Kind", kind, _plain(TYPED_KINDS)),
        Field("text", "Text", long=True, hint="One claim, or what you saw. Ctrl+S saves."),
        Field("predicts", "Predicts", hint="rendered, runtime_activation, no:domain-rejected"),
        Field("relation", "Link", relation or "", [("no link", ""), *_plain(RELATIONS)]),
        Field(
            "target",
            "Target",
            target.id if target else "",
            entry_options(app.feed.ledger.entries, "no target"),
        ),
        _BECAUSE,
        Field("date", "Date", hint="today"),
    ]
    title = f"New entry that {relation} another" if relation else "New entry"
    return Form(title, fields, save, draft=f"{title} {target.id if target else ''}")


def link_form(app: "RenderJournalApp", source: Entry) -> Form:
    def save(values: Values) -> Entry:
        if not values["target"]:
            raise RenderJournalError("Choose the target")
        relation = cast("Relation", values["relation"])
        return writing.link_entries(
            app.session.journal, source.id, relation, values["target"], values["because"]
        )

    others = [entry for entry in app.feed.ledger.entries if entry is not source and entry.date <= source.date]
    fields = [
        Field("relation", "Link", "confirms", _plain(RELATIONS)),
        Field("target", "Target", options=entry_options(others, "choose one")),
        _BECAUSE,
    ]
    return Form(
        "Link this entry to an older one",
        fields,
        save,
        intro=one_line(source.text),
        draft=f"link {source.id}",
    )


def retract_form(app: "RenderJournalApp", entry: Entry) -> Form:
    return Form(
        "Retract this entry as a mistake",
        [_BECAUSE],
        lambda values: writing.retract(app.session.journal, entry.id, values["because"]),
        intro=one_line(entry.text),
        draft=f"retract {entry.id}",
    )


def pin_form(app: "RenderJournalApp", item: Evidence) -> Form:
    def save(values: Values) -> Entry:
        evidence = EvidenceCopy(app.session.zone).add([item])
        return writing.add_entry(app.session.journal, "observation", values["text"], evidence=evidence)

    intro = f"Stored as: {one_line(shared_text(item), 300)}"
    return Form(
        "Pin as evidence",
        [Field("text", "It shows", hint="Enter saves")],
        save,
        intro=intro,
        draft=f"pin {item.place}",
    )


def suspect_form(app: "RenderJournalApp", finding: Finding) -> Form:
    return Form(
        "Turn the finding into a hypothesis",
        [Field("text", "Claim", hypotheses.claim_for(finding))],
        lambda values: hypotheses.suspect(app.session.journal, finding, values["text"]),
        intro=(
            f"With its evidence, and predicting "
            f"{' and '.join(hypotheses.predictions_for(finding))} after the fix."
        ),
        draft=f"suspect {finding.cause}",
    )
