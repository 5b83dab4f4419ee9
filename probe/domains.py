"""Each view's `ui.domain`, against the host's rule."""

import re

from ..core.events import Evidence
from ..core.findings import Finding, make_finding
from ..core.text import one_line
from ..diagnosis.domain import check_domain, domain_fix, expected_domain, is_well_formed
from .report import ReportBuilder
from .request import ProbeRequest
from .target import is_loopback
from .views import View


def check_domains(builder: ReportBuilder, views: list[View]) -> None:
    declared = [(view, str(view.ui["domain"])) for view in views if view.ui.get("domain")]
    url = connector_url(builder.request)
    if not declared:
        builder.check("domain", "none declared, which is fine", passes="domain")
    elif builder.host.domain == "unchecked":
        builder.check("domain", f"no rule is known for {builder.host.name}", settled=False)
    elif builder.host.domain == "origin":
        findings = [_not_an_origin(view, value, builder.host.name) for view, value in declared]
        builder.check(
            "domain", "declared", filter(None, findings), passes="domain", settled=not any(findings)
        )
    else:
        findings = [_not_the_hash(view, value, builder.request) for view, value in declared]
        unchecked = "the hash is unchecked: a loopback URL is no connector URL, so pass --connector-url"
        detail = "the hash of the connector's URL" if url else unchecked
        builder.check("domain", detail, filter(None, findings), passes="domain", settled=bool(url))


def connector_url(request: ProbeRequest) -> str | None:
    dialled = request.target.url
    return request.connector_url or (dialled if dialled and not is_loopback(dialled) else None)


def _not_the_hash(view: View, declared: str, request: ProbeRequest) -> Finding | None:
    url, dialled = connector_url(request), request.target.url
    evidence = _evidence(view, declared)
    if not url and not dialled:
        detail = "To check the hash of a remote connector on its local build, pass --connector-url"
        return make_finding("domain-on-local", evidence, detail=detail)
    if not url:
        return None if is_well_formed(declared) else make_finding("domain-format", evidence)
    check = check_domain(url, declared)
    if check.matches:
        return None
    detail = check.explain()
    if dialled and dialled != url and check_domain(dialled, declared).matches:
        detail = (
            "The declared value is the hash of the URL that the probe dialled. "
            "If the server derives it from each request, probe the connector's own URL."
        )
    return make_finding(
        "domain-mismatch" if is_well_formed(declared) else "domain-format",
        evidence,
        detail=detail,
        fix=domain_fix(url),
        expected_domain=expected_domain(url),
    )


def _not_an_origin(view: View, declared: str, host: str) -> Finding | None:
    if re.fullmatch(r"https://[^\s/?#]+/?", declared):
        return None
    finding = make_finding(
        "domain-format",
        _evidence(view, declared),
        detail=f"{host} expects an origin instead.",
        fix=f'For {host}, remove _meta.ui.domain or declare your own origin:\n"domain": "https://example.com"',
        severity="warning",
    )
    finding.title = f"The view's ui.domain is not in {host}'s format"
    return finding


def _evidence(view: View, declared: str) -> list[Evidence]:
    return [Evidence(text=f"_meta.ui.domain: {one_line(repr(declared))}", file=view.uri)]
