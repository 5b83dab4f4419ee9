"""Does the page rely on something that the probe's browser allows, and the real host's sandbox denies?"""

from collections.abc import Iterator

from ...core.findings import Finding
from ...core.sharing import shared_origin
from ..facts import ServerFacts
from ..hosts.csp import Load, is_loopback
from ..hosts.domain import hashed_url
from ..hosts.policy import Policy
from ..hosts.profiles import Host
from .csp import severity_of
from .finding import make_finding, said


def sandbox(facts: ServerFacts, host: Host) -> Iterator[Finding]:
    """Judge each view whose code was read."""
    is_deployed = bool(hashed_url(facts.connector_url, facts.dialled_url))
    for view in (view for view in facts.pages if view.uri in facts.code):
        code, policy = facts.code[view.uri], Policy.of(view, host)
        allowed = [load for load in code.loads if policy.allows(load.sort, load.url)]
        if code.popups and not (host.openai_bridge and code.uses_open_external):
            yield make_finding("popup-blocked", code.popups)
        for origin in policy.origins:
            using = [load for load in allowed if shared_origin(load.url) == origin]
            if using or origin in code.named_origins:
                yield from _insecure_origin(origin, using, view.uri, is_deployed)
        yield from _unreliable_features(allowed, host)
        if code.storage and not host.has_storage:
            yield make_finding("storage-blocked", code.storage)


def _insecure_origin(origin: str, using: list[Load], uri: str, is_deployed: bool) -> Iterator[Finding]:
    """A host's sandbox is a public HTTPS page, but ours is on loopback, where both of these work."""
    evidence = [load.evidence for load in using] or said(f"It names {origin}", uri)
    severity = severity_of(load.sort for load in using)
    if is_loopback(origin):
        variants = ("loopback", "" if is_deployed else "local-build")
        yield make_finding("asset-unreachable", evidence, *variants, severity=severity, origin=origin)
    elif origin.startswith(("http:", "ws:")):
        yield make_finding("asset-unreachable", evidence, "no-tls", severity=severity, origin=origin)


def _unreliable_features(loads: list[Load], host: Host) -> Iterator[Finding]:
    """What the view declares correctly, but some builds of the host refuse all the same."""
    frames = [load.evidence for load in loads if load.sort == "frame"]
    if frames and host.restricts_frames:
        yield make_finding("frame-domain-refused", frames, "perhaps", host=host.name)
    bases = [load.evidence for load in loads if load.sort == "base"]
    if bases and host.base_uri_caveat:
        yield make_finding("csp-blocked", bases, "base-ignored", detail=host.base_uri_caveat, host=host.name)
    fetches = [load.evidence for load in loads if load.sort == "connect" and load.is_embedded]
    if fetches and (caveat := host.embedded_fetch_caveat):
        yield make_finding("csp-blocked", fetches, "embedded-fetch", detail=caveat, host=host.name)
