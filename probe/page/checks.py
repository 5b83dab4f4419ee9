"""The findings that a view's HTML gives by itself, for one host."""

from collections.abc import Iterator

from msgspec.structs import replace

from ...core.findings import Finding, make_finding
from ...diagnosis.hosts import Host
from ..blocked import Load, asset_findings, csp_findings
from ..report import ReportBuilder
from ..views import View
from .document import Document, attribute
from .handshake import HandshakeInCode, uses_openai
from .loads import SANDBOX, page_loads


def check_by_reading(builder: ReportBuilder, views: list[View], whose: str = "") -> None:
    """Judge the loads and the handshake of the views that no browser runs."""
    host = builder.host
    findings = [finding for view in views for finding in load_findings(view, host)]
    builder.check(f"{whose}csp", "compared with the URLs in the HTML", findings)
    readings = [handshake_for(view, host) for view in views]
    detail = next((each.doubt for each in readings if each.doubt), readings[0].summary)
    if host.sandbox:
        detail += "; to settle it, use --render"
    findings = [finding for each in readings for finding in each.findings]
    builder.check(f"{whose}handshake", detail, findings, settled=False)


def handshake_for(view: View, host: Host) -> HandshakeInCode:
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
    relative: list[Load] = []
    blocked: list[Load] = []
    for load in page_loads(view.page):
        if load.url.startswith(SANDBOX):
            relative += [load] if load.sort != "base" else []
        elif not view.policy.allows(load.sort, load.url):
            blocked.append(load)
    return [*csp_findings(blocked, host), *asset_findings(relative)]


def sandbox_findings(view: View, host: Host) -> Iterator[Finding]:
    """What a run in the browser does not reveal: it clicks nothing, and is not the real host."""
    page = view.page
    yield from _popups(page, host)
    if host.restricts_frames:
        frames = (
            [load for load in page_loads(page) if load.sort == "frame"] if any(page.tagged("iframe")) else []
        )
        if declared := [load.evidence for load in frames if view.policy.allows("frame", load.url)]:
            detail = "The probe cannot tell whether it allows this one."
            finding = make_finding("frame-domain-refused", declared, detail=detail, severity="note")
            yield replace(finding, title=f"{host.name} may refuse a site that the widget embeds")
    if not host.has_storage:
        uses = page.code(r"localStorage|sessionStorage|indexedDB")
        if evidence := [
            script.evidence(node.parent or node) for script, node in uses if not script.is_bundle
        ]:
            yield make_finding("storage-blocked", evidence)


def _popups(page: Document, host: Host) -> Iterator[Finding]:
    evidence = [
        page.evidence(link, f'<{link.tag} target="_blank" href="{attribute(link, "href")}">')
        for link in page.tagged("a", "area", "base")
        if attribute(link, "target").lower() == "_blank"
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
