"""From loads that fail, read in the HTML or seen in the browser, to findings."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ..core.events import Evidence
from ..core.findings import Finding, Severity, make_finding
from ..diagnosis.csp import Blocked, csp_fix, describe_blocked, origin_of
from .hosts import Host


@dataclass
class Load:
    sort: str
    url: str
    evidence: Evidence

    @property
    def blocked(self) -> Blocked:
        return Blocked(self.sort, origin_of(self.url))

    @property
    def is_embedded(self) -> bool:
        return self.url.startswith(("data:", "blob:"))


def csp_findings(loads: list[Load], host: Host) -> Iterator[Finding]:
    if remote := [load for load in loads if not load.is_embedded]:
        blocked = [load.blocked for load in remote]
        yield make_finding(
            "csp-blocked",
            _evidence(remote),
            detail=describe_blocked(blocked),
            fix=csp_fix(blocked),
            severity=_worst(remote),
        )
    if embedded := [load for load in loads if load.is_embedded]:
        doubt = "" if host.exact_csp else f" That is by the specification's policy; {host.name} may allow it."
        yield make_finding(
            "csp-blocked",
            _evidence(embedded),
            detail=describe_blocked(load.blocked for load in embedded) + doubt,
            fix="Write it into the page itself, or serve it from an origin that _meta.ui.csp declares.",
            severity=_worst(embedded) if host.exact_csp else "note",
        )


def asset_findings(loads: list[Load], severity: Severity | None = None) -> Iterator[Finding]:
    if loads:
        yield make_finding("asset-unreachable", _evidence(loads), severity=severity or _worst(loads))


def _worst(loads: list[Load]) -> Severity:
    return "error" if any(load.blocked.severity == "error" for load in loads) else "warning"


def _evidence(loads: Iterable[Load]) -> list[Evidence]:
    ordered = sorted(loads, key=lambda load: load.blocked.severity != "error")
    return list({load.evidence.text: load.evidence for load in ordered}.values())
