"""From a page's last report, and the traffic around it, to the trace of that widget."""

from collections.abc import Sequence

from msgspec.structs import asdict

from ...parsers.replies import CALL, ViewFacts
from ...parsers.tap import TapEvent
from ...parsers.tap_format import PATH_LEFT_OUT, Beacon, BeaconReport, Refusal
from ..hosts.csp import SANDBOX, LoadKind
from ..trace import (
    Delivery,
    FailedLoad,
    FailedRequest,
    Frame,
    Handshake,
    Picture,
    ScriptError,
    TapRefusal,
    Violation,
    WidgetTrace,
)
from .recording import Call, PageRun

_LOAD_KINDS: dict[str, LoadKind] = {"script": "script", "link": "style", "img": "image"}


def trace_of(
    page: PageRun, call: Call | None, view: ViewFacts | None, refused: Sequence[tuple[TapEvent, Refusal]]
) -> WidgetTrace:
    """Return what is known of one run of a page."""
    report, reading = page.report, page.report.picture
    was_rejected = report.answer == "rejected"
    origin = report.origin or SANDBOX
    # Those loads were the tap's doing. Of an image only the origin is recorded.
    by_tap = tuple(line.origin + path for _, line in refused for path in (line.allow, PATH_LEFT_OUT))
    return WidgetTrace(
        uri=report.uri,
        witness="tap",
        tool=call.request.tool if call else None,
        view=view,
        origin=origin,
        settled=report.settled,
        handshake=Handshake(
            started=report.asked,
            accepted=None if report.answer is None else not was_rejected,
            finished=report.confirmed,
            invalid_params=list(report.invalid_params),
            has_client_info=report.has_client_info,
            lacks_id=report.lacks_id,
            early_requests=report.early_requests,
        ),
        got_result=report.result_hash is not None,
        delivery=_delivery(page, call) if call else None,
        stale=_staleness(page),
        exceptions=[ScriptError(text, line, after_refusal=was_rejected) for text, line in report.errors],
        known_messages=next(each.known_messages for each in page.events if _is_of(each, report)),
        violations=[Violation(directive, url) for directive, url in report.violations],
        failed_loads=[
            FailedLoad(_LOAD_KINDS.get(tag, "media"), _absolute(url, origin), "network")
            for tag, url in report.failed_loads
            if not url.startswith(by_tap)
        ],
        failed_requests=[
            FailedRequest(CALL, "failed", each.request.tool or "")
            for each in (call.widget_calls if call else ())
            if each.reply and (each.reply.failed or "isError" in each.reply.keys)
        ],
        refusals=refusal_facts(refused),
        frame=_frame(report),
        picture=Picture(**asdict(reading), is_blank=not report.has_content) if reading else None,
    )


def _is_of(event: TapEvent, report: BeaconReport) -> bool:
    return isinstance(event.recorded, Beacon) and event.recorded.report is report


def refusal_facts(refused: Sequence[tuple[TapEvent, Refusal]]) -> list[TapRefusal]:
    return [TapRefusal(line.load or "", line.allow, line.reason == "path", event) for event, line in refused]


def _absolute(url: str, origin: str) -> str:
    """The rules know a relative URL by its having the sandbox's origin."""
    if ":" in url.partition("/")[0] or url.startswith("//"):
        return url
    return f"{origin}/{url.lstrip('./')}"


def _frame(report: BeaconReport) -> Frame:
    return Frame(
        height=report.height if report.width else None,  # without any size, it is the host that has hidden it
        content_height=report.content_height,
        reported_height=report.reported_height,
        reports_size=report.reported_height is not None,
        painted=report.has_content,
        in_view=report.in_view and not report.never_painted,
    )


def _delivery(page: PageRun, call: Call) -> Delivery | None:
    report, reply = page.report, call.reply
    if not reply or reply.failed or not {"content", "structuredContent"}.intersection(reply.keys):
        return None
    return Delivery(
        waited=page.ended - max(call.ended, page.began),
        was_cancelled=report.cancelled,
        lost_structure="structuredContent" in reply.keys and not report.structured,
        has_structure=report.structured,
        changed_text=report.result_hash != reply.result_hash,
    )


def _staleness(page: PageRun) -> str:
    """Compare a running page with what the server and the tap would serve now."""
    report, now, running = page.report, page.comparison, page.events[-1].recorded.experiments
    if now and not now.varies and now.view.page_hash != report.page_hash:
        return f"The running page has the hash {report.page_hash}, and the server's is {now.view.page_hash}"
    if set(report.experiments) == set(running):
        return ""
    then, since = ", ".join(report.experiments) or "no experiment", ", ".join(running) or "none"
    return f"The running page was served under {then}, and the tap now runs {since}"
