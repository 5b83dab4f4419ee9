"""Judge each view's page: by reading it, or by running it, and then the browser's word stands."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from ..core.findings import Finding
from ..core.text import counted
from .page.checks import handshake_for, load_findings, sandbox_findings
from .render.bridge import Call, Server
from .render.verdict import Judgement
from .report import ReportBuilder
from .views import View

if TYPE_CHECKING:
    from .render.browser import Launch


async def check_widgets(
    builder: ReportBuilder,
    views: list[View],
    browser: "Launch | None",
    server: Server,
    call: Call | None,
    tool_view: str | None,
) -> None:
    """With `tool_view`, the named tool's, only that one is run."""
    views = [view for view in views if not view.oversized]
    to_run = [view for view in views if tool_view in (None, view.uri)] if browser else []
    if to_read := [view for view in views if view not in to_run]:
        _check_by_reading(builder, to_read, "other " if to_run else "")
    if findings := [finding for view in views for finding in sandbox_findings(view, builder.host)]:
        builder.check("sandbox", "restricts the page", findings)
    if browser and to_run:
        from .render.run_views import run_views

        seen = await run_views(browser, builder, to_run, server, call if tool_view else None)
        if server.lost:
            builder.check("widget's calls", "", [server.lost])
        _check_by_running(builder, [Judgement(each, builder, server_lost=bool(server.lost)) for each in seen])


def _check_by_reading(builder: ReportBuilder, views: list[View], whose: str) -> None:
    host = builder.host
    findings = [finding for view in views for finding in load_findings(view, host)]
    builder.check(f"{whose}csp", "compared with the URLs in the HTML", findings)
    readings = [handshake_for(view, host) for view in views]
    detail = next((each.doubt for each in readings if each.doubt), readings[0].summary)
    if host.sandbox:
        detail += "; to settle it, use --render"
    findings = [finding for each in readings for finding in each.findings]
    builder.check(f"{whose}handshake", detail, findings, settled=False)


def _check_by_running(builder: ReportBuilder, verdicts: list[Judgement]) -> None:
    builder.renderings = [each.rendering() for each in verdicts]
    builder.check("mount", f"{counted(len(verdicts), 'view')} loaded in the browser", passes="mount")
    findings = [finding for each in verdicts for finding in (*each.loads, *_unexercised(each, builder))]
    builder.check("csp", "compared with what the browser loaded", findings)
    complete = all(each.seen.shown for each in verdicts)
    detail = "completed in the browser" if complete else "the script stopped before it"
    findings = [finding for each in verdicts for finding in each.handshake]
    builder.check("handshake", detail, findings, passes="handshake", settled=complete)
    builder.facts["browser: handshake"] = ", ".join(sorted({each.cause for each in findings})) or detail
    findings = [finding for each in verdicts for finding in (*each.scripts, *each.console)]
    builder.check("scripts", "ran", findings)
    first = verdicts[0]
    builder.check("visible", first.appearance, first.emptiness, passes="visible", settled=first.is_visible)


def _unexercised(verdict: Judgement, builder: ReportBuilder) -> list[Finding]:
    """What the HTML asks for but this run did not, such as a fetch behind a button."""
    met = {each.cause for each in verdict.loads}
    return [
        replace(
            each, severity="note", detail=f"{each.detail} The page did not ask for it in this run.".strip()
        )
        for each in load_findings(verdict.seen.view, builder.host)
        if each.cause not in met
    ]
