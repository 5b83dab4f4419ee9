"""Join what the tap recorded: each call to its reply, and each running page to the call that it shows."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Final, TypeVar

from msgspec import Struct

from ..core.events import SERVER_READY, Event, by_time
from ..parsers import tap_format as lines
from ..parsers.tap import line_of
from ..parsers.tap_format import CALL, PATIENCE_SECONDS, Json
from .attempts import CALL_LIMIT_SECONDS, Attempt
from .hosts import host_named
from .metadata import is_visible_to, valid_links

L = TypeVar("L", bound=lines.Line)

MANY_CALLS: Final = 3
"""Where the beacon stops counting a widget's calls of one tool."""
_REMOUNT_SECONDS = 30
_POLL_SECONDS = 300
_MOST_CANDIDATES = 200


class Page(Struct, eq=False):
    """One run of a view in the host. Each report repeats all earlier ones, so the last is judged."""

    events: list[Event]
    report: lines.Report
    began: float
    comparison: lines.Comparison | None = None


class Call(Struct, eq=False):
    """A tools/call that passed through the tap."""

    attempt: Attempt
    event: Event
    request: lines.Request
    listing: Json | None = None
    server_has_views: bool = False
    uri: str | None = None
    """Of the view that its tool links."""
    reply: lines.Reply | None = None
    pages: list[Page] = []
    widget_calls: "list[Call]" = []
    """Calls that its page made."""

    @property
    def ended(self) -> float:
        """Return when it was answered, or else the latest time that it could be."""
        return self.reply.time.timestamp() if self.reply else self.event.seconds + CALL_LIMIT_SECONDS

    @property
    def is_for_widgets_only(self) -> bool:
        """Tell whether the model cannot have made it."""
        return self.listing is not None and not is_visible_to(self.listing, "model")


class Recording:
    """The tap's events, with its calls and pages joined."""

    def __init__(self, attempts: Sequence[Attempt], events: Sequence[Event]) -> None:
        self._by_type: defaultdict[type, list[Event]] = defaultdict(list)
        for event in events:
            if event.kind != SERVER_READY:  # its line has an event of its own, if it matters
                self._by_type[type(line_of(event))].append(event)
        self.last_seconds = events[-1].seconds if events else 0
        self.stopped = {line.tap: event.seconds for event, line in self.of_type(lines.Stop)}
        self.reads: dict[str, list[tuple[Event, lines.Reply]]] = {}
        """The replies to the host's reads of each view."""
        for event, reply in self.of_type(lines.Reply):
            if reply.uri:
                self.reads.setdefault(reply.uri, []).append((event, reply))
        self.calls = sorted(self._calls(attempts), key=lambda call: call.event.seconds)
        self._starts = [call.event.seconds for call in self.calls]
        self.pages = self._pages()
        self.pages_without_call = self._join_pages()
        self.widget_calls = self._join_widget_calls()

    def of_type(
        self, kind: type[L], start: float = 0, end: float = float("inf")
    ) -> Iterator[tuple[Event, L]]:
        """Yield the lines of one type between two times, each with its event."""
        events = self._by_type[kind]
        for event in events[bisect_left(events, start, key=by_time) : bisect_right(events, end, key=by_time)]:
            line = line_of(event)
            assert isinstance(line, kind)
            yield event, line

    def _calls(self, attempts: Sequence[Attempt]) -> Iterator[Call]:
        replies = {event.call: line for event, line in self.of_type(lines.Reply)}
        lists = {line.tap: line.tools for _, line in self.of_type(lines.Tools)}
        for attempt in attempts:
            for event in attempt.events:
                request = line_of(event) if event.witness == "tap" else None
                if isinstance(request, lines.Request) and request.method == CALL:
                    call = Call(attempt, event, request, reply=replies.get(event.call))
                    _find_link(call, lists.get(request.tap, []))
                    yield call

    def _pages(self) -> list[Page]:
        pages: dict[str, Page] = {}
        for event, line in self.of_type(lines.Beacon):
            if report := line.report:
                page = pages.setdefault(report.page, Page([], report, event.seconds - report.age / 1000))
                page.events.append(event)
                page.report = max(report, page.report, key=lambda each: each.age)
        for _, comparison in self.of_type(lines.Comparison):
            if comparison.page in pages:
                pages[comparison.page].comparison = comparison
        return list(pages.values())

    def _join_pages(self) -> list[Page]:
        """Give each call its likeliest page, exact joins first, and return the pages that are left."""
        pairs = [(page, call) for page in self.pages for call in self._calls_near(page) if _fits(page, call)]
        pairs.sort(key=lambda pair: _doubt(*pair))
        left = dict.fromkeys(self.pages)
        for page, call in pairs:
            if page in left and not call.pages:
                call.pages.append(page)
                del left[page]
        for page, call in pairs:  # a host may mount one call's view twice
            if page in left and abs(page.began - call.pages[0].began) <= _REMOUNT_SECONDS:
                call.pages.append(page)
                del left[page]
        return list(left)

    def _calls_near(self, page: Page) -> list[Call]:
        # A host may mount the view while the model is still writing the call.
        now = bisect_left(self._starts, page.began)
        start = bisect_left(self._starts, page.began - CALL_LIMIT_SECONDS - PATIENCE_SECONDS)
        end = bisect_right(self._starts, max(page.began + 2 * PATIENCE_SECONDS, page.events[-1].seconds))
        return self.calls[max(start, now - _MOST_CANDIDATES) : min(end, now + _MOST_CANDIDATES)]

    def _join_widget_calls(self) -> list[Call]:
        """Find the calls that a widget made, which are not attempts."""
        owners = {page: call for call in self.calls for page in call.pages}
        waiting = sorted(self.pages, key=lambda page: -page.began)
        callers: dict[tuple[str | None, str | None], Page] = {}
        made: Counter[tuple[Page, str | None]] = Counter()
        last_active = {page: page.events[-1].seconds for page in self.pages}
        found = []
        for call in (call for call in self.calls if not call.pages):
            while waiting and waiting[-1].began <= call.event.seconds:
                page = waiting.pop()
                callers |= {(page.events[0].server, tool): page for tool in page.report.tool_calls}
            tool = call.request.tool
            caller = callers.get((call.event.server, tool))
            if caller and _may_have_called(caller, call, made[caller, tool], last_active[caller]):
                made[caller, tool] += 1
                last_active[caller] = max(last_active[caller], call.event.seconds)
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
    if call.listing is None:
        call.listing = next((tool for tool in later_list if tool.get("name") == request.tool), None)
        call.server_has_views = bool(valid_links([tool for tool in later_list if "name" in tool], host))
    if call.listing and "name" in call.listing:
        link = valid_links([call.listing], host).get(call.listing["name"], "")
        call.uri = link.partition("?")[0] or None


def _has_result_of(page: Page, call: Call) -> bool:
    answered_before = call.ended <= page.events[-1].seconds
    return call.reply is not None and answered_before and page.report.result_hash == call.reply.result_hash


def _fits(page: Page, call: Call) -> bool:
    is_same_server = page.events[0].server == call.event.server
    if not is_same_server or call.is_for_widgets_only or page.began > call.ended + CALL_LIMIT_SECONDS:
        return False
    if page.report.result_hash is not None and _has_result_of(page, call):
        return True
    may_link_it = call.listing is None or call.uri == page.report.uri
    could_have_result = page.report.result_hash is None or call.event.seconds <= page.events[-1].seconds
    return may_link_it and could_have_result and page.began <= call.ended + PATIENCE_SECONDS


def _doubt(page: Page, call: Call) -> tuple[bool, bool, bool, bool, float]:
    started = call.event.seconds
    return (
        page.report.result_hash is None or not _has_result_of(page, call),
        line_of(page.events[0]).tap != call.request.tap,
        call.uri != page.report.uri,
        started > page.began and call.request.tool in page.report.tool_calls,
        max(started - page.began, page.began - (call.ended if call.reply else started), 0),
    )


def _may_have_called(page: Page, call: Call, made: int, last_active: float) -> bool:
    count = page.report.tool_calls[call.request.tool or ""]
    return (made < count or count >= MANY_CALLS) and call.event.seconds - last_active <= _POLL_SECONDS
