"""The view model of a ladder, and the meaning of each colour. Every face paints these."""

from collections.abc import Mapping
from typing import Final, Literal

from msgspec import Struct

from ...core.stages import MARKS, STAGES, Stage, State

LADDER_LEGEND: Final = "✓ passed, ✗ failed, … waiting, · unknown"

Tone = Literal["good", "bad", "warn", "info", "past", "muted"]
_WORDS_BY_TONE: Final[dict[Tone, tuple[str, ...]]] = {
    "good": ("passed", "shown", "rendered", "held", "confirmed", "confirms"),
    "bad": ("failed", "error", "blank", "text-only", "refuted", "refutes"),
    "warn": (
        "warning",
        "warn",
        "stderr",
        "waiting",
        "stuck",
        "no-mount-seen",
        "partly-superseded",
        "narrows",
    ),
    "info": ("mounted", "note", "open"),
    "past": ("superseded", "supersedes"),
}
TONES: Final[dict[str, Tone]] = {word: name for name, words in _WORDS_BY_TONE.items() for word in words}


def tone(word: str) -> Tone:
    """What the colour of a state, verdict, severity or status means. Unknown never looks like a failure."""
    return TONES.get(word, "muted")


def result_tone(word: str, *, in_experiment: bool) -> Tone:
    """The tone of a verdict or of what a person saw. An experiment is never a render, so never green."""
    return "warn" if in_experiment and tone(word) == "good" else tone(word)


class Rung(Struct, frozen=True):
    stage: Stage
    state: str
    mark: str
    tone: Tone


class LadderView(Struct):
    witness: str
    rungs: list[Rung]


def rungs(stages: Mapping[Stage, State], *, waiting: bool = False) -> list[Rung]:
    """A ladder with all its stages. With `waiting`, an approval prompt is still open."""
    states: dict[Stage, str] = {stage: stages.get(stage, "unknown") for stage in STAGES}
    if waiting:
        states["approval"] = "waiting"
    return [Rung(stage, state, MARKS[state], tone(state)) for stage, state in states.items()]
