"""Add a journal entry from a notebook, with selected rows as its evidence."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from ..core.errors import RenderJournalError
from ..core.events import NO_TIME, Evidence
from ..core.secrets import without_tokens
from ..core.times import parse_day
from ..journal import writing
from ..journal.capture import EvidenceCopy
from ..journal.entries import Link
from ..journal.vocabulary import RELATIONS, TYPED_KINDS, Kind
from .columns import require
from .data import Data
from .journal_frames import find_entry
from .private import notify


def add_entry(
    data: Data,
    kind: Kind,
    text: str,
    *,
    evidence: pd.DataFrame | None = None,
    predicts: str | Sequence[str] = (),
    date: str | None = None,
    because: str = "",
    **links: str,
) -> str:
    """Like `renderjournal add`, with links such as `refutes="H2"`. Returns the id.

    `evidence` is rows of `records`, `events`, `attempts`, `findings` or `causes` of the same `data`. What
    is stored is their log text, redacted, whatever the frame shows. Running the cell again adds nothing.
    """
    if not isinstance(data, Data):
        raise RenderJournalError("An entry is added to loaded data", "Give what `load` returned.")
    if kind not in TYPED_KINDS:
        raise RenderJournalError(f"Unknown kind {kind!r}", f"Choose from: {', '.join(TYPED_KINDS)}.")
    if unknown := links.keys() - set(RELATIONS):
        raise RenderJournalError(f"Unknown link {min(unknown)!r}", f"Choose from: {', '.join(RELATIONS)}.")
    journal = data.own_journal
    is_demo = data.is_demo(journal)
    if evidence is not None and data.demo_logs and not is_demo:
        raise RenderJournalError(
            "These rows are the demo's, and the journal is yours", "Nothing was written."
        )
    if links and data.journal is not journal:
        raise RenderJournalError("The entries shown are the demo's, so yours cannot link to them")
    ledger = journal.read()
    parts: dict[str, Any] = {
        "evidence": None if evidence is None else _capture(data, evidence),
        "predicts": [predicts] if isinstance(predicts, str) else list(predicts),
        "links": [
            Link(relation=relation, target=find_entry(ledger, links[relation]).id, because=because.strip())
            for relation in RELATIONS
            if relation in links
        ],
    }
    day = parse_day(date, journal.now().date()) if date else None
    for entry in ledger.entries:
        is_same = (entry.kind, entry.text, entry.date) == (
            kind,
            without_tokens(text).strip(),
            day or entry.date,
        )
        if is_same:
            notify("The journal has this entry already.")
            return entry.id
    entry = writing.add_entry(journal, kind, text, day=day, **parts)
    if is_demo:
        notify("Added to the demo's journal, which is gone when the kernel stops.")
    elif data.journal is not journal:
        data.journal = journal
        notify(f"Started your journal in {journal.path}. From here on it is shown in place of the demo's.")
    return entry.id


def _capture(data: Data, rows: pd.DataFrame) -> EvidenceCopy:
    require(rows, ("file", "line"), "Evidence")
    if rows.empty:
        raise RenderJournalError("No row is selected as evidence", "Nothing was written.")
    diagnosis, zone = data.scanned.diagnosis, data.scanned.scan.zone
    if "verdict" in rows:
        attempts = _selected(data, rows, ((each.events[0], each) for each in diagnosis.attempts))
        findings = [finding for attempt in attempts for finding in attempt.findings]
        events = _in_order(event for attempt in attempts for event in attempt.events)
        return EvidenceCopy(zone).add(events, attempts, findings)
    if "severity" in rows:
        findings = _selected(data, rows, ((each.evidence[0], each) for each in diagnosis.findings))
        events = _in_order(item for finding in findings for item in finding.evidence)
        return EvidenceCopy(zone).add(events, findings=findings)
    pool: Iterable[Evidence] = diagnosis.events
    if "kind" not in rows:  # records, or rows that no longer say what they are
        shown = data.records_shown.values()
        places = {(record.file, record.line) for record in shown}
        pool = [*shown, *(event for event in pool if (event.file, event.line) not in places)]
    return EvidenceCopy(zone).add(_in_order(_selected(data, rows, ((item, item) for item in pool))))


def _selected(data: Data, rows: pd.DataFrame, candidates: Iterable[tuple[Evidence, Any]]) -> list[Any]:
    """The candidates whose first record stands at a row's place, in their own order."""
    listed = list(candidates)
    at: defaultdict[tuple[str, int], list[int]] = defaultdict(list)
    for number, (first, _) in enumerate(listed):
        at[data.file_names[first.file], first.line].append(number)
    chosen: set[int] = set()
    for row in rows.to_dict("records"):
        # After a rotation, or in other logs, the same place holds another record. Its time gives it away.
        matches = {n for n in at[row["file"], row["line"]] if _is_at(listed[n][0], row.get("time"))}
        if not matches:
            raise RenderJournalError(
                f"The row from {row['file']}:{row['line']} is not of this data",
                "Select rows from a frame that was made from it. Nothing was written.",
            )
        chosen |= matches
    return [listed[number][1] for number in sorted(chosen)]


def _is_at(item: Evidence, time: Any) -> bool:
    if item.time is None or not isinstance(time, pd.Timestamp):
        return True
    return abs(item.time.timestamp() - time.timestamp()) < 0.001


def _in_order(items: Iterable[Any]) -> list[Any]:
    distinct = {id(item): item for item in items}
    return sorted(distinct.values(), key=lambda item: item.time.timestamp() if item.time else NO_TIME)
