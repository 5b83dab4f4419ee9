"""The two requests that the tap itself puts to the server, because a host's caches hide the answers."""

import time
from collections.abc import Callable
from datetime import datetime
from typing import Final, NamedTuple

from ..parsers.replies import LIST_TOOLS, READ, Json, ViewFacts, content_of, objects, section, view_uri
from ..parsers.tap_format import Comparison
from .messages import META_PREFIX, OWN_ID_PREFIX
from .state import Peer, Tap
from .views import prepare_view

ASK_SECONDS: Final = 10
"""How long the tap waits for the reply to a request of its own."""
_REREAD_AFTER_SECONDS = 1.1
_LIST_PAGES = 20


class Route(NamedTuple):
    """How a request came in, and so how the tap can reach the server as the same client."""

    ask: Callable[[Json], Json]
    """Sends a request and waits for its reply, which is empty if none comes."""
    url: str | None = None
    """What the host asked for, without the query. None for stdio."""
    expected_domain: str | None = None
    on_page: Callable[[bytes], None] | None = None
    """Is shown the server's own HTML of each view."""
    began: datetime | None = None
    """When the request came, which for a new client is before it is noted."""


def prepare_views(tap: Tap, route: Route, uri: str, result: Json) -> ViewFacts:
    """Change each page in the result of a read, and return the view's facts."""
    for item in objects(result.get("contents")):
        if route.on_page and (html := content_of(item)):
            route.on_page(html)
    view = prepare_view(result, uri, tap.listed_views.get(view_uri(uri) or ""), tap.settings)
    if "domain" in view.ui:
        view.url, view.expected_domain = route.url, route.expected_domain
    return view


class Questions:
    """Asks on behalf of the client that sent `params`. Each method blocks, so it runs beside the traffic."""

    def __init__(self, tap: Tap, route: Route, params: Json) -> None:
        self.route = route
        self._tap = tap
        # In the 2026 era each request says who its client is.
        self._envelope = {
            key: value for key, value in section(params, "_meta").items() if key.startswith(META_PREFIX)
        }

    def is_accepted(self) -> bool:
        """Find out whether the server takes requests from this client."""
        return bool(self._reply_to(LIST_TOOLS, {}))

    def list_tools(self, peer: Peer) -> None:
        """Learn which tools link a view, which a host with a cached list does not ask."""
        params: Json = {}
        for _ in range(_LIST_PAGES):
            result = self._ask(LIST_TOOLS, params)
            if line := peer.learn_tools(result, is_first_page=not params):
                self._tap.recorder.write(line)
            if not result.get("nextCursor"):
                return
            params = {"cursor": result["nextCursor"]}

    def compare_view(self, page: str, uri: str, page_hash: str) -> None:
        """Record what the server serves now, for a page that may have come from the host's cache."""
        view = self._read(uri)
        if not view:
            return
        varies = False
        if view.page_hash != page_hash:
            time.sleep(_REREAD_AFTER_SECONDS)  # a page may hold a nonce, or the time in seconds
            again = self._read(uri)
            varies = not again or again.page_hash != view.page_hash
        self._tap.recorder.write(Comparison(page=page, view=view, varies=varies))

    def _read(self, uri: str) -> ViewFacts | None:
        view = prepare_views(self._tap, self.route, uri, self._ask(READ, {"uri": uri}))
        return view if view.is_page else None

    def _ask(self, method: str, params: Json) -> Json:
        return section(self._reply_to(method, params), "result")

    def _reply_to(self, method: str, params: Json) -> Json:
        if self._envelope:
            params = {**params, "_meta": self._envelope}
        request_id = f"{OWN_ID_PREFIX}{next(self._tap.numbers)}"
        return self.route.ask({"jsonrpc": "2.0", "id": request_id, "method": method, "params": params})
