"""What a tap remembers between messages. Every table is bounded, so that its memory stays level."""

import itertools
import threading
from collections.abc import Callable, Hashable
from typing import Any, Final, TypeVar

from ..parsers.replies import FLAT_LINK, NESTED_LINK, Json, declared_links, objects, read_tool, view_uri
from ..parsers.tap_format import Client, Tools
from .recorder import Recorder
from .reports import ReportGate
from .settings import Settings

K = TypeVar("K")
V = TypeVar("V")

REMEMBERED: Final = 1000
_JOBS_AT_ONCE = 32


def remember(table: dict[K, V], key: K, value: V) -> None:
    """Put a value in a table, and drop the oldest if that makes too many."""
    table.pop(key, None)
    table[key] = value
    if len(table) > REMEMBERED:
        table.pop(next(iter(table)), None)


def linked_view(listing: Json) -> str | None:
    """Return the URI of the view that a tool links."""
    return view_uri(next(iter(declared_links(listing, (NESTED_LINK, FLAT_LINK)).values()), None))


class Tap:
    """What all sessions of one tap share."""

    def __init__(self, settings: Settings, fallback_name: str) -> None:
        self.settings = settings
        self.recorder = Recorder(settings, fallback_name)
        self.gate = ReportGate()
        self.numbers = itertools.count(1)
        self.listed_views: dict[str, Json] = {}
        """Each view's entry in resources/list, with only its `_meta`."""
        self.compared_pages: dict[str, None] = {}
        self._jobs: set[Hashable] = set()

    def later(self, seconds: float, key: Hashable, job: Callable[[], None]) -> None:
        """Run a job beside the traffic, unless one with this key is waiting, or too many are."""

        def run() -> None:
            try:
                job()
            except Exception as error:
                self.note_fault(error)
            self._jobs.discard(key)

        if key not in self._jobs and len(self._jobs) < _JOBS_AT_ONCE:
            self._jobs.add(key)
            timer = threading.Timer(seconds, run)
            timer.daemon = True
            timer.start()

    def note_fault(self, error: Exception) -> None:
        """Mention a fault of the tap's own. Its text might quote a message, so only its type is named."""
        self.recorder.warn_once(f"Could not inspect a message ({type(error).__name__}). It passed unchanged.")


class Peer:
    """What the tap knows of one client."""

    def __init__(self) -> None:
        self.client: Client | None = None
        self.tools: dict[str, Json] = {}
        self.linked_views: set[str] = set()
        self.listed_tools = False
        self.views_read: dict[str, None] = {}

    def learn_tools(self, result: dict[str, Any], *, is_first_page: bool) -> Tools | None:
        """Take one page of a tool list. Return a line to record, if the list is complete and is news."""
        tools = {} if is_first_page else dict(self.tools)
        for listing in map(read_tool, objects(result.get("tools"))):
            remember(tools, listing["name"], listing)
        is_news = tools != self.tools
        self.tools = tools
        self.linked_views = set(filter(None, map(linked_view, tools.values())))
        if is_news and not result.get("nextCursor"):
            return Tools(tools=list(tools.values()), client=self.client)
        return None
