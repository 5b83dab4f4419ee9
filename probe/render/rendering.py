"""The frame's measures, and what the faces show of a view's run. Importing this needs no Playwright."""

from pathlib import Path
from typing import Literal

from msgspec import Struct

from ...core.snapshot import Experiment

MAX_HEIGHT = 5000
"""For a host that sets no lower limit."""
FULLSCREEN_HEIGHT = 800


class TraceMessage(Struct, frozen=True):
    """One message between the widget and the host, without its content. It is safe to share."""

    milliseconds: int
    sender: Literal["widget", "host"]
    method: str
    size: int
    """Characters of JSON."""
    remark: str = ""


class Rendering(Struct, kw_only=True):
    """One view's run. `exceptions`, `text` and `console` are free text, and not for others."""

    uri: str
    tool: str | None = None
    label: str | None = None
    """The tool, with the number of its check if it has several."""
    trace: list[TraceMessage] = []
    violations: list[str] = []
    """Each as its directive and the origin that it blocked."""
    exceptions: list[str] = []
    text: str = ""
    """What a person can read in the frame, one line for each block."""
    console: list[str] = []
    """Each line after its level, as in "error: No such row"."""
    size: tuple[int, int] | None = None
    """The frame's final width and height. None if it was never shown."""
    screenshot: Path | None = None
    experiments: list[Experiment] = []
    other_screenshots: dict[str, Path] = {}
    """By the name of the condition that broke it."""
