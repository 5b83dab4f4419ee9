"""What a hypothesis may predict, and the link that a test's results suggest."""

from collections.abc import Iterator
from typing import Final

from ..core import events as kinds
from ..core.errors import RenderJournalError
from ..core.findings import causes
from .entries import PredictionResult, RenderTest
from .folder import Journal
from .ledger import Ledger
from .vocabulary import Outcome, Relation

RENDERED: Final = "rendered"
ABSENT: Final = "no:"


def check_prediction(prediction: str, journal: Journal) -> str:
    """The prediction without spaces, if a test can check it."""
    prediction = prediction.replace(" ", "")
    subject = prediction.removeprefix(ABSENT)
    known = {RENDERED, *causes(), *kinds.EVENT_KINDS}
    if subject not in known:
        known |= {signature.kind for signature in journal.signatures().all} - {kinds.NOISE}
    if subject in known:
        return prediction
    from difflib import get_close_matches

    close = get_close_matches(subject, sorted(known), 1)
    raise RenderJournalError(
        f"A test cannot check the prediction {prediction!r}",
        "Give rendered, an event kind such as runtime_activation or a cause id such as domain-rejected, "
        "with no: before it to predict its absence." + (f" Did you mean {close[0]}?" if close else ""),
    )


def prediction_faults(ledger: Ledger, journal: Journal) -> Iterator[str]:
    """The predictions that were mistyped by hand."""
    for entry in ledger.entries:
        for prediction in entry.predicts:
            try:
                check_prediction(prediction, journal)
            except RenderJournalError as error:
                yield f"{ledger.place(entry, prediction)}: {error}"


def offered_links(test: RenderTest) -> dict[str, Relation]:
    """For each hypothesis, the link that its results suggest. Only a person makes it."""
    outcomes: dict[str, set[Outcome]] = {}
    waiting = awaiting_a_change(test)
    for result in test.predictions:
        outcome = "not-tested" if result in waiting else result.outcome
        outcomes.setdefault(result.hypothesis, set()).add(outcome)
    offers: dict[str, Relation] = {}
    for hypothesis, found in outcomes.items():
        if "failed" in found:
            offers[hypothesis] = "narrows" if "held" in found else "refutes"
        elif found == {"held"} or ("held" in found and test.experiments):
            offers[hypothesis] = "confirms"
    return offers


def awaiting_a_change(test: RenderTest) -> list[PredictionResult]:
    """The predictions of a cure that failed because nothing was changed: the test only reproduced the bug.

    If a fault that the hypothesis names is gone, something did change.
    """
    if test.changed or test.experiments:
        return []
    cures = [result for result in test.predictions if _is_a_cure(result.prediction)]
    mended = {each.hypothesis for each in cures if each.outcome == "held" and ABSENT in each.prediction}
    return [each for each in cures if each.outcome == "failed" and each.hypothesis not in mended]


def _is_a_cure(prediction: str) -> bool:
    """Whether it says that a widget gets further, or that a fault is gone."""
    subject = prediction.removeprefix(ABSENT)
    kind = kinds.kind_of(subject)
    is_progress = subject in (RENDERED, kinds.GATE, kinds.WIDGET_REPORT) or kind.is_traffic or kind.passes
    return bool(is_progress) != prediction.startswith(ABSENT)
