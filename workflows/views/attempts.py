"""The view model of an attempt, whether it was just diagnosed or is stored in an entry."""

from collections.abc import Iterator
from datetime import datetime

from msgspec import Struct

from ...core.text import counted
from ...core.witnesses import WITNESSES
from ...diagnosis.attempts import Attempt, describe_host
from ...journal.entries import StoredAttempt
from .ladders import LadderView, Rung, Tone, result_tone, rungs

JOINED_BY_TIME = "Mounts and host errors name no tool, so they are joined by time."


class AttemptView(Struct, kw_only=True):
    """An attempt in a host, a probe, or what the person saw. It has a ladder for each of its witnesses."""

    name: str
    ladders: list[LadderView]
    rungs: list[Rung] = []
    """Of all its witnesses together."""
    verdict: str = ""
    tone: Tone = "muted"
    time: datetime | None = None
    experiments: str = ""
    """As the tap's options."""
    meaning: str = ""
    remarks: list[str] = []


def attempt_view(attempt: Attempt | StoredAttempt) -> AttemptView:
    """Describe an attempt for the person's screen."""
    waiting = attempt.awaiting_approval
    verdict = verdict_word(attempt.verdict, attempt.stuck)
    return AttemptView(
        name=attempt.name,
        ladders=[
            LadderView(WITNESSES[witness].name, rungs(stages, waiting=waiting))
            for witness, stages in attempt.ladders.items()
        ],
        rungs=rungs(attempt.stages, waiting=waiting),
        verdict=verdict,
        tone=result_tone(verdict, in_experiment=bool(attempt.experiments)),
        time=attempt.time,
        experiments=" ".join(f"--try {name}" for name in attempt.experiments),
        meaning=attempt.meaning if isinstance(attempt, Attempt) else "",
        remarks=list(filter(None, _remarks(attempt))),
    )


def verdict_word(verdict: str, stuck: str | None) -> str:
    """A call that got nowhere says so, where its verdict says only that no frame was seen."""
    if stuck and verdict == "no-mount-seen":
        return "waiting" if stuck == "waiting-for-approval" else "stuck"
    return verdict


def _remarks(attempt: Attempt | StoredAttempt) -> Iterator[str]:
    measured = attempt.host.measured if isinstance(attempt, Attempt) and attempt.host else attempt.host
    if isinstance(measured, dict) and measured:
        yield f"Host: {describe_host(measured)}."
    if isinstance(attempt, Attempt):  # its meaning has the rest
        yield attempt.join_note() if attempt.rival else ""
        return
    if attempt.experiments:
        yield f"{attempt.name} ran under the tap's experiment {' and '.join(attempt.experiments)}."
    if attempt.unplaced_errors:
        errors = counted(attempt.unplaced_errors, "error")
        yield f"The page logged {errors} near {attempt.name} that may or may not be the widget's."
    yield attempt.note
