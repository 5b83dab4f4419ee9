"""One entry in full, the result of a test, and two entries side by side."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from itertools import groupby

from ..core.text import counted, one_line, printable
from ..journal.compare import Difference
from ..journal.entries import Entry
from ..journal.folder import Journal
from ..journal.ledger import Ledger
from ..journal.predictions import offered_links
from ..workflows.next_step import next_step_after_test
from .listing import edge_line
from .output import echo, styled
from .views import COLOURS, ladder_line, show_advice, show_evidence, show_finding, when


def show_entry(entry: Entry, ledger: Ledger) -> None:
    echo(f"{styled(entry.id, bold=True)}\n{entry.kind}, {entry.date}, {ledger.status(entry)}\n")
    echo(printable(entry.text or entry.kind.capitalize()))
    fields = {"Predicts": ", ".join(entry.predicts), "Retracts": entry.retracts, "From": entry.source}
    if test := entry.test:
        refreshed = {True: "yes", False: "no", None: ""}[test.refreshed]
        fields |= {"Host": test.host, "App version": test.app_version, "Changed": test.changed}
        fields |= {"Tool list refreshed": refreshed, "Saw": test.saw, "Note": test.note}
    for name, value in (fields | {"Attached": ", ".join(entry.attachments)}).items():
        if value:
            echo(f"{styled(name + ':', bold=True)} {printable(value)}")
    links = [(edge.relation, edge.target.id, edge.because) for edge in ledger.outgoing.get(entry.id, ())]
    for relation, target, because in links or [
        (each.relation, each.target, each.because) for each in entry.links
    ]:
        echo(printable(f"{relation.capitalize()} {target}" + (f" ({because})" if because else "")))
    for edge in ledger.incoming.get(entry.id, ()):
        echo(edge_line(edge) + (styled(f"  link {edge.holder.id}", dim=True) if edge.holder.source else ""))
    if retraction := ledger.retractions.get(entry.id):
        echo(printable(f"↳ Retracted on {retraction.date} by {retraction.id}. {retraction.text}"))
    _show_outcome(entry)
    if entry.capture and entry.capture.events:
        echo(styled("Evidence", bold=True))
        for event in entry.capture.events:
            echo(styled(f"  {when(event.time)}  {event.kind}", dim=True))
            show_evidence(event)
    for name, value in entry.probe.facts.items() if entry.probe else ():
        echo(f"  {styled(one_line(name), dim=True)}  {one_line(value)}")


def _show_outcome(entry: Entry) -> None:
    echo()
    for attempt in entry.capture.attempts[-5:] if entry.capture else ():
        echo(
            f"{when(attempt.time)}  {styled(one_line(attempt.name), bold=True)}  "
            f"{styled(attempt.verdict, COLOURS[attempt.verdict])}"
        )
        echo(f"  {ladder_line(attempt.stages, waiting=attempt.awaiting_approval)}\n")
    if entry.probe:
        echo(f"Probe of {one_line(entry.probe.target)}\n  {ladder_line(entry.probe.stages)}\n")
    for finding in entry.findings:
        show_finding(finding)
    for result in entry.test.predictions if entry.test else ():
        outcome = styled(
            result.outcome.replace("-", " "), {"held": "green", "failed": "red"}.get(result.outcome)
        )
        echo(f"Prediction {printable(result.prediction)}: {outcome}  {styled(result.hypothesis, dim=True)}")


def show_test_result(entry: Entry, journal: Journal) -> None:
    """On stderr, since stdout is for the id alone."""
    with redirect_stdout(sys.stderr):
        echo(f"Stored the test with {counted(len(entry.capture.events) if entry.capture else 0, 'event')}.")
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
    echo(f"{styled('<', 'red')} {left.id}\n{styled('>', 'green')} {right.id}")
    if not differences:
        echo("\nNothing differs.")
    for section, rows in groupby(differences, key=lambda difference: difference.section):
        echo(styled(f"\n{section}", bold=True))
        for row in rows:
            one, two = styled(one_line(row.left, 500), "red"), styled(one_line(row.right, 500), "green")
            is_short = len(row.aspect + row.left + row.right) < 70
            echo(
                f"  {one_line(row.aspect)}: {one} → {two}"
                if is_short
                else f"  {one_line(row.aspect)}\n    < {one}\n    > {two}"
            )
