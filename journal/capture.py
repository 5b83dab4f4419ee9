"""Copy what the logs show into the journal, redacted, so that the record outlives the logs."""

from collections.abc import Sequence
from datetime import tzinfo

from ..core.events import Evidence
from ..core.findings import Finding, first_broken_first
from ..core.secrets import redact
from ..core.sharing import shared_finding, shared_name, shared_text
from ..diagnosis.diagnose import Diagnosis
from .entries import AttemptSummary, Capture, Excerpt

MAX_EVENTS = 2000
MAX_FINDINGS = 100


def excerpt(item: Evidence, zone: tzinfo | None = None) -> Excerpt:
    """Of an event or of a raw record. With `zone`, UTC and local logs show the same clock."""
    return Excerpt(
        text=shared_text(item),
        file=redact(item.file_name),
        line=item.line,
        time=item.time.astimezone(zone) if item.time and zone else item.time,
        kind=getattr(item, "kind", "record"),
        server=shared_name(getattr(item, "server", None)),
        tool=shared_name(getattr(item, "tool", None)),
    )


def capture_records(items: Sequence[Evidence], zone: tzinfo | None = None) -> Capture:
    kept = items[-MAX_EVENTS:]
    return Capture(events=[excerpt(item, zone) for item in kept], omitted=len(items) - len(kept))


def capture(diagnosis: Diagnosis, zone: tzinfo) -> Capture:
    result = capture_records(diagnosis.events, zone)
    result.attempts = [
        AttemptSummary(
            time=attempt.time and attempt.time.astimezone(zone),
            name=redact(attempt.name),
            verdict=attempt.verdict,
            stages=attempt.stages,
            awaiting_approval=attempt.awaiting_approval,
            note=redact(attempt.join_note()) if attempt.rival else "",
        )
        for attempt in (diagnosis.widget_attempts() or diagnosis.live_attempts())[-MAX_EVENTS:]
    ]
    result.findings = [
        shared_finding(each) for each in first_broken_first(_latest_of_each(diagnosis.findings))
    ]
    return result


def _latest_of_each(findings: Sequence[Finding]) -> list[Finding]:
    distinct = {(each.cause, each.severity, each.server, each.fix): each for each in findings}
    return list(distinct.values())[-MAX_FINDINGS:]
