"""One entry in full, the result of a test, and two entries side by side."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from itertools import groupby

from renderjournal.cli.listing import edge_line
from renderjournal.cli.output import say, styled
from renderjournal.cli.views import COLOURS, ladder_line, show_advice, show_evidence, show_finding, when
from renderjournal.journal.advice import next_step_after_test
from renderjournal.journal.compare import Difference
from renderjournal.journal.entries import Entry
from renderjournal.journal.folder import Journal
from renderjournal.journal.ledger import Ledger
from renderjournal.journal.predictions import offered_links
from renderjournal.parsers.text import counted, one_line, printable


def show_entry(entry: Entry, ledger: Ledger) -> None:
    say(f"{styled(entry.id, bold=True)}\n{entry.kind}, {entry.date}, {ledger.status(entry)}\n")
    say(printable(entry.text or entry.kind.capitalize()))
    fields = {"Predicts": ", ".join(entry.predicts), "Retracts": entry.retracts, "From": entry.source}
    if test := entry.test:
        refreshed = {True: "yes", False: "no", None: ""}[test.refreshed]
        fields |= {"Host": test.host, "App version": test.app_version, "Changed": test.changed}
        fields |= {"Tool list refreshed": refreshed, "Saw": test.saw, "Note": test.note}
    for name, value in (fields | {"Attached": ", ".join(entry.attachments)}).items():
        if value:
            say(f"{styled(name + ':', bold=True)} {printable(value)}")
    links = [(edge.relation, edge.target.id, edge.because) for edge in ledger.outgoing.get(entry.id, ())]
    for relation, target, because in links or [
        (each.relation, each.target, each.because) for each in entry.links
    ]:
        say(printable(f"{relation.capitalize()} {target}" + (f" ({because})" if because else "")))
    for edge in ledger.incoming.get(entry.id, ()):
        say(edge_line(edge) + (styled(f"  link {edge.holder.id}", dim=True) if edge.holder.source else ""))
    if retraction := ledger.retractions.get(entry.id):
        say(printable(f"↳ Retracted on {retraction.date} by {retraction.id}. {retraction.text}"))
    _show_outcome(entry)
    if entry.capture and entry.capture.events:
        say(styled("Evidence", bold=True))
        for event in entry.capture.events:
            say(styled(f"  {when(event.time)}  {event.kind}", dim=True))
            show_evidence(event)
    for name, value in entry.probe.facts.items() if entry.probe else ():
        say(f"  {styled(one_line(name), dim=True)}  {one_line(value)}")


def _show_outcome(entry: Entry) -> None:
    say()
    for attempt in entry.capture.attempts[-5:] if entry.capture else ():
        say(
            f"{when(attempt.time)}  {styled(one_line(attempt.name), bold=True)}  "
            f"{styled(attempt.verdict, COLOURS[attempt.verdict])}"
        )
        say(f"  {ladder_line(attempt.stages, waiting=attempt.awaiting_approval)}\n")
    if entry.probe:
        say(f"Probe of {one_line(entry.probe.target)}\n  {ladder_line(entry.probe.stages)}\n")
    for finding in entry.findings:
        show_finding(finding)
    for result in entry.test.predictions if entry.test else ():
        outcome = styled(
            result.outcome.replace("-", " "), {"held": "green", "failed": "red"}.get(result.outcome)
        )
        say(f"Prediction {printable(result.prediction)}: {outcome}  {styled(result.hypothesis, dim=True)}")


def tell_test_result(entry: Entry, journal: Journal) -> None:
    """On stderr, since stdout is for the id alone."""
    with redirect_stdout(sys.stderr):
        say(f"Stored the test with {counted(len(entry.capture.events) if entry.capture else 0, 'event')}.")
        _show_outcome(entry)
        for hypothesis, relation in offered_links(entry.test.predictions if entry.test else ()).items():
            show_advice(
                "If you agree",
                (
                    f"this test {relation} the hypothesis.\nrenderjournal "
                    f"link {entry.id} {relation} {hypothesis}"
                ),
            )
        if step := next_step_after_test(journal, entry):
            show_advice("Next", step)


def show_differences(left: Entry, right: Entry, differences: Sequence[Difference]) -> None:
    say(f"{styled('<', 'red')} {left.id}\n{styled('>', 'green')} {right.id}")
    if not differences:
        say("\nNothing differs.")
    for section, rows in groupby(differences, key=lambda difference: difference.section):
        say(styled(f"\n{section}", bold=True))
        for row in rows:
            one, two = styled(one_line(row.left, 500), "red"), styled(one_line(row.right, 500), "green")
            is_short = len(row.aspect + row.left + row.right) < 70
            say(
                f"  {one_line(row.aspect)}: {one} → {two}"
                if is_short
                else f"  {one_line(row.aspect)}\n    < {one}\n    > {two}"
            )
