"""Mark the findings that their server has since got past."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from ..core.events import RESOURCE_RESULT, SERVER_READY, TOOL_RESULT, Event, server_key
from ..core.findings import Finding
from ..core.stages import STAGES
from .attempts import Attempt


def mark_not_seen_since(
    findings: Sequence[Finding], attempts: Sequence[Attempt], events: Sequence[Event]
) -> None:
    by_fault: defaultdict[tuple[str, str], list[Finding]] = defaultdict(list)
    for finding in findings:
        if finding.server and finding.time:
            by_fault[server_key(finding.server), finding.cause].append(finding)
    for (server, _), repeats in by_fault.items():
        if since := _first_clean_pass(repeats[-1], server, attempts, events):
            for finding in repeats:
                finding.not_seen_since = since


def _first_clean_pass(
    latest: Finding, server: str, attempts: Sequence[Attempt], events: Sequence[Event]
) -> datetime | None:
    after = max(item.time.timestamp() for item in latest.evidence if item.time)
    since = None
    if latest.stage == "server":
        # A server that prints to stdout replies all the same, so only a clean start shows that mended.
        replies = (SERVER_READY, TOOL_RESULT, RESOURCE_RESULT)
        proofs, wait = ((SERVER_READY,), 60) if latest.cause == "stdout-not-json" else (replies, 0)
        for event in reversed(events):
            if event.seconds <= after + wait:
                break
            if event.kind in proofs and server_key(event.server) == server:
                since = event.time or since
        return since
    for attempt in reversed(attempts):
        if attempt.events[0].seconds <= after:
            break
        if server_key(attempt.server) == server and _gets_past(attempt, latest):
            since = attempt.time or since
    return since


def _gets_past(attempt: Attempt, finding: Finding) -> bool:
    stages = attempt.stages
    if STAGES.index(finding.stage) >= STAGES.index("mount"):  # logs see no further than the mount
        return attempt.verdict == "mounted"
    # A view of the wrong type or size is read without an error, so only a later stage shows those mended.
    shown_by_reply = finding.cause in ("call-failed", "resource-read-failed")
    later = STAGES[STAGES.index(finding.stage if shown_by_reply else "domain") :]
    return stages[finding.stage] != "failed" and any(stages[stage] == "passed" for stage in later)
