"""Turn a finding into a hypothesis, with its evidence and its prediction filled in."""

from collections.abc import Sequence

from ..core.errors import RenderJournalError
from ..core.findings import Finding
from ..diagnosis.summary import group_by_cause
from .capture import EvidenceCopy
from .entries import Entry, live_finding
from .folder import Journal
from .writing import add_entry


def findings_of(journal: Journal, entry: Entry) -> list[Finding]:
    """The findings of a test or a saved probe, with the free text that this computer has kept."""
    pieces = journal.pieces(entry)
    return [live_finding(each, pieces) for each in entry.findings]


def experiments_of(entry: Entry) -> str:
    """What the reruns of an entry's probe proved and ruled out, as a list in Markdown."""
    experiments = entry.probe.experiments if entry.probe else ()
    return "\n".join(f"- {each.live.sentence}" for each in experiments)


def pick_finding(findings: Sequence[Finding], cause: str | None, where: str) -> Finding:
    """The latest with `cause`, or the one that a report would lead with."""
    groups = group_by_cause(findings)
    for group in groups:
        if cause in (None, group.latest.cause):
            return group.latest
    found = f"It has: {', '.join(group.latest.cause for group in groups)}." if groups else ""
    raise RenderJournalError(f"There is no {cause + ' ' if cause else ''}finding in {where}", found)


def claim_for(finding: Finding) -> str:
    """The words of the hypothesis, unless the person gives their own."""
    return f"{finding.title} ({finding.cause})."


def predictions_for(finding: Finding) -> list[str]:
    """If an error is why the widget is blank, then after its fix it is gone and the widget renders."""
    return [f"no:{finding.cause}", *(["rendered"] if finding.severity == "error" else [])]


def suspect(journal: Journal, finding: Finding, text: str | None = None, notes: str = "") -> Entry:
    """Write the hypothesis that this finding is why the widget fails."""
    return add_entry(
        journal,
        "hypothesis",
        text or claim_for(finding),
        notes=notes,
        predicts=predictions_for(finding),
        evidence=EvidenceCopy().add(findings=[finding]),
    )
