"""From the events that show a cause to a finding, with as exact a fix as their fields allow."""

from collections.abc import Sequence
from functools import lru_cache
from typing import cast

from ..core.events import Event
from ..core.findings import SEVERITIES, Finding, Severity, causes, make_finding
from ..core.sharing import shared_fields
from .attempts import Attempt
from .csp import Blocked, csp_fix, describe_blocked
from .domain import check_domain, domain_fix, expected_domain

_DETAILS = {
    "command": "The command {!r} was not found.",
    "uri": "The view is {}.",
    "mime": "The view has the MIME type {!r}.",
    "characters": "The result has {} characters.",
    "code": "The reply has the error code {}.",
    "isError": "The result is marked isError.",
}
_check_domain = lru_cache(maxsize=256)(check_domain)  # the search for a near miss takes milliseconds


def blocked_by(event: Event) -> Blocked:
    fields = event.fields
    return Blocked.from_violation(
        fields.get("url", ""), fields.get("action", ""), fields.get("directive", "")
    )


def explain(cause: str, events: Sequence[Event], attempt: Attempt | None = None) -> Finding:
    """One finding for `events`, which all show `cause`."""
    first = events[0]
    fields = {key: value for event in reversed(events) for key, value in event.fields.items()}
    safe = {key: value for event in reversed(events) for key, value in shared_fields(event).items()}
    severities = {cast("Severity", event.severity or causes()[cause].severity) for event in events}
    finding = make_finding(
        cause,
        events,
        severity=min(severities, key=SEVERITIES.index),
        detail=" ".join(text.format(safe[key]) for key, text in _DETAILS.items() if key in safe),
        server=(attempt and attempt.server) or first.server,
        tool=(attempt and attempt.tool) or first.tool,
    )
    if cause == "csp-blocked" and "url" in fields:
        blocked = [blocked_by(event) for event in events]
        finding.severity = min((each.severity for each in blocked), key=SEVERITIES.index)
        finding.detail, finding.fix = describe_blocked(blocked), csp_fix(blocked)
    elif finding.stage == "domain":
        # In a console each line is a record, so the URL may stand in a neighbour.
        neighbours = (event for event in (attempt.events if attempt else ()) if event.kind == first.kind)
        if url := fields.get("url") or next((e.fields["url"] for e in neighbours if "url" in e.fields), None):
            finding.expected_domain = expected_domain(url)
            if cause != "domain-on-local":
                finding.fix = domain_fix(url)
                finding.detail = _check_domain(url, fields.get("declared")).explain()
    return finding
