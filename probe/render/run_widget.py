"""One view's run: mount it, shake hands, send the result, and look."""

import asyncio
import json
import math
from collections.abc import Awaitable
from contextlib import suppress
from pathlib import Path
from typing import Any

import anyio
from playwright.async_api import Error, Page

from ...diagnosis.csp import origin_of
from ..views import View
from .bridge import Bridge, Call, Server
from .frame import FIRST_HEIGHT, MAX_HEIGHT, WAIT_SECONDS, WIDTH
from .observed import Observed
from .origins import serving
from .watcher import Watcher

_HOST_PAGE = Path(__file__).with_name("host.html").read_bytes()
_WATCH = Path(__file__).with_name("watch.js").read_text(encoding="utf-8")


class WidgetRun:
    def __init__(self, page: Page, view: View, server: Server, *, lenient: bool = False) -> None:
        self.seen = Observed(view)
        self.picture: bytes | None = None
        self._page = page
        self._watcher = Watcher(page, self.seen)
        self._bridge = Bridge(self.seen, server, self._post, lenient)
        self._answering: set[asyncio.Task[None]] = set()
        self._loaded = self._over = False

    async def run(self, sandbox: str, call: Call | None, *, photograph: bool = False) -> None:
        seen, page = self.seen, self._page
        async with (
            serving(seen.view.html, seen.view.policy.header) as widget,
            serving(_HOST_PAGE, f"frame-src {origin_of(widget)}") as host,
        ):
            seen.origin = origin_of(widget)
            await page.expose_function("__probeReport", self._on_report)
            await page.add_init_script(_WATCH)
            await page.goto(host, wait_until="domcontentloaded")
            try:
                await self._host("mount", widget, sandbox, FIRST_HEIGHT)
                await self._shake_hands()
                if seen.shown:
                    await self._host("show", FIRST_HEIGHT)
                    if call:
                        await self._bridge.deliver(call)
                await self._look()
                if photograph:
                    clip: Any = {
                        "x": 0,
                        "y": 0,
                        "width": WIDTH,
                        "height": max(seen.height or FIRST_HEIGHT, 40),
                    }
                    self.picture = await self._in_time(page.screenshot(clip=clip, full_page=True))
            finally:
                self._over = True
                for task in self._answering:
                    task.cancel()

    async def _shake_hands(self) -> None:
        seen, watcher = self.seen, self._watcher
        if not await watcher.until(lambda: self._loaded or seen.asked, WAIT_SECONDS):
            await self._measure()  # tells a frozen page from a slow one
        if not seen.asked:
            # A slow download is not the widget's silence.
            await watcher.until(lambda: seen.asked or not watcher.loading, 3 * WAIT_SECONDS)
        if await watcher.until(lambda: seen.asked, WAIT_SECONDS):
            if not seen.accepted:
                await self._measure()  # it may try again with other params
            if seen.accepted:
                await watcher.until(lambda: seen.confirmed, WAIT_SECONDS)

    async def _look(self) -> None:
        """Until the widget is at rest, and after a result until it also shows something."""
        seen = self.seen
        deadline = anyio.current_time() + WAIT_SECONDS
        latest = deadline + self._bridge.server.connection.timeout
        while not seen.frozen:
            messages = len(seen.trace)
            content_height = await self._measure()
            busy = self._answering or self._watcher.loading or len(seen.trace) > messages
            blank = seen.got_result and (seen.collapsed or not seen.painted) and not seen.thrown
            if seen.shown and not seen.frozen:
                wanted = content_height if seen.reported_height is None else seen.reported_height
                height = math.ceil(min(max(wanted, 0), MAX_HEIGHT))
                if height != seen.height:
                    seen.height = height
                    # At no height at all, the browser would stop drawing a widget that may yet grow.
                    await self._host("show", max(height, 1))
            if blank and (self._answering or self._watcher.loading):  # it is waiting for its data
                deadline = min(anyio.current_time() + WAIT_SECONDS, latest)
            if not (busy or blank) or anyio.current_time() > deadline:
                return

    async def _measure(self) -> int:
        frames = self._page.main_frame.child_frames
        found = await self._in_time(frames[0].evaluate("window.__probeMeasure?.()")) if frames else None
        if not isinstance(found, dict):  # the frame is between two documents
            await anyio.sleep(0.05)
            return 0
        seen = self.seen
        seen.left = origin_of(found["url"]) != seen.origin  # the browser's error page is no widget
        seen.painted, seen.changed = found["painted"] and not seen.left, found["changed"]
        return int(found["height"])

    def _on_report(self, kind: str, text: str) -> None:
        if self._over:
            return
        if kind == "load":
            self._loaded = True
        elif kind == "flood":
            self._watcher.freeze(f"The widget sent {text} messages without pause")
        elif kind == "violation":
            directive, url = json.loads(text)
            self.seen.violations.append((str(directive), str(url)))
        elif kind == "message":
            task = asyncio.create_task(self._bridge.receive(json.loads(text)))
            self._answering.add(task)
            task.add_done_callback(self._on_answered)
        self._watcher.wake()

    def _on_answered(self, task: asyncio.Task[None]) -> None:
        self._answering.discard(task)
        self._watcher.wake()

    async def _post(self, message: dict[str, Any]) -> None:
        await self._host("post", json.dumps(message))

    async def _host(self, action: str, *arguments: object) -> None:
        await self._in_time(self._page.evaluate(f"(args) => host.{action}(...args)", list(arguments)))

    async def _in_time(self, step: Awaitable[Any]) -> Any:
        """The step's value, or None if the page froze or went away."""
        task = asyncio.ensure_future(step)
        task.add_done_callback(lambda _: self._watcher.wake())
        try:
            if not await self._watcher.until(task.done, WAIT_SECONDS + 1):
                self._watcher.freeze(f"The page did not respond for {WAIT_SECONDS + 1:g} s")
                return None
            with suppress(Error):
                return task.result()
        finally:
            task.cancel()
