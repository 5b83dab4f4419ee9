"""Join what the tap recorded: each call to its reply and its view, and each page to its call."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import inf
from operator import attrgetter
from typing import Final, TypeVar

from msgspec import Struct

from ...core.events import SERVER_READY, by_time
from ...parsers import tap_format as lines
from ...parsers.replies import CALL, READ, Json, is_visible_to, view_uri
from ...parsers.tap import TapEvent
from ...parsers.tap_format import PATIENCE_SECONDS
from ..attempts import Attempt
from ..hosts.profiles import host_named
from ..windows import CALL_AT_PAGE, CALL_AT_READ, CALL_LIMIT, PAGE_AT_PAGE, SKEW, Near, pair_off

L = TypeVar("L", bound=lines.TapLine)

MANY_CALLS: Final = 3
"""Where the beacon stops counting a widget's calls of one tool."""
_began = attrgetter("began")


class PageRun(Struct, eq=False):
    """One run of a view in the host. Each report repeats all earlier ones, so the last is judged."""

    events: list[TapEvent]
    report: lines.BeaconReport
    began: float
    comparison: lines.Comparison | None = None
    host: lines.HostReading | None = None

    @property
    def earliest(self) -> float:
        """It began a moment before it seems to, by the time that its report took to come."""
        return self.began - SKEW

    @property
    def ended(self) -> float:
        """When it last reported."""
        return self.events[-1].seconds


class Call(Struct, eq=False):
    """A tools/call that passed through the tap."""

    attempt: Attempt
    event: TapEvent
    request: lines.Request
    listing: Json | None = None
    server_has_views: bool = False
    uri: str | None = None
    """Of the view that its tool links."""
    reply: lines.Reply | None = None
    pages: list[PageRun] = []
    widget_calls: "list[Call]" = []
    """Calls that its page made."""

    @property
    def began(self) -> float:
        return self.event.seconds

    @property
    def ended(self) -> float:
        """When it was answered, or else the latest time that it could be."""
        return self.reply.time.timestamp() if self.reply else self.began + CALL_LIMIT

    @property
    def is_for_widgets_only(self) -> bool:
        """Whether the model cannot have made it."""
        return self.listing is not None and not is_visible_to(self.listing, "model")


class Recording:
    """The tap's events, with its calls and pages joined."""

    def __init__(self, attempts: Sequence[Attempt], events: Sequence[TapEvent]) -> None:
        self._by_type: defaultdict[type, list[TapEvent]] = defaultdict(list)
        reads: defaultdict[str, list[tuple[TapEvent, lines.Reply]]] = defaultdict(list)
        for event in events:
            if event.kind != SERVER_READY:  # its line has an event of its own, if it matters
                self._by_type[type(event.recorded)].append(event)
        for event, reply in self.of_type(lines.Reply):
            reads[reply.uri or ""].append((event, reply))
        self._reads = {
            uri: Near(each, CALL_AT_READ, lambda read: read[0].seconds) for uri, each in reads.items() if uri
        }
        self._last_seconds = events[-1].seconds
        self._stopped = {line.tap: event.seconds for event, line in self.of_type(lines.Stop)}
        self.calls = sorted(self._calls(attempts), key=_began)
        self.pages = sorted(self._pages(), key=_began)
        self.pages_without_call = self._join_pages()
        self.widget_calls = self._join_widget_calls()

    def of_type(self, kind: type[L], start: float = 0, end: float = inf) -> Iterator[tuple[TapEvent, L]]:
        """Yield the lines of one type between two times, each with its event."""
        events = self._by_type[kind]
        for event in events[bisect_left(events, start, key=by_time) : bisect_right(events, end, key=by_time)]:
            assert isinstance(event.recorded, kind)
            yield event, event.recorded

    def tools_for_apps(self, server: str | None) -> list[Json]:
        """Return a list of the server's tools that a client with MCP Apps got."""
        lists = (line for _, line in self.of_type(lines.Tools) if line.server == server)
        return next((line.named_tools for line in lists if line.client and line.client.supports_apps), [])

    # ---- A call's view

    def read_for(self, call: Call) -> tuple[TapEvent, lines.Reply] | None:
        """Return the host's read of the call's view: the nearest, as the host may have kept it."""
        near = self._reads.get((call.pages[0].report.uri if call.pages else call.uri) or "")
        reads = [
            (event, line)
            for event, line in (near(call.began) if near else ())
            if event.seconds <= self._deadline(call) and self._is_same_session(line, call)
        ]
        return min(reads, key=lambda read: abs(read[0].seconds - call.began), default=None)

    def was_never_read(self, call: Call) -> bool:
        """Tell whether the host has had its time to ask for the view of a call with a result, and has not."""
        reply, end = call.reply, self._deadline(call)
        has_result = reply and not reply.failed and "isError" not in reply.keys and reply.keys
        if not has_result or call.request.view_was_read or self._last_seconds < end:
            return False
        asked = (line for _, line in self.of_type(lines.Request, call.began - PATIENCE_SECONDS, end))
        return not any(
            e.method == READ and e.uri == call.uri and self._is_same_session(e, call) for e in asked
        )

    def refusals_after(self, call: Call) -> list[tuple[TapEvent, lines.Refusal]]:
        """Return the loads that were refused until its view should have loaded, or another page began."""
        later_pages = (page.began for page in self.pages if page.began > call.began)
        return self._refused_loads(call.request.tap, call.began, min([self._deadline(call), *later_pages]))

    def refusals_during(self, page: PageRun) -> list[tuple[TapEvent, lines.Refusal]]:
        """Return the loads that were refused while a page ran."""
        return self._refused_loads(page.events[-1].recorded.tap, page.earliest, page.ended)

    def _refused_loads(self, tap: str, start: float, end: float) -> list[tuple[TapEvent, lines.Refusal]]:
        return [
            (event, line)
            for event, line in self.of_type(lines.Refusal, start, end)
            if line.load and line.tap == tap
        ]

    def _deadline(self, call: Call) -> float:
        return min(call.ended + PATIENCE_SECONDS, self._stopped.get(call.request.tap, inf))

    def _is_same_session(self, line: lines.TapLine, call: Call) -> bool:
        """Claude runs two copies of a server, and may read through the one and call through the other."""
        was_running = self._stopped.get(line.tap, inf) >= call.began
        return line.tap == call.request.tap or (line.server == call.request.server and was_running)

    # ---- Calls and pages

    def _calls(self, attempts: Sequence[Attempt]) -> Iterator[Call]:
        replies = {event.call: line for event, line in self.of_type(lines.Reply)}
        lists = {line.tap: line.named_tools for _, line in self.of_type(lines.Tools)}
        for attempt in attempts:
            for event in attempt.events:
                if not isinstance(event, TapEvent):
                    continue
                if isinstance(request := event.recorded, lines.Request) and request.method == CALL:
                    call = Call(attempt, event, request, reply=replies.get(event.call))
                    _find_link(call, lists.get(request.tap, []))
                    yield call

    def _pages(self) -> list[PageRun]:
        pages: dict[str, PageRun] = {}
        for event, line in self.of_type(lines.Beacon):
            if report := line.report:
                page = pages.setdefault(report.page, PageRun([], report, event.seconds - report.age / 1000))
                page.events.append(event)
                page.report = max(report, page.report, key=lambda each: each.age)
                page.host = report.host or page.host
        for _, comparison in self.of_type(lines.Comparison):
            if comparison.page in pages:
                pages[comparison.page].comparison = comparison
        return list(pages.values())

    def _join_pages(self) -> list[PageRun]:
        """Give each call its likeliest page, exact joins first, and return the pages that are left."""
        near = Near(self.pages, CALL_AT_PAGE, _began, attrgetter("ended"))
        fits = [(page, call) for call in self.calls for page in near(call.began) if _fits(page, call)]
        joined = pair_off(fits, _doubt)
        for page, call in joined.items():
            call.pages.append(page)
        for page, call in sorted(fits, key=lambda fit: _doubt(*fit)):
            if page not in joined and PAGE_AT_PAGE.holds(call.pages[0].began, page.began):
                joined[page] = call
                call.pages.append(page)
        return [page for page in self.pages if page not in joined]

    def _join_widget_calls(self) -> list[Call]:
        """Find the calls that a widget made, which are not attempts."""
        owners = {page: call for call in self.calls for page in call.pages}
        waiting = self.pages[::-1]
        callers: dict[tuple[str | None, str | None], PageRun] = {}
        made: Counter[tuple[PageRun, str | None]] = Counter()
        last_active = {page: page.ended for page in self.pages}
        found = []
        for call in (call for call in self.calls if not call.pages):
            while waiting and waiting[-1].earliest <= call.began:
                page = waiting.pop()
                callers |= {(page.events[0].server, tool): page for tool in page.report.tool_calls}
            tool = call.request.tool
            caller = callers.get((call.event.server, tool))
            if caller and _may_have_called(caller, call, made[caller, tool], last_active[caller]):
                made[caller, tool] += 1
                last_active[caller] = max(last_active[caller], call.began)
                if caller in owners:
                    owners[caller].widget_calls.append(call)
                found.append(call)
            elif call.is_for_widgets_only:
                found.append(call)
        return found


def _find_link(call: Call, later_list: list[Json]) -> None:
    """If the host had cached the tool list, the tap learned the link only after the call."""
    request, host = call.request, host_named("claude")
    call.listing, call.server_has_views = request.listing, request.server_has_views
    if not (call.listing and "name" in call.listing):
        call.listing = next((tool for tool in later_list if tool["name"] == request.tool), None)
        call.server_has_views = bool(host.links(later_list))
    call.uri = view_uri(host.link_of(call.listing or {}))


def _has_result_of(page: PageRun, call: Call) -> bool:
    is_same = call.reply is not None and page.report.result_hash == call.reply.result_hash
    return is_same and page.report.result_hash is not None and call.ended <= page.ended


def _fits(page: PageRun, call: Call) -> bool:
    if page.events[0].server != call.event.server or call.is_for_widgets_only:
        return False
    may_link_it = call.listing is None or call.uri == page.report.uri
    could_have_result = page.report.result_hash is None or call.began <= page.ended
    is_in_time = page.began <= call.ended + PATIENCE_SECONDS
    return _has_result_of(page, call) or (may_link_it and could_have_result and is_in_time)


def _doubt(page: PageRun, call: Call) -> tuple[bool, bool, bool, bool, float]:
    return (
        not _has_result_of(page, call),
        page.events[0].recorded.tap != call.request.tap,
        call.uri != page.report.uri,
        call.began > page.earliest and call.request.tool in page.report.tool_calls,
        max(call.began - page.began, page.began - (call.ended if call.reply else call.began), 0),
    )


def _may_have_called(page: PageRun, call: Call, made: int, last_active: float) -> bool:
    count = page.report.tool_calls[call.request.tool or ""]
    return (made < count or count >= MANY_CALLS) and call.began - last_active <= CALL_LIMIT
