"""Can the host reach the server, and use its replies?"""

from collections.abc import Iterator
from typing import Final

from ...core.findings import Finding
from ...parsers.replies import CALL, LIST_RESOURCES, READ
from ..facts import How, ServerFacts, WireFault
from ..hosts.profiles import Host
from .finding import make_finding, said
from .logged import variant_for

_UNUSABLE: Final = "server-reply-invalid"
_CAUSES: Final[dict[How, tuple[str, ...]]] = {
    "not-started": ("server-start-failed",),
    "no-connection": ("server-unreachable",),
    "old-transport": ("server-unreachable", "old-transport"),
    "host-refused": ("server-unreachable", "host-refused"),
    "unauthorised": ("auth-required",),
    "forbidden": ("auth-required", "forbidden"),
    "exited": ("server-crashed",),
    "timed-out": ("server-timeout",),
    "oversized": (_UNUSABLE,),
    "error-reply": (_UNUSABLE,),
    "invalid": (_UNUSABLE,),
    "invalid-structure": ("structured-content-invalid",),
    "null-field": (_UNUSABLE, "null-field"),
    "endless-list": ("server-list-endless",),
    "stdout-junk": ("stdout-not-json",),
    "refused-initialize": (_UNUSABLE, "refuses-initialize"),
    "no-preflight": ("cors-missing",),
    "unknown-session-400": ("session-expiry-status",),
    "second-copy-exited": ("second-copy-failed", "exits"),
    "exited-on-discover": ("second-copy-failed", "discover"),
    "refused-ping": (_UNUSABLE, "refuses-ping"),
    "era-fails": ("protocol-era-fails",),
    "era-refused": ("protocol-era-fails", "refuses-initialize"),
    "old-view-gone": ("view-uri-dropped",),
}
"""The cause and the variant for each way to fail."""
_EXACTER: Final[dict[tuple[How, str], str]] = {
    ("oversized", READ): "view-too-large",
    ("oversized", CALL): "result-too-large",
    ("error-reply", READ): "resource-read-failed",
    ("error-reply", CALL): "call-failed",
    ("invalid", READ): "resource-read-failed",
    ("invalid", CALL): "result-invalid",
    ("null-field", READ): "resource-read-failed",
    ("null-field", CALL): "result-invalid",
}


def wire_faults(facts: ServerFacts, host: Host) -> Iterator[Finding]:
    """Name the cause of each thing that went wrong on the way."""
    for fault in facts.faults:
        cause, *variants = _CAUSES[fault.how]
        cause = _EXACTER.get((fault.how, fault.method), cause)
        limit = host.seconds_for(fault.method)
        variants.insert(0, _circumstance(cause, fault, facts, limit))
        if cause == "server-crashed":
            variants.append(variant_for(cause, fault.evidence))
        yield make_finding(cause, fault.evidence, *variants, tool=fault.tool, host=host.name, seconds=limit)


def _circumstance(cause: str, fault: WireFault, facts: ServerFacts, limit: int) -> str:
    if fault.how == "timed-out":
        return "own-limit" if facts.timeout and facts.timeout < limit else "hosts-limit"
    if cause == "call-failed":
        return "in-probe"
    if cause == "auth-required" and facts.sent_headers:
        return "with-headers"
    if fault.how in ("not-started", "exited") and fault.method == "initialize" and facts.started_as_claude:
        return "started-as-claude"
    if fault.how == "refused-initialize" and not facts.is_configured:
        return "may-be-remote"
    if fault.method == LIST_RESOURCES and not fault.is_fatal:
        return "optional-list"
    return ""


def transport(facts: ServerFacts, host: Host) -> Iterator[Finding]:
    """Say what this host needs of any server that has answered."""
    if not facts.address:
        return
    for cause in host.notes:
        yield make_finding(cause, said(f"The host is {host.name}", facts.address))
    if not (facts.dialled_url or facts.connector_url or host.starts_commands):
        weight = "widget-only" if facts.is_for_the_widget else ""
        yield make_finding("transport-unsupported", said("It speaks stdio", facts.address), weight)
