"""What a hypothesis predicts, and whether a test bore it out."""

from collections.abc import Iterator, Sequence

from ..core import events as kinds
from ..core.errors import RenderJournalError
from ..core.findings import causes
from ..core.snapshot import Snapshot
from ..core.stages import STAGES, Stage
from .entries import Capture, PredictionResult
from .folder import Journal
from .ledger import Ledger
from .vocabulary import Outcome, Relation, Saw


def check_prediction(prediction: str, journal: Journal) -> str:
    prediction = prediction.replace(" ", "")
    subject = prediction.removeprefix("no:")
    if subject == "rendered" or subject in causes() or subject in kinds.TRAFFIC:
        return prediction
    event_kinds = {signature.kind for signature in journal.signatures().all} - {kinds.NOISE}
    if subject in event_kinds:
        return prediction
    from difflib import get_close_matches

    close = get_close_matches(subject, ["rendered", *causes(), *event_kinds, *kinds.TRAFFIC], 1)
    raise RenderJournalError(
        f"A test cannot check the prediction {prediction!r}",
        "Give rendered, an event kind such as runtime_activation or a cause id such as domain-rejected, "
        "with no: before it to predict its absence." + (f" Did you mean {close[0]}?" if close else ""),
    )


def prediction_faults(ledger: Ledger, journal: Journal) -> Iterator[str]:
    """Typos made by hand."""
    for entry in ledger.entries:
        for prediction in entry.predicts:
            try:
                check_prediction(prediction, journal)
            except RenderJournalError as error:
                yield f"{ledger.place(entry, prediction)}: {error}"


def judge(
    prediction: str, saw: Saw, capture: Capture, probe: Snapshot | None, logged_causes: set[str]
) -> Outcome:
    """What happened always counts. What did not happen counts only if the test could have shown it."""
    subject = prediction.removeprefix("no:")
    if subject == "rendered":
        happened, could_show = saw == "rendered", True
    elif cause := causes().get(subject):
        findings = [*capture.findings, *(probe.findings if probe else ())]
        happened = any(each.cause == subject and each.severity != "note" for each in findings)
        # A failed handshake is seldom logged, so there the logs' silence proves nothing.
        by_logs = subject in logged_causes and cause.stage != "handshake" and _reached(cause.stage, capture)
        by_probe = probe is not None and probe.stages.get(cause.stage, "unknown") != "unknown"
        by_eye = saw == "rendered" and cause.severity == "error" and bool(capture.attempts)
        could_show = by_logs or by_probe or by_eye
    else:
        happened = any(event.kind == subject for event in capture.events)
        needs = kinds.kind_of(subject).needs
        could_show = needs is not None and _reached(needs, capture)
        if subject in kinds.TRAFFIC:  # remote connectors log none
            could_show = any(each.stages.get("server", "unknown") != "unknown" for each in capture.attempts)
    if not (happened or could_show):
        return "not-tested"
    return "held" if happened != prediction.startswith("no:") else "failed"


def _reached(stage: Stage, capture: Capture) -> bool:
    """Whether the logs speak of `stage` or a later one. They see no further than the mount."""
    onward = STAGES[min(STAGES.index(stage), STAGES.index("mount")) :]
    return any(each.stages.get(rung, "unknown") != "unknown" for each in capture.attempts for rung in onward)


def offered_links(results: Sequence[PredictionResult]) -> dict[str, Relation]:
    """For each hypothesis, the link that its results suggest. Only a person makes it."""
    outcomes: dict[str, set[Outcome]] = {}
    for result in results:
        outcomes.setdefault(result.hypothesis, set()).add(result.outcome)
    return {
        hypothesis: "refutes" if "failed" in seen else "confirms"
        for hypothesis, seen in outcomes.items()
        if "failed" in seen or seen == {"held"}
    }
