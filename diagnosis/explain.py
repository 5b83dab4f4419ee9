"""From the events that show a cause to a finding, with as exact a fix as their fields allow."""

from collections.abc import Sequence
from functools import lru_cache
from typing import cast

from ..core.events import CSP_VIOLATION, DOMAIN_FAILURE, Event
from ..core.findings import SEVERITIES, Finding, Severity, causes, make_finding
from ..core.sharing import shared_fields
from .attempts import Attempt
from .csp import Blocked, csp_fix, describe_blocked
from .domain import check_domain, domain_fix, is_hashable

_DETAILS = {
    "command": "The command is {!r}.",
    "uri": "The view is {}.",
    "mime": "The view has the MIME type {!r}.",
    "characters": "The result has {} characters.",
    "code": "The reply has the error code {}.",
    "isError": "The result is marked isError.",
}
_check_domain = lru_cache(maxsize=256)(check_domain)  # the search for a near miss takes milliseconds


def explain(cause: str, events: Sequence[Event], attempt: Attempt | None = None) -> Finding:
    """Return one finding for `events`, which all show `cause`."""
    first = events[0]
    finding = make_finding(
        cause,
        events,
        severity=_gravest([cast("Severity", event.severity or causes()[cause].severity) for event in events]),
        detail=_detail(events),
        server=(attempt and attempt.server) or first.server,
        tool=(attempt and attempt.tool) or first.tool,
    )
    finding.witness = first.witness
    _add_variant(finding, events)
    if first.kind == CSP_VIOLATION:
        _add_blocked_origins(finding, events)
    elif first.kind == DOMAIN_FAILURE:
        # In a console each line is a record, so the URL may stand in a neighbour.
        _add_expected_domain(finding, [*events, *(attempt.events if attempt else ())])
    return finding


def blocked_by(event: Event) -> Blocked:
    """Return what a CSP violation blocked."""
    fields = event.fields
    return Blocked.from_violation(
        fields.get("url", ""), fields.get("action", ""), fields.get("directive", "")
    )


def _gravest(severities: list[Severity]) -> Severity:
    return min(severities, key=SEVERITIES.index)


def _detail(events: Sequence[Event]) -> str:
    safe = {}
    for event in reversed(events):
        if event.fields:
            safe.update(shared_fields(event))
    return " ".join(text.format(safe[key]) for key, text in _DETAILS.items() if key in safe)


def _add_variant(finding: Finding, events: Sequence[Event]) -> None:
    for variant in causes()[finding.cause].variants:
        for event in events:
            facts = {**event.fields, "signature": event.signature}
            if all(facts.get(key) == value for key, value in variant.when.items()):
                finding.detail, finding.fix = variant.detail, variant.fix
                return


def _add_blocked_origins(finding: Finding, violations: Sequence[Event]) -> None:
    if blocked := [blocked_by(event) for event in violations if "url" in event.fields]:
        finding.severity = _gravest([each.severity for each in blocked])
        finding.detail = describe_blocked(blocked)
        finding.fix = csp_fix(blocked)


def _add_expected_domain(finding: Finding, events: Sequence[Event]) -> None:
    fields: dict[str, str] = {}
    for event in reversed(events):
        if event.kind == DOMAIN_FAILURE:
            fields.update(event.fields)
    url = fields.get("url")
    if not url:
        return
    if not is_hashable(url):
        finding.detail = "The log has bytes in the URL that did not decode, so its hash cannot be given."
        return
    check = _check_domain(url, fields.get("declared"))
    finding.expected_domain = check.expected_domain
    if causes()[finding.cause].fixed_by_hash:
        finding.fix = domain_fix(url)
        finding.detail = check.explain()
        finding.private = check.private()
