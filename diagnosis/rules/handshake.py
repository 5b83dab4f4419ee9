"""Does the widget open the protocol as a strict host demands?"""

from collections.abc import Iterator

from ...core.findings import Finding
from ...core.sharing import shared_method
from ..facts import ServerFacts
from ..hosts.profiles import Host
from ..page_code import HandshakeFlaw, HandshakeInCode, PageCode
from ..trace import INITIALIZE, INITIALIZED, REQUIRED_PARAMS, Handshake, WidgetTrace
from .finding import make_finding, said


def handshake_in_code(facts: ServerFacts, host: Host) -> Iterator[Finding]:
    """Judge the views that no browser runs, as leniently as the host treats them."""
    for uri, code in facts.code.items():
        if uri not in facts.views_to_run and host.needs_handshake(code):
            yield from _flaws(code, host).values()


def _flaws(code: PageCode, host: Host) -> dict[HandshakeFlaw, Finding]:
    return {
        flaw: make_finding(
            f"handshake-{flaw}",
            [evidence],
            "chatgpt-bridge" if flaw == "missing" and code.uses_openai else "",
            "lenient-host" if _is_tolerated(flaw, host) else "",
            detail=_what_params_lack(code.handshake) if flaw == "invalid" else "",
            host=host.name,
        )
        for flaw, evidence in code.handshake.flaws.items()
    }


def _is_tolerated(flaw: HandshakeFlaw, host: Host) -> bool:
    return host.handshake == "lenient" or (host.handshake == "optional" and flaw != "incomplete")


def handshake(trace: WidgetTrace, host: Host) -> Iterator[Finding]:
    """Judge a run. The code gives a fault's line, and shows what a script that died never reached."""
    in_code = {} if trace.was_admitted else _flaws(trace.code, host)
    by_cause = {finding.cause: finding for finding in in_code.values()}
    for finding in _in_run(trace, host):
        is_explained = finding.follows and trace.exceptions
        yield finding if is_explained else by_cause.pop(finding.cause, finding)
    if not trace.handshake.started:
        yield from by_cause.values()


def _in_run(trace: WidgetTrace, host: Host) -> Iterator[Finding]:
    seen, silence_counts = trace.handshake, trace.settled and not trace.was_stopped

    def found(flaw: HandshakeFlaw, text: str, *variants: str, detail: str = "") -> Finding:
        weight = "went-on" if trace.got_result and not seen.finished else ""
        weight = "lenient-host" if _is_tolerated(flaw, host) else weight
        evidence = said(text, trace.uri)
        return make_finding(f"handshake-{flaw}", evidence, *variants, weight, detail=detail, host=host.name)

    if seen.started is False:
        if seen.finished:
            yield found("missing", f"It sent no {INITIALIZE}", "confirms-alone")
        elif silence_counts:
            yield found("missing", f"The page loaded and sent no {INITIALIZE}", "silence")
    elif seen.was_rejected:
        variants = ("no-id" if seen.lacks_id else "", "confirms-anyway" if seen.finished else "")
        detail = "" if seen.lacks_id else _what_params_lack(seen)
        yield found("invalid", f"The host rejected {INITIALIZE}", *variants, detail=detail)
        if seen.finishes_if_accepted is False:
            yield found("incomplete", f"No {INITIALIZED} even when {INITIALIZE} is accepted")
    elif seen.accepted:
        if seen.invalid_params:
            text = f"This host accepted an invalid {INITIALIZE}"
            yield found("invalid", text, "accepted", detail=_what_params_lack(seen))
        if seen.finished is False and silence_counts:
            yield found("incomplete", f"No {INITIALIZED} after the answer to {INITIALIZE}", "silence")
        elif seen.finished and seen.early_requests:
            method = shared_method(seen.early_requests[0]) or "a request"
            yield found("incomplete", f"It sent {method} before {INITIALIZED}", "early-request")
    elif seen.started and seen.finished is False and trace.settled:
        # The host carried the beacon's report, so it was listening.
        if seen.invalid_params:
            yield found("invalid", f"No answer to {INITIALIZE}", detail=_what_params_lack(seen))
        else:
            yield found("incomplete", f"No answer to {INITIALIZE}", "unanswered")


def _what_params_lack(seen: Handshake | HandshakeInCode) -> str:
    if not seen.invalid_params:
        return ""
    names = " and ".join(name for name in REQUIRED_PARAMS if name in seen.invalid_params)
    sends_other = seen.has_client_info and "appInfo" in seen.invalid_params
    return f"Its params lack a valid {names}.{' It sends clientInfo instead.' if sends_other else ''}"
