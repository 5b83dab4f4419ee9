"""A probe's report for each audience: a view model that the faces paint, and JSON."""

from collections.abc import Callable, Sequence
from typing import Any, Final

from msgspec import Struct
from msgspec.structs import asdict, replace

from ...core.findings import Finding
from ...core.secrets import redact
from ...core.sharing import screen_finding, shared_name, shared_snapshot, shared_view_uri, withheld
from ...core.snapshot import ProbeOutcome
from ...core.stages import MARKS
from ...core.text import one_line
from ...probe.render.rendering import Rendering
from ...probe.report import CheckResult, Report
from ..probes.options import FailOn, ProbeOptions
from ..probes.repeating import completing_line, probe_line
from .export import HOW_TO_READ_WITHHELD, finding_json
from .ladders import Rung, Tone, rungs, tone

_LINES_SHOWN: Final = 20
_TEXT_SHOWN: Final = 600
_TONES: Final[dict[str, Tone]] = {"fails": "bad", "incomplete": "warn", "passes": "good"}


class CheckView(Struct):
    """One step of a probe."""

    mark: str
    tone: Tone
    name: str
    detail: str
    advice: list[str]


class RenderingView(Struct):
    """One view's run in the browser."""

    title: str
    messages: list[str]
    observations: list[tuple[str, str]]
    """Each with its label: the visible text, the console, the size and the screenshot."""


class ReportView(Struct, kw_only=True):
    """All that the person sees once a probe has ended."""

    label: str
    headline: str
    tone: Tone
    rungs: list[Rung]
    findings: list[Finding]
    renderings: list[RenderingView]
    tool_error: str
    to_complete: str
    """The command that calls a tool and runs its widget, if that is still to do."""


def check_view(check: CheckResult, *, raw: bool = False) -> CheckView:
    """Describe a step for the person's screen."""
    show = _for_screen(raw)
    detail = one_line(show(check.detail), 300)
    return CheckView(MARKS[check.state], tone(check.state), check.name, detail, check.private.splitlines())


def report_view(report: Report, options: ProbeOptions, *, raw: bool = False) -> ReportView:
    """Describe a report for the person's screen. Without `raw`, known secret shapes are masked."""
    snapshot, show = report.snapshot, _for_screen(raw)
    return ReportView(
        label=show(snapshot.label),
        headline=show(f"The {snapshot.subject} {snapshot.verdict}."),
        tone=_TONES[snapshot.outcome],
        rungs=rungs(snapshot.stages),
        findings=[screen_finding(finding, raw=raw) for finding in snapshot.findings],
        renderings=[_rendering_view(each, show) for each in report.renderings],
        tool_error=one_line(show(report.tool_error or ""), 1000),
        to_complete=to_complete(report, options, for_others=False),
    )


def to_complete(report: Report, options: ProbeOptions, *, for_others: bool) -> str:
    """Return the command that calls a tool and runs its widget, if that is still to do."""
    if report.failed or not report.can_render:
        return ""
    if report.made and not (report.uncalled or report.snapshot.rendered):
        return probe_line(replace(options, render=True), report.made, for_others=for_others)
    tool, needs = next(iter(report.uncalled.items()), ("", {}))
    return tool and completing_line(options, tool, needs, for_others=for_others)


def report_json(report: Report, options: ProbeOptions, *, raw: bool = False) -> dict[str, Any]:
    """Describe a report for others, by the sharing rule. With `raw`, it has the free text too."""
    snapshot = report.snapshot if raw else shared_snapshot(report.snapshot)
    tool_error = report.tool_error
    return {
        "findings": [finding_json(finding, raw=raw) for finding in report.snapshot.findings],
        "target": snapshot.target,
        "host": snapshot.host,
        "tool": snapshot.tool,
        "outcome": snapshot.outcome,
        "verdict": snapshot.verdict,
        "stages": snapshot.stages,
        "checks": [_check_json(check, raw) for check in report.checks],
        "facts": snapshot.facts,
        "renderings": [_rendering_json(each, raw) for each in report.renderings],
        "tool_error": tool_error if raw or not tool_error else withheld(tool_error, "error message"),
        "experiments": [each.sentence for each in snapshot.experiments],
        "to_complete": to_complete(report, options, for_others=not raw) or None,
        "withheld": None if raw else HOW_TO_READ_WITHHELD,
    }


def fails_gate(findings: Sequence[Finding], outcome: ProbeOutcome, fail_on: FailOn | None) -> bool:
    """Tell whether the command should exit with 1. Each level includes those before it."""
    has_warning = any(finding.severity == "warning" for finding in findings)
    if fail_on == "unknown":
        return has_warning or outcome != "passes"
    return outcome == "fails" or (fail_on == "warning" and has_warning)


def _for_screen(raw: bool) -> Callable[[str], str]:
    return str if raw else redact


def _rendering_view(rendering: Rendering, show: Callable[[str], str]) -> RenderingView:
    messages = []
    for message in rendering.trace[:_LINES_SHOWN]:
        way = "widget → host" if message.sender == "widget" else "host → widget"
        remark = ", ".join(filter(None, (message.remark, f"{message.size:,} characters")))
        messages.append(show(f"{message.milliseconds:>5} ms  {way}  {message.method}  ({remark})"))
    if not messages:
        messages.append("The widget sent no message.")
    elif len(rendering.trace) > _LINES_SHOWN:
        messages.append("--json has more of the trace.")
    said = [
        *(("violation", each) for each in rendering.violations[:_LINES_SHOWN]),
        *(("exception", each) for each in rendering.exceptions[:_LINES_SHOWN]),
        *(("console", each) for each in _console_lines(rendering.console)),
        ("text", rendering.text or "none"),
        ("size", "{} x {} px".format(*rendering.size) if rendering.size else "never shown"),
    ]
    observations = [(label, one_line(show(text), _TEXT_SHOWN)) for label, text in said]
    if rendering.screenshot:
        observations.append(("screenshot", str(rendering.screenshot)))
    observations += (("rerun", each.sentence) for each in rendering.experiments)
    observations += ((f"screenshot, {name}", str(path)) for name, path in rendering.other_screenshots.items())
    title = f"{rendering.label}: {rendering.uri}" if rendering.label else rendering.uri
    return RenderingView(one_line(show(title)), messages, observations)


def _console_lines(console: list[str]) -> list[str]:
    """Errors and warnings first. Debug lines are left out: the SDK writes one for every message."""
    lines = [line for line in dict.fromkeys(console) if not line.startswith("debug:")]
    lines.sort(key=lambda line: not line.startswith(("error:", "warning:")))
    if len(lines) > _LINES_SHOWN:
        return [*lines[:_LINES_SHOWN], "--json --raw has the rest."]
    return lines


def _check_json(check: CheckResult, raw: bool) -> dict[str, Any]:
    detail = f"{check.detail}\n{check.private}".strip() if raw else redact(check.detail)
    return {"name": check.name, "state": check.state, "detail": detail}


def _rendering_json(rendering: Rendering, raw: bool) -> dict[str, Any]:
    row = asdict(rendering) | {"screenshot": rendering.screenshot and str(rendering.screenshot)}
    row["other_screenshots"] = {name: str(path) for name, path in rendering.other_screenshots.items()}
    if raw:
        return row
    return row | {
        "uri": shared_view_uri(rendering.uri),
        "tool": shared_name(rendering.tool),
        "label": shared_name(rendering.label),
        "text": rendering.text and withheld(rendering.text, "visible text"),
        "console": [withheld(line, "console line") for line in rendering.console],
        "exceptions": [withheld(line, "error message") for line in rendering.exceptions],
    }
