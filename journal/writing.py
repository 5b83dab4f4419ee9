"""Add to a journal. Everything is checked before anything is written."""

import datetime as dt
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.errors import RenderJournalError
from ..core.secrets import without_tokens
from .entries import FORMAT, Conclusion, Entry, Link, Publication
from .folder import Journal
from .ledger import Ledger
from .predictions import check_prediction
from .status import describe_sight
from .vocabulary import LISTED_KINDS, TYPED_KINDS, Kind, Relation

if TYPE_CHECKING:
    from ..core.snapshot import Snapshot
    from .capture import EvidenceCopy

MAX_TEXT = 100_000


def own_words(journal: Journal, text: str) -> str:
    """A person's text as typed, except for known token shapes."""
    if len(text) > MAX_TEXT:
        raise RenderJournalError(f"The text is longer than the limit of {MAX_TEXT:,} characters")
    kept = without_tokens(text)
    if kept != text:
        journal.notify("Something that looks like a token was removed from your text.")
    return kept.replace("\r\n", "\n").strip()


def add_entry(
    journal: Journal,
    kind: Kind,
    text: str,
    *,
    notes: str = "",
    day: dt.date | None = None,
    predicts: Sequence[str] = (),
    links: Sequence[Link] = (),
    evidence: "EvidenceCopy | None" = None,
    ledger: Ledger | None = None,
    **parts: Any,
) -> Entry:
    """Write a new entry. `links` name their targets as people do, and `parts` are more fields of `Entry`."""
    text = own_words(journal, text)
    if not text:
        raise RenderJournalError("The text is empty", "Nothing was written.")
    if predicts and kind != "hypothesis":
        raise RenderJournalError("Only a hypothesis predicts something")
    written = journal.now()
    day = day or written.date()
    entry = Entry(
        format=FORMAT,
        id=parts.pop("id", None) or journal.new_id(day, text),
        kind=kind,
        date=day,
        written=written,
        text=text,
        notes=own_words(journal, notes),
        predicts=[check_prediction(prediction, journal) for prediction in predicts],
        capture=evidence.capture if evidence else None,
        probe=evidence.probe if evidence else None,
        **parts,
    )
    if links:
        ledger = ledger or journal.read()
        entry.links = [_checked(journal, ledger, entry, link) for link in links]
    return journal.write(entry, evidence.pieces if evidence else None)


def add_probe(
    journal: Journal,
    snapshot: "Snapshot",
    screenshots: Sequence[Path] = (),
    evidence: "EvidenceCopy | None" = None,
) -> Entry:
    """Store a probe as an observation, beside any other evidence. Its free text stays on this computer."""
    from ..core.sharing import shared_snapshot
    from .capture import EvidenceCopy

    alarms = dict.fromkeys(finding.cause for finding in snapshot.findings if finding.severity != "note")
    shared = shared_snapshot(snapshot)
    text = f"Probe of {shared.label}: {', '.join(alarms) or f'the {shared.subject} {shared.verdict}'}"
    entry_id = journal.new_id(journal.now().date(), f"probe {next(iter(alarms), snapshot.outcome)}")
    attachments = journal.attach(entry_id, screenshots)
    evidence = (evidence or EvidenceCopy()).add_probe(snapshot)
    return add_entry(journal, "observation", text, id=entry_id, evidence=evidence, attachments=attachments)


def supersede(
    journal: Journal, name: str, text: str, *, in_part: bool = False, because: str = "", **options: Any
) -> Entry:
    """Write a new entry of the same kind. What replaces a test or a conclusion is an observation."""
    ledger = journal.read()
    old = _linkable(ledger, name)
    link = Link(relation="narrows" if in_part else "supersedes", target=old.id, because=because)
    kind = old.kind if old.kind in TYPED_KINDS else "observation"
    return add_entry(journal, kind, text, links=[link], ledger=ledger, **options)


def conclude(
    journal: Journal,
    name: str,
    fix: str,
    verified_by: str,
    *,
    text: str = "",
    notes: str = "",
    supersedes: Sequence[str] = (),
    day: dt.date | None = None,
) -> Entry:
    """Say that a hypothesis was the cause, what fixed it, and which test proves that."""
    ledger = journal.read()
    hypothesis, proof = _linkable(ledger, name), _linkable(ledger, verified_by)
    if hypothesis.kind != "hypothesis":
        raise RenderJournalError(f"{ledger.describe(hypothesis)} is not a hypothesis")
    _require_proof(ledger, proof)
    fix = own_words(journal, fix)
    if not fix:
        raise RenderJournalError("The fix is empty", "Say with --fix what you changed.")
    day = day or max(journal.now().date(), hypothesis.date, proof.date)
    if day < proof.date:
        raise RenderJournalError(
            f"A conclusion cannot be older than {ledger.describe(proof)}, which proves it"
        )
    links = [Link(relation="confirms", target=hypothesis.id)]
    links += [Link(relation="supersedes", target=old) for old in supersedes]
    return add_entry(
        journal,
        "conclusion",
        text or hypothesis.headline,
        id=journal.new_id(day, "conclusion"),
        notes=notes,
        day=day,
        links=links,
        ledger=ledger,
        conclusion=Conclusion(hypothesis=hypothesis.id, fix=fix, verified_by=proof.id),
    )


def _require_proof(ledger: Ledger, proof: Entry) -> None:
    advice = "Give a render test in which you saw the widget, with no experiment. Nothing was written."
    if not proof.test:
        raise RenderJournalError(f"{ledger.describe(proof)} is not a render test", advice)
    if not proof.test.shows_a_render:
        raise RenderJournalError(f"In {ledger.describe(proof)}, {describe_sight(proof.test)}", advice)
    if not ledger.stands(proof):
        raise RenderJournalError(f"{ledger.describe(proof)} is {ledger.status(proof)}", advice)


def link_entries(
    journal: Journal,
    source_name: str,
    relation: Relation,
    target_name: str,
    because: str = "",
    day: dt.date | None = None,
) -> Entry:
    """Link two entries that exist, the newer to the older."""
    ledger = journal.read()
    source = _linkable(ledger, source_name)
    link = _checked(journal, ledger, source, Link(relation=relation, target=target_name, because=because))
    cycle = ledger.cycle((source.id, link.target))
    if source.id in cycle and link.target in cycle:
        raise RenderJournalError(f"That link would close a cycle: {' -> '.join(cycle)}")
    if day and day < source.date:
        raise RenderJournalError(f"A link cannot be older than {source.id}, which it starts from")
    day = day or max(journal.now().date(), source.date)
    return _write_in_place(journal, "link", day, source=source.id, links=[link])


def retract(journal: Journal, name: str, because: str = "") -> Entry:
    """Void an entry, a link or a publication that was made by mistake."""
    ledger = journal.read()
    mistake = ledger.find(name)
    if mistake.id in ledger.retractions:
        raise RenderJournalError(f"{ledger.describe(mistake)} is retracted already")
    day = max(journal.now().date(), mistake.date)
    return _write_in_place(journal, "retraction", day, text=own_words(journal, because), retracts=mistake.id)


def publish(journal: Journal, name: str, numbers: Sequence[int]) -> Entry:
    """Share withheld pieces of an entry's evidence, which the person has read."""
    ledger = journal.read()
    entry = ledger.find(name)
    pieces = journal.pieces(entry)
    for number in numbers:
        if number not in pieces:
            title = f"This computer has no piece {number} of {ledger.describe(entry)}"
            raise RenderJournalError(title, f"`renderjournal show {ledger.label(entry)}` shows its pieces.")
    publication = Publication(entry=entry.id, pieces={number: pieces[number] for number in sorted(numbers)})
    return _write_in_place(
        journal, "publication", max(journal.now().date(), entry.date), publishes=publication
    )


def _write_in_place(journal: Journal, kind: Kind, day: dt.date, **parts: Any) -> Entry:
    """An entry that shows at the one that it is about, and so is named by its kind."""
    entry_id = journal.new_id(day, kind)
    return journal.write(
        Entry(format=FORMAT, id=entry_id, kind=kind, date=day, written=journal.now(), **parts)
    )


def _linkable(ledger: Ledger, name: str) -> Entry:
    entry = ledger.find(name)
    if entry.kind not in LISTED_KINDS:
        raise RenderJournalError(
            f"{entry.id} is a {entry.kind}, which takes no links", "To undo it, retract it."
        )
    if entry.id in ledger.retractions:
        raise RenderJournalError(f"{ledger.describe(entry)} is retracted, so it takes no links")
    return entry


def _checked(journal: Journal, ledger: Ledger, source: Entry, link: Link) -> Link:
    target = _linkable(ledger, link.target)
    if target.id == source.id:
        raise RenderJournalError("An entry cannot link to itself")
    if target.date > source.date:
        title = (
            f"{target.id} is dated {target.date}, later than the entry that would link to it ({source.date})"
        )
        raise RenderJournalError(title, "A link goes from the newer entry to the older.")
    return Link(relation=link.relation, target=target.id, because=own_words(journal, link.because))
