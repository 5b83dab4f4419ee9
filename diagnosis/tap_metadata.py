"""The tap's findings about what the server offers, and whether the host took it: links, views and caches."""

from bisect import bisect_left
from collections.abc import Iterator

from msgspec.structs import replace

from ..core.events import Event, Evidence
from ..core.findings import Finding, make_finding
from ..core.sharing import shared_name, shared_view_uri
from ..parsers import tap_format as lines
from ..parsers.tap_format import PATIENCE_SECONDS, READ, View
from .domain import is_well_formed
from .hosts import host_named
from .metadata import (
    conditional_link_findings,
    domain_findings,
    hashed_url,
    link_findings,
    mime_findings,
    valid_links,
    view_links,
)
from .tap_join import Call, Page, Recording

_NEAR_READS = 10
_SOME_LINKED_TOOL = {"name": "", "_meta": {"ui": {"resourceUri": "ui://view"}}}
_MOUNTED_ANYWAY = "This host mounted the view anyway, but Claude is known to refuse it."


def cited(findings: list[Finding], event: Event) -> list[Finding]:
    """Add the tap's line to each finding's evidence, which gives it a time and a server."""
    for finding in findings:
        finding.evidence = [*finding.evidence, event]
        finding.time, finding.server = event.time, event.server
    return findings


# ---- Views


def read_for(call: Call, recording: Recording) -> tuple[Event, lines.Reply] | None:
    """Return the host's read of the call's view: the nearest, as it may be cached from an earlier call."""
    uri = call.pages[0].report.uri if call.pages else call.uri
    reads, end = recording.reads.get(uri or "", []), _deadline(call, recording)
    at = bisect_left(reads, call.event.seconds, key=lambda read: read[0].seconds)
    near = [
        (event, line)
        for event, line in reads[max(0, at - _NEAR_READS) : at + _NEAR_READS]
        if event.seconds <= end and _is_same_session(line, call, recording)
    ]
    return min(near, key=lambda read: abs(read[0].seconds - call.event.seconds), default=None)


def _deadline(call: Call, recording: Recording) -> float:
    return min(call.ended + PATIENCE_SECONDS, recording.stopped.get(call.request.tap, float("inf")))


def _is_same_session(line: lines.Line, call: Call, recording: Recording) -> bool:
    """Claude runs two copies of a server, and may read through the one and call through the other."""
    was_running = recording.stopped.get(line.tap, float("inf")) >= call.event.seconds
    return line.tap == call.request.tap or (line.server == call.request.server and was_running)


def read_findings(event: Event, reply: lines.Reply, *, mounted: bool) -> list[Finding]:
    """Judge the host's read of a linked view. An error reply is explained with the rest of the traffic."""
    if reply.view:
        return cited(view_findings(reply.view, mounted=mounted), event)
    if reply.failed or mounted:
        return []
    return cited([make_finding("resource-read-failed", [], detail="The result holds no HTML page.")], event)


def view_findings(view: View, *, mounted: bool) -> list[Finding]:
    """Judge a view's MIME type and `ui.domain` by Claude's rules."""
    findings = mime_findings(view.uri, view.mime_type, host_named("claude")) + _domain_findings(view)
    for finding in findings if mounted else ():
        finding.severity, finding.detail = "warning", f"{finding.detail} {_MOUNTED_ANYWAY}".lstrip()
    return findings


def _domain_findings(view: View) -> list[Finding]:
    declared = view.ui.get("domain")
    is_public = bool(hashed_url(None, view.url))
    if not declared or (is_public and declared == view.expected_domain):
        return []
    findings = domain_findings(
        view.uri, str(declared), host_named("claude"), connector_url=None, dialled_url=view.url
    )
    if not is_public:
        return [replace(finding, detail="") for finding in findings]  # it names an option of the probe
    if findings and findings[0].expected_domain == view.expected_domain:
        return findings
    # The probe's rule saw the URL without its query, which the tap does not record.
    cause = "domain-mismatch" if is_well_formed(str(declared)) else "domain-format"
    detail = "The connector's URL has a query, which is part of what is hashed."
    evidence = findings[0].evidence if findings else []
    return [make_finding(cause, evidence, detail=detail, expected_domain=view.expected_domain)]


def stale_findings(page: Page, experiments: tuple[str, ...]) -> list[Finding]:
    """Compare a running page with what the server and the tap would serve now."""
    report, now = page.report, page.comparison
    if now and not now.varies and now.view.page_hash != report.page_hash:
        text = f"The running page has the hash {report.page_hash}, and the server's is {now.view.page_hash}"
    elif set(report.experiments) != set(experiments):
        then = ", ".join(report.experiments) or "no experiment"
        since = ", ".join(experiments) or "none"
        text = f"The running page was served under {then}, and the tap now runs {since}"
    else:
        return []
    return [make_finding("view-stale", [Evidence.in_our_words(text, report.uri)])]


def never_read_findings(call: Call, recording: Recording) -> list[Finding]:
    """Name a view that the host should have read by now. The caller has found no reply and no page."""
    request, reply, end = call.request, call.reply, _deadline(call, recording)
    has_result = reply and not reply.failed and "isError" not in reply.keys and reply.keys
    if not (call.uri and has_result) or request.view_was_read or recording.last_seconds < end:
        return []
    asked = recording.of_type(lines.Request, call.event.seconds - PATIENCE_SECONDS, end)
    if any(
        line.method == READ and line.uri == call.uri and _is_same_session(line, call, recording)
        for _, line in asked
    ):
        return []
    client = request.client
    who = f"The client {shared_name(client.name)}" if client and client.name else "The client"
    if client:
        advertised = f"{who} {'advertised' if client.supports_apps else 'did not advertise'} MCP Apps"
    else:
        advertised = "The client connected before the tap did, so whether it advertised MCP Apps is unknown"
    listed = "listed the tools" if request.host_listed_tools else "did not list the tools"
    detail = (
        f"{advertised}, and it {listed}. It may hold a copy of {shared_view_uri(call.uri)} "
        "from before the tap, which has no beacon."
    )
    return cited([make_finding("view-never-read", [], detail=detail)], call.event)


# ---- Links


def call_link_findings(call: Call, recording: Recording) -> list[Finding]:
    """Judge the link of a called tool for which no page has reported."""
    host, listing, client = host_named("claude"), call.listing, call.request.client
    if not listing or "name" not in listing or call.uri:
        return []
    if call.server_has_views:  # so this may be an ordinary tool, and only a broken link counts
        findings = link_findings([listing, _SOME_LINKED_TOOL], host)
    else:
        findings = link_findings([listing], host, [listing["name"]])
    if findings and client and not client.supports_apps and not view_links([listing], host):
        findings[0].detail = f"{findings[0].detail} The client did not advertise MCP Apps.".lstrip()
        for _, other in recording.of_type(lines.Tools):
            link = valid_links(_named(other), host).get(listing["name"])
            if link and other.server == call.request.server and other.client and other.client.supports_apps:
                findings += conditional_link_findings({listing["name"]: link}, [listing], host)
                break
    return cited(findings, call.event)


def findings_without_call(recording: Recording) -> Iterator[Finding]:
    """Judge each server's last tool list and the views read since, as a fault there may prevent any call."""
    host = host_named("claude")
    lists = list(recording.of_type(lines.Tools))
    # A server may list no views to a client that does not know them, such as Claude's second copy.
    lists.sort(key=lambda each: bool(each[1].client and each[1].client.supports_apps))
    for event, line in {line.server: (event, line) for event, line in lists}.values():
        yield from cited(link_findings(_named(line), host), event)
        uris = {uri.partition("?")[0] for uri in valid_links(_named(line), host).values()}
        reads = recording.of_type(lines.Reply, event.seconds)
        latest = {reply.uri: (read, reply) for read, reply in reads if reply.server == line.server}
        mounted = {page.report.uri for page in recording.pages}
        for uri in sorted(uris.intersection(latest) - mounted):
            yield from read_findings(*latest[uri], mounted=False)


def _named(line: lines.Tools) -> list[lines.Json]:
    return [tool for tool in line.tools if isinstance(tool.get("name"), str)]
