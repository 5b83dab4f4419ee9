"""Run each view in the browser, have it judged, and put the outcome into the probe's report."""

import asyncio
import math
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from ..core.errors import RenderJournalError, reason
from ..core.events import CSP_VIOLATION, HOST_BANNER, Event
from ..core.findings import Finding, causes
from ..core.sharing import shared_origin, shared_view_uri
from ..core.text import counted, one_line
from ..diagnosis.explain import explain
from ..diagnosis.judge import Judgement, judge
from ..diagnosis.metadata import Json
from ..parsers.claude.signatures import Signatures
from .calls import ViewRun
from .page.checks import load_findings
from .render.bridge import Server
from .render.rendering import DEFAULT_WIDTH, Rendering
from .report import ReportBuilder
from .server.connection import Connection

if TYPE_CHECKING:
    from .render.browser import Launch
    from .render.run_widget import WidgetRun

_LOWEST_SCREENSHOT = 40


async def run_widgets(
    builder: ReportBuilder, browser: "Launch", connection: Connection, tools: list[Json], runs: list[ViewRun]
) -> None:
    """Run the views, and report the stages from `mount` to `visible`."""
    from .render.run_views import Runner

    server = Server(builder.request, connection, tools)
    async with Runner(browser, server, builder.host).running(runs) as widgets:
        if server.lost:
            builder.check("widget's calls", "", [server.lost])
        builder.renderings += [_rendering(each, builder, number) for number, each in enumerate(widgets, 1)]
        _check(builder, widgets)
        if builder.request.show:
            builder.check("window", "the widget is live; close its window to finish")
            await asyncio.gather(*(widget.tab.leave_to_person() for widget in widgets))


def _check(builder: ReportBuilder, widgets: list["WidgetRun"]) -> None:
    judgements = [_judged(widget, builder) for widget in widgets]
    builder.check("mount", f"{counted(len(widgets), 'view')} loaded in the browser", passes="mount")

    findings = [finding for each in judgements for finding in each.findings if finding.stage == "handshake"]
    is_complete = all("handshake" in each.passed for each in judgements)
    detail = "completed in the browser" if is_complete else "the widget did not get that far"
    builder.check("handshake", detail, findings, passes="handshake", settled=is_complete)
    builder.facts["browser: handshake"] = ", ".join(sorted({each.cause for each in findings})) or detail

    for widget, judgement in zip(widgets, judgements, strict=True):
        findings = [each for each in judgement.findings if each.stage != "handshake"]
        name = "visible"
        if len(widgets) > 1:
            name += f" {_label(widget, builder) or shared_view_uri(widget.view.uri)}"
        builder.check(
            name,
            judgement.summary,
            findings,
            passes="visible",
            settled="visible" in judgement.passed,
            optional=not builder.request.checks,
        )


def _label(widget: "WidgetRun", builder: ReportBuilder) -> str | None:
    return builder.request.label_of(widget.call.check) if widget.call else None


def _judged(widget: "WidgetRun", builder: ReportBuilder) -> Judgement:
    """The judge's findings, with what the HTML and the console add to them."""
    judgement = judge(widget.trace)
    if "handshake" not in judgement.passed:
        # Where the HTML shows the same fault it gives the line, and it sees past a script that stopped early.
        in_html = {each.cause: each for each in widget.view.handshake.findings}
        judgement.findings = [in_html.pop(each.cause, each) for each in judgement.findings]
        if not widget.trace.handshake.started:
            judgement.findings += in_html.values()
    met = {each.cause for each in judgement.findings}
    more = [*_unexercised(widget, builder), *_console_findings(widget, builder)]
    judgement.findings += [each for each in more if each.cause not in met]
    if widget.call:
        judgement.findings = [replace(each, tool=widget.call.check.tool) for each in judgement.findings]
    return judgement


def _unexercised(widget: "WidgetRun", builder: ReportBuilder) -> Iterator[Finding]:
    """What the HTML asks for but this run did not, such as a fetch behind a button."""
    for each in load_findings(widget.view, builder.host):
        detail = f"{each.detail} The page did not ask for it in this run.".strip()
        yield replace(each, severity="note", detail=detail)


def _console_findings(widget: "WidgetRun", builder: ReportBuilder) -> list[Finding]:
    """The console goes through the same signatures as Claude's logs, the person's own included."""
    signatures = builder.request.signatures or Signatures()
    events: dict[str, list[Event]] = {}
    for line in dict.fromkeys(widget.recorder.console):
        text = line.partition(": ")[2]
        found = signatures.match(text, "web")
        if not found:
            continue
        signature, fields = found
        # The browser reports blocked loads more exactly as events, and this host shows no banners.
        is_known_better = signature.kind in (CSP_VIOLATION, HOST_BANNER) or signature.cause == "cors-blocked"
        if signature.cause and signature.cause in causes() and not is_known_better:
            event = Event(
                text=one_line(text, 400),
                shared="A console line",
                file=widget.view.uri,
                kind=signature.kind,
                severity=signature.severity,
                fields=fields,
            )
            events.setdefault(signature.cause, []).append(event)
    return [explain(cause, group) for cause, group in events.items()]


def _rendering(widget: "WidgetRun", builder: ReportBuilder, number: int) -> Rendering:
    trace, screen, request = widget.trace, widget.screen, builder.request
    height = math.ceil(trace.frame.height or 0)
    screenshot = None
    if request.screenshot and screen:
        png = screen.png_down_to(max(height, _LOWEST_SCREENSHOT))
        screenshot = _write_screenshot(png, request.screenshot, number)
    violations = (f"{each.directive} {shared_origin(each.url) or ''}".strip() for each in trace.violations)
    was_shown = trace.handshake.finished and trace.frame.height is not None
    return Rendering(
        uri=trace.uri,
        tool=widget.call.check.tool if widget.call else None,
        label=_label(widget, builder),
        trace=list(widget.bridge.messages),
        violations=list(dict.fromkeys(violations)),
        exceptions=list(dict.fromkeys(one_line(each.text, 400) for each in trace.exceptions)),
        text=screen.text if screen else "",
        console=list(widget.recorder.console),
        size=(request.width or DEFAULT_WIDTH, height) if was_shown else None,
        screenshot=screenshot,
    )


def _write_screenshot(png: bytes, first: Path, number: int) -> Path:
    path = first if number == 1 else first.with_stem(f"{first.stem}-{number}")
    try:
        path.write_bytes(png)
    except OSError as error:
        raise RenderJournalError(f"Cannot write the screenshot to {path}: {reason(error)}") from None
    return path
