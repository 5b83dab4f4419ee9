"""Start the browser while the server connects, and end it whatever happens."""

import asyncio
import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import anyio
from playwright.async_api import Browser, Error, Page, Playwright, async_playwright

from ...core.errors import RenderJournalError
from ...core.text import one_line
from .frame import WIDTH
from .locate import BROWSER_VARIABLE, find_browser

NO_SANDBOX_VARIABLE = "RENDERJOURNAL_NO_SANDBOX"
_START_SECONDS = 30
# Playwright already turns off background networking, component updates and sync.
_FLAGS = ["--disable-quic", "--disable-gpu"]


class Launch:
    """A browser that is starting, with a first page ready."""

    def __init__(self, executable: str | None) -> None:
        self._playwright: Playwright | None = None
        self._first: list[Page] = []
        self._task = asyncio.create_task(self._start(executable))

    async def page(self) -> Page:
        """In a context of its own, so that a frozen view takes no other with it."""
        browser = await asyncio.shield(self._task)
        return self._first.pop() if self._first else await _new_page(browser)

    async def close(self) -> None:
        # A start that is cut short would leave its processes with nobody to end them.
        with suppress(Exception):
            await self._task
        if self._playwright:
            await self._playwright.stop()  # the driver ends its browser and removes the profile

    async def _start(self, executable: str | None) -> Browser:
        self._playwright = await async_playwright().start()
        chromium = self._playwright.chromium
        if not executable and not await anyio.Path(executable := chromium.executable_path).is_file():
            advice = f'Install one: "{sys.executable}" -m playwright install chromium'
            raise RenderJournalError("--render found no Chrome, Edge or Chromium", advice)
        # Chromium's sandbox refuses to run as root.
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        try:
            browser = await chromium.launch(
                executable_path=executable,
                args=_FLAGS,
                chromium_sandbox=not (is_root or os.environ.get(NO_SANDBOX_VARIABLE)),
                handle_sigint=False,
                timeout=_START_SECONDS * 1000,
            )
            self._first.append(await _new_page(browser))
        except Error as error:
            raise RenderJournalError(
                f"{executable} did not start: {one_line(error.message, 300)}",
                f"Name another in {BROWSER_VARIABLE}. In a container, set {NO_SANDBOX_VARIABLE}=1.",
            ) from None
        return browser


@asynccontextmanager
async def starting_browser() -> AsyncIterator[Launch]:
    launch = Launch(find_browser())
    try:
        yield launch
    finally:
        with anyio.CancelScope(shield=True):
            await launch.close()


async def _new_page(browser: Browser) -> Page:
    return await browser.new_page(
        viewport={"width": WIDTH, "height": 600}, accept_downloads=False, service_workers="block"
    )
