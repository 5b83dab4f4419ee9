"""What a person needs first: each cause once, and today's before the rest."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from ..core.events import NO_TIME
from ..core.findings import SEVERITIES, Finding
from ..core.stages import STAGES
from .attempts import Attempt

_TODAY_SECONDS = 24 * 3600


class CauseGroup(Struct, eq=False):
    findings: list[Finding]
    """In time order."""

    @property
    def latest(self) -> Finding:
        """The one to show: the last of the gravest that may still hold."""
        current = [each for each in self.findings if not each.not_seen_since] or self.findings
        return min(reversed(current), key=lambda each: SEVERITIES.index(each.severity))

    @property
    def servers(self) -> list[str]:
        return list(dict.fromkeys(each.server for each in reversed(self.findings) if each.server))

    def on_other_servers(self) -> list[Finding]:
        """Where this cause may still hold elsewhere, with another fix or with a stderr of its own."""
        latest = self.latest
        by_server = {each.server: each for each in self.findings if not each.not_seen_since}
        others = (each for each in by_server.values() if each.server != latest.server)
        return [each for each in others if each.fix != latest.fix or each.stage == "server"]


def group_by_cause(findings: Iterable[Finding]) -> list[CauseGroup]:
    """The last day's causes first, so that months of history do not bury them. Mended ones last."""
    groups: dict[str, CauseGroup] = {}
    for finding in findings:
        groups.setdefault(finding.cause, CauseGroup([])).findings.append(finding)
    shown = [(group.latest, group) for group in groups.values()]
    newest = max((_seconds(finding) for finding, _ in shown if finding.time), default=0)

    def rank(pair: tuple[Finding, CauseGroup]) -> tuple[float, ...]:
        finding = pair[0]
        age = newest - _seconds(finding)
        return (
            finding.not_seen_since is not None,
            finding.severity == "note",
            age > _TODAY_SECONDS,
            SEVERITIES.index(finding.severity),
            max(age, 0) // 60,
            finding.is_vague,
            STAGES.index(finding.stage),
        )

    return [group for _, group in sorted(shown, key=rank)]


def current_groups(groups: Iterable[CauseGroup], attempts: Sequence[Attempt]) -> list[CauseGroup]:
    """Those that may still hold, and were seen within a day of the last of `attempts`."""
    last = max((attempt.time.timestamp() for attempt in attempts[-50:] if attempt.time), default=0)
    return [
        group
        for group in groups
        if not group.latest.not_seen_since and last - _seconds(group.latest) <= _TODAY_SECONDS
    ]


def _seconds(finding: Finding) -> float:
    return finding.time.timestamp() if finding.time else NO_TIME
