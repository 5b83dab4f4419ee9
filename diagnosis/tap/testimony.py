"""Turn what the tap recorded of each attempt into facts, and have them judged by Claude's rules.

Silence from the beacon leaves every stage unknown.
"""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from ...core.findings import Finding
from ...core.stages import Stage
from ...parsers import tap_format as lines
from ...parsers.replies import view_uri
from ...parsers.tap import TapEvent
from ..attempts import Attempt, Testimony
from ..facts import CallFacts, ServerFacts, UnreadView
from ..hosts.profiles import host_named
from ..hosts.seen import seen_host
from ..judge import judge, outcome_of
from .recording import Call, PageRun, Recording
from .runs import refusal_facts, trace_of

_SEEN_FROM_A_PAGE: frozenset[Stage] = frozenset({"view", "domain", "mount"})


def judge_tap(attempts: Sequence[Attempt], events: Sequence[TapEvent]) -> list[Testimony]:
    """Return the tap's testimony on the attempts that it saw, given all of its events in time order."""
    recording = Recording(attempts, events)
    widget_calls = set(recording.widget_calls)
    testimonies = [_on_call(call, recording) for call in recording.calls if call not in widget_calls]
    for page in recording.pages_without_call:  # a host mounts the widgets of an old chat again
        testimony = Testimony(Attempt(events=[], server=page.events[0].server), events=list(page.events))
        testimonies.append(_with_page(testimony, ServerFacts(witness="tap"), page, None, None, recording))
    told = [finding for each in testimonies for finding in each.findings]
    causes = {(finding.server, finding.cause) for finding in told}
    rest = [each for each in _without_call(recording) if (each.server, each.cause) not in causes]
    rest += _other_refusals(recording, told)
    return [*testimonies, Testimony(None, rest, absorbed=[call.attempt for call in recording.widget_calls])]


def _on_call(call: Call, recording: Recording) -> Testimony:
    request, reply, read = call.request, call.reply, recording.read_for(call)
    testimony = Testimony(call.attempt, experiments=list(request.experiments))
    facts = ServerFacts(witness="tap", has_other_views=call.server_has_views)
    if request.client:
        facts.client_name, facts.client_supports_apps = request.client.name, request.client.supports_apps
    # A host that shows a view has found its link, however that is written.
    if call.listing and (call.uri or not (call.pages or read)):
        facts.tools = [call.listing]
        if not call.server_has_views:  # else this may be an ordinary tool, and only a broken link counts
            facts.expected_tools = [call.listing["name"]]
        if facts.client_supports_apps is False and (for_apps := recording.tools_for_apps(request.server)):
            facts.tools_by_client = [each for each in for_apps if each["name"] == request.tool], facts.tools
    if reply and reply.result and not reply.result.is_error and (call.uri or facts.expected_tools):
        facts.calls = [CallFacts(request.tool or "", reply.result)]
    if read and read[1].view:
        facts.views = [read[1].view]
        testimony.passed.update(["view"] if read[1].view.is_page else [])
    if call.pages:
        # Of two mounts, the one that the host kept reports last.
        page = max(call.pages, key=lambda page: (page.report.in_view, page.ended))
        testimony.events = [event for each in call.pages for event in each.events]
        return _with_page(testimony, facts, page, call, read and read[0], recording)
    if call.uri:
        facts.refused_loads = refusal_facts(recording.refusals_after(call))
        if not read and recording.was_never_read(call):
            facts.unread_view = UnreadView(uri=call.uri, host_listed_tools=request.host_listed_tools)
    testimony.findings = _judged(facts, call.event, read and read[0], request.tool)
    return testimony


def _with_page(
    testimony: Testimony,
    facts: ServerFacts,
    page: PageRun,
    call: Call | None,
    read: TapEvent | None,
    recording: Recording,
) -> Testimony:
    if page.comparison and not facts.views:
        facts.views = [page.comparison.view]
    trace = trace_of(page, call, next(iter(facts.pages), None), recording.refusals_during(page))
    facts.runs, facts.host_mounted = [trace], True
    facts.seen_host = testimony.host = seen_host(page.host) if page.host else None
    testimony.findings = _judged(facts, page.events[-1], read, trace.tool)
    outcome = outcome_of(trace, testimony.findings)
    testimony.passed = set(_SEEN_FROM_A_PAGE | outcome.passed)
    testimony.doubt = "" if "visible" in outcome.passed else outcome.summary
    if not testimony.doubt and not (call and call.reply):
        testimony.passed.remove("visible")
        testimony.doubt = "its result did not come through the tap"
    testimony.experiments = sorted({*page.events[-1].recorded.experiments, *page.report.experiments})
    return testimony


def _judged(
    facts: ServerFacts, last: TapEvent, read: TapEvent | None = None, tool: str | None = None
) -> list[Finding]:
    """Each finding cites the tap's lines, which gives it a time and a server."""
    return [
        replace(
            finding,
            evidence=[
                *finding.evidence,
                *([read] if read and finding.stage in ("view", "domain") else []),
                last,
            ],
            time=last.time,
            server=last.server,
            tool=tool or finding.tool,
            witness="tap",
        )
        for finding in judge(facts, host_named("claude"))
    ]


def _without_call(recording: Recording) -> Iterator[Finding]:
    """Judge each server's last tool list and the views read since, as a fault there may prevent any call."""
    lists = list(recording.of_type(lines.Tools))
    # A server may list no views to a client that does not know them, such as Claude's second copy.
    lists.sort(key=lambda each: bool(each[1].client and each[1].client.supports_apps))
    mounted = {page.report.uri for page in recording.pages}
    for event, line in {line.server: (event, line) for event, line in lists}.values():
        facts = ServerFacts(witness="tap", tools=line.named_tools)
        uris = set(map(view_uri, host_named("claude").links(line.named_tools).values())) - mounted
        reads = [
            each for each in recording.of_type(lines.Reply, event.seconds) if each[1].server == line.server
        ]
        latest = {reply.uri: (read, reply.view) for read, reply in reads if reply.uri in uris}
        facts.views = [view for _, view in latest.values() if view]
        yield from _judged(
            facts, max([event, *(read for read, _ in latest.values())], key=lambda e: e.seconds)
        )


def _other_refusals(recording: Recording, told: Sequence[Finding]) -> Iterator[Finding]:
    placed = {id(item) for finding in told for item in finding.evidence}
    by_tap: dict[str, list[tuple[TapEvent, lines.Refusal]]] = {}
    for event, line in recording.of_type(lines.Refusal):
        if id(event) not in placed:
            by_tap.setdefault(line.tap, []).append((event, line))
    last_asked = {line.tap: event.seconds for event, line in recording.of_type(lines.Request)}
    for tap, refused in by_tap.items():
        got_in = tap in last_asked or max(last_asked.values(), default=0) > refused[-1][0].seconds
        facts = ServerFacts(witness="tap", refused_clients=refusal_facts(refused), client_got_in=got_in)
        yield from (replace(each, witness="tap") for each in judge(facts, host_named("claude")))
