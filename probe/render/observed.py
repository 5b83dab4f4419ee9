"""What happened while one view ran, before it is judged."""

import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ...core.text import one_line
from ..report import TraceMessage
from ..views import View

KEPT = 200


@dataclass
class Thrown:
    message: str
    line: int
    provoked: bool
    """It followed an error that this host itself sent."""


@dataclass
class Observed:
    view: View
    origin: str = ""
    """The widget's."""
    trace: list[TraceMessage] = field(default_factory=list)
    # The handshake
    asked: bool = False
    accepted: bool = False
    confirmed: bool = False
    rejection: str = ""
    """What was wrong with ui/initialize."""
    confirms_if_accepted: bool | None = None
    """After a rejection: whether the widget would have gone on."""
    early_requests: list[str] = field(default_factory=list)
    # The page
    refused: list[str] = field(default_factory=list)
    """Requests that a real host might have granted."""
    violations: list[tuple[str, str]] = field(default_factory=list)
    """Directive and URL."""
    failed_loads: list[tuple[str, str, str]] = field(default_factory=list)
    """Resource type, URL and reason."""
    thrown: list[Thrown] = field(default_factory=list)
    console: list[str] = field(default_factory=list)
    frozen: str = ""
    """How the page stopped answering."""
    # The outcome
    got_result: bool = False
    reported_height: float | None = None
    painted: bool = False
    left: bool = False
    """It sent its own frame to another site."""
    changed: bool = False
    """The DOM changed after the result."""
    height: int | None = None
    screenshot: Path | None = None
    started: float = field(default_factory=time.monotonic)

    @property
    def shown(self) -> bool:
        return self.accepted and self.confirmed

    @property
    def collapsed(self) -> bool:
        return self.reported_height is not None and self.reported_height < 1

    def note(self, sender: Literal["widget", "host"], method: str, size: int, remark: str = "") -> None:
        if len(self.trace) < KEPT:
            elapsed = round((time.monotonic() - self.started) * 1000)
            self.trace.append(TraceMessage(elapsed, sender, one_line(method, 80), size, remark))
