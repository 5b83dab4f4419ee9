"""The one judge of what a widget did: a pure function from a trace to findings and passed stages.

It keeps three rules. What a witness could not see leads to no finding. An absence is a fault only once the
widget has settled. One fault gets one finding, and what follows from it is left out or becomes a note.
"""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from ..core.events import Evidence
from ..core.findings import Finding, Severity, failed_stages, make_finding
from ..core.sharing import shared_method
from ..core.stages import Stage
from ..core.text import one_line
from .judge_requests import Setback, setbacks
from .trace import (
    INITIALIZE,
    INITIALIZED,
    SIZE_CHANGED,
    Frame,
    Picture,
    ScriptError,
    WidgetTrace,
    describe_params,
)

CLIPPING_SLACK = 40
"""Pixels that may be cut off unnoticed: margins make many pages a little taller than any frame."""
_MEASURE_FIX = (
    "Let the content give <html> its height, which is what the SDK reports: take position: absolute or fixed "
    "off the outermost element. Without the SDK, report the height again after each change."
)
_WHOLE_PAGE = 200
"""Characters of text from which a page is more than a placeholder."""


class Judgement(Struct, kw_only=True):
    """What a trace shows."""

    findings: list[Finding]
    passed: set[Stage]
    """Of `mount`, `handshake` and `visible`. Only a trace with a picture can pass `visible`."""
    shown: bool
    """It got its result, painted, had height, was in view and had no error. This needs no picture."""
    summary: str
    """Why `visible` is passed or not, in our own words."""


def judge(trace: WidgetTrace) -> Judgement:
    """Judge one run of a widget."""
    missed = setbacks(trace)
    stopped = trace.server_lost or bool(trace.frozen) or any(each.stops_scripts for each in missed)
    _raise_fatal_setbacks(trace, missed)
    requests = [each.finding for each in missed]
    symptoms = [*_exceptions(trace, stopped), *_console_errors(trace, stopped)]
    stopped = stopped or any(each.severity != "note" for each in symptoms)
    handshake = list(_handshake(trace, stopped))
    spoilt = stopped or (not _shows_data(trace) and any(each.spoils_picture for each in missed))
    if not (spoilt or _is_cut_off(trace)):
        symptoms += [_with_clues(trace, each) for each in _appearance(trace)]
    findings = [*handshake, *requests, *_frozen(trace), *_blame_missing_data(trace, symptoms)]
    findings += _size(trace)
    findings += _expectations(trace, findings)

    failed = failed_stages(findings)
    passed: set[Stage] = {"mount"}
    if trace.handshake.finished and "handshake" not in failed:
        passed.add("handshake")
    if trace.got_result and _drew(trace) and not (spoilt or failed or _is_collapsed(trace)):
        passed.add("visible")
    frame = trace.frame
    on_screen = frame.painted and frame.in_view and not _is_collapsed(trace)
    return Judgement(
        findings=findings,
        passed=passed,
        shown=bool("handshake" in passed and trace.got_result and on_screen and not failed),
        summary=_summary(trace, "visible" in passed, spoilt),
    )


def _drew(trace: WidgetTrace) -> bool:
    picture = trace.picture
    if not picture or picture.is_blank or trace.missing_texts or trace.missing_controls:
        return False
    if _is_cut_off(trace):
        return False
    is_error = picture.error_text or picture.result_is_error
    return picture.shows_data or bool(picture.changed and not is_error and trace.settled)


def _shows_data(trace: WidgetTrace) -> bool:
    return bool(trace.picture and trace.picture.shows_data and not trace.picture.error_text)


def _is_collapsed(trace: WidgetTrace) -> bool:
    return any(each is not None and each < 1 for each in (trace.frame.height, trace.frame.reported_height))


def _found(
    trace: WidgetTrace, cause: str, text: str, detail: str = "", severity: Severity | None = None
) -> Finding:
    return make_finding(cause, [Evidence.in_our_words(text, trace.uri)], detail=detail, severity=severity)


def _summary(trace: WidgetTrace, is_visible: bool, spoilt: bool) -> str:
    if is_visible:
        return "it shows values from the call" if _shows_data(trace) else "its picture changed with the call"
    if spoilt and _drew(trace):
        return "it drew something from the call, but part of its work failed or was refused"
    if spoilt:
        return "something kept it from drawing"
    if not trace.settled:
        return "it was still busy when the time ran out"
    if not trace.handshake.finished:
        return "the frame stays hidden without the handshake"
    if not trace.got_result:
        return "it got no result to draw"
    if _is_cut_off(trace):
        return "what it drew lies outside its frame"
    if not trace.picture:
        return "there is no picture of it"
    if trace.picture.changed is None:
        return "it moves even without the call, so look at the screenshot, or add --expect-text"
    return "nothing shows that it drew the result"


# ---- The handshake


def _handshake(trace: WidgetTrace, stopped: bool) -> Iterator[Finding]:
    """With `stopped`, another fault explains a message that never came."""
    handshake = trace.handshake
    silence_counts = trace.settled and not stopped
    if handshake.started is False and handshake.finished:
        detail = f"It sends {INITIALIZED} alone, so it may get its result, but no theme or other context."
        yield _found(trace, "handshake-missing", f"It sent no {INITIALIZE}", detail, "warning")
    elif handshake.started is False and silence_counts:
        yield _found(trace, "handshake-missing", f"The page loaded and sent no {INITIALIZE}")
    elif _was_rejected(trace):
        yield _rejection(trace)
        if handshake.finishes_if_accepted is False:
            yield _found(
                trace, "handshake-incomplete", f"No {INITIALIZED} even when {INITIALIZE} is accepted"
            )
    elif handshake.accepted and handshake.finished is False and silence_counts:
        yield _found(trace, "handshake-incomplete", f"No {INITIALIZED} after the answer to {INITIALIZE}")
    elif handshake.finished and handshake.early_requests:
        text = f"It sent {shared_method(handshake.early_requests[0]) or 'a request'} before {INITIALIZED}"
        yield _found(trace, "handshake-incomplete", text, "It finishes, but a host may drop that.", "warning")


def _was_rejected(trace: WidgetTrace) -> bool:
    return trace.handshake.accepted is False or (trace.handshake.lacks_id and not trace.handshake.accepted)


def _rejection(trace: WidgetTrace) -> Finding:
    handshake, detail = trace.handshake, ""
    if handshake.lacks_id:
        detail = "It has no id, so it is not a request and gets no answer."
    elif handshake.invalid_params:
        detail = describe_params(handshake.invalid_params, has_client_info=handshake.has_client_info)
    severity: Severity = "error"
    if handshake.finished:
        severity = "warning"
        detail += f" It sends {INITIALIZED} anyway, so it gets its result, but no theme or other context."
    return _found(trace, "handshake-invalid", f"The host rejected {INITIALIZE}", detail.strip(), severity)


# ---- Scripts


def _raise_fatal_setbacks(trace: WidgetTrace, missed: list[Setback]) -> None:
    """A failed request is a warning while the widget survives it, and an error once it plainly did not."""
    if trace.picture and trace.got_result:
        survived = _shows_data(trace) or (_drew(trace) and not trace.exceptions)
    else:
        survived = bool(trace.handshake.finished or not trace.settled)
    for each in missed:
        is_our_caution = each.finding.cause == "widget-call-refused"
        if not survived and each.stops_scripts and each.finding.severity == "warning" and not is_our_caution:
            each.finding.severity = "error"


def _frozen(trace: WidgetTrace) -> Iterator[Finding]:
    if trace.frozen:
        yield _found(trace, "widget-unresponsive", trace.frozen)


def _exceptions(trace: WidgetTrace, stopped: bool) -> Iterator[Finding]:
    thrown = trace.exceptions
    if _was_rejected(trace) and not trace.handshake.finished:
        thrown = [each for each in thrown if not each.after_refusal]  # as it should, after a rejection
    if not thrown:
        return
    evidence = _quoted(trace, thrown, "An uncaught exception")
    if stopped:
        detail = "It may follow from what the widget did not get."
        yield make_finding("script-error", evidence, detail=detail, severity="note")
    elif trace.handshake.finished is False and not _was_rejected(trace):
        yield make_finding("script-error", evidence, detail="The handshake did not finish after it.")
    else:
        yield make_finding("script-error", evidence)


def _console_errors(trace: WidgetTrace, stopped: bool) -> Iterator[Finding]:
    """Healthy widgets log errors too, so one counts only if no data is to be seen after it."""
    errors = [each for each in trace.console_errors if each.after_call]
    if not errors and not _drew(trace):
        errors = trace.console_errors
    if not errors or trace.exceptions or _was_rejected(trace):
        return
    evidence = _quoted(trace, errors, "console.error")
    picture = trace.picture
    if stopped or not picture or not errors[0].after_call or _shows_data(trace):
        yield make_finding("console-error", evidence, severity="note")
    elif picture.is_blank or picture.changed is False:
        detail = "It drew nothing from the call after that."
        yield make_finding("console-error", evidence, detail=detail, severity="error")
    elif picture.error_text:
        evidence.append(_displayed(trace, picture.error_text))
        yield make_finding("console-error", evidence, detail="It shows an error message.", severity="error")
    else:
        yield make_finding("console-error", evidence, detail="No value from the call can be read in it.")


def _quoted(trace: WidgetTrace, errors: list[ScriptError], kind: str) -> list[Evidence]:
    places = dict.fromkeys((one_line(each.text, 400), each.line) for each in errors)
    return [Evidence(text=text, shared=kind, file=trace.uri, line=line) for text, line in places]


def _displayed(trace: WidgetTrace, text: str) -> Evidence:
    return Evidence(text=f"It displays: {one_line(text, 300)}", shared="Its visible text", file=trace.uri)


def _blame_missing_data(trace: WidgetTrace, symptoms: list[Finding]) -> list[Finding]:
    """A result without `structuredContent` matters only to a widget that then fails."""
    if not symptoms or _drew(trace) or not trace.got_result:
        return symptoms
    if trace.structured_content == "withheld":
        text = "The probe withheld structuredContent, as you asked"
        return [*symptoms, _found(trace, "result-stripped", text, severity="note")]
    faults = [each for each in symptoms if each.severity != "note"]
    threw_earlier = any(not each.after_call for each in trace.exceptions)
    if trace.structured_content != "absent" or not faults or threw_earlier:
        return symptoms
    text = "The result has only content"
    if trace.reads_structured_content is None and not trace.console_errors:
        return [*symptoms, _found(trace, "structured-content-missing", text, "That may be why.", "note")]
    if not trace.reads_structured_content:
        return symptoms
    detail = "The widget reads structuredContent, and drew nothing from this result."
    cause = _found(trace, "structured-content-missing", text, detail, "error")
    cause.evidence = [*cause.evidence, *(item for each in faults for item in each.evidence)]
    cause.stage = "visible"  # the call itself went well
    return [cause]


# ---- What there is to see


def _appearance(trace: WidgetTrace) -> Iterator[Finding]:
    frame = trace.frame
    if not (trace.settled and trace.handshake.finished):
        return
    if frame.in_view is False and not _is_collapsed(trace):
        detail = "You may have scrolled away or switched tabs."
        yield _found(trace, "frame-hidden", "The frame was never in view", detail)
    elif not trace.got_result:
        return
    elif frame.navigated_away:
        yield _found(trace, "zero-height", "It sent its frame to another site, which the host blocks")
    elif frame.reported_height is not None and frame.reported_height < 1:
        yield _found(trace, "zero-height", f"Its last {SIZE_CHANGED} has a height of 0")
    elif _is_collapsed(trace):
        yield _found(trace, "zero-height", "Its frame has a height of 0")
    elif frame.painted is False and (not trace.picture or trace.picture.is_blank):
        # Without a screenshot, a widget that is made of coloured boxes alone looks the same.
        severity: Severity = "error" if trace.picture else "warning"
        yield _found(trace, "zero-height", "The page has nothing to paint after the result", "", severity)
    else:
        yield from _picture(trace)


def _picture(trace: WidgetTrace) -> Iterator[Finding]:
    picture = trace.picture
    if not picture or _drew(trace):
        return
    if picture.is_blank:
        yield _found(trace, "blank-picture", "Every pixel of the screenshot has the same colour")
    elif picture.changed is False:
        yield _unchanged(trace, picture)
    elif picture.error_text and not picture.shows_data:
        yield make_finding("error-screen", [_displayed(trace, picture.error_text)])
    elif picture.result_is_error and not picture.shows_data:
        finding = _found(trace, "error-screen", "The result reports a failure in its data, without isError")
        fix = "Call the tool so that it succeeds. If it needs a network or a key, give it those."
        yield replace(finding, title="The widget drew a result that reports a failure", fix=fix)


def _unchanged(trace: WidgetTrace, picture: Picture) -> Finding:
    finding = _found(
        trace, "widget-unchanged", "It draws nothing that it does not also draw without the call"
    )
    if picture.has_controls:
        finding.severity = "note"
        finding.detail = "It offers controls, so it may be waiting for its user."
        finding.fix = "To check what it does next, add --click TEXT and --expect-text TEXT."
    elif picture.has_own_data and not picture.is_waiting:
        finding.severity = "note"
        finding.detail = "It has data of its own, so it may not need the result."
        finding.fix = "Look at the screenshot. If it should show the result, draw that when it arrives."
    elif picture.text_length >= _WHOLE_PAGE and not picture.is_waiting:
        finding.severity = "warning"
    return finding


def _with_clues(trace: WidgetTrace, finding: Finding) -> Finding:
    """Add what helps to find out why a widget drew nothing."""
    if trace.caught:
        finding.evidence = [*finding.evidence, *_quoted(trace, trace.caught[:3], "A caught exception")]
        detail = "An exception was thrown and caught after the call."
        finding.detail = f"{finding.detail} {detail}".strip()
    if trace.result_keys and not _is_collapsed(trace):
        finding.private = f"The result's structuredContent has: {one_line(', '.join(trace.result_keys))}."
    return finding


# ---- Size


def _is_far_too_low(frame: Frame) -> bool:
    if not (frame.reported_height and frame.height and frame.content_height):
        return False
    return frame.content_height > 2 * frame.height + CLIPPING_SLACK


def _is_cut_off(trace: WidgetTrace) -> bool:
    """Whether the height that the widget asked for hides what it drew."""
    picture = trace.picture
    if not picture or picture.shows_data or _is_collapsed(trace):
        return False
    return picture.data_is_cut_off or (_is_far_too_low(trace.frame) and not picture.changed)


def _size(trace: WidgetTrace) -> Iterator[Finding]:
    frame = trace.frame
    if frame.keeps_growing:
        yield _found(trace, "size-runaway", "After each resize, its content was taller than its frame again")
        return
    if not (trace.settled and trace.got_result and frame.height and frame.content_height):
        return
    text = f"Its content is {frame.content_height:.0f} px tall, and its frame {frame.height:.0f} px"
    if _is_cut_off(trace):
        detail = "The height that it reports cuts off what it drew."
        yield replace(_found(trace, "size-never-reported", text, detail), fix=_MEASURE_FIX)
    elif _is_far_too_low(frame):
        detail = "It reports a lower height. That is fine if it is meant to scroll."
        yield replace(_found(trace, "size-never-reported", text, detail, "note"), fix=_MEASURE_FIX)
    elif frame.reports_size is False and frame.content_height > frame.height + CLIPPING_SLACK:
        yield _found(trace, "size-never-reported", text, f"It never sent {SIZE_CHANGED}.")


# ---- The person's own checks


def _expectations(trace: WidgetTrace, earlier: list[Finding]) -> list[Finding]:
    missing = [("Nothing to click has the text", text) for text in trace.missing_controls]
    missing += [("It does not display", text) for text in trace.missing_texts]
    if not missing:
        return []
    evidence = [Evidence(text=f"{lead} {text!r}", shared=lead, file=trace.uri) for lead, text in missing]
    if failed_stages(earlier) or trace.server_lost:
        detail = "It follows from the error above."
    elif not trace.settled:
        detail = "The widget was still busy when the time ran out, so it may yet have come."
    else:
        return [make_finding("expectation-failed", evidence)]
    return [make_finding("expectation-failed", evidence, detail=detail, severity="note")]
