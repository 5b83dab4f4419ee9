import asyncio
import html
import re
from contextlib import asynccontextmanager
from datetime import UTC
from functools import cached_property

import pyperclip
import pytest

from renderjournal.parsers.watched import checkpoint_ends
from renderjournal.tui.app import RenderJournalApp
from renderjournal.tui.state.session import Session

_SVG_TEXT = re.compile(r'<text class="[\w-]+-r\d+" x="([\d.]+)" y="([\d.]+)"[^>]*>([^<\n]*)</text>')
_CELL_WIDTH = 12.2


class Driver:
    """A pilot that waits for what is on the screen, never for a length of time."""

    def __init__(self, pilot):
        self.app, self.pilot = pilot.app, pilot
        self.app.post_display_hook = lambda: vars(self).pop("text", None)

    @cached_property
    def text(self):
        """Read from a screenshot, which is Textual's one public view of the whole screen."""
        rows = {}
        for x, y, words in _SVG_TEXT.findall(self.app.export_screenshot()):
            rows[y] = rows.get(y, "").ljust(round(float(x) / _CELL_WIDTH)) + html.unescape(words)
        return "\n".join(rows.values()).replace("\N{NO-BREAK SPACE}", " ")

    async def until(self, condition):
        try:
            async with asyncio.timeout(60):
                while not condition():
                    await self.pilot.pause(0.02)
        except TimeoutError:
            pytest.fail(f"Waited in vain. The screen:\n{self.text}")

    async def sees(self, *parts):
        await self.until(lambda: all(map(self.text.__contains__, parts)))

    async def press(self, *keys):
        """The pilot returns once the app has the keys, but the app hands them out one at a time."""
        await self.pilot.press(*keys)
        await self.until(lambda: not self.app.keys_pending or not self.app.is_running)

    async def type(self, text, *keys):
        await self.press(*text, *keys)


@pytest.fixture
def clipboard(monkeypatch):
    """Stands in for the system's clipboard, which a test must not overwrite."""
    copied = []
    monkeypatch.setattr(pyperclip, "copy", copied.append)
    return copied


@pytest.fixture
def tui(journal, logs, clipboard):
    @asynccontextmanager
    async def run(size=(150, 45), app=None, paths=None):
        paths = paths or [str(logs)]
        app = app or RenderJournalApp(
            Session(journal, paths, checkpoint_ends(paths), UTC, journal.signatures())
        )
        async with app.run_test(size=size, notifications=True) as pilot:
            driver = Driver(pilot)
            await driver.until(lambda: app.history_share is None)
            yield driver

    return run
