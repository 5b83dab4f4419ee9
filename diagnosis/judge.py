"""Run the rules on a witness's facts, so that the same facts give the same findings, whoever saw them.

One fault gets one finding. The catalogue says which causes follow from another, and which are its symptoms.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Final, Literal

from msgspec import Struct
from msgspec.structs import replace

from ..core.findings import Finding, causes, failed_stages, first_broken_first, without_consequences
from ..core.stages import Stage
from .facts import ServerFacts
from .hosts.profiles import Host
from .rules import (
    connection,
    csp,
    domain,
    experiments,
    handshake,
    links,
    loads,
    picture,
    refusals,
    results,
    sandbox,
    scripts,
    size,
    views,
)
from .trace import WidgetTrace

Subject = Literal[
    "transport",
    "faults",
    "refusals",
    "links",
    "clients",
    "views",
    "unread",
    "results",
    "domain",
    "declarations",
    "loads",
    "handshake",
    "sandbox",
    "host",
    "runs",
]
_EVIDENCE_KEPT: Final = 20

_RUN_RULES: Final = (
    handshake.handshake,
    experiments.proved_cause,
    loads.violations,
    loads.failed_loads,
    loads.failed_requests,
    refusals.refused_in_run,
    scripts.frozen,
    scripts.exceptions,
    scripts.console_errors,
    picture.picture,
    size.size,
    size.width,
    views.stale_view,
    results.delivery,
)
_LATE_RULES: Final = (
    results.missing_data,
    experiments.renamed_fields,
    experiments.harsh_host,
    picture.expectations,
    loads.unexercised_loads,
    scripts.known_messages,
)
"""These also get the findings so far."""


def _runs(facts: ServerFacts, host: Host) -> Iterator[Finding]:
    for trace in facts.runs:
        findings = without_consequences([each for rule in _RUN_RULES for each in rule(trace, host)])
        for late_rule in _LATE_RULES:
            findings += list(late_rule(trace, host, findings))
        yield from (replace(each, tool=trace.tool) for each in without_consequences(findings))


_RULES: Final[dict[Subject, Callable[[ServerFacts, Host], Iterable[Finding]]]] = {
    "transport": connection.transport,
    "faults": connection.wire_faults,
    "refusals": refusals.refused,
    "links": links.links,
    "clients": links.conditional_links,
    "views": views.views,
    "unread": views.unread_view,
    "results": results.results,
    "domain": domain.domains,
    "declarations": csp.declarations,
    "loads": loads.loads_in_code,
    "handshake": handshake.handshake_in_code,
    "sandbox": sandbox.sandbox,
    "host": sandbox.host_differences,
    "runs": _runs,
}


def judge(facts: ServerFacts, host: Host, *subjects: Subject) -> list[Finding]:
    """Return the findings on some subjects, or on all, with errors and causes first."""
    alike: dict[tuple[str, ...], list[Finding]] = {}
    for subject in subjects or _RULES:
        for finding in _RULES[subject](facts, host):
            alike.setdefault((finding.cause, finding.detail, finding.fix), []).append(finding)
    order = list(causes())
    return first_broken_first(sorted(map(_as_one, alike.values()), key=lambda each: order.index(each.cause)))


def _as_one(alike: list[Finding]) -> Finding:
    """Views often share their code, and one fault in it is one finding."""
    alike = first_broken_first(alike)
    evidence = {(item.text, item.file, item.line): item for each in alike for item in each.evidence}
    tools = dict.fromkeys(each.tool for each in alike if each.tool)
    return replace(alike[0], evidence=list(evidence.values())[:_EVIDENCE_KEPT], tool=", ".join(tools) or None)


class Outcome(Struct):
    """How far a widget got in one run."""

    passed: set[Stage]
    """Of `mount`, `handshake` and `visible`."""
    summary: str
    """Why `visible` is passed or not, in our own words."""


def outcome_of(trace: WidgetTrace, findings: Sequence[Finding]) -> Outcome:
    """`visible` passes if it drew something from the call where that can be seen, and nothing failed."""
    failed = failed_stages(findings)
    alarms = {each.cause for each in findings if each.severity != "note"}
    is_spoilt = trace.is_spoilt or bool(trace.exceptions) or "console-error" in alarms
    is_hidden = trace.frame.is_collapsed or trace.frame.in_view is False
    passed: set[Stage] = {"mount"}
    if trace.was_admitted and "handshake" not in failed:
        passed.add("handshake")
    if not (trace.got_result and trace.drew) or is_spoilt or is_hidden or failed:
        return Outcome(passed, _why_not_visible(trace, is_spoilt))
    summary = "it shows values from the call" if trace.shows_data else "its picture changed with the call"
    return Outcome(passed | {"visible"}, summary)


def _why_not_visible(trace: WidgetTrace, is_spoilt: bool) -> str:
    seen = trace.picture
    if is_spoilt and trace.drew:
        return "it drew something from the call, but part of its work failed or was refused"
    if is_spoilt:
        return "something kept it from drawing"
    if not trace.settled:
        return (
            "it was still busy when the time ran out"
            if trace.witness == "probe"
            else "it has not settled yet"
        )
    if not trace.was_admitted:
        return "the frame stays hidden without the handshake"
    if not trace.got_result:
        return "it got no result to draw"
    if trace.frame.in_view is False:
        return "its frame was never in view"
    if trace.is_cut_off:
        return "what it drew lies outside its frame"
    if not seen:
        return "there is no picture of it" if trace.witness == "probe" else "its beacon did not read the page"
    if trace.witness == "probe" and seen.changed is None:
        return "it moves even without the call, so look at the screenshot, or add --expect-text"
    if seen.data_is_unreadable:
        return "the values from the call seem to have the colour of their background"
    if seen.is_only_message:
        return "it shows only a short message, with no value from the call"
    if seen.is_waiting:
        return "it shows a loading text, and no value from the call"
    if seen.changed is None:
        return "its text has no value from the call, and the tap cannot read a canvas, an image or a frame"
    return "nothing shows that it drew the result"
