"""The browser's console, read with the same signatures as Claude's logs."""

from renderjournal.diagnosis.catalogue import causes
from renderjournal.diagnosis.explain import explain
from renderjournal.diagnosis.findings import Finding
from renderjournal.parsers.events import CSP_VIOLATION, HOST_BANNER, Event
from renderjournal.parsers.signatures import Signatures
from renderjournal.parsers.text import one_line
from renderjournal.probe.render.observed import Observed
from renderjournal.probe.report import Ledger

# The browser reports violations more exactly as events, and this host shows no banners.
_LEFT_OUT = (CSP_VIOLATION, HOST_BANNER)


def console_findings(seen: Observed, ledger: Ledger) -> list[Finding]:
    signatures = ledger.request.signatures or Signatures()
    events: dict[str, list[Event]] = {}
    for line in dict.fromkeys(seen.console):
        if not (found := signatures.match(line, "web")):
            continue
        signature, fields = found
        if signature.cause and signature.cause in causes() and signature.kind not in _LEFT_OUT:
            event = Event(
                text=one_line(ledger.masks.echoes(line), 400),
                file=seen.view.uri,
                kind=signature.kind,
                severity=signature.severity,
                fields={name: ledger.masks.echoes(value) for name, value in fields.items()},
            )
            events.setdefault(signature.cause, []).append(event)
    return [explain(cause, group) for cause, group in events.items()]
