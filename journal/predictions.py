"""What a hypothesis predicts, and whether a test bore it out.

What happened always counts. What did not happen counts only if the test could have shown it.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING, Final

from msgspec import Struct

from ..core import events as kinds
from ..core.errors import RenderJournalError
from ..core.findings import Cause, Finding, causes
from ..core.stages import STAGES, Ladder, Stage
from ..core.witnesses import WITNESSES, Witness
from .entries import Entry, PredictionResult, RenderTest
from .folder import Journal
from .ledger import Ledger
from .vocabulary import Outcome, Relation

if TYPE_CHECKING:
    from ..core.snapshot import Snapshot
    from ..diagnosis.diagnose import Diagnosis

_RENDERED: Final = "rendered"
_ABSENT: Final = "no:"
_WORKED_AROUND: Final[dict[str, Stage]] = {"handshake": "handshake", "mime": "view", "no-domain": "domain"}
"""The stage whose faults each of the tap's experiments takes out of the way."""


def check_prediction(prediction: str, journal: Journal) -> str:
    """The prediction without spaces, if a test can check it."""
    prediction = prediction.replace(" ", "")
    subject = prediction.removeprefix(_ABSENT)
    known = {_RENDERED, *causes(), *kinds.EVENT_KINDS}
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


class Observed(Struct, kw_only=True):
    """All that the witnesses of one test saw, before any of it is cut for storage."""

    test: RenderTest
    diagnosis: "Diagnosis"
    probe: "Snapshot | None" = None
    has_gaps: bool = False
    logged_causes: Collection[str] = ()
    """Those that a signature would have found in the logs."""


def judge_predictions(hypothesis: Entry, observed: Observed) -> list[PredictionResult]:
    """How each prediction of a hypothesis fared."""
    return [
        PredictionResult(
            hypothesis=hypothesis.id, prediction=each, outcome=_outcome(each, hypothesis, observed)
        )
        for each in hypothesis.predicts
    ]


def _outcome(prediction: str, hypothesis: Entry, observed: Observed) -> Outcome:
    subject = prediction.removeprefix(_ABSENT)
    if subject == _RENDERED:
        happened = _rendered(hypothesis, observed.test)
    elif subject in causes():
        happened = _cause_occurred(causes()[subject], observed)
    else:
        happened = _event_occurred(subject, observed)
    if happened is None:
        return "not-tested"
    return "held" if happened != prediction.startswith(_ABSENT) else "failed"


def _rendered(hypothesis: Entry, test: RenderTest) -> bool | None:
    """An experiment tests only a hypothesis that blames the very fault that it works around."""
    blamed = (causes().get(each.removeprefix(_ABSENT)) for each in hypothesis.predicts)
    stages = {cause.stage for cause in blamed if cause}
    if any(_WORKED_AROUND.get(experiment) not in stages for experiment in test.experiments):
        return None
    return test.saw == _RENDERED


def _cause_occurred(cause: Cause, observed: Observed) -> bool | None:
    test, probe = observed.test, observed.probe
    # An experiment hides the fault that it works around, and `control` replaces the whole widget.
    if any(_WORKED_AROUND.get(each, cause.stage) == cause.stage for each in test.experiments):
        return None
    findings: Sequence[Finding] = [*observed.diagnosis.findings, *(probe.findings if probe else ())]
    if any(each.cause == cause.id and each.severity != "note" for each in findings):
        return True
    if probe and probe.stages.get(cause.stage, "unknown") != "unknown":
        return False
    if observed.has_gaps:
        return None
    is_logged = cause.id in observed.logged_causes and not cause.seldom_logged
    by_logs = is_logged and _reached("logs", cause.stage, observed)
    by_tap = any(each.get(cause.stage) == "passed" for each in _ladders("tap", observed))
    by_eye = test.shows_a_render and cause.severity == "error" and bool(observed.diagnosis.live_attempts())
    return False if by_logs or by_tap or by_eye else None


def _event_occurred(kind: str, observed: Observed) -> bool | None:
    if any(event.kind == kind for event in observed.diagnosis.events):
        return True
    row = kinds.kind_of(kind)
    if observed.has_gaps or row.needs is None:
        return None
    if row.is_traffic:  # the logs hold none for a remote connector
        ladders = [*_ladders("logs", observed), *_ladders("tap", observed)]
        could_show = any(each["server"] != "unknown" for each in ladders)
    else:
        could_show = _reached("tap" if kind == kinds.WIDGET_REPORT else "logs", row.needs, observed)
    return False if could_show else None


def _ladders(witness: Witness, observed: Observed) -> list[Ladder]:
    diagnosis = observed.diagnosis
    attempts = diagnosis.widget_attempts() or diagnosis.live_attempts()
    return [each.ladders[witness] for each in attempts if witness in each.ladders]


def _reached(witness: Witness, stage: Stage, observed: Observed) -> bool:
    """Whether a witness spoke of `stage` or a later one, or else of the last stage that it can see."""
    onward = STAGES[min(STAGES.index(stage), STAGES.index(WITNESSES[witness].sees[-1])) :]
    return any(each[later] != "unknown" for each in _ladders(witness, observed) for later in onward)


def offered_links(test: RenderTest) -> dict[str, Relation]:
    """For each hypothesis, the link that its results suggest. Only a person makes it."""
    outcomes: dict[str, set[Outcome]] = {}
    for result in test.predictions:
        outcomes.setdefault(result.hypothesis, set()).add(result.outcome)
    offers: dict[str, Relation] = {}
    for hypothesis, found in outcomes.items():
        if "failed" in found:
            offers[hypothesis] = "narrows" if "held" in found else "refutes"
        elif found == {"held"} or ("held" in found and test.experiments):
            offers[hypothesis] = "confirms"
    return offers
