"""Find the findings that their server has since got past."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from itertools import islice

from ...core.events import EVENT_KINDS, SERVER_READY, SERVER_START, Event, by_time
from ...core.findings import Finding, causes
from ...core.stages import STAGES
from ...core.witnesses import WITNESSES
from ..attempts import Attempt
from ..names import ServerNames
from ..windows import HANDSHAKE_LIMIT

_REPLIES = frozenset(name for name, kind in EVENT_KINDS.items() if "server" in kind.passes)


def not_seen_since(
    findings: Sequence[Finding], attempts: Sequence[Attempt], events: Sequence[Event], names: ServerNames
) -> dict[int, datetime]:
    """Return, by each finding's `id()`, when its server got past the last of its repeats."""
    cleared: dict[int, datetime] = {}
    by_fault: defaultdict[tuple[str | None, str, str], list[Finding]] = defaultdict(list)
    for finding in findings:
        if finding.server and finding.time:
            by_fault[names.resolve(finding.server), finding.cause, finding.stage].append(finding)
    for repeats in by_fault.values():
        latest = repeats[-1]
        after = max(item.time.timestamp() for item in latest.evidence if item.time)
        if latest.stage == "server":
            since = _first_sign_of_life(latest, after, events, names)
        else:
            since = _first_clean_attempt(latest, after, attempts, names)
        if since:
            cleared |= dict.fromkeys(map(id, repeats), since)
    return cleared


def _first_sign_of_life(
    finding: Finding, after: float, events: Sequence[Event], names: ServerNames
) -> datetime | None:
    cause, proofs = causes()[finding.cause], _REPLIES
    if cause.cleared_by == "clean-start":  # with this fault, it replies all the same
        proofs, after = frozenset({SERVER_READY}), after + HANDSHAKE_LIMIT
    # Until the next start, a reply to the handshake or to the request that timed out has only come too late.
    may_be_late = cause.effect == "timed-out"
    given_up = {item.request_id for item in finding.evidence if isinstance(item, Event)} - {None}
    for event in islice(events, bisect_right(events, after, key=by_time), None):
        if event.kind == SERVER_START and names.same(event.server, finding.server):
            may_be_late = False
        elif event.kind in proofs and names.same(event.server, finding.server):
            is_late = may_be_late and (event.kind == SERVER_READY or event.request_id in given_up)
            if not is_late:
                return event.time
    return None


def _first_clean_attempt(
    finding: Finding, after: float, attempts: Sequence[Attempt], names: ServerNames
) -> datetime | None:
    start = bisect_right(attempts, after, key=Attempt.began)
    for attempt in attempts[start:]:
        if names.same(attempt.server, finding.server) and gets_past(attempt, finding):
            return attempt.time
    return None


def gets_past(attempt: Attempt, finding: Finding) -> bool:
    """Only the witness that saw a fault can say that it is gone, and never under an experiment."""
    witness = finding.witness or "logs"
    stages = attempt.ladders.get(witness)
    if stages is None or attempt.experiments:
        return False
    # Beyond what a witness sees, its last stage without an error must do.
    furthest = WITNESSES[witness].sees[-1]
    if STAGES.index(finding.stage) >= STAGES.index(furthest):
        return stages[furthest] == "passed" and attempt.verdict != "failed"
    # A view of the wrong type or size is read without an error, so the read proves nothing of those.
    first_proof = STAGES.index(finding.stage)
    if causes()[finding.cause].cleared_by == "later-stage":
        first_proof = max(first_proof, STAGES.index("domain"))
    return stages[finding.stage] != "failed" and any(
        stages[each] == "passed" for each in STAGES[first_proof:]
    )
