"""From what a run showed to findings, leaving out what merely follows from an earlier fault."""

from collections.abc import Iterator

from ...core.events import Evidence
from ...core.findings import Finding, Severity, failed_stages, make_finding
from ...core.text import one_line
from ..page.handshake import INITIALIZE, INITIALIZED
from ..report import Rendering, ReportBuilder
from .console import console_findings
from .frame import WAIT_SECONDS, WIDTH
from .network import network_findings, shown_url
from .observed import Observed


class Judgement:
    def __init__(self, seen: Observed, builder: ReportBuilder, *, server_lost: bool) -> None:
        self.seen = seen
        self._masks = builder.masks
        self.loads = list(network_findings(seen, builder.host))
        self.scripts = list(self._scripts())
        self._broken = server_lost or bool(failed_stages([*self.loads, *self.scripts]))
        self.handshake = list(self._handshake())
        self.emptiness = list(self._emptiness())
        known = {each.cause for each in (*self.loads, *self.handshake)}
        self.console = [each for each in console_findings(seen, builder) if each.cause not in known]

    @property
    def is_visible(self) -> bool:
        seen = self.seen
        return seen.got_result and seen.painted and not (seen.collapsed or seen.frozen)

    @property
    def appearance(self) -> str:
        seen = self.seen
        if self.is_visible:
            remark = "" if seen.changed else ", though its DOM did not change: look at the screenshot"
            return f"{WIDTH} x {seen.height} px after the result{remark}"
        if not seen.shown:
            return "the frame stays hidden without the handshake"
        if not seen.got_result:
            return "stopped after the handshake, with no result from --tool"
        if seen.refused:
            return f"it asked for {self._refused()}, which the probe does not call: not marked read-only"
        return "an earlier fault kept it from drawing"

    def rendering(self) -> Rendering:
        seen = self.seen
        return Rendering(
            uri=seen.view.uri,
            trace=seen.trace,
            violations=list(dict.fromkeys(f"{rule} {shown_url(url, seen)}" for rule, url in seen.violations)),
            exceptions=list(dict.fromkeys(self._quote(each.message) for each in seen.thrown)),
            size=None if seen.height is None else (WIDTH, seen.height),
            screenshot=seen.screenshot,
        )

    def _scripts(self) -> Iterator[Finding]:
        seen = self.seen
        if seen.frozen:
            yield self._found("widget-unresponsive", seen.frozen)
        for provoked in (False, True):
            thrown = {
                (self._quote(each.message), each.line) for each in seen.thrown if each.provoked == provoked
            }
            evidence = [Evidence(text=text, file=seen.view.uri, line=line) for text, line in sorted(thrown)]
            if evidence and not provoked and self._blame_the_blocked_fetch(evidence):
                yield make_finding(
                    "script-error", evidence, detail="It follows from the blocked fetch.", severity="note"
                )
            elif evidence and not provoked:
                detail = "" if seen.shown or seen.rejection else "The handshake did not finish after it."
                yield make_finding("script-error", evidence, detail=detail)
            elif evidence and seen.refused:
                detail = f"It may follow from the probe's refusal to call {self._refused()}."
                yield make_finding("script-error", evidence, detail=detail, severity="note")

    def _blame_the_blocked_fetch(self, thrown: list[Evidence]) -> bool:
        """If nothing else was thrown, the CSP is the fault, and an error unless the widget drew anyway."""
        blocked = next((each for each in self.loads if "connectDomains" in each.fix), None)
        if blocked is None or not all("Failed to fetch" in each.text for each in thrown):
            return False
        if not (self.is_visible and self.seen.changed) and (self.seen.got_result or not self.seen.shown):
            blocked.severity = "error"
        return True

    def _handshake(self) -> Iterator[Finding]:
        seen = self.seen
        plain = {each.cause: each for each in seen.view.handshake.findings}

        def found(cause: str, text: str, detail: str = "") -> Finding:
            # Where the HTML shows the same fault, it gives the line.
            return plain.get(cause) or self._found(cause, text, detail)

        if not seen.asked and self._broken:
            yield from plain.values()
        elif not seen.asked:
            yield found("handshake-missing", f"No {INITIALIZE} within {WAIT_SECONDS:g} s of loading")
        elif not seen.accepted:
            yield found("handshake-invalid", f"The probe's host rejected {INITIALIZE}", seen.rejection)
            if seen.confirms_if_accepted is False:
                yield found("handshake-incomplete", f"No {INITIALIZED} even when {INITIALIZE} is accepted")
        elif not seen.confirmed and ("handshake-incomplete" in plain or not self._broken):
            yield found("handshake-incomplete", f"No {INITIALIZED} within {WAIT_SECONDS:g} s of the answer")
        elif seen.confirmed and seen.early_requests:
            text = f"It sent {one_line(seen.early_requests[0], 80)} before {INITIALIZED}"
            yield self._found(
                "handshake-incomplete", text, "It finishes, but a host may drop that.", "warning"
            )

    def _emptiness(self) -> Iterator[Finding]:
        seen = self.seen
        if seen.got_result and not (self.is_visible or self._broken or seen.refused):
            if seen.left:
                yield self._found("zero-height", "It sent its frame to another site, which the host blocks")
            elif seen.collapsed:
                yield self._found("zero-height", "Its last ui/notifications/size-changed has a height of 0")
            else:
                yield self._found("zero-height", f"Nothing is drawn {WAIT_SECONDS:g} s after the result")

    def _found(self, cause: str, text: str, detail: str = "", severity: Severity | None = None) -> Finding:
        evidence = [Evidence(text=text, file=self.seen.view.uri)]
        return make_finding(cause, evidence, detail=detail, severity=severity)

    def _refused(self) -> str:
        return one_line(", ".join(dict.fromkeys(self.seen.refused)))

    def _quote(self, text: str) -> str:
        return one_line(self._masks.echoes(text).replace(self.seen.origin, ""), 400)
