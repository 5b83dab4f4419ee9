"""What a person needs first: each cause once, and the next step."""

from collections.abc import Callable, Iterable

from msgspec import Struct

from renderjournal.diagnosis.attempts import Attempt
from renderjournal.diagnosis.catalogue import SEVERITIES
from renderjournal.diagnosis.findings import Finding
from renderjournal.diagnosis.stages import STAGES
from renderjournal.parsers.events import NO_TIME

ProbeCommand = Callable[[Attempt], str]
"""The `probe` command line for an attempt's server, as far as it is known."""

_TODAY_SECONDS = 24 * 3600
_CACHE_WARNING = (
    "Claude caches the tool list and each view by its URI, so change the URI or quit Claude after a fix."
)
NO_ATTEMPT_STEP = (
    "No tool call was logged. Name the connector in your prompt: tools with a view may need an opt-in. "
    "Run `renderjournal doctor` to see whether these logs are the fresh ones. "
    "Some host messages reach only DevTools: save its console to a file and scan that."
)


class CauseGroup(Struct):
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

    def other_fixes(self) -> list[Finding]:
        """Where this cause may still hold for other servers and needs another fix there."""
        latest = self.latest
        by_server = {each.server: each for each in self.findings if not each.not_seen_since}
        return [
            each for each in by_server.values() if each.server != latest.server and each.fix != latest.fix
        ]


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
            finding.cause == "host-error",
            STAGES.index(finding.stage),
        )

    return [group for _, group in sorted(shown, key=rank)]


def _seconds(finding: Finding) -> float:
    return finding.time.timestamp() if finding.time else NO_TIME


def next_step(attempt: Attempt | None, probe_command: ProbeCommand) -> str:
    """What to do after `attempt`, if the person saw no widget."""
    if attempt is None:
        return NO_ATTEMPT_STEP
    probe = probe_command(attempt)
    if attempt.verdict == "failed" and attempt.findings[0].cause != "host-error":
        return f"Apply the fix for {attempt.findings[0].cause}, then send the prompt again. {_CACHE_WARNING}"
    if attempt.awaiting_approval:
        return "An approval prompt may still be waiting in Claude. Answer it: nothing logs the answer."
    if attempt.verdict == "failed":
        return f"The host gave no cause. Ask the server:\n{probe}"
    if attempt.verdict == "mounted":
        return (
            "A mount is not a render. If the frame is blank, the likely causes log nothing: a rejected or "
            f"unfinished handshake, zero height or a script error. Run this, then add --render:\n{probe}"
        )
    return (
        "No frame mounted. The tool may link no view, or Claude may hold a cached tool list: choose "
        '"Refresh tools list" or add the connector again. A server registered through .mcp.json or a plugin '
        f"shows no apps: put it in claude_desktop_config.json. To check the link:\n{probe}"
    )
