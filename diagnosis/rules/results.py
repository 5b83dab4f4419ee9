"""Does a tool's result reach the widget, and hold what the widget needs?"""

from collections.abc import Iterator, Sequence

from ...core.events import Evidence
from ...core.findings import Finding, failed_stages
from ...parsers.replies import CALL, LARGEST_RESULT, ResultFacts
from ..facts import CallFacts, ServerFacts
from ..hosts.profiles import Host
from ..trace import WidgetTrace
from .finding import make_finding, said

DELIVERY_SECONDS = 3
"""How long a host may take to hand a result to a widget."""


def results(facts: ServerFacts, host: Host) -> Iterator[Finding]:
    """Judge each result as the host would, before any widget sees it."""
    weight = (
        "delivered"
        if any(run.got_result and run.delivery and run.delivery.is_whole for run in facts.runs)
        else ""
    )
    for call in facts.calls:
        if call.result.is_error:
            evidence = said("The result is marked isError", CALL)
            yield make_finding("call-failed", evidence, "in-probe", tool=call.tool)
            continue
        findings = [*_schema(call, facts, weight), *_size(call.result, call.tool, host, weight)]
        view = facts.view_of(facts.tool(call.tool), host)
        if view and call.result.has_resource_link:
            evidence, limit = (
                said("content has a resource_link", CALL),
                "" if host.size_limits else "no-limit",
            )
            findings.append(make_finding("result-resource-link", evidence, limit, tool=call.tool))
        yield from findings
        # A run shows whether this matters. Many widgets draw from the text or the input.
        code = facts.code.get(view.uri) if view and view.uri not in facts.views_to_run else None
        is_at_risk = code and code.reads_structured_content and not code.reads_text_content
        if is_at_risk and call.result.structured_characters is None and not failed_stages(findings):
            evidence = said("The view reads structuredContent, and the result has none", CALL)
            yield make_finding("structured-content-missing", evidence, tool=call.tool)


def _schema(call: CallFacts, facts: ServerFacts, weight: str) -> Iterator[Finding]:
    shared = "structuredContent does not fit the outputSchema"
    evidence = [Evidence(text=f"{shared}: {each}", shared=shared, file=CALL) for each in call.misfits]
    if facts.tool(call.tool).get("outputSchema") and call.result.structured_characters is None:
        evidence = said("The tool has an outputSchema, but no structuredContent", CALL)
    if evidence:
        yield make_finding("structured-content-invalid", evidence, "breaks-schema", weight, tool=call.tool)


def _size(result: ResultFacts, tool: str, host: Host, weight: str) -> Iterator[Finding]:
    if result.characters <= LARGEST_RESULT:
        return
    of_text, of_structure = result.text_characters, result.structured_characters or 0
    text = f"{result.characters:,} characters: {of_text:,} of text and {of_structure:,} of structuredContent"
    doubt = "only-together" if max(of_text, of_structure) <= LARGEST_RESULT else ""
    yield make_finding(
        "result-too-large", said(text, CALL), (weight or doubt) if host.size_limits else "no-limit", tool=tool
    )


def delivery(trace: WidgetTrace, host: Host) -> Iterator[Finding]:
    """Compare the result that reached the page with the one that the server sent."""
    if not (handed := trace.delivery):
        return
    if not trace.got_result:
        if not (trace.handshake.finished and trace.settled and handed.waited >= DELIVERY_SECONDS):
            return
        if handed.was_cancelled:
            yield make_finding("result-not-delivered", [], "cancelled")
        else:
            detail = f"The widget had no result {handed.waited:.0f} s after the server's reply."
            yield make_finding("result-not-delivered", [], detail=detail)
    elif handed.lost_structure:
        yield make_finding("result-stripped", [])
    elif handed.changed_text:
        yield make_finding("result-stripped", [], "text", "has-structure" if handed.has_structure else "")


def missing_data(trace: WidgetTrace, host: Host, findings: Sequence[Finding]) -> Iterator[Finding]:
    """A result without `structuredContent` matters only to a widget that then fails."""
    if trace.drew or not trace.got_result or trace.structured_content not in ("absent", "withheld"):
        return
    cause = make_finding(
        "structured-content-missing", said("The result has only content", trace.uri), "fatal"
    )
    symptoms = [each for each in findings if each.cause in cause.absorbs]
    if symptoms and trace.structured_content == "withheld":
        evidence = said("The probe withheld structuredContent, as you asked", trace.uri)
        yield make_finding("result-stripped", evidence, "by-probe")
    elif all(each.severity == "note" for each in symptoms) or not all(e.after_call for e in trace.exceptions):
        return
    elif trace.code.reads_structured_content:
        yield cause
    elif trace.code.reads_structured_content is None and not trace.console_errors:
        yield make_finding("structured-content-missing", cause.evidence, "perhaps")
