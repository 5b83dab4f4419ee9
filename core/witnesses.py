"""The four things that can speak about an attempt, what each can see, and what it missed."""

from pathlib import PureWindowsPath
from typing import Final, Literal

from msgspec import Struct

from .stages import STAGES, Stage

Witness = Literal["logs", "tap", "probe", "person"]


class WitnessInfo(Struct, frozen=True):
    name: str
    sees: tuple[Stage, ...]
    """The stages that it can pass. It may also hear of a failure at any other."""


WITNESSES: Final[dict[Witness, WitnessInfo]] = {
    "logs": WitnessInfo("logs", ("server", "approval", "call", "view", "domain", "mount")),
    "tap": WitnessInfo("tap", STAGES),
    "probe": WitnessInfo("probe", tuple(stage for stage in STAGES if stage != "approval")),
    "person": WitnessInfo("person", ("visible",)),
}

GapReason = Literal["truncated", "deleted", "rotated-away", "unreadable", "unrecognised", "cut", "no-web-log"]
_GAP_WORDS: Final[dict[GapReason, str]] = {
    "truncated": "{file} was truncated, so lines may be lost",
    "deleted": "{file} was deleted, so lines may be lost",
    "rotated-away": "{file} was rotated away before it was read to its end",
    "unreadable": "{file} could not be read to its end",
    "unrecognised": "no line of {file} is a known log or console line",
    "cut": "a record of {file} was over the size limit, and was cut",
    "no-web-log": "there is no web log (claude.ai-web.log) or console text, where mounts and host errors are",
}


class Gap(Struct, frozen=True):
    """Something that we could not read. No absence may be concluded across one."""

    reason: GapReason
    file: str = ""

    def describe(self) -> str:
        """Return a clause that is safe to share: it names the file without its folder."""
        return _GAP_WORDS[self.reason].format(file=PureWindowsPath(self.file).name)
