"""Is there something to see in the frame, and does it come from the call?"""

from collections.abc import Iterator, Sequence

from ...core.events import Evidence
from ...core.findings import Finding, failed_stages
from ...core.text import one_line
from ..hosts.profiles import Host
from ..trace import SIZE_CHANGED, Picture, WidgetTrace
from .finding import make_finding, said
from .scripts import displayed_error, error_evidence

_WHOLE_PAGE = 200
"""Characters of text from which a page is more than a placeholder."""
_CAUGHT_SHOWN = 3


def picture(trace: WidgetTrace, host: Host) -> Iterator[Finding]:
    """Name the first reason why nothing from the call can be seen."""
    frame, seen = trace.frame, trace.picture
    if not (trace.settled and trace.was_admitted) or trace.is_spoilt or trace.is_cut_off:
        return
    if frame.in_view is False and not frame.is_collapsed:
        yield _symptom(trace, "frame-hidden", "The frame was never in view", "scrolled")
    elif not trace.got_result:
        return
    elif frame.navigated_away:
        yield _symptom(trace, "zero-height", "It sent its frame to another site, which the host blocks")
    elif frame.reported_height is not None and frame.reported_height < 1:
        yield _symptom(trace, "zero-height", f"Its last {SIZE_CHANGED} has a height of 0")
    elif frame.is_collapsed:
        yield _symptom(trace, "zero-height", "Its frame has a height of 0")
    elif frame.painted is False and (not seen or seen.is_blank):
        yield _symptom(trace, "zero-height", "The page has nothing to paint after the result")
    elif seen and not trace.drew:
        yield from _contents(trace, seen)


def _contents(trace: WidgetTrace, seen: Picture) -> Iterator[Finding]:
    if seen.is_blank:
        yield _symptom(trace, "blank-picture", "Every pixel of the screenshot has the same colour")
    elif seen.changed is False:
        text = "It draws nothing that it does not also draw without the call"
        yield _symptom(trace, "widget-unchanged", text, _excuse(seen))
    elif seen.shows_error and not seen.shows_data:
        yield _symptom(trace, "error-screen", displayed_error(trace, seen))
    elif seen.result_is_error and not seen.shows_data:
        text = "The result reports a failure in its data, without isError"
        yield _symptom(trace, "error-screen", text, "in-result")


def _excuse(seen: Picture) -> str:
    """Why a widget that ignores the call may be healthy all the same."""
    if seen.has_controls:
        return "has-controls"
    if seen.is_waiting:
        return ""
    if seen.has_own_data:
        return "has-own-data"
    return "static-page" if seen.text_length >= _WHOLE_PAGE else ""


def _symptom(trace: WidgetTrace, cause: str, sign: str | Evidence, variant: str = "") -> Finding:
    """A finding, with what helps to find out why the widget drew nothing."""
    evidence = said(sign, trace.uri) if isinstance(sign, str) else [sign]
    evidence += error_evidence(trace, trace.caught[:_CAUGHT_SHOWN], "A caught exception")
    keys = "" if trace.frame.is_collapsed else one_line(", ".join(trace.result_keys))
    private = f"The result's structuredContent has: {keys}." if keys else ""
    return make_finding(cause, evidence, variant, "caught" if trace.caught else "", private=private)


def expectations(trace: WidgetTrace, host: Host, findings: Sequence[Finding]) -> Iterator[Finding]:
    """Name what the person's check wants to click or read, and the widget lacks."""
    missing = [("Nothing to click has the text", text) for text in trace.missing_controls]
    missing += [("It does not display", text) for text in trace.missing_texts]
    evidence = [Evidence(text=f"{lead} {text!r}", shared=lead, file=trace.uri) for lead, text in missing]
    if evidence and (failed_stages(findings) or trace.server_lost):
        yield make_finding("expectation-failed", evidence, "consequence")
    elif evidence:
        yield make_finding("expectation-failed", evidence, "" if trace.settled else "still-busy")
