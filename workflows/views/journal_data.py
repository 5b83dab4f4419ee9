"""The journal as plain data, for `--json`. Like the entries themselves, it holds no free text from logs."""

from typing import Any

import msgspec

from ...journal.entries import Entry
from ...journal.folder import Journal
from ...journal.ledger import Ledger
from ...journal.status import SECTIONS, Answer, HostResult, standing, standing_next_step
from ..advice.next_step import link_offers, next_step_after_test
from ..render_tests.open_test import OpenTest

Json = dict[str, Any]


def entry_json(ledger: Ledger, entry: Entry) -> Json:
    """An entry as it is stored, with its status, each witness's ladder, and what was published of it."""
    data: Json = msgspec.to_builtins(entry) | ledger.as_row(entry)
    if entry.capture and entry.capture.attempts:
        for row, attempt in zip(data["capture"]["attempts"], entry.capture.attempts, strict=True):
            row["stages"] = entry.stages_in_host if attempt is entry.attempt else attempt.stages
    return data | {"ladders": entry.ladders, "published": ledger.published.get(entry.id, {})}


def stored_test_json(journal: Journal, entry: Entry) -> Json:
    """A test that was just stored, with the links that its results suggest and the next step."""
    ledger = journal.read()
    return entry_json(ledger, entry) | {
        "suggested_links": msgspec.to_builtins(link_offers(ledger, entry)),
        "next_step": next_step_after_test(journal, ledger, entry),
    }


def status_json(ledger: Ledger, open_test: OpenTest | None) -> Json:
    """Where the investigation stands."""
    now = standing(ledger)
    sections = {heading: now.sections.get(heading, []) for heading in SECTIONS}
    return {
        "conclusions": [_answer_json(ledger, answer) for answer in now.answers],
        "hosts": [_host_json(ledger, host) for host in now.hosts],
        "next_step": now.next_step.headline if now.next_step else standing_next_step(ledger, now) or None,
        **{
            heading.lower().replace(" ", "_"): [ledger.as_row(entry) for entry in entries]
            for heading, entries in sections.items()
        },
        "open_test": open_test
        and {"title": open_test.plan.title, "host": open_test.plan.host, "started": open_test.started},
    }


def _answer_json(ledger: Ledger, answer: Answer) -> Json:
    return {
        "id": answer.conclusion.id,
        "cause": answer.conclusion.headline,
        "fix": answer.fix,
        "hypothesis": ledger.as_row(answer.hypothesis),
        "verified_by": ledger.as_row(answer.proof),
    }


def _host_json(ledger: Ledger, host: HostResult) -> Json:
    return {
        "host": host.test.host,
        "saw": host.test.saw,
        "renders": host.test.shows_a_render and not host.later_change,
        "experiments": host.test.experiments,
        "changed_since": host.later_change is not None,
        "test": host.entry.id,
        "label": ledger.label(host.entry),
        "date": host.entry.date,
    }
