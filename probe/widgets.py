"""Run each view in the browser, have it judged, and put the outcome into the probe's report."""

import asyncio
import math
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.errors import RenderJournalError, reason
from ..core.sharing import shared_origin, shared_view_uri
from ..core.text import counted, one_line
from ..diagnosis.judge import outcome_of
from ..diagnosis.reruns import SHORT_FRAME, experiments_of
from ..parsers.claude.signatures import Signatures
from ..parsers.replies import Json
from ..parsers.widget_console import known_messages
from .calls import ViewRun
from .render.bridge import Server
from .render.rendering import Rendering
from .report import ReportBuilder
from .server.connection import Connection

if TYPE_CHECKING:
    from .render.browser import StartingBrowser
    from .render.run_views import Played
    from .render.run_widget import WidgetRun

_LOWEST_SCREENSHOT = 40


async def run_widgets(
    builder: ReportBuilder,
    browser: "StartingBrowser",
    connection: Connection,
    tools: list[Json],
    runs: list[ViewRun],
) -> None:
    """Run the views, and report the stages from `mount` to `visible`."""
    from .render.run_views import Runner

    server = Server(builder.request, connection, tools)
    async with Runner(browser, server, builder.host).running(runs) as played:
        widgets = [each.widget for each in played]
        if server.lost:
            builder.check("widget's calls", "", builder.add_faults([server.lost]))
        builder.renderings += [_rendering(each, builder, number) for number, each in enumerate(played, 1)]
        builder.description["browser: version"] = await browser.version()
        _check(builder, widgets)
        if builder.request.show:
            builder.check("window", "the widget is live; close its window to finish")
            await asyncio.gather(*(widget.tab.leave_to_person() for widget in widgets))


def _check(builder: ReportBuilder, widgets: list["WidgetRun"]) -> None:
    for widget in widgets:
        trace, console = widget.trace, (line.partition(": ")[2] for line in widget.listener.console)
        exceptions, signatures = (each.text for each in trace.exceptions), builder.request.signatures
        trace.known_messages = known_messages(
            console, exceptions, trace.uri, "probe", signatures or Signatures()
        )
        builder.facts.runs.append(trace)
    judged = [builder.judge("runs", runs=[widget.trace]) for widget in widgets]
    outcomes = [outcome_of(widget.trace, findings) for widget, findings in zip(widgets, judged, strict=True)]
    builder.check("mount", f"{counted(len(widgets), 'view')} loaded in the browser", passes="mount")

    flaws = [finding for findings in judged for finding in findings if finding.stage == "handshake"]
    is_complete = all("handshake" in each.passed for each in outcomes)
    detail = "completed in the browser" if is_complete else "the widget did not get that far"
    builder.check("handshake", detail, flaws, passes="handshake", settled=is_complete)
    builder.description["browser: handshake"] = ", ".join(sorted({each.cause for each in flaws})) or detail

    for widget, findings, end in zip(widgets, judged, outcomes, strict=True):
        name = "visible"
        if len(widgets) > 1:
            name += f" {_label(widget, builder) or shared_view_uri(widget.view.uri)}"
        builder.check(
            name,
            end.summary,
            [each for each in findings if each.stage != "handshake"],
            passes="visible",
            settled="visible" in end.passed,
        )


def _label(widget: "WidgetRun", builder: ReportBuilder) -> str | None:
    return builder.request.label_of(widget.call.check) if widget.call else None


def _rendering(played: "Played", builder: ReportBuilder, number: int) -> Rendering:
    widget, path = played.widget, builder.request.screenshot
    trace, screen = widget.trace, widget.screen
    height = math.ceil(trace.frame.height or 0)
    screenshot, others = None, {}
    if path and screen:
        path = path if number == 1 else path.with_stem(f"{path.stem}-{number}")
        screenshot = _write_screenshot(screen.png_down_to(max(height, _LOWEST_SCREENSHOT)), path)
        for name, other in played.broken.items():
            png = other.png_down_to(SHORT_FRAME) if name == "short-frame" else other.png
            others[name] = _write_screenshot(png, path.with_stem(f"{path.stem}-{name}"))
    violations = (f"{each.directive} {shared_origin(each.url) or ''}".strip() for each in trace.violations)
    was_shown = trace.was_admitted and trace.frame.height is not None
    return Rendering(
        uri=trace.uri,
        tool=widget.call.check.tool if widget.call else None,
        label=_label(widget, builder),
        trace=list(widget.bridge.messages),
        violations=list(dict.fromkeys(violations)),
        exceptions=list(dict.fromkeys(one_line(each.text, 400) for each in trace.exceptions)),
        text=screen.text if screen else "",
        console=list(widget.listener.console),
        size=(widget.host.width, height) if was_shown else None,
        screenshot=screenshot,
        experiments=experiments_of(trace),
        other_screenshots=others,
    )


def _write_screenshot(png: bytes, path: Path) -> Path:
    try:
        path.write_bytes(png)
    except OSError as error:
        raise RenderJournalError(f"Cannot write the screenshot to {path}: {reason(error)}") from None
    return path
