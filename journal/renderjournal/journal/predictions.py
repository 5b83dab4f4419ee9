"""What a hypothesis predicts, and whether a test bore it out."""

from collections.abc import Sequence

from renderjournal.diagnosis.catalogue import causes
from renderjournal.diagnosis.snapshot import Snapshot
from renderjournal.diagnosis.stages import STAGES, Stage
from renderjournal.journal.entries import Capture, PredictionResult
from renderjournal.journal.folder import Journal
from renderjournal.journal.vocabulary import Outcome, Relation, Saw
from renderjournal.parsers import events as kinds
from renderjournal.parsers.errors import RenderJournalError

_KIND_STAGES: dict[str, Stage] = {
    kinds.DOMAIN_FAILURE: "domain",
    kinds.ACTIVATION: "mount",
    kinds.CSP_VIOLATION: "visible",
}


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


def judge(
    prediction: str, saw: Saw, capture: Capture, probe: Snapshot | None, logged_causes: set[str]
) -> Outcome:
    subject = prediction.removeprefix("no:")
    findings = [*capture.findings, *(probe.findings if probe else ())]
    if subject == "rendered":
        happened = saw == "rendered"
    elif subject in causes():
        happened = any(each.cause == subject and each.severity != "note" for each in findings)
        stage = causes()[subject].stage
        # A failed handshake is seldom logged, so there the logs' silence proves nothing.
        by_logs = subject in logged_causes and stage != "handshake" and _reached(stage, capture)
        by_probe = probe is not None and probe.stages.get(stage, "unknown") != "unknown"
        by_eye = saw == "rendered" and causes()[subject].severity == "error"
        if not (happened or by_logs or by_probe or by_eye):
            return "not-tested"
    else:
        happened = any(event.kind == subject for event in capture.events)
        is_error = subject != kinds.ACTIVATION and subject in _KIND_STAGES
        if not (happened or _reached(_KIND_STAGES[subject] if is_error else "server", capture)):
            return "not-tested"
    return "held" if happened != prediction.startswith("no:") else "failed"


def _reached(stage: Stage, capture: Capture) -> bool:
    """Whether some attempt went on long enough for a fault at `stage` to show."""
    earlier = STAGES[: STAGES.index(stage)]
    return any(all(each.stages.get(rung) != "failed" for rung in earlier) for each in capture.attempts)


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
