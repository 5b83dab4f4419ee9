"""Whether a render test bore out what a hypothesis predicts.

What happened always counts. What did not happen counts only if the test could have shown it.
"""

from collections.abc import Collection, Sequence

from msgspec import Struct

from ...core import events as kinds
from ...core.findings import Cause, Finding, causes
from ...core.snapshot import Snapshot
from ...core.stages import STAGES, Ladder, Stage
from ...core.witnesses import WITNESSES, Witness
from ...diagnosis.diagnose import Diagnosis
from ...journal.entries import Entry, PredictionResult, RenderTest
from ...journal.predictions import ABSENT, RENDERED
from ...journal.vocabulary import Outcome
from ..advice.experiments import SUSPECTS, experiment_outcome


class Observed(Struct, kw_only=True):
    """All that the witnesses of one test saw, before any of it is cut for storage."""

    test: RenderTest
    diagnosis: Diagnosis
    probe: Snapshot | None = None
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
    subject = prediction.removeprefix(ABSENT)
    if subject == RENDERED:
        happened = _rendered(hypothesis, observed)
    elif subject in causes():
        happened = _cause_occurred(causes()[subject], observed)
    else:
        happened = _event_occurred(subject, observed)
    if happened is None:
        return "not-tested"
    return "held" if happened != prediction.startswith(ABSENT) else "failed"


def _rendered(hypothesis: Entry, observed: Observed) -> bool | None:
    """An experiment tests only a hypothesis that blames the very fault that it works around."""
    test = observed.test
    if not test.experiments:
        return test.saw == RENDERED
    blamed = {each.removeprefix(ABSENT) for each in hypothesis.predicts}
    if not all(blamed.intersection(SUSPECTS.get(experiment, ())) for experiment in test.experiments):
        return None
    if not any(attempt.experiments for attempt in observed.diagnosis.attempts):
        return None  # without the tap's attempt, nothing says that the host ran the changed view
    found = [finding.cause for finding in observed.diagnosis.findings]
    return {"appeared": True, "blank": False}.get(experiment_outcome(None, test.saw == RENDERED, found))


def _cause_occurred(cause: Cause, observed: Observed) -> bool | None:
    test, probe = observed.test, observed.probe
    # An experiment hides the fault that it works around, and `control` replaces the whole widget.
    if any(cause.id in SUSPECTS.get(each, causes()) for each in test.experiments):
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
    elif kind == kinds.WIDGET_REPORT:
        could_show = _reached("tap", row.needs, observed)
    else:
        is_of_page = row.of_widget or kind == kinds.GATE
        could_show = _reached("logs", row.needs, observed) and (not is_of_page or _page_spoke(observed))
    return False if could_show else None


def _page_spoke(observed: Observed) -> bool:
    """A server's log can show the call while Claude's page logs nothing at all."""
    seen = {event.kind for event in observed.diagnosis.events} - {kinds.WIDGET_REPORT}
    return kinds.GATE in seen or any(row.of_widget and not row.is_traffic for row in map(kinds.kind_of, seen))


def _ladders(witness: Witness, observed: Observed) -> list[Ladder]:
    """Of the attempts that began in the test. What an earlier one met before the start is not in it."""
    diagnosis, own = observed.diagnosis, set(map(id, observed.diagnosis.events))
    attempts = diagnosis.widget_attempts() or diagnosis.live_attempts()
    return [each.ladders[witness] for each in attempts if witness in each.ladders and id(each.opening) in own]


def _reached(witness: Witness, stage: Stage, observed: Observed) -> bool:
    """Whether a witness spoke of `stage` or a later one, or else of the last stage that it can see."""
    onward = STAGES[min(STAGES.index(stage), STAGES.index(WITNESSES[witness].sees[-1])) :]
    return any(each[later] != "unknown" for each in _ladders(witness, observed) for later in onward)
