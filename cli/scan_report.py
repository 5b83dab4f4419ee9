"""A scan for a person: each cause once, the latest attempts, then the next step."""

from datetime import tzinfo

from ..core.events import UNRECOGNISED, Evidence, by_time
from ..core.secrets import redact
from ..core.sharing import screen_finding
from ..core.text import counted, one_line
from ..diagnosis.attempts import VERDICT_MEANINGS, Attempt
from ..diagnosis.diagnose import Diagnosis
from ..diagnosis.summary import CauseGroup, current_groups, group_by_cause
from ..journal.folder import Journal
from ..workflows.next_step import next_step_after
from ..workflows.scanning import ScanResult
from .output import echo, styled
from .views import (
    COLOURS,
    ladder_line,
    show_advice,
    show_evidence,
    show_finding,
    when,
    wrapped,
)

_ATTEMPTS_SHOWN = 5
_EARLIER_WITH_FIX = 3


def show_report(result: ScanResult, journal: Journal, *, raw: bool = False) -> None:
    scan, diagnosis = result.scan, result.diagnosis
    if not scan.files:
        echo("No logs were found. Looked in:")
        for path in result.paths:
            echo(f"  {styled(path)}")
        echo("Name a log folder or a saved DevTools console, or try `renderjournal demo`.")
        return
    size = sum(scan.files.values())
    amount = f"{size / 1e6:,.1f} MB" if size >= 100_000 else counted(size, "byte")
    totals = f"{counted(len(diagnosis.events), 'event')}, {counted(len(diagnosis.attempts), 'attempt')}"
    echo(
        styled(
            (
                f"Read {counted(len(scan.files), 'file')} ({amount}): "
                f"{totals}. Time zone: {scan.describe_zone()}."
            ),
            dim=True,
        )
    )
    echo()
    groups = group_by_cause(diagnosis.findings)
    if not groups:
        echo("No failure is logged. That does not show a render: many faults log nothing.\n")
    current = current_groups(groups, diagnosis.widget_attempts())
    for group in current:
        _show_group(group, scan.zone, raw)
    if earlier := [group for group in groups if group not in current]:
        echo(styled("Earlier causes, older or not seen since", bold=True))
        for number, group in enumerate(earlier):
            echo(f"  {styled(group.latest.cause, 'yellow')}  {styled(_context(group, scan.zone), dim=True)}")
            if number < _EARLIER_WITH_FIX:
                finding = screen_finding(group.latest, raw=raw)
                show_evidence(finding.evidence[0])
                show_advice("Fix", finding.fix, "    ")
        echo()
    _show_unrecognised(diagnosis)
    attempts = _show_attempts(diagnosis, scan.zone)
    leading = current[0].latest if current else None
    show_advice("Next", next_step_after(journal, attempts[-1] if attempts else None, leading), "")


def _context(group: CauseGroup, zone: tzinfo) -> str:
    latest, last = group.latest, group.findings[-1]
    parts = [counted(len(group.findings), "time")]
    parts += [f"last at {when(last.time, zone)}"] if last.time else []
    parts += [one_line(redact(", ".join(group.servers)), 80)] if group.servers else []
    parts += [f"not seen since {when(latest.not_seen_since, zone)}"] if latest.not_seen_since else []
    return " · ".join(parts)


def _show_group(group: CauseGroup, zone: tzinfo, raw: bool) -> None:
    latest = screen_finding(group.latest, raw=raw)
    show_finding(latest, _context(group, zone))
    for other in (screen_finding(finding, raw=raw) for finding in group.on_other_servers()[:3]):
        echo(styled(f"  Also on {one_line(other.server or 'another server', 60)}:", bold=True))
        show_evidence(other.evidence[0])
        if other.fix != latest.fix:
            show_advice("Fix", other.fix)
        echo()


def _show_attempts(diagnosis: Diagnosis, zone: tzinfo) -> list[Attempt]:
    with_widget = diagnosis.widget_attempts()
    attempts = with_widget or diagnosis.live_attempts()
    if not attempts:
        return []
    shown = attempts[-_ATTEMPTS_SHOWN:]
    what = "attempts with a widget" if with_widget else "tool calls, none with a sign of a widget"
    echo(
        styled(f"Latest {what}", bold=True)
        + styled(f"  {len(shown)} of {len(attempts):,}, newest last", dim=True)
    )
    for attempt in shown:
        verdict = styled(attempt.verdict, COLOURS[attempt.verdict], bold=True)
        why = ", ".join(each.cause for each in attempt.findings) or VERDICT_MEANINGS[attempt.verdict]
        echo(
            f"  {when(attempt.time, zone)}  {styled(one_line(redact(attempt.name), 80), bold=True)} "
            f" {verdict}: {why}"
        )
        echo("    " + ladder_line(attempt.stages, waiting=attempt.awaiting_approval))
        if attempt.rival:
            echo(wrapped(redact(attempt.join_note()), "    "))
    legend = "✓ passed  ✗ failed  … waiting  · unknown: no log speaks for it, and the probe can find out."
    joined = " Mounts and host errors name no tool, so they are joined by time." if with_widget else ""
    echo(styled(wrapped(legend + joined), dim=True))
    last = diagnosis.live_attempts()[-1]
    if last is not attempts[-1]:
        call = f"{one_line(redact(last.name), 80)} at {when(last.time, zone)}"
        echo(
            wrapped(
                f"The last call, {call}, shows no sign of a widget. If it should have one, add --server NAME."
            )
        )
    echo()
    return attempts


def _show_unrecognised(diagnosis: Diagnosis) -> None:
    latest = {event.text: event for event in diagnosis.events if event.kind == UNRECOGNISED}
    if latest:
        echo(styled("Unrecognised messages from the widget host", bold=True) + f"  {len(latest):,} distinct")
        for event in sorted(latest.values(), key=by_time)[-5:]:
            show_evidence(Evidence(text=redact(event.text), file=event.file, line=event.line))
        echo()
