"""Judge each view's page: by reading it, or by running it, and then the browser's word stands."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from renderjournal.diagnosis.findings import Finding
from renderjournal.parsers.text import counted
from renderjournal.probe.page.checks import handshake_for, load_findings, sandbox_findings
from renderjournal.probe.render.bridge import Call, Server
from renderjournal.probe.render.verdict import Verdict
from renderjournal.probe.report import Ledger
from renderjournal.probe.views import View

if TYPE_CHECKING:
    from renderjournal.probe.render.browser import Launch


async def check_widgets(
    ledger: Ledger,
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
        _check_by_reading(ledger, to_read, "other " if to_run else "")
    if findings := [finding for view in views for finding in sandbox_findings(view, ledger.host)]:
        ledger.check("sandbox", "restricts the page", findings)
    if browser and to_run:
        from renderjournal.probe.render.tour import run_views

        seen = await run_views(browser, ledger, to_run, server, call if tool_view else None)
        if server.lost:
            ledger.check("widget's calls", "", [server.lost])
        _check_by_running(ledger, [Verdict(each, ledger, server_lost=bool(server.lost)) for each in seen])


def _check_by_reading(ledger: Ledger, views: list[View], whose: str) -> None:
    host = ledger.host
    findings = [finding for view in views for finding in load_findings(view, host)]
    ledger.check(f"{whose}csp", "compared with the URLs in the HTML", findings)
    readings = [handshake_for(view, host) for view in views]
    detail = next((each.doubt for each in readings if each.doubt), readings[0].summary)
    if host.sandbox:
        detail += "; to settle it, use --render"
    findings = [finding for each in readings for finding in each.findings]
    ledger.check(f"{whose}handshake", detail, findings, settled=False)


def _check_by_running(ledger: Ledger, verdicts: list[Verdict]) -> None:
    ledger.renderings = [each.rendering() for each in verdicts]
    ledger.check("mount", f"{counted(len(verdicts), 'view')} loaded in the browser", passes="mount")
    findings = [finding for each in verdicts for finding in (*each.loads, *_unexercised(each, ledger))]
    ledger.check("csp", "compared with what the browser loaded", findings)
    complete = all(each.seen.shown for each in verdicts)
    detail = "completed in the browser" if complete else "the script stopped before it"
    findings = [finding for each in verdicts for finding in each.handshake]
    ledger.check("handshake", detail, findings, passes="handshake", settled=complete)
    ledger.facts["browser: handshake"] = ", ".join(sorted({each.cause for each in findings})) or detail
    findings = [finding for each in verdicts for finding in (*each.scripts, *each.console)]
    ledger.check("scripts", "ran", findings)
    first = verdicts[0]
    ledger.check("visible", first.appearance, first.emptiness, passes="visible", settled=first.is_visible)


def _unexercised(verdict: Verdict, ledger: Ledger) -> list[Finding]:
    """What the HTML asks for but this run did not, such as a fetch behind a button."""
    met = {each.cause for each in verdict.loads}
    return [
        replace(
            each, severity="note", detail=f"{each.detail} The page did not ask for it in this run.".strip()
        )
        for each in load_findings(verdict.seen.view, ledger.host)
        if each.cause not in met
    ]
