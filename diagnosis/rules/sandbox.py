"""Does the page rely on something that the probe's browser allows, and the real host's sandbox denies?"""

from collections.abc import Iterator

from ...core.events import Evidence
from ...core.findings import Finding
from ...core.sharing import shared_origin
from ...parsers.replies import ViewFacts
from ..facts import ServerFacts
from ..hosts.csp import is_loopback, origin_of
from ..hosts.domain import hashed_url
from ..hosts.policy import Policy
from ..hosts.profiles import Host
from ..hosts.seen import differences
from .csp import severity_of
from .finding import make_finding, said


def sandbox(facts: ServerFacts, host: Host) -> Iterator[Finding]:
    """Judge each view whose code was read."""
    for view in (view for view in facts.pages if view.uri in facts.code):
        code, policy = facts.code[view.uri], Policy.of(view, host)
        if (
            code.popups
            and "allow-popups" not in host.sandbox
            and not (host.openai_bridge and code.uses_open_external)
        ):
            yield make_finding("popup-blocked", code.popups)
        yield from _unreachable_origins(view, policy, facts)
        fetches = [load.evidence for load in code.loads if load.sort == "connect" and load.is_embedded]
        if fetches and (caveat := host.embedded_fetch_caveat):
            yield make_finding("csp-blocked", fetches, "embedded-fetch", detail=caveat, host=host.name)
        if code.storage and host.is_opaque and view.uri not in facts.views_to_run:
            yield make_finding("storage-blocked", code.storage)


def _unreachable_origins(view: ViewFacts, policy: Policy, facts: ServerFacts) -> Iterator[Finding]:
    """A host's sandbox is a public HTTPS page, but ours is on loopback, where these work."""
    code, public = facts.code[view.uri], facts.public_views.get(view.uri)
    asked = {origin for run in facts.runs if run.uri == view.uri for origin in run.local_origins}
    written = {shared_origin(load.url) or "" for load in code.loads if load.is_certain}
    origins = asked.union(
        code.named_origins, filter(is_loopback, written), written.intersection(policy.origins)
    )
    if public and not public.names_local_origin:  # its URLs follow the name under which it is reached
        origins.discard(origin_of(facts.dialled_url or ""))
    for origin in sorted(origins):
        using = [load for load in code.loads if shared_origin(load.url) == origin]
        evidence = [load.evidence for load in using] or said(f"It uses {origin}", view.uri)
        severity = severity_of(load.sort for load in using)
        if is_loopback(origin):
            is_deployed = hashed_url(facts.connector_url, facts.dialled_url)
            yield make_finding("local-url", evidence, severity=severity if is_deployed else None)
        elif origin.startswith(("http:", "ws:")):
            yield make_finding("asset-unreachable", evidence, "no-tls", severity=severity)


def host_differences(facts: ServerFacts, host: Host) -> Iterator[Finding]:
    """Note where the host that a beacon measured is not as our profile of it says."""
    if not facts.seen_host:
        return
    evidence = [
        Evidence.in_our_words(f"{name}: {measured}. The profile has: {expected}", "host")
        for name, expected, measured in differences(facts.seen_host)
    ]
    if evidence:
        yield make_finding("host-differs", evidence)
