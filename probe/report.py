"""What a probe hands back, and the builder that gathers it."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from ..core.events import Evidence
from ..core.findings import Finding, causes, failed_stages, first_broken_first
from ..core.snapshot import Snapshot
from ..core.stages import Stage, State, ladder
from ..core.text import shorten
from ..diagnosis.hosts import host_named
from .masking import Masks
from .request import ProbeRequest

_EVIDENCE_KEPT = 20
_TEXT_KEPT = 2000


class Check(Struct, frozen=True):
    name: str
    state: State
    detail: str = ""


class TraceMessage(Struct, frozen=True):
    """One message between the widget and the host, without its content."""

    milliseconds: int
    sender: Literal["widget", "host"]
    method: str
    size: int
    """Characters of JSON."""
    remark: str = ""


class Rendering(Struct, kw_only=True):
    """One view's run in the browser."""

    uri: str
    trace: list[TraceMessage] = []
    violations: list[str] = []
    exceptions: list[str] = []
    size: tuple[int, int] | None = None
    """The frame's final width and height. None if it was never shown."""
    screenshot: Path | None = None


class Report(Struct, kw_only=True):
    snapshot: Snapshot
    checks: list[Check]
    renderings: list[Rendering] = []
    screenshot: Path | None = None
    """Set if one was written."""
    tool_error: str | None = None
    """What a failed call said. It is the tool's own text: show it, never store it."""

    @property
    def failed(self) -> bool:
        return bool(failed_stages(self.snapshot.findings))


class ReportBuilder:
    def __init__(self, request: ProbeRequest, on_check: Callable[[Check], None] | None = None) -> None:
        self.request = request
        self.host = host_named(request.host)
        self.masks = Masks(request)
        self.facts: dict[str, str] = {}
        self.renderings: list[Rendering] = []
        self.tool_error: str | None = None
        self._on_check = on_check
        self._checks: list[Check] = []
        self._findings: list[Finding] = []
        self._passed: set[Stage] = set()
        self._not_passed: set[Stage] = set()

    def check(
        self,
        name: str,
        detail: str,
        findings: Iterable[Finding] = (),
        *,
        passes: Stage | None = None,
        settled: bool = True,
    ) -> None:
        """`detail` says what holds if there is no error. An unsettled check passes nothing."""
        found = list(findings)
        self._findings += found
        state: State = "failed" if failed_stages(found) else "passed" if settled else "unknown"
        if passes:
            (self._passed if state == "passed" else self._not_passed).add(passes)
        named = ", ".join(dict.fromkeys(each.cause for each in first_broken_first(found)))
        detail = named if state == "failed" else f"{detail} (see {named})" if named else detail
        self._checks.append(Check(name, state, self._safe(detail)))
        if self._on_check:
            self._on_check(self._checks[-1])

    def report(self) -> Report:
        order = list(causes())
        findings = first_broken_first(sorted(self._merged(), key=lambda each: order.index(each.cause)))
        snapshot = Snapshot(
            target=self.request.target.label,
            host=self.host.id,
            stages=ladder(self._passed - self._not_passed, failed_stages(findings)),
            findings=findings,
            facts={self._safe(key): self._safe(value) for key, value in sorted(self.facts.items())},
            tool=", ".join(dict.fromkeys(check.tool for check in self.request.checks)) or None,
            rendered=bool(self.renderings),
        )
        return Report(
            snapshot=snapshot,
            checks=self._checks,
            renderings=self.renderings,
            screenshot=next((each.screenshot for each in self.renderings if each.screenshot), None),
            tool_error=self.tool_error and self._safe(self.tool_error),
        )

    def _merged(self) -> Iterable[Finding]:
        """Views often share their code, and one fault in it is one finding."""
        alike: dict[tuple[str, ...], list[Finding]] = {}
        for each in self._findings:
            alike.setdefault((each.cause, each.severity, each.detail, each.fix), []).append(each)
        for group in alike.values():
            evidence = [item for each in group for item in each.evidence][:_EVIDENCE_KEPT]
            yield replace(
                group[0],
                detail=self._safe(group[0].detail),
                fix=self._safe(group[0].fix),
                evidence=[
                    Evidence(
                        text=self._safe(self.masks.quotes(item.text)),
                        file=self._safe(item.file),
                        line=item.line,
                        shared=item.shared and self._safe(self.masks.quotes(item.shared)),
                    )
                    for item in evidence
                ],
                server=self.request.target.name,
                tool=group[0].tool and self._safe(group[0].tool),
            )

    def _safe(self, text: str) -> str:
        # JSON can spell half a surrogate pair, which no file can hold.
        return shorten(self.masks.credentials(text), _TEXT_KEPT).encode(errors="replace").decode()
