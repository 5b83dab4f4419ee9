"""Add to a journal. Everything is checked before anything is written."""

import datetime as dt
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..core.errors import RenderJournalError
from ..core.secrets import without_tokens
from ..core.sharing import shared_snapshot
from ..core.snapshot import Snapshot
from .entries import FORMAT, Entry, Link
from .folder import Journal, attach
from .ledger import Ledger
from .predictions import check_prediction
from .vocabulary import Kind, Relation

MAX_TEXT = 100_000


def own_words(journal: Journal, text: str) -> str:
    """As typed, except for known token shapes."""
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
    day: dt.date | None = None,
    predicts: Sequence[str] = (),
    links: Sequence[Link] = (),
    ledger: Ledger | None = None,
    **parts: Any,
) -> Entry:
    """`links` may name their targets by part of an id. `parts` are further fields of `Entry`, redacted."""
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
        predicts=[check_prediction(prediction, journal) for prediction in predicts],
        **parts,
    )
    if links:
        ledger = ledger or journal.read()
        entry.links = [_checked(journal, ledger, entry, link) for link in links]
    return journal.write(entry)


def add_probe(journal: Journal, snapshot: Snapshot, screenshots: Sequence[Path] = ()) -> Entry:
    """Store a probe as an observation."""
    stored = shared_snapshot(snapshot)
    alarms = dict.fromkeys(finding.cause for finding in stored.findings if finding.severity != "note")
    text = f"Probe of {stored.label}: {', '.join(alarms) or 'passes these checks'}"
    entry_id = journal.new_id(journal.now().date(), f"probe {next(iter(alarms), 'passes')}")
    attachments = attach(journal, entry_id, screenshots)
    return add_entry(journal, "observation", text, id=entry_id, probe=stored, attachments=attachments)


def supersede(
    journal: Journal, old_id: str, text: str, *, in_part: bool = False, because: str = "", **options: Any
) -> Entry:
    """A new entry of the same kind. What replaces a test is an observation."""
    ledger = journal.read()
    old = ledger.find(old_id)
    link = Link(relation="narrows" if in_part else "supersedes", target=old.id, because=because)
    return add_entry(
        journal,
        "observation" if old.kind == "test" else old.kind,
        text,
        links=[link],
        ledger=ledger,
        **options,
    )


def link_entries(
    journal: Journal,
    source_id: str,
    relation: Relation,
    target_id: str,
    because: str = "",
    day: dt.date | None = None,
) -> Entry:
    ledger = journal.read()
    source = _linkable(ledger, source_id)
    link = _checked(journal, ledger, source, Link(relation=relation, target=target_id, because=because))
    cycle = ledger.cycle((source.id, link.target))
    if source.id in cycle and link.target in cycle:
        raise RenderJournalError(f"That link would close a cycle: {' -> '.join(cycle)}")
    if day and day < source.date:
        raise RenderJournalError(f"A link cannot be older than {source.id}, which it starts from")
    day = day or max(journal.now().date(), source.date)
    return _write_in_place(journal, "link", day, source=source.id, links=[link])


def retract(journal: Journal, entry_id: str, because: str = "") -> Entry:
    ledger = journal.read()
    mistake = ledger.find(entry_id)
    if mistake.id in ledger.retractions:
        raise RenderJournalError(f"{mistake.id} is retracted already")
    day = max(journal.now().date(), mistake.date)
    return _write_in_place(journal, "retraction", day, text=own_words(journal, because), retracts=mistake.id)


def _write_in_place(journal: Journal, kind: Kind, day: dt.date, **parts: Any) -> Entry:
    """A link or a retraction, which shows at the entry that it is about and so is named by its kind."""
    entry_id = journal.new_id(day, kind)
    return journal.write(
        Entry(format=FORMAT, id=entry_id, kind=kind, date=day, written=journal.now(), **parts)
    )


def _linkable(ledger: Ledger, part: str) -> Entry:
    entry = ledger.find(part)
    if entry.kind in ("link", "retraction"):
        raise RenderJournalError(
            f"{entry.id} is a {entry.kind}, which takes no links", "To undo it, retract it."
        )
    if entry.id in ledger.retractions:
        raise RenderJournalError(f"{entry.id} is retracted, so it takes no links")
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
