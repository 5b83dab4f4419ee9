"""The browser's console, read with the same signatures as Claude's logs."""

from ...core.events import CSP_VIOLATION, HOST_BANNER, Event
from ...core.findings import Finding, causes
from ...core.text import one_line
from ...diagnosis.explain import explain
from ...parsers.claude.signatures import Signatures
from ..report import ReportBuilder
from .observed import Observed

# The browser reports violations more exactly as events, and this host shows no banners.
_LEFT_OUT = (CSP_VIOLATION, HOST_BANNER)


def console_findings(seen: Observed, builder: ReportBuilder) -> list[Finding]:
    signatures = builder.request.signatures or Signatures()
    events: dict[str, list[Event]] = {}
    for line in dict.fromkeys(seen.console):
        if not (found := signatures.match(line, "web")):
            continue
        signature, fields = found
        if signature.cause and signature.cause in causes() and signature.kind not in _LEFT_OUT:
            event = Event(
                text=one_line(builder.masks.echoes(line), 400),
                file=seen.view.uri,
                kind=signature.kind,
                severity=signature.severity,
                fields={name: builder.masks.echoes(value) for name, value in fields.items()},
            )
            events.setdefault(signature.cause, []).append(event)
    return [explain(cause, group) for cause, group in events.items()]
