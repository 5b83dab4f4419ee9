"""Entries, links, tests and predictions as DataFrames. A journal holds no raw text to ask for."""

from typing import Any, get_args

import pandas as pd
from msgspec.structs import asdict

from ..journal.entries import Entry
from ..journal.ledger import PASSIVE, STATUSES, Edge, Ledger
from ..journal.vocabulary import LISTED_KINDS, RELATIONS, SIGHTS, Outcome
from ..workflows.export import flat
from .columns import LADDER, TEXT, TIME, VERDICTS, Schema, from_rows, one_of
from .data import Book, of_journal

_KIND, _STATUS = one_of(LISTED_KINDS), one_of(STATUSES)
_ENTRIES: Schema = {
    "label": TEXT,
    "date": TIME,
    "kind": _KIND,
    "status": _STATUS,
    **dict.fromkeys(("text", "predicts", "amendments", "overturned", "causes"), TEXT),
    "saw": one_of(SIGHTS),
    "probe": "bool",
    "evidence_records": "int64",
    "written": TIME,
    "id": TEXT,
}
_LINKS: Schema = {
    "date": TIME,
    "source_label": TEXT,
    "relation": one_of(RELATIONS),
    "target_label": TEXT,
    "because": TEXT,
    "source_kind": _KIND,
    "target_kind": _KIND,
    "source": TEXT,
    "target": TEXT,
}
_TESTS: Schema = {
    "label": TEXT,
    "date": TIME,
    "title": TEXT,
    "changed": TEXT,
    "saw": one_of(SIGHTS),
    "verdict": one_of(VERDICTS),
    "causes": TEXT,
    **LADDER,
    **dict.fromkeys(("host", "server", "app_version", "note", "amendments"), TEXT),
    "refreshed": "boolean",
    "started": TIME,
    "stopped": TIME,
    "status": _STATUS,
    "id": TEXT,
}
_PREDICTIONS: Schema = {
    **dict.fromkeys(("test_label", "hypothesis_label", "prediction"), TEXT),
    "outcome": one_of(get_args(Outcome)),
    "test": TEXT,
    "hypothesis": TEXT,
}


def entries(source: Book = None) -> pd.DataFrame:
    """A row for each entry, oldest first, with the status that its links give it."""
    data = of_journal(source)
    ledger = data.ledger()
    return from_rows(_ENTRIES, (_row(entry, ledger) for entry in ledger.entries), data.journal_zone)


def links(source: Book = None) -> pd.DataFrame:
    """A row for each link that counts. `source` and `target` are ids of `entries`."""
    data = of_journal(source)
    ledger = data.ledger()
    rows = (
        {"date": edge.date, "relation": edge.relation, "because": edge.because}
        | {
            end + suffix: value
            for end, entry in (("source", edge.source), ("target", edge.target))
            for suffix, value in (
                ("", entry.id),
                ("_label", ledger.labels.get(entry.id)),
                ("_kind", entry.kind),
            )
        }
        for edge in ledger.edges
    )
    return from_rows(_LINKS, rows, data.journal_zone)


def tests(source: Book = None) -> pd.DataFrame:  # noqa: PT028
    """A row for each render test. The verdict and the stages are those of its last attempt."""
    data = of_journal(source)
    ledger = data.ledger()
    rows = (
        _row(entry, ledger)
        | asdict(entry.test)
        | (
            flat({"verdict": entry.attempt.verdict, "stages": entry.stages_in_host})
            if entry.attempt
            else dict.fromkeys(LADDER, "unknown")
        )
        | {"title": entry.text, "note": entry.test.note}
        for entry in ledger.entries
        if entry.test
    )
    return from_rows(_TESTS, rows, data.journal_zone)


def predictions(source: Book = None) -> pd.DataFrame:
    """A row for each prediction that a test checked. Retracted tests are left out."""
    data = of_journal(source)
    ledger = data.ledger()
    labels = ledger.labels
    rows = (
        asdict(result)
        | {
            "test": entry.id,
            "test_label": labels[entry.id],
            "hypothesis_label": labels.get(result.hypothesis),
        }
        for entry in ledger.entries
        if entry.test and ledger.status(entry) != "retracted"
        for result in entry.test.predictions
    )
    return from_rows(_PREDICTIONS, rows, data.journal_zone)


def find_entry(ledger: Ledger, name: str) -> Entry:
    """By its label in the record, such as T2, or by any unique part of its id."""
    ids = {label: entry_id for entry_id, label in ledger.labels.items()}
    return ledger.find(ids.get(name, name))


def _row(entry: Entry, ledger: Ledger) -> dict[str, Any]:
    fall = ledger.overturned_by(entry)
    return ledger.as_row(entry) | {
        "label": ledger.labels[entry.id],
        "date": entry.date,
        "written": entry.written,
        "predicts": " ".join(entry.predicts),
        "amendments": "\n".join(_note(edge, ledger) for edge in ledger.amendments(entry)),
        "overturned": _note(fall, ledger) if fall else "",
        "causes": " ".join(dict.fromkeys(finding.cause for finding in entry.findings)),
        "probe": entry.probe is not None,
        "evidence_records": len(entry.capture.events) if entry.capture else 0,
    }


def _note(edge: Edge, ledger: Ledger) -> str:
    by = ledger.labels.get(edge.source.id, edge.source.id)
    because = f" ({edge.because})" if edge.because else ""
    return " ".join(f"{PASSIVE[edge.relation]} on {edge.date} by {by}: {edge.source.text}{because}".split())
