import asyncio
from contextlib import asynccontextmanager
from datetime import UTC

import pyperclip
import pytest

from renderjournal.parsers.watched import checkpoint_ends
from renderjournal.tui.app import RenderJournalApp
from renderjournal.tui.session import Session


class Driver:
    """A pilot that waits for what is on the screen, never for a length of time."""

    def __init__(self, pilot):
        self.app, self.pilot = pilot.app, pilot

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def until(self, condition):
        try:
            async with asyncio.timeout(30):
                while not condition():
                    await self.pilot.pause(0.01)
        except TimeoutError:
            pytest.fail(f"Waited in vain. The screen:\n{self.text}")

    async def sees(self, *parts):
        await self.until(lambda: all(part in self.text for part in parts))

    async def press(self, *keys):
        await self.pilot.press(*keys)

    async def type(self, text, *keys):
        await self.pilot.press(*text, *keys)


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
