"""What the tap concludes about each attempt. Silence from the beacon leaves every stage unknown."""

from collections.abc import Sequence

from msgspec.structs import replace

from ..core.events import Event, Evidence
from ..core.findings import Finding, make_finding
from ..core.stages import Stage
from ..parsers.tap import line_of
from ..parsers.tap_format import CALL, PATIENCE_SECONDS, Report
from .attempts import Attempt, Testimony
from .csp import LoadKind, origin_of
from .judge import judge
from .tap_join import Call, Page, Recording
from .tap_metadata import (
    call_link_findings,
    cited,
    findings_without_call,
    never_read_findings,
    read_findings,
    read_for,
    stale_findings,
    view_findings,
)
from .tap_refusals import blame_tap, other_refusals, refused_loads, without_refused_loads
from .trace import (
    INITIALIZE,
    FailedLoad,
    FailedRequest,
    Frame,
    Handshake,
    ScriptError,
    Violation,
    WidgetTrace,
    describe_params,
)

_DELIVERY_SECONDS = 3
"""How long a host may take to hand a result to a widget."""
_SOME_SANDBOX = "https://sandbox.invalid"
"""Stands for the origin of a page that has none."""
_LOAD_KINDS: dict[str, LoadKind] = {"script": "script", "link": "style", "img": "image"}
_SEEN_FROM_A_PAGE: frozenset[Stage] = frozenset({"view", "domain", "mount"})


def judge_tap(attempts: Sequence[Attempt], events: Sequence[Event]) -> list[Testimony]:
    """Return the tap's testimony on the attempts that it saw, given all of its events in time order."""
    recording = Recording(attempts, events)
    widget_calls = set(recording.widget_calls)
    testimonies = [_on_call(call, recording) for call in recording.calls if call not in widget_calls]
    testimonies += [_on_page_alone(page, recording) for page in recording.pages_without_call]
    told = {(finding.server, finding.cause) for each in testimonies for finding in each.findings}
    rest = [
        finding for finding in findings_without_call(recording) if (finding.server, finding.cause) not in told
    ]
    rest += other_refusals(recording, [finding for each in testimonies for finding in each.findings])
    return [*testimonies, Testimony(None, rest, absorbed=[call.attempt for call in recording.widget_calls])]


def _on_call(call: Call, recording: Recording) -> Testimony:
    testimony = Testimony(call.attempt, experiments=list(call.request.experiments))
    read = read_for(call, recording)
    if read:
        testimony.findings += read_findings(*read, mounted=bool(call.pages))
        if read[1].view:
            testimony.passed.add("view")
    if call.pages:
        # Of two mounts, the one that the host kept reports last.
        page = max(call.pages, key=lambda page: (page.report.in_view, page.events[-1].seconds))
        _add_page(testimony, page, call, recording, has_read=read is not None)
        testimony.events = [event for each in call.pages for event in each.events]
    else:
        if call.uri and (
            refused := refused_loads(recording, call.request.tap, *_time_to_load(call, recording))
        ):
            testimony.findings += cited(blame_tap(refused, [], shown=False), call.event)
        if not read:
            testimony.findings += call_link_findings(call, recording) + never_read_findings(call, recording)
    for finding in testimony.findings:
        finding.tool = call.request.tool
    return testimony


def _time_to_load(call: Call, recording: Recording) -> tuple[float, float]:
    """From a call until its view should have loaded, or until another page began to run."""
    start = call.event.seconds
    later_pages = (page.began for page in recording.pages if page.began > start)
    return start, min([call.ended + PATIENCE_SECONDS, *later_pages])


def _on_page_alone(page: Page, recording: Recording) -> Testimony:
    """A host mounts the widgets of an old chat again, without a call."""
    testimony = Testimony(Attempt(events=[], server=page.events[0].server), events=page.events)
    _add_page(testimony, page, None, recording, has_read=False)
    return testimony


def _add_page(
    testimony: Testimony, page: Page, call: Call | None, recording: Recording, *, has_read: bool
) -> None:
    last = line_of(page.events[-1])
    # A page begins a moment before it seems to, by the time that its report takes to come.
    refused = refused_loads(recording, last.tap, page.began - _DELIVERY_SECONDS, page.events[-1].seconds)
    report, running = without_refused_loads(page.report, refused), last.experiments
    judgement = judge(_trace_of(report, call))
    findings = blame_tap(refused, judgement.findings, shown=judgement.shown)
    findings = findings + _lenient_host_findings(report) + _unanswered_findings(report)
    findings += stale_findings(page, running)
    for finding in judgement.findings:
        if finding.cause == "zero-height" and not report.has_content:
            finding.severity = "error"  # the beacon saw that there are not even coloured boxes
    if page.comparison and not has_read:
        findings += view_findings(page.comparison.view, mounted=True)
    delivery = _delivery_findings(page, call) if call else []
    testimony.findings += cited(findings + delivery, page.events[-1])
    testimony.shown = judgement.shown and bool(call and call.reply) and not (delivery or report.errors)
    testimony.passed = set(_SEEN_FROM_A_PAGE | judgement.passed)
    if testimony.shown:
        testimony.passed.add("visible")
    testimony.experiments = sorted({*running, *report.experiments})


def _trace_of(report: Report, call: Call | None) -> WidgetTrace:
    was_rejected = report.answer == "rejected"
    origin = report.origin or _SOME_SANDBOX
    return WidgetTrace(
        uri=report.uri,
        origin=origin,
        settled=report.settled,
        handshake=Handshake(
            started=report.asked or report.confirmed,
            accepted=None if report.answer is None else not was_rejected,
            finished=report.confirmed,
            invalid_params=list(report.invalid_params),
            has_client_info=report.has_client_info,
            lacks_id=report.lacks_id,
            early_requests=report.early_requests,
        ),
        got_result=report.result_hash is not None,
        exceptions=[ScriptError(text, line, after_refusal=was_rejected) for text, line in report.errors],
        violations=[Violation(directive, url) for directive, url in report.violations],
        failed_loads=[
            FailedLoad(_LOAD_KINDS.get(tag, "media"), _absolute(url, origin), "network")
            for tag, url in report.failed_loads
            if not _was_blocked(url, report)
        ],
        failed_requests=[
            FailedRequest(CALL, "failed", each.request.tool or "")
            for each in (call.widget_calls if call else ())
            if each.reply and (each.reply.failed or "isError" in each.reply.keys)
        ],
        frame=_frame_of(report),
    )


def _absolute(url: str, origin: str) -> str:
    """The judge knows a relative URL by its having the sandbox's origin."""
    if ":" in url.partition("/")[0] or url.startswith("//"):
        return url
    return f"{origin}/{url.lstrip('./')}"


def _was_blocked(url: str, report: Report) -> bool:
    """A violation names an origin, or only a scheme such as `data`."""
    return any(blocked in (origin_of(url), url.partition(":")[0]) for _, blocked in report.violations)


def _frame_of(report: Report) -> Frame:
    frame = Frame(reported_height=report.reported_height, in_view=report.in_view and not report.never_painted)
    if report.width:  # without any size the host has hidden it, which is not the widget's doing
        frame.height = report.height
    if not report.has_content:
        frame.painted = False
    elif report.contentful_paint:  # coloured boxes alone, or a browser without paint timing, leave it unknown
        frame.painted = True
    return frame


def _lenient_host_findings(report: Report) -> list[Finding]:
    if report.answer != "accepted" or not report.invalid_params:
        return []
    evidence = [Evidence.in_our_words(f"This host accepted an invalid {INITIALIZE}", report.uri)]
    detail = describe_params(list(report.invalid_params), has_client_info=report.has_client_info)
    finding = make_finding("handshake-invalid", evidence, detail=detail, severity="warning")
    return [replace(finding, title=f"Stricter hosts reject the widget's {INITIALIZE}")]


def _unanswered_findings(report: Report) -> list[Finding]:
    """The host carried the beacon's report, so it was listening."""
    if not (report.asked and report.settled) or report.answer or report.confirmed or report.lacks_id:
        return []
    evidence = [Evidence.in_our_words(f"No answer to {INITIALIZE}", report.uri)]
    if report.invalid_params:
        detail = describe_params(list(report.invalid_params), has_client_info=report.has_client_info)
        return [make_finding("handshake-invalid", evidence, detail=detail)]
    finding = make_finding(
        "handshake-incomplete",
        evidence,
        detail="A host drops a message that has an unknown key, or that comes before the host listens.",
        fix="Send only jsonrpc, id, method and params, and send the request again if no answer comes.",
        severity="warning",
    )
    return [replace(finding, title=f"The host did not answer the widget's {INITIALIZE}")]


def _delivery_findings(page: Page, call: Call) -> list[Finding]:
    """Compare the result that reached the page with the one that the server sent."""
    report, reply = page.report, call.reply
    if not reply or reply.failed or not {"content", "structuredContent"}.intersection(reply.keys):
        return []
    if report.result_hash is None:
        waited = page.events[-1].seconds - max(call.ended, page.began)
        if not (report.confirmed and report.settled and waited >= _DELIVERY_SECONDS):
            return []
        detail = f"The widget had no result {waited:.0f} s after the server's reply."
        if report.cancelled:
            detail = "The host told the widget that the call was cancelled."
        return [
            make_finding(
                "result-not-delivered", [], detail=detail, severity="warning" if report.cancelled else None
            )
        ]
    if "structuredContent" in reply.keys and not report.structured:
        return [make_finding("result-stripped", [])]
    if report.result_hash == reply.result_hash:
        return []
    finding = make_finding(
        "result-stripped",
        [],
        detail="The text that reached the widget is not the text that the server sent.",
        fix="Draw from structuredContent, and keep the text short: a host may cut or replace it.",
        severity="note" if report.structured else "warning",
    )
    return [replace(finding, title="The host changed the result's text")]
