"""The findings that a view's HTML gives by itself, for one host."""

from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from ...core.events import Evidence
from ...core.findings import Finding, Severity, make_finding
from ...core.sharing import shared_origin
from ...diagnosis.csp import Load, asset_findings, blocked_findings
from ...diagnosis.hosts import Host
from ...diagnosis.metadata import is_loopback
from ..report import ReportBuilder
from ..views import View
from .document import Document
from .handshake import HandshakeInCode, uses_openai
from .loads import SANDBOX, RuleLoad, page_loads

_ESSENTIAL = ("script", "frame")


def check_by_reading(builder: ReportBuilder, views: list[View], whose: str = "") -> None:
    """Judge the loads and the handshake of the views that no browser runs."""
    host = builder.host
    findings = [finding for view in views for finding in load_findings(view, host)]
    is_whole = not any(view.page.is_partly_read for view in views)
    detail = "compared with the URLs in the HTML" if is_whole else "a script takes too long to parse"
    builder.check(f"{whose}csp", detail, findings, settled=is_whole)
    readings = [handshake_for(view, host) for view in views]
    detail = next((each.doubt for each in readings if each.doubt), readings[0].summary)
    findings = [finding for each in readings for finding in each.findings]
    builder.check(f"{whose}handshake", detail, findings, settled=False, optional=True)


def handshake_for(view: View, host: Host) -> HandshakeInCode:
    """Read the handshake in a view's code, as leniently as `host` treats it."""
    reading = view.handshake
    no_handshake = any(each.cause == "handshake-missing" for each in reading.findings)
    if host.openai_bridge and (no_handshake or uses_openai(view.page)):
        return HandshakeInCode(
            doubt=f"{host.name} needs none from a page that uses window.openai or no messages"
        )
    if host.strict_handshake:
        return reading
    remark = f"{host.name} shows such a widget anyway."
    notes = [
        replace(each, severity="note", detail=f"{each.detail} {remark}".strip()) for each in reading.findings
    ]
    return HandshakeInCode(notes, f"{host.name} does not insist on it")


def load_findings(view: View, host: Host) -> list[Finding]:
    """Name the URLs in the HTML that are relative, and so lead nowhere, or that the policy blocks."""
    loads = list(page_loads(view.page))
    relative = [load for load in loads if load.url.startswith(SANDBOX) and load.sort != "base"]
    blocked = [
        load
        for load in loads
        if not load.url.startswith(SANDBOX) and not view.policy.allows(load.sort, load.url)
    ]
    certain = [load for load in relative if not isinstance(load, RuleLoad)]
    findings = list(
        blocked_findings(blocked, exact_policy=host.exact_csp, ignores_base=bool(host.base_uri_caveat))
    )
    findings += asset_findings(certain)
    if not certain:  # a library's style sheet names many pictures that the widget never shows
        findings += [replace(each, severity="note") for each in asset_findings(relative)]
    return findings


def sandbox_findings(view: View, host: Host, *, is_public: bool = False) -> Iterator[Finding]:
    """Name what the real host restricts and our browser does not. `is_public` marks a deployed server."""
    page = view.page
    loads = [load for load in page_loads(page) if view.policy.allows(load.sort, load.url)]
    yield from _popups(page, host)
    yield from _insecure_origins(view, loads, is_public)
    yield from _unreliable_features(loads, host)
    if not host.has_storage:
        uses = page.code(r"localStorage|sessionStorage|indexedDB")
        evidence = [script.evidence(node.parent or node) for script, node in uses if not script.is_bundle]
        if evidence:
            yield make_finding("storage-blocked", evidence)


def _insecure_origins(view: View, loads: list[Load], is_public: bool) -> Iterator[Finding]:
    """A host's sandbox is a public HTTPS page, but ours is on loopback, where both of these work."""
    declared = (shared_origin(source) for sources in view.policy.declared.values() for source in sources)
    for origin in dict.fromkeys(filter(None, declared)):
        using = [load for load in loads if shared_origin(load.url) == origin]
        if not using and origin.encode() not in view.html:
            continue
        evidence = [load.evidence for load in using] or [
            Evidence.in_our_words(f"It names {origin}", view.uri)
        ]
        severity: Severity = "error" if any(load.sort in _ESSENTIAL for load in using) else "warning"
        if _is_local(origin):
            finding = make_finding(
                "asset-unreachable",
                evidence,
                detail=f"A host's sandbox is on a public origin, from which {origin} is out of reach.",
                fix="Use a production build, and serve its files and its API from a public https:// origin.",
                severity=severity if is_public else "note",
            )
            yield replace(finding, title="The widget loads from a loopback address")
        elif origin.startswith(("http:", "ws:")):
            finding = make_finding(
                "asset-unreachable",
                evidence,
                detail=f"A host's sandbox is served over HTTPS, where {origin} is mixed content.",
                fix="Use https:// or wss://, in the page and in _meta.ui.csp.",
                severity=severity,
            )
            yield replace(finding, title="The widget loads from an origin without TLS")


def _is_local(origin: str) -> bool:
    with suppress(ValueError):
        return is_loopback(origin)
    return False


def _unreliable_features(loads: list[Load], host: Host) -> Iterator[Finding]:
    """What the view declares correctly, but some builds of the host refuse all the same."""
    frames = [load.evidence for load in loads if load.sort == "frame"]
    if frames and host.restricts_frames:
        detail = "The probe cannot tell whether it allows this one."
        finding = make_finding("frame-domain-refused", frames, detail=detail, severity="note")
        yield replace(finding, title=f"{host.name} may refuse a site that the widget embeds")
    bases = [load.evidence for load in loads if load.sort == "base"]
    if bases and host.base_uri_caveat:
        fix = "Remove the <base> element, and write absolute URLs."
        finding = make_finding("csp-blocked", bases, detail=host.base_uri_caveat, fix=fix, severity="warning")
        yield replace(finding, title=f"{host.name} may ignore baseUriDomains")
    fetches = [load.evidence for load in loads if load.sort == "connect" and load.is_embedded]
    if fetches and host.embedded_fetch_caveat:
        fix = "Decode the data in the script instead of fetching it."
        detail = host.embedded_fetch_caveat
        finding = make_finding("csp-blocked", fetches, detail=detail, fix=fix, severity="note")
        yield replace(finding, title=f"{host.name} may block a fetch of a data: or blob: URL")


def _popups(page: Document, host: Host) -> Iterator[Finding]:
    evidence = [
        page.evidence(link, f'<{link.tag} target="_blank" href="{link.get("href")}">')
        for link in page.tagged("a", "area", "base")
        if link.get("target").lower() == "_blank"
    ]
    for script in page.scripts:
        if not script.is_bundle:
            calls = [*script.code(r"window\.open\s*\("), *script.find(r"target\s*[=:]\s*\\?[\"']?_blank")]
            evidence += [script.evidence(node) for node in calls]
    if evidence and not _asks_host_to_open(page, host):
        yield make_finding("popup-blocked", evidence)


def _asks_host_to_open(page: Document, host: Host) -> bool:
    if page.has_external_code or (host.openai_bridge and page.mentions("openExternal")):
        return True
    # A bundled SDK always holds the method's name, so there only a call counts.
    return any(page.code(r"\.(?:send)?[oO]penLink\s*(?:\?\.)?\(|\.openLink\.bind")) or any(
        not script.is_bundle or not any(script.code(r"openLink\b"))
        for script, _ in page.literals("ui/open-link")
    )
