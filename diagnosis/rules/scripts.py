"""Does the widget's code run without throwing, logging errors or freezing?"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ...core.events import Event, Evidence
from ...core.findings import Finding, failed_stages
from ...core.text import one_line
from ..hosts.profiles import Host
from ..trace import Picture, ScriptError, WidgetTrace
from .finding import make_finding, said
from .logged import explain, variant_for


def frozen(trace: WidgetTrace, host: Host) -> Iterator[Finding]:
    """Name a page that stopped responding."""
    if trace.frozen:
        yield make_finding("widget-unresponsive", said(trace.frozen, trace.uri))


def exceptions(trace: WidgetTrace, host: Host) -> Iterator[Finding]:
    """Name uncaught exceptions, but not one that a rejected handshake rightly ends in."""
    thrown, handshake = trace.exceptions, trace.handshake
    if handshake.was_rejected and not handshake.finished:
        thrown = [each for each in thrown if not each.after_refusal]
    if not thrown:
        return
    variant = ""
    if trace.was_stopped:
        variant = "consequence"
    elif handshake.finished is False and not handshake.was_rejected:
        variant = "before-handshake"
    hidden = "no-message" if all(each.text == "Script error." for each in thrown) else ""
    evidence = error_evidence(trace, thrown, "An uncaught exception")
    yield make_finding("script-error", evidence, variant, variant_for("script-error", evidence[:1]), hidden)


def console_errors(trace: WidgetTrace, host: Host) -> Iterator[Finding]:
    """Healthy widgets log errors too, so one counts only if no data is to be seen after it."""
    errors = [each for each in trace.console_errors if each.after_call]
    if not errors and not trace.drew:
        errors = trace.console_errors
    if not errors or trace.exceptions or trace.handshake.was_rejected:
        return
    evidence, picture = error_evidence(trace, errors, "console.error"), trace.picture
    if trace.was_stopped or not picture or not errors[0].after_call or trace.shows_data:
        yield make_finding("console-error", evidence, "harmless")
    elif picture.is_blank or picture.changed is False:
        yield make_finding("console-error", evidence, "drew-nothing")
    elif picture.shows_error or picture.is_only_message:
        yield make_finding("console-error", [*evidence, displayed_error(trace, picture)], "shows-error")
    else:
        yield make_finding("console-error", evidence, "no-data")


def known_messages(trace: WidgetTrace, host: Host, findings: Sequence[Finding]) -> Iterator[Finding]:
    """Explain the console lines that a signature knows, unless the run itself showed their cause."""
    by_cause: defaultdict[str, list[Event]] = defaultdict(list)
    for event in trace.known_messages:
        if event.cause and all(each.cause != event.cause for each in findings):
            by_cause[event.cause].append(event)
    # Without a rerun, the SDK's warning beside a widget that drew nothing is the best proof there is.
    is_unchecked = not trace.reruns and bool(failed_stages(findings))
    for cause, events in by_cause.items():
        yield explain(cause, events, "proved" if is_unchecked and cause == "handler-too-late" else "")


def error_evidence(trace: WidgetTrace, errors: list[ScriptError], kind: str) -> list[Evidence]:
    """Quote each distinct error, and its code. Others see only its kind and its place."""
    places = {(one_line(each.text, 400), each.line): each.code for each in errors}
    evidence = []
    for (text, line), code in places.items():
        evidence += [Evidence(text=text, shared=kind, file=trace.uri, line=line), *([code] if code else [])]
    return evidence


def displayed_error(trace: WidgetTrace, picture: Picture) -> Evidence:
    """Quote the error message on the screen, if the witness may read it."""
    if not picture.error_text:
        return Evidence.in_our_words("It displays a message, and no value from the call", trace.uri)
    text = f"It displays: {one_line(picture.error_text, 300)}"
    return Evidence(text=text, shared="Its visible text", file=trace.uri)
