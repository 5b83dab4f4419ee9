"""Write down what the browser reports about a page, and let a visit wait for it."""

import asyncio
import re
from collections.abc import Callable

import anyio
from playwright.async_api import ConsoleMessage, Error, Page, Request, Response

from ...core.events import TEXT_KEPT
from .observed import KEPT, Observed, Thrown

_NEEDED = ("script", "stylesheet", "fetch", "xhr")


class Watcher:
    def __init__(self, page: Page, seen: Observed) -> None:
        self._seen = seen
        self._news = asyncio.Event()
        self.loading: set[Request] = set()
        # What a site that the widget embeds loads or throws is that site's affair.
        self._embedded: set[Request] = set()
        page.on("console", self._on_console)
        page.on("pageerror", self._on_exception)
        page.on("request", self._on_request)
        page.on("response", self._on_response)
        page.on("requestfinished", self._on_done)
        page.on("requestfailed", self._on_done)
        page.on("crash", lambda _: self.freeze("The page crashed"))

    def wake(self) -> None:
        self._news.set()

    def freeze(self, how: str) -> None:
        self._seen.frozen = self._seen.frozen or how
        self.wake()

    async def until(self, condition: Callable[[], object], seconds: float) -> bool:
        with anyio.move_on_after(seconds):
            while not (condition() or self._seen.frozen):
                self._news.clear()
                await self._news.wait()
        return bool(condition())

    def _on_console(self, message: ConsoleMessage) -> None:
        if len(self._seen.console) < 10 * KEPT:
            self._seen.console.append(message.text[:TEXT_KEPT])

    def _on_exception(self, error: Error) -> None:
        seen = self._seen
        is_theirs = any(each.url in (error.stack or "") for each in self._embedded)
        if len(seen.thrown) < KEPT and not is_theirs:
            place = re.search(re.escape(seen.origin) + r"/\w+:(\d+)", error.stack or "")
            message = f"{error.name}: {error.message}" if error.name else error.message
            provoked = bool(seen.refused or (seen.rejection and not seen.accepted))
            seen.thrown.append(Thrown(message[:TEXT_KEPT], int(place[1]) if place else 0, provoked))
        self.wake()

    def _on_request(self, request: Request) -> None:
        holder = request.frame.parent_frame
        if holder and holder.parent_frame:
            self._embedded.add(request)
        elif request.resource_type in _NEEDED:
            self.loading.add(request)

    def _on_response(self, response: Response) -> None:
        # An error status is an ordinary answer to a fetch.
        is_data = response.request.resource_type in ("fetch", "xhr")
        if response.status >= 400 and not is_data:
            self._failed(response.request, f"HTTP {response.status}")

    def _on_done(self, request: Request) -> None:
        # A request that the policy blocks is reported as a violation, and an aborted one was not wanted.
        if request.failure and not re.search(r"(?i)csp|ABORTED", request.failure):
            self._failed(request, request.failure)
        self.loading.discard(request)
        self.wake()

    def _failed(self, request: Request, why: str) -> None:
        is_theirs = request in self._embedded and not request.is_navigation_request()
        if len(self._seen.failed_loads) < KEPT and not is_theirs:
            self._seen.failed_loads.append((request.resource_type, request.url, why))
