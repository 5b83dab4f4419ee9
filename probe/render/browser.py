"""Start the browser while the server connects, lend out its tabs, and end it whatever happens."""

import asyncio
import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING

import anyio
from playwright.async_api import Browser, Error, Playwright, async_playwright

from ...core.errors import RenderJournalError
from ...core.text import one_line
from ..request import ProbeRequest
from .locate import BROWSER_VARIABLE, find_browser

if TYPE_CHECKING:
    from .tab import Tab

NO_SANDBOX_VARIABLE = "RENDERJOURNAL_NO_SANDBOX"
_START_SECONDS = 60
# Playwright already turns off background networking, component updates and sync.
# An opaque frame would get a process of its own, where the page's debugger and metrics do not reach.
_FLAGS = ["--disable-quic", "--disable-site-isolation-trials"]
_HEADLESS_FLAGS = [*_FLAGS, "--disable-gpu"]
_WINDOW_FLAGS = [*_FLAGS, "--auto-open-devtools-for-tabs"]


class StartingBrowser:
    """A browser that is starting, with a first tab ready."""

    def __init__(self, executable: str | None, request: ProbeRequest) -> None:
        self._request = request
        self._playwright: Playwright | None = None
        self._free: list[Tab] = []
        self._task = asyncio.create_task(self._start(executable))

    @asynccontextmanager
    async def tab(self) -> AsyncIterator["Tab"]:
        """Lend a tab. A new one costs a process, so tabs that still respond are used again."""
        browser = await asyncio.shield(self._task)
        tab = self._free.pop() if self._free else await self._new_tab(browser)
        yield tab
        if tab.is_stuck or self._request.show:
            await tab.page.context.close()
        else:
            self._free.append(tab)

    async def version(self) -> str:
        """Return Chromium's version."""
        return f"Chromium {(await asyncio.shield(self._task)).version}"

    async def forget(self) -> None:
        """Make ready for another probe, whose files may have changed under the same URLs."""
        await asyncio.gather(*(tab.clear_cache() for tab in self._free))

    async def close(self) -> None:
        """End the browser."""
        # A start that is cut short would leave its processes with nobody to end them.
        with suppress(Exception):
            await self._task
        if self._playwright:
            await self._playwright.stop()  # the driver ends its browser and removes the profile

    async def _start(self, executable: str | None) -> Browser:
        self._playwright = await async_playwright().start()
        chromium, show = self._playwright.chromium, self._request.show
        executable = executable or chromium.executable_path
        if not await anyio.Path(executable).is_file():
            advice = f'Install one: "{sys.executable}" -m playwright install chromium'
            raise RenderJournalError("--render found no Chrome, Edge or Chromium", advice)
        # Chromium's sandbox refuses to run as root.
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        try:
            browser = await chromium.launch(
                executable_path=executable,
                args=_WINDOW_FLAGS if show else _HEADLESS_FLAGS,
                headless=not show,
                chromium_sandbox=not (is_root or os.environ.get(NO_SANDBOX_VARIABLE)),
                handle_sigint=False,
                timeout=_START_SECONDS * 1000,
            )
            self._free.append(await self._new_tab(browser))
        except Error as error:
            advice = f"Name another in {BROWSER_VARIABLE}. In a container, set {NO_SANDBOX_VARIABLE}=1."
            raise RenderJournalError(
                f"{executable} did not start: {one_line(error.message, 300)}",
                f"--show needs a display. {advice}" if show else advice,
            ) from None
        return browser

    async def _new_tab(self, browser: Browser) -> "Tab":
        """In a context of its own, so that a frozen view takes no other with it."""
        from .tab import Tab  # only now: the browser's start must not wait for Pillow and the parsers

        page = await browser.new_page(
            no_viewport=True,
            permissions=["clipboard-write"],  # the frame gets it only if its view declares it
            accept_downloads=False,
            service_workers="block",
        )
        return await Tab.open(page)


@asynccontextmanager
async def starting_browser(request: ProbeRequest) -> AsyncIterator[StartingBrowser]:
    """Start the browser in the background, and end it on the way out."""
    launch = StartingBrowser(find_browser(), request)
    try:
        yield launch
    finally:
        with anyio.CancelScope(shield=True):
            await launch.close()
