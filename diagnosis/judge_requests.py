"""The judge's part for what a widget asked for and did not get, from the network or from its host."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterator
from typing import Final

from msgspec import Struct

from ..core.events import Evidence
from ..core.findings import Finding, Severity, make_finding
from ..core.sharing import shared_method, shared_name, shared_origin, shared_view_uri
from ..core.text import one_line
from .csp import Load, blocked_findings, load_evidence, load_kind, origin_of, worst_severity
from .trace import FailedRequest, LoadFailure, RequestOutcome, WidgetTrace

# Libraries try these and fall back. One that does not fall back throws, which is reported.
_HARMLESS: Final = ("eval", "wasm-eval")
_CODE_AND_DATA: Final = frozenset({"script", "connect", "frame"})
_PICTURES: Final = frozenset({"image", "media"})

_OWN_POLICY = "The view's declaration allows this, so the page's own <meta> policy or a redirect blocks it."
_OWN_POLICY_FIX = "Remove the page's Content-Security-Policy <meta> tag, and declare where each URL ends up."
# The detail and the fix for each way in which an allowed load fails. None is the cause's own fix.
_LOAD_WORDS: Final[dict[LoadFailure, tuple[str, str | None]]] = {
    "status": ("", "Correct the URL, or the server that answers it."),
    "network": ("", "Correct the URL, or start the server that should answer it."),
    "cors": ("", None),
    "offline": (
        "This computer seems to be offline, which is not the server's fault.",
        "Run the probe again with a network. If you have one, check the spelling of the host name.",
    ),
}


class Setback(Struct):
    """A finding about something that the widget did not get, with the kinds of load that it covers."""

    finding: Finding
    kinds: set[str]

    @property
    def stops_scripts(self) -> bool:
        """Whether code or data is missing, so that exceptions and an empty picture may follow from it."""
        return bool(self.kinds & _CODE_AND_DATA)

    @property
    def spoils_picture(self) -> bool:
        """Whether the missing part may be all that the widget had to show."""
        return bool(self.kinds & (_CODE_AND_DATA | _PICTURES))


def setbacks(trace: WidgetTrace) -> list[Setback]:
    """Return a setback for each way in which the widget's loads and requests failed."""
    return [*_violations(trace), *_failed_loads(trace), *_failed_requests(trace)]


def _violations(trace: WidgetTrace) -> Iterator[Setback]:
    relative, own_policy, remote, embedded = list[Load](), list[Load](), list[Load](), list[Load]()
    for violation in trace.violations:
        url = f"{violation.url}:" if violation.url in ("data", "blob") else violation.url
        directive = violation.directive if re.fullmatch(r"[a-z-]{1,20}", violation.directive) else "A policy"
        load = _load(trace, load_kind(directive), url, f"{directive} blocked")
        if origin_of(url) == trace.origin:
            relative.append(load)
        elif url == "inline" or violation.is_declared:
            own_policy.append(load)
        elif load.is_embedded:
            embedded.append(load)
        elif url not in _HARMLESS and shared_origin(url):
            remote.append(load)
    for loads in (remote, embedded):
        found = blocked_findings(loads, exact_policy=trace.exact_policy, ignores_base=trace.ignores_base)
        yield from (Setback(finding, {load.sort for load in loads}) for finding in found)
    if own_policy:
        yield _setback("csp-blocked", own_policy, _OWN_POLICY, _OWN_POLICY_FIX)
    if relative:
        yield _setback("asset-unreachable", relative)


def _failed_loads(trace: WidgetTrace) -> Iterator[Setback]:
    blocked = {violation.url for violation in trace.violations}
    relative: list[Load] = []
    groups: dict[tuple[str, LoadFailure], list[Load]] = defaultdict(list)
    for each in trace.failed_loads:
        if each.url in blocked:
            continue
        load = _load(trace, each.kind, each.url, f"{each.reason or 'A failure'} for")
        if origin_of(each.url) == trace.origin:
            relative.append(load)
        elif each.failure == "cors":
            groups["cors-blocked", each.failure].append(load)
        elif each.kind == "connect" and each.failure in ("status", "network"):
            groups["widget-request-failed", each.failure].append(load)
        else:
            groups["asset-unreachable", each.failure].append(load)
    if relative:
        yield _setback("asset-unreachable", relative)
    for (cause, failure), loads in groups.items():
        yield _setback(cause, loads, *_LOAD_WORDS[failure], severity="note" if failure == "offline" else None)


def _setback(
    cause: str, loads: list[Load], detail: str = "", fix: str | None = None, severity: Severity | None = None
) -> Setback:
    severity = severity or worst_severity(loads)
    finding = make_finding(cause, load_evidence(loads), detail=detail, fix=fix, severity=severity)
    return Setback(finding, {load.sort for load in loads})


def _load(trace: WidgetTrace, kind: str, url: str, lead: str) -> Load:
    """Others get only the origin, since a path or a query may have been built from the result."""
    if trace.origin and origin_of(url) == trace.origin:
        shown, shared = url.removeprefix(trace.origin), "a relative URL"
    else:
        shown, shared = url, shared_origin(url) or "a URL"
    text = f"{lead} {one_line(shown).removesuffix('/')}"
    return Load(kind, url, Evidence(text=text, shared=f"{lead} {shared}", file=trace.uri))


def _failed_requests(trace: WidgetTrace) -> Iterator[Setback]:
    groups: dict[RequestOutcome, list[FailedRequest]] = defaultdict(list)
    for request in dict.fromkeys(trace.failed_requests):
        groups[request.outcome].append(request)
    for outcome, requests in groups.items():
        evidence = [_request_evidence(request, trace.uri) for request in requests]
        yield Setback(_request_finding(outcome, requests, evidence), {"connect"})


def _request_finding(
    outcome: RequestOutcome, requests: list[FailedRequest], evidence: list[Evidence]
) -> Finding:
    names = [shared_name(request.target) or "" for request in requests]
    match outcome:
        case "failed":
            return make_finding("widget-request-failed", evidence, severity="warning")
        case "refused":
            flags = " ".join(f"--allow-tool {shlex.quote(name)}" for name in names)
            fix = f"Mark the tool with readOnlyHint if it only reads. To call it anyway, add:\n{flags}"
            return make_finding("widget-call-refused", evidence, fix=fix)
        case "unlisted":
            nearest = ", ".join(shared_name(each.nearest) or "" for each in requests if each.nearest)
            detail = "The server lists no such tool." + (
                f" The nearest name is {nearest}." if nearest else ""
            )
            fix = "Correct the name in the widget, or register the tool on the server."
            return make_finding("widget-tool-unknown", evidence, detail=detail, fix=fix)
        case "not-for-apps":
            detail = f"The visibility of {', '.join(names)} lacks app, so a host must refuse the call."
            fix = 'Let the widget call the tool:\n"_meta": {"ui": {"visibility": ["model", "app"]}}'
            return make_finding("widget-tool-unknown", evidence, detail=detail, fix=fix)
        case "unsupported":
            detail = "This host does not offer that method. Another may."
            fix = "Check hostCapabilities before the request, and draw without it where it is missing."
            return make_finding("widget-request-failed", evidence, detail=detail, fix=fix, severity="note")


def _request_evidence(request: FailedRequest, uri: str) -> Evidence:
    if request.method != "tools/call":
        target = shared_view_uri(request.target)
    elif request.outcome != "unlisted" or re.fullmatch(r"[\w.-]{1,64}", request.target):
        target = shared_name(request.target)
    else:
        target = None  # not a tool's name, so it may be anything
    text = one_line(f"{request.method} {request.target}")
    if request.message:
        text += f": {one_line(request.message, 600)}"
    shared = f"{shared_method(request.method) or 'A request'} {target or ''}".rstrip()
    return Evidence(text=text, shared=shared, file=uri)
