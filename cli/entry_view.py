"""The journal as terminal text: a list, one entry, where it stands, a test's result and a comparison."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from itertools import groupby

from ..core.text import counted, one_line, printable
from ..journal.compare import Difference, describe_commit
from ..journal.entries import Entry
from ..journal.folder import Journal
from ..journal.ledger import Ledger
from ..journal.status import Answer, standing, standing_next_step
from ..workflows.views.entries import (
    EntryView,
    EvidenceView,
    LinkView,
    answer_caveats,
    caveats,
    describe_proof,
    entry_view,
    headline,
    host_tone,
    link_in,
    shown_status,
    status_mark,
)
from .output import echo, styled
from .views import COLOURS, rungs_line, show_advice, show_finding, when, wrapped

_EVIDENCE_LINE = 2000


def entry_lines(ledger: Ledger, entry: Entry) -> Iterator[str]:
    """An entry in a list."""
    status = shown_status(ledger, entry)
    shown = "  " + styled(f"{status_mark(ledger, entry)} {status}", COLOURS.get(status)) if status else ""
    yield f"{ledger.label(entry):<3} {entry.id}  {entry.kind_name}{shown}"
    yield f"    {one_line(headline(entry), 300)}"
    for edge in ledger.amendments(entry):
        yield f"    {_link_line(link_in(ledger, edge))}"


def _link_line(link: LinkView) -> str:
    return f"↳ {link.line}"


def show_entry(view: EntryView) -> None:
    """One entry in full."""
    entry = view.entry
    echo(styled(" ".join(dict.fromkeys((view.label, entry.id))), bold=True))
    echo(", ".join(filter(None, (entry.kind_name, str(entry.date), view.status))) + "\n")
    for words in filter(None, (entry.text, entry.notes)):
        echo(printable(words) + "\n")
    for name, value in view.facts.items():
        echo(f"{styled(name + ':', bold=True)} {printable(value)}")
    for link in (*view.links_out, *view.links_in):
        echo(_link_line(link) + (styled(f"  link {link.link_id}", dim=True) if link.link_id else ""))
    _show_outcome(view)
    if view.evidence:
        echo(styled("Evidence", bold=True))
        for item in view.evidence:
            _show_evidence(item, view.label)
    for name, value in entry.probe.facts.items() if entry.probe else ():
        echo(f"  {styled(one_line(name), dim=True)}  {one_line(value)}")


def _show_outcome(view: EntryView) -> None:
    echo()
    for attempt in view.attempts:
        time = f"{when(attempt.time)}  " if attempt.time else ""
        verdict = styled(attempt.verdict, COLOURS.get(attempt.tone))
        echo(f"{time}{styled(one_line(attempt.name), bold=True)}  {verdict}")
        for ladder in attempt.ladders:
            echo(f"  {ladder.witness:<7}{rungs_line(ladder.rungs)}")
        for remark in attempt.remarks:
            echo(wrapped(remark))
        echo()
    for remark in view.remarks:
        echo(styled(wrapped(remark, ""), "yellow") + "\n")
    for finding in view.findings:
        show_finding(finding)
    for each in view.predictions:
        outcome = styled(each.outcome, COLOURS.get(each.outcome))
        echo(f"Prediction {printable(each.prediction)}: {outcome}  {styled(each.label, dim=True)}")


def _show_evidence(item: EvidenceView, label: str) -> None:
    excerpt = item.excerpt
    heading = [when(excerpt.time) if excerpt.time else "", excerpt.place, excerpt.kind]
    echo(styled("  " + "  ".join(filter(None, heading)), dim=True))
    for line in item.text.split("\n"):
        echo(f"    {printable(line[:_EVIDENCE_LINE] if item.access == 'shared' else line)}")
    if item.access == "private":
        hint = f"Only on this computer. To share it: renderjournal publish {label} {excerpt.piece}"
        echo("    " + styled(hint, "yellow"))
    elif item.access == "published":
        echo("    " + styled("Published.", dim=True))


def show_test_result(entry: Entry, journal: Journal) -> None:
    """What a test showed, on stderr, since stdout is for the id alone."""
    from ..workflows.advice.next_step import link_offers, next_step_after_test

    ledger = journal.read()
    with redirect_stdout(sys.stderr):
        events = counted(len(entry.capture.events) if entry.capture else 0, "event")
        host = entry.test.host_name if entry.test else ""
        echo(printable(f"Stored the test in {host} as {ledger.label(entry)}, with {events}."))
        _show_outcome(entry_view(ledger, entry, journal.pieces(entry)))
        for offer in link_offers(ledger, entry):
            show_advice("If you agree", f"{offer.words}\n{offer.command}")
        if step := next_step_after_test(journal, ledger, entry):
            show_advice("Next", step)


def show_standing(ledger: Ledger) -> None:
    """The answer, the latest result in each host, the next step, and the entries that still matter."""
    now = standing(ledger)
    for answer in now.answers:
        _show_answer(ledger, answer)
    if not now.hosts:
        echo("No render test has been recorded, so no render has been seen.")
    for host in now.hosts:
        words = styled(one_line(host.words), COLOURS.get(host_tone(host)))
        source = styled(f"{ledger.label(host.entry)}, {host.entry.date}", dim=True)
        echo(f"{styled(one_line(host.test.host_name) + ':', bold=True)} {words}  {source}")
    if now.next_step:
        echo(f"\n{styled('Next step:', bold=True)} {_summary(ledger, now.next_step)}")
    elif step := standing_next_step(ledger, now):
        echo(f"\n{styled('Next step:', bold=True)} {step}")
    for heading, entries in now.sections.items():
        echo(styled(f"\n{heading}", bold=True))
        for entry in entries:
            echo(f"  {_summary(ledger, entry)}")


def _show_answer(ledger: Ledger, answer: Answer) -> None:
    commit = describe_commit(answer.proof.test) if answer.proof.test else ""
    source = ", ".join(filter(None, (ledger.label(answer.proof), str(answer.proof.date), commit)))
    cause = (
        f"{one_line(answer.conclusion.headline, 400)}  {styled(ledger.label(answer.hypothesis), dim=True)}"
    )
    echo(f"{styled('Cause:', 'green', bold=True)} {cause}")
    for link in answer_caveats(ledger, answer):
        echo(f"  {_link_line(link)}")
    echo(f"{styled('Fix:', 'green', bold=True)}   {printable(answer.fix)}")
    proof = f"{one_line(describe_proof(answer))}  {styled(source, dim=True)}"
    echo(f"{styled('Proof:', 'green', bold=True)} {proof}\n")


def _summary(ledger: Ledger, entry: Entry) -> str:
    line = f"{one_line(entry.headline, 300)}  {styled(ledger.label(entry), dim=True)}"
    return "\n    ".join([line, *map(_link_line, caveats(ledger, entry))])


def show_differences(left: str, right: str, differences: Sequence[Difference]) -> None:
    """Two named entries, side by side."""
    echo(f"{styled('<', 'red')} {left}\n{styled('>', 'green')} {right}")
    if not differences:
        echo("\nNothing differs.")
    for section, rows in groupby(differences, key=lambda difference: difference.section):
        echo(styled(f"\n{section}", bold=True))
        for row in rows:
            one, two = styled(one_line(row.left, 500), "red"), styled(one_line(row.right, 500), "green")
            if len(row.aspect + row.left + row.right) < 90:
                echo(f"  {one_line(row.aspect)}: {one} → {two}")
            else:
                echo(f"  {one_line(row.aspect)}\n    < {one}\n    > {two}")
