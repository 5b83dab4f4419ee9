"""The ladder that a widget climbs, from a running server to pixels."""

from collections.abc import Collection
from typing import Final, Literal, get_args

Stage = Literal["server", "approval", "call", "view", "domain", "mount", "handshake", "visible"]
State = Literal["passed", "failed", "unknown"]
Ladder = dict[Stage, State]

STAGES: Final[tuple[Stage, ...]] = get_args(Stage)
_UNKNOWN: Final[Ladder] = dict.fromkeys(STAGES, "unknown")
MARKS: Final[dict[str, str]] = {"passed": "✓", "failed": "✗", "unknown": "·", "waiting": "…"}

HOW_TO_FIND_OUT: Final[dict[Stage, str]] = {
    "server": "remote connectors log no traffic; the probe asks the server",
    "approval": "nothing logs the answer to a prompt",
    "call": "the probe makes the call with --tool",
    "view": "the host caches views; the probe reads it",
    "domain": "only the probe or the tap can pass it",
    "mount": "no activation was logged",
    "handshake": "only the probe or the tap can pass it",
    "visible": "only you, the tap or the probe's browser can see it",
}


def ladder(passed: Collection[Stage], failed: Collection[Stage]) -> Ladder:
    """Return each stage's state. Nothing is inferred: a stage that no evidence speaks for stays unknown."""
    rungs = _UNKNOWN.copy()
    for stage in passed:
        rungs[stage] = "passed"
    for stage in failed:
        rungs[stage] = "failed"
    return rungs
