"""Is a view's `ui.domain` the one that the host expects?"""

import re
from collections.abc import Iterator

from ...core.findings import Finding
from ...core.sharing import shared_connector_url, shared_domain
from ...parsers.replies import ViewFacts
from ..facts import ServerFacts
from ..hosts.csp import origin_of
from ..hosts.domain import check_domain, expected_domain, hashed_url, is_well_formed, shared_url
from ..hosts.profiles import Host
from ..names import is_claude
from .finding import make_finding, quoted


def domains(facts: ServerFacts, host: Host) -> Iterator[Finding]:
    """Judge each declared domain. Declaring none is fine."""
    for view in facts.pages:
        public = facts.public_views.get(view.uri)
        declared = public.domain if public else view.ui.get("domain")
        if declared and host.domain in ("hash", "origin"):
            yield from _domain(view, str(declared), facts, host)


def _domain(view: ViewFacts, declared: str, facts: ServerFacts, host: Host) -> Iterator[Finding]:
    evidence = quoted("_meta.ui.domain:", declared, shared_domain(declared), view.uri)
    tolerated = "tolerated" if facts.host_mounted else ""
    if host.domain == "origin":
        if not re.fullmatch(r"https://[^\s/?#]+/?", declared):
            yield make_finding("domain-format", evidence, "not-an-origin", host=host.name)
        return
    if declared == origin_of(view.url or "") and facts.client_name and not is_claude(facts.client_name):
        yield make_finding("domain-format", evidence, "for-this-client")
        return
    url = hashed_url(facts.connector_url, view.url)
    if not url:
        if not view.url:
            yield make_finding(
                "domain-on-local", evidence, "in-probe" if facts.witness == "probe" else tolerated
            )
        elif not is_well_formed(declared):
            yield make_finding("domain-format", evidence, tolerated)
        return
    expected = view.expected_domain or expected_domain(url)
    if declared == expected:
        return
    cause = "domain-mismatch" if is_well_formed(declared) else "domain-format"
    if expected != expected_domain(url):
        yield make_finding(cause, evidence, "url-has-query", tolerated, expected_domain=expected)
        return
    is_per_request = view.url and declared == expected_domain(view.url)
    yield make_finding(
        cause,
        evidence,
        "declare-hash" if shared_connector_url(url) else "",
        "hash-of-dialled-url" if is_per_request else "",
        tolerated,
        detail="" if is_per_request else check_domain(url, declared).explain(quote=False),
        expected_domain=expected,
        url=shared_url(url),
        domain=expected,
    )
