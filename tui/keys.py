"""Keys take effect in the order in which they were typed, however fast they come.

Textual sends each key to the widget that has the focus at that moment, and runs its binding later. So in a
burst, the letters after a key that opens a form would reach the page behind it, as commands, and Ctrl+S
would save before the last letters are in. Here each key waits until the one before has had its effect.
"""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress

from textual import events
from textual.app import App

_LONGEST_WAIT_SECONDS = 20


class OrderedKeysApp(App[None]):
    """An application that hands out one key or paste at a time."""

    def __init__(self) -> None:
        super().__init__()
        self.keys_wait = asyncio.Lock()
        """Held during background work whose result the next key depends on, such as a form's save."""
        self.keys_pending = 0
        """How many keys and pastes have come and not yet had their effect."""
        self._typed: asyncio.Queue[events.Key | events.Paste] = asyncio.Queue()

    def on_load(self) -> None:
        self.run_worker(self._hand_out_keys(), group="keys")

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            self.keys_pending += 1
            self._typed.put_nowait(event)
        else:
            await super().on_event(event)

    async def _hand_out_keys(self) -> None:
        while True:
            event = await self._typed.get()
            if self.keys_wait.locked():
                await _patiently(self._work_done())
            await super().on_event(event)
            await _patiently(self._settled())
            self.keys_pending -= 1

    async def _work_done(self) -> None:
        async with self.keys_wait:
            pass

    async def _settled(self) -> None:
        """Wait for a key to bubble up to its binding, and then for the messages which that has sent."""
        quiet_rounds = 0
        while quiet_rounds < 2 and self.screen_stack:
            target = self.focused or self.screen
            for node in target.ancestors_with_self:
                handled = asyncio.Event()
                if node.call_later(handled.set):  # behind all that the node has yet to handle
                    await handled.wait()
            await self._work_done()
            has_moved = bool(self.screen_stack) and target is not (self.focused or self.screen)
            quiet_rounds = 0 if has_moved else quiet_rounds + 1


async def _patiently(wait: Awaitable[None]) -> None:
    """Whatever hangs, the keyboard must not."""
    with suppress(TimeoutError):
        await asyncio.wait_for(wait, _LONGEST_WAIT_SECONDS)
