"""A probe's report as terminal text."""

from ..workflows.views.probes import CheckView, RenderingView, ReportView
from .output import echo, styled
from .views import COLOURS, rungs_line, show_advice, show_finding, wrapped


def show_check(check: CheckView) -> None:
    """Print one step of the probe."""
    mark = styled(check.mark, COLOURS.get(check.tone))
    echo(f"{mark} {styled(f'{check.name:<15}')}  {styled(check.detail, dim=check.tone == 'good')}")
    for line in check.advice:
        echo(f"    {styled(line)}")


def show_report(report: ReportView) -> None:
    """Print what follows the steps, with the verdict last."""
    echo()
    for rendering in report.renderings:
        _show_rendering(rendering)
    echo(rungs_line(report.rungs))
    echo()
    for finding in report.findings:
        show_finding(finding, f"tool {finding.tool}" if finding.tool else "")
    if report.tool_error:
        echo(wrapped(f"The tool said: {report.tool_error}", indent=""))
        echo()
    echo(styled(report.headline, COLOURS.get(report.tone), bold=True))
    if report.to_complete:
        show_advice("Next", f"To run the widget with a call:\n{report.to_complete}", "")


def _show_rendering(rendering: RenderingView) -> None:
    echo(styled(rendering.title, bold=True))
    for message in rendering.messages:
        echo(f"  {styled(message, dim=True)}")
    for label, text in rendering.observations:
        echo(f"  {label}: {styled(text)}")
    echo()
