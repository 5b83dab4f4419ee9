"""Copies of findings and snapshots that are safe to store and to share."""

from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from ..core.events import Event, Evidence
from ..core.findings import Finding, causes
from ..core.secrets import redact, redact_name
from ..core.snapshot import Snapshot
from .content import shareable_text

EVIDENCE_KEPT = 10


def redact_finding(finding: Finding, text_of: Callable[[Evidence], str] = shareable_text) -> Finding:
    cause = causes().get(finding.cause)
    return replace(
        finding,
        detail=redact(finding.detail),
        fix=finding.fix if cause and finding.fix == cause.fix else _redact_fix(finding.fix),
        server=redact_name(finding.server),
        tool=redact_name(finding.tool),
        evidence=[
            Evidence(text=text_of(item), file=redact(item.file_name), line=item.line, time=item.time)
            for item in _stderr_once(finding.evidence[:EVIDENCE_KEPT])
        ],
    )


def _stderr_once(evidence: Sequence[Evidence]) -> Iterator[Evidence]:
    """Each line of a crash comes with the same stderr."""
    shown = {None}
    for item in evidence:
        stderr = item.fields.get("stderr") if isinstance(item, Event) else None
        yield replace(item, fields={}) if stderr and stderr in shown else item
        shown.add(stderr)


def _redact_fix(fix: str) -> str:
    # A fix is our own prose and commands around a few values, so only those words need a look.
    words = fix.split(" ")
    return " ".join(word if word.isalpha() else redact(word) for word in words)


def redact_snapshot(snapshot: Snapshot) -> Snapshot:
    return replace(
        snapshot,
        target=redact(snapshot.target),
        tool=redact_name(snapshot.tool),
        findings=[redact_finding(finding) for finding in snapshot.findings],
        facts={redact(key): redact(value) for key, value in snapshot.facts.items()},
    )
