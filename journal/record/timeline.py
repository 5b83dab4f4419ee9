"""One entry of the record. A claim stays in place, and what became of it is noted under it."""

from collections.abc import Iterator

from ..entries import Entry, RenderTest
from ..ledger import PASSIVE
from ..status import SIGHT_WORDS
from . import markdown as md
from .citing import Citer, kind_name
from .evidence import evidence_blocks

_REFRESHED = {
    True: " The tool list had been refreshed.",
    False: " The tool list had not been refreshed, so the host may have used a cached one.",
    None: "",
}


def entry_blocks(entry: Entry, citer: Citer) -> Iterator[str]:
    ledger = citer.ledger
    status = ledger.status(entry)
    anchor, name = f'<a id="{entry.id}"></a>', f"{kind_name(entry)} {citer.labels[entry.id]}"
    mark = "" if status == "open" else f" ({status.replace('-', ' ')})"
    links = "".join(
        f" *{edge.relation.capitalize()}* {citer.cite(edge.target)}."
        for edge in ledger.outgoing.get(entry.id, ())
    )
    if entry.test:
        yield f"### {anchor}{name}{mark}: {md.text(entry.text)}"
        yield from test_blocks(entry, entry.test)
        if weighing := "".join(_predictions(entry.test, citer)) + links:
            yield weighing.lstrip()
    else:
        predicts = f" *Predicts* {' and '.join(map(md.code, entry.predicts))}." if entry.predicts else ""
        words = md.paragraphs(md.sentence(entry.text) if predicts or links else entry.text)
        yield f"{anchor}**{name}{mark}.** {words}{predicts}{links}"
    notes = [citer.note(edge) for edge in ledger.incoming.get(entry.id, ())]
    for edge in ledger.withdrawn.get(entry.id, ()):
        link = f"{PASSIVE[edge.relation].lower()} by {citer.cite(edge.source)}"
        notes.append(f"It was marked as {link}. That link: {_retracted(ledger.retractions[edge.holder.id])}")
    if retraction := ledger.retractions.get(entry.id):
        notes.append(f"{_retracted(retraction)} It was made by mistake, and its links do not count.")
    if notes:
        yield md.quoted("\n\n".join(notes))
    if entry.capture or entry.probe or entry.attachments:
        blocks = evidence_blocks(entry)
        # A hypothesis repeats a finding that stands above it, so there the whole of it is folded.
        yield from (
            [md.folded("What it rests on", "\n\n".join(blocks))] if entry.kind == "hypothesis" else blocks
        )


def _retracted(retraction: Entry) -> str:
    because = f" Reason: {md.text(md.sentence(retraction.text))}" if retraction.text else ""
    return f"**Retracted** on {md.day(retraction.date)}.{because}"


def test_blocks(entry: Entry, test: RenderTest) -> Iterator[str]:
    host = md.text(" ".join(filter(None, (test.host_name, test.app_version))))
    changed = (
        f"**Changed:** {md.paragraphs(md.sentence(test.changed))}" if test.changed else "No change was noted."
    )
    yield changed + _REFRESHED[test.refreshed]
    at = f" at {test.started:%H:%M}" if test.started else ""
    note = f" {md.paragraphs(test.note)}" if test.note else ""
    silent = " The logs show no tool call." if test.host == "claude" and entry.attempt is None else ""
    yield f"**Seen** in {host}{at}: {SIGHT_WORDS[test.saw]}.{note}{silent}"


def _predictions(test: RenderTest, citer: Citer) -> Iterator[str]:
    for hypothesis in test.hypotheses:
        results = (each for each in test.predictions if each.hypothesis == hypothesis)
        outcomes = [
            f"{md.code(each.prediction)} {each.outcome.replace('not-', 'was not ')}" for each in results
        ]
        cited = citer.cite_id(hypothesis)
        yield (
            f" Of what {cited} predicts, {' and '.join(outcomes)}."
            if outcomes
            else f" It was a test of {cited}."
        )
