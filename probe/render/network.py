"""What the browser blocked or could not load, as findings."""

import re
from collections.abc import Iterator

from ...core.events import Evidence
from ...core.findings import Finding, make_finding
from ...core.text import one_line
from ...diagnosis.csp import Blocked, origin_of
from ..blocked import Load, asset_findings, csp_findings
from ..hosts import Host
from .observed import Observed

# Libraries try these and fall back. One that does not throws, which is reported.
_SURVIVED = ("eval", "wasm-eval")


def network_findings(seen: Observed, host: Host) -> Iterator[Finding]:
    blocked: list[Load] = []
    relative: list[Load] = []
    own_policy: list[Load] = []
    for directive, reported in seen.violations:
        url = f"{reported}:" if reported in ("data", "blob") else reported
        load = _load(seen, Blocked.from_violation(url, directive=directive).sort, url, f"{directive} blocked")
        if origin_of(url) == seen.origin:
            relative.append(load)
        elif url == "inline" or seen.view.policy.allows(load.sort, url):
            own_policy.append(load)
        elif ":" in url and url not in _SURVIVED:
            blocked.append(load)
    yield from csp_findings(blocked, host)
    for finding in csp_findings(own_policy, host):
        detail = (
            "The view's declaration allows this, so the page's own <meta> policy or a redirect blocks it."
        )
        fix = "Remove the page's Content-Security-Policy <meta> tag, and declare where each URL ends up."
        yield make_finding("csp-blocked", finding.evidence, detail=detail, fix=fix, severity=finding.severity)

    remote: list[Load] = []
    for sort, url, why in seen.failed_loads:
        if url not in {violation[1] for violation in seen.violations}:
            (relative if origin_of(url) == seen.origin else remote).append(
                _load(seen, sort, url, f"{why} for")
            )
    yield from asset_findings(relative)
    # It may be this computer that is offline, so it is an error only if the widget then failed.
    yield from asset_findings(remote)


def shown_url(url: str, seen: Observed) -> str:
    """Its origin: a path or a query may have been built from the result. For the sandbox, the path."""
    origin = origin_of(url)
    if origin == seen.origin or url.encode() in seen.view.html:
        return one_line(re.sub(r"[?#].*", "", url.removeprefix(seen.origin)))
    return one_line(origin)


def _load(seen: Observed, sort: str, url: str, lead: str) -> Load:
    return Load(sort, url, Evidence(text=f"{lead} {shown_url(url, seen)}", file=seen.view.uri))
