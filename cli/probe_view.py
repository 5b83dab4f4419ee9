"""A probe's report as terminal text or as JSON, redacted either way."""

from typing import Any

from msgspec.structs import asdict

from ..core.secrets import redact
from ..core.sharing import screen_finding, shared_snapshot
from ..core.stages import MARKS
from ..core.text import counted, one_line
from ..diagnosis.hosts import hosts
from ..probe.report import Check, Rendering, Report
from ..workflows.export import finding_json
from .output import echo, echo_err, emit_json, styled
from .views import COLOURS, ladder_line, show_finding, wrapped

_TRACE_SHOWN = 20


def show_check(check: Check) -> None:
    mark = styled(MARKS[check.state], COLOURS.get(check.state))
    detail = styled(one_line(redact(check.detail), 300), dim=check.state != "failed")
    echo(f"{mark} {check.name:<15}  {detail}")


def show_report(report: Report, saved_as: str | None) -> None:
    snapshot = shared_snapshot(report.snapshot)
    echo()
    for rendering in report.renderings:
        _show_rendering(rendering)
    echo(ladder_line(snapshot.stages))
    echo()
    for finding in map(screen_finding, report.snapshot.findings):
        show_finding(finding, f"tool {finding.tool}" if finding.tool else "")
    if report.tool_error:
        echo(wrapped(f"The tool said: {one_line(redact(report.tool_error), 1000)}", indent=""))
        echo()
    echo(styled(f"The server {_verdict(report)}.", "red" if report.failed else "green", bold=True))
    if not report.failed and (step := _next_step(report)):
        echo(step)
    if saved_as:
        echo_err(f"Saved as {saved_as}")


def show_json(report: Report, saved_as: str | None) -> None:
    snapshot = shared_snapshot(report.snapshot)
    emit_json(
        {
            "findings": [finding_json(finding) for finding in report.snapshot.findings],
            "target": snapshot.target,
            "host": snapshot.host,
            "tool": snapshot.tool,
            "verdict": _verdict(report),
            "stages": snapshot.stages,
            "checks": [asdict(check) | {"detail": redact(check.detail)} for check in report.checks],
            "facts": snapshot.facts,
            "renderings": [_rendering_json(each) for each in report.renderings],
            "tool_error": report.tool_error and redact(report.tool_error),
            "saved_as": saved_as,
        }
    )


def _verdict(report: Report) -> str:
    severities = [finding.severity for finding in report.snapshot.findings]
    if report.failed:
        return (
            f"fails: {counted(severities.count('error'), 'error')}, first {report.snapshot.findings[0].cause}"
        )
    warnings = severities.count("warning")
    return "passes these checks" + (f", with {counted(warnings, 'warning')}" if warnings else "")


def _next_step(report: Report) -> str:
    snapshot = report.snapshot
    wanted = [] if snapshot.tool else ["--tool NAME"]
    if hosts()[snapshot.host].sandbox and not snapshot.rendered:
        wanted.append("--render")
    return f"To check more, add {' and '.join(wanted)}." if wanted else ""


def _show_rendering(rendering: Rendering) -> None:
    echo(styled(one_line(redact(rendering.uri)), bold=True))
    for message in rendering.trace[:_TRACE_SHOWN]:
        way = "widget → host" if message.sender == "widget" else "host → widget"
        size = ", ".join(filter(None, (message.remark, f"{message.size:,} characters")))
        method = styled(redact(message.method))
        echo(f"  {message.milliseconds:>5} ms  {way}  {method}  {styled(size, dim=True)}")
    if not rendering.trace:
        echo("  The widget sent no message.")
    elif len(rendering.trace) > _TRACE_SHOWN:
        echo("  --json has more of the trace.")
    details = [
        *(f"violation: {each}" for each in rendering.violations[:_TRACE_SHOWN]),
        *(f"exception: {each}" for each in rendering.exceptions[:_TRACE_SHOWN]),
        "size: {} x {} px".format(*rendering.size) if rendering.size else "size: never shown",
    ]
    for line in details:
        echo("  " + one_line(redact(line), 500))
    if rendering.screenshot:
        echo("  " + styled(f"screenshot: {rendering.screenshot}"))
    echo()


def _rendering_json(rendering: Rendering) -> dict[str, Any]:
    return {
        "uri": redact(rendering.uri),
        "trace": [asdict(each) | {"method": redact(each.method)} for each in rendering.trace],
        "violations": [redact(each) for each in rendering.violations],
        "exceptions": [redact(each) for each in rendering.exceptions],
        "size": rendering.size,
        "screenshot": rendering.screenshot and str(rendering.screenshot),
    }
