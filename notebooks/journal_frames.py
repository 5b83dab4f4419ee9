"""Entries, links, tests, predictions and comparisons as DataFrames. They hold only what the entries do."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, get_args

import pandas as pd
from msgspec.structs import asdict

from ..core.errors import RenderJournalError
from ..core.witnesses import WITNESSES
from ..journal import compare as comparing
from ..journal.entries import Entry, RenderTest
from ..journal.ledger import STATUSES, Edge, Ledger
from ..journal.vocabulary import LISTED_KINDS, RELATIONS, SIGHTS, Outcome
from ..workflows.views.entries import EntryView, entry_view, link_in
from ..workflows.views.export import flat
from .columns import (
    LADDER,
    TEXT,
    TIME,
    VERDICTS,
    Schema,
    from_rows,
    ladder_cells,
    ladder_columns,
    one_of,
    with_caveats,
)
from .data import Data, JournalSource, of_journal

_KIND, _STATUS = one_of(LISTED_KINDS), one_of(STATUSES)
_DESCRIPTION: Schema = dict.fromkeys(("notes", "mark", "facts", "amendments", "overturned"), TEXT)
"""The parts of an entry's view, which `show` paints."""
_ENTRIES: Schema = {
    "label": TEXT,
    "date": TIME,
    "kind": _KIND,
    "status": _STATUS,
    **dict.fromkeys(("text", "predicts", "causes", "fix", "verified_by"), TEXT),
    "saw": one_of(SIGHTS),
    "probe": "bool",
    "evidence_records": "int64",
    "written": TIME,
    **_DESCRIPTION,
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
    "renders": "bool",
    "verdict": one_of(VERDICTS),
    "causes": TEXT,
    **LADDER,
    **dict.fromkeys(("host", "server", "app_version", "commit", "experiments", "note"), TEXT),
    "refreshed": "boolean",
    "awaiting_approval": "bool",
    "started": TIME,
    "stopped": TIME,
    **ladder_columns(*WITNESSES),
    **_DESCRIPTION,
    "remarks": TEXT,
    "status": _STATUS,
    "id": TEXT,
}
_PREDICTIONS: Schema = {
    **dict.fromkeys(("test_label", "hypothesis_label", "prediction"), TEXT),
    "outcome": one_of(get_args(Outcome)),
    "test": TEXT,
    "hypothesis": TEXT,
}
_DIFFERENCES: Schema = dict.fromkeys(("section", "aspect", "left", "right"), TEXT)


def entries(source: JournalSource = None) -> pd.DataFrame:
    """Return a row for each entry, oldest first, with the status that its links give it."""
    data = of_journal(source)
    ledger = data.ledger()
    rows = (_entry_row(ledger, entry_view(ledger, entry)) for entry in ledger.entries)
    return _frame(data, _ENTRIES, rows)


def links(source: JournalSource = None) -> pd.DataFrame:
    """Return a row for each link that counts. `source` and `target` are ids of `entries`."""
    data = of_journal(source)
    ledger = data.ledger()
    return _frame(data, _LINKS, (_link_row(ledger, edge) for edge in ledger.edges))


def tests(source: JournalSource = None) -> pd.DataFrame:  # noqa: PT028
    """Return a row for each render test, with its last attempt's verdict and each witness's ladder."""
    data = of_journal(source)
    ledger = data.ledger()
    return _frame(data, _TESTS, (_test_row(ledger, each, each.test) for each in ledger.entries if each.test))


def predictions(source: JournalSource = None) -> pd.DataFrame:
    """Return a row for each prediction that a test checked. Retracted tests are left out."""
    data = of_journal(source)
    ledger = data.ledger()
    rows = (
        asdict(result)
        | {
            "test": entry.id,
            "test_label": ledger.label(entry),
            "hypothesis_label": ledger.labels.get(result.hypothesis),
        }
        for entry in unretracted(ledger, "test")
        if entry.test
        for result in entry.test.predictions
    )
    return _frame(data, _PREDICTIONS, rows)


def compare(source: JournalSource, left: str, right: str) -> pd.DataFrame:
    """Return what differs between two tests or saved probes, which are named as in the commands."""
    data = of_journal(source)
    ledger = data.ledger()
    one, two = ledger.find(left), ledger.find(right)
    frame = _frame(data, _DIFFERENCES, map(asdict, comparing.compare(one, two, data.journal.path)))
    frame.attrs["headings"] = {"left": ledger.label(one), "right": ledger.label(two)}
    return frame


def latest_pair(source: JournalSource = None, kind: Literal["test", "probe"] = "test") -> list[str]:
    """Return the labels of two tests or saved probes that are worth comparing, or none if there is no pair.

    The second is the latest. For a test, the first is the latest before it that ended otherwise, and if
    possible one in the same host.
    """
    if kind not in ("test", "probe"):
        raise RenderJournalError(f"Unknown kind {kind!r}", "Choose from: test, probe.")
    ledger = of_journal(source).ledger()
    found = unretracted(ledger, kind)
    if len(found) < 2:
        return []
    *earlier, last = found
    first = max(reversed(earlier), key=lambda entry: _contrast(entry.test, last.test))
    return [ledger.label(first), ledger.label(last)]


def unretracted(ledger: Ledger, kind: str) -> list[Entry]:
    """Return the entries of one kind, as people name it, without those that were made by mistake."""
    return [each for each in ledger.entries if each.kind_name == kind and each.id not in ledger.retractions]


def _contrast(one: RenderTest | None, other: RenderTest | None) -> tuple[bool, ...]:
    if not (one and other):
        return ()
    ended_otherwise = (one.saw, one.shows_a_render) != (other.saw, other.shows_a_render)
    return ended_otherwise, not one.experiments, one.host == other.host


def _frame(data: Data, schema: Schema, rows: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    return with_caveats(from_rows(schema, rows, data.journal_zone), data.journal_caveats)


def _entry_row(ledger: Ledger, view: EntryView) -> dict[str, Any]:
    entry, conclusion = view.entry, view.entry.conclusion
    fall = ledger.overturned_by(entry)
    return ledger.as_row(entry) | {
        "date": entry.date,
        "written": entry.written,
        "predicts": " ".join(entry.predicts),
        "causes": " ".join(dict.fromkeys(finding.cause for finding in entry.findings)),
        "fix": conclusion.fix if conclusion else None,
        "verified_by": ledger.labels.get(conclusion.verified_by) if conclusion else None,
        "probe": entry.probe is not None,
        "evidence_records": len(entry.capture.events) if entry.capture else 0,
        "notes": entry.notes,
        "mark": view.mark.strip(),
        "facts": "\n".join(f"{name}: {value}" for name, value in view.facts.items()),
        "amendments": "\n".join(link_in(ledger, edge).line for edge in ledger.amendments(entry)),
        "overturned": link_in(ledger, fall).line if fall else "",
    }


def _test_row(ledger: Ledger, entry: Entry, test: RenderTest) -> dict[str, Any]:
    view, attempt = entry_view(ledger, entry), entry.attempt
    remarks = [*(remark for each in view.attempts for remark in each.remarks), *view.remarks]
    return {
        **_entry_row(ledger, view),
        **asdict(test),
        **flat({"stages": entry.stages_in_host}),
        **ladder_cells(entry.ladders),
        "title": entry.text,
        "renders": test.shows_a_render,
        "experiments": " ".join(test.experiments),
        "verdict": attempt.verdict if attempt else None,
        "awaiting_approval": bool(attempt and attempt.awaiting_approval),
        "remarks": "\n".join(dict.fromkeys(remarks)),
    }


def _link_row(ledger: Ledger, edge: Edge) -> dict[str, Any]:
    row: dict[str, Any] = {"date": edge.date, "relation": edge.relation, "because": edge.because}
    for end, entry in (("source", edge.source), ("target", edge.target)):
        row |= {end: entry.id, f"{end}_label": ledger.label(entry), f"{end}_kind": entry.kind}
    return row
