"""Is there something to see in the frame, and does it come from the call?"""

from collections.abc import Iterator, Sequence

from ...core.events import Evidence
from ...core.findings import Finding, failed_stages
from ...core.text import one_line
from ..hosts.profiles import Host
from ..reruns import describe, faint_texts, meant_key, outcome, recording
from ..trace import SIZE_CHANGED, MissingField, Picture, WidgetTrace
from .finding import make_finding, said
from .scripts import displayed_error, error_evidence

_WHOLE_PAGE = 200
"""Characters of text from which a page is more than a placeholder."""
_CLUES_SHOWN = 3
_KEYS_SHOWN = 6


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
        yield _symptom(
            trace, "zero-height", "It sent its frame to another site, which the host blocks", "left"
        )
    elif frame.is_collapsed:
        is_reported = frame.reported_height is not None and frame.reported_height < 1
        sign = f"Its last {SIZE_CHANGED} has a height of 0" if is_reported else "Its frame has a height of 0"
        yield _symptom(trace, "zero-height", sign, "no-room" if frame.painted or _has_no_room(seen) else "")
    elif seen and seen.data_is_clipped:
        yield make_finding("content-clipped", said("Its side cuts off text from the call", trace.uri))
    elif frame.painted is False and (not seen or seen.is_blank):
        sign = "The page has nothing to paint after the result"
        yield _symptom(trace, "zero-height", sign, "no-room" if _has_no_room(seen) else "")
    elif seen:
        yield from _contents(trace, seen)


def _has_no_room(seen: Picture | None) -> bool:
    return bool(seen and (seen.data_has_no_room or seen.data_is_cut_off))


def _contents(trace: WidgetTrace, seen: Picture) -> Iterator[Finding]:
    if seen.is_blank:
        sign = "Every pixel of the screenshot has the same colour"
        yield _symptom(trace, "blank-picture", sign, "same-colour" if seen.data_is_unreadable else "")
    elif 2 * len(faint_texts(trace)) > len(seen.contrasts):
        yield make_finding("text-unreadable", faint_evidence(trace), "" if trace.drew else "all")
    elif trace.drew:
        return
    elif seen.changed is False:
        text = "It draws nothing that it does not also draw without the call"
        yield _symptom(trace, "widget-unchanged", text, _excuse(seen))
    elif seen.shows_data:
        return
    elif seen.result_is_error and not seen.shows_error:
        text = "The result reports a failure in its data, without isError"
        yield _symptom(trace, "error-screen", text, "in-result")
    elif seen.shows_error or seen.is_only_message:
        yield _symptom(trace, "error-screen", displayed_error(trace, seen))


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
    """A finding that names no cause, with what the reruns found and ruled out."""
    evidence = said(sign, trace.uri) if isinstance(sign, str) else [sign]
    evidence += error_evidence(trace, trace.caught[:_CLUES_SHOWN], "A caught exception")
    plain = recording(trace)
    fields = [each for each in plain.missing_fields if each.is_in_data] if plain and not variant else []
    evidence += (field_evidence(trace, each) for each in fields[-_CLUES_SHOWN:])
    tried = "; ".join(describe(each) for each in trace.reruns if outcome(trace, each) == "no-change")
    variants = ("unproved" if tried and not variant else "", "caught" if trace.caught else "", variant)
    return make_finding(cause, evidence, *variants, tried=tried)


def field_evidence(trace: WidgetTrace, field: MissingField) -> Evidence:
    """Name a missing key beside those that the result has. Others learn no key."""

    def path(key: str) -> str:
        return f"`{field.holder}.{key}`" if field.holder else f"`{key}`"

    meant = meant_key(field)
    others = [path(key) for key in ([meant] if meant else field.unread[:_KEYS_SHOWN])]
    others = [f"`{field.elsewhere}`"] if field.elsewhere and not meant else others
    text = f"It read {path(field.key)}, which the result lacks."
    text += (
        f" The result has {', '.join(others)}{'' if meant else ', which it never read'}." if others else ""
    )
    return Evidence(text=one_line(text, 400), shared="It read a field that the result lacks", file=trace.uri)


def faint_evidence(trace: WidgetTrace) -> list[Evidence]:
    """Quote the texts that have the least contrast."""
    faintest = sorted(faint_texts(trace).items(), key=lambda each: each[1])[:_CLUES_SHOWN]
    leads = [(f"A contrast of {ratio:.1f}:1", one_line(text, 80)) for text, ratio in faintest]
    return [Evidence(text=f"{lead}: {text}", shared=lead, file=trace.uri) for lead, text in leads]


def expectations(trace: WidgetTrace, host: Host, findings: Sequence[Finding]) -> Iterator[Finding]:
    """Name what the person's check wants to click or read, and the widget lacks."""
    missing = [("Nothing to click has the text", text) for text in trace.missing_controls]
    missing += [("It does not display", text) for text in trace.missing_texts]
    evidence = [Evidence(text=f"{lead} {text!r}", shared=lead, file=trace.uri) for lead, text in missing]
    if evidence and (failed_stages(findings) or trace.server_lost):
        yield make_finding("expectation-failed", evidence, "consequence")
    elif evidence:
        yield make_finding("expectation-failed", evidence, "" if trace.settled else "still-busy")
