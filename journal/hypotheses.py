"""Turn a finding into a hypothesis, with its evidence and its prediction filled in."""

from collections.abc import Sequence

from ..core.errors import RenderJournalError
from ..core.findings import Finding
from ..core.sharing import shared_finding
from ..diagnosis.summary import group_by_cause
from .entries import Capture, Entry
from .folder import Journal
from .writing import add_entry


def pick_finding(findings: Sequence[Finding], cause: str | None, where: str) -> Finding:
    """The latest with `cause`, or the one that a report would lead with."""
    groups = group_by_cause(findings)
    for group in groups:
        if cause in (None, group.latest.cause):
            return group.latest
    found = f"It has: {', '.join(group.latest.cause for group in groups)}." if groups else ""
    raise RenderJournalError(f"There is no {cause + ' ' if cause else ''}finding in {where}", found)


def claim_for(finding: Finding) -> str:
    return f"{finding.title}, and that is why the widget fails."


def predictions_for(finding: Finding) -> list[str]:
    """If an error is why the widget is blank, then after its fix it is gone and the widget renders."""
    return [f"no:{finding.cause}", *(["rendered"] if finding.severity == "error" else [])]


def suspect(journal: Journal, finding: Finding, text: str | None = None) -> Entry:
    evidence = Capture(findings=[shared_finding(finding)])
    return add_entry(
        journal, "hypothesis", text or claim_for(finding), predicts=predictions_for(finding), capture=evidence
    )
