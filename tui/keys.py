"""Keys take effect in the order in which they were typed, however fast they come.

Textual sends each key to the widget that has the focus at that moment, and runs its binding later. So in a
burst, the letters after a key that opens a form would reach the page behind it, as commands, and Ctrl+S
would save before the last letters are in. Here each key waits until the one before has had its effect.
"""

import asyncio
from contextlib import suppress

from textual import events
from textual.app import App
from textual.dom import DOMNode

_LONGEST_WAIT_SECONDS = 5


class OrderedKeysApp(App[None]):
    """An application that hands out one key or paste at a time."""

    def __init__(self) -> None:
        super().__init__()
        self.keys_wait = asyncio.Lock()
        """Held during background work whose result the next key depends on, such as a form's save."""
        self._typed: asyncio.Queue[events.Key | events.Paste] = asyncio.Queue()

    def on_load(self) -> None:
        self.run_worker(self._hand_out_keys(), group="keys")

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            self._typed.put_nowait(event)
        else:
            await super().on_event(event)

    async def _hand_out_keys(self) -> None:
        while True:
            event = await self._typed.get()
            with suppress(TimeoutError):  # whatever hangs, the keyboard must not
                async with asyncio.timeout(_LONGEST_WAIT_SECONDS), self.keys_wait:
                    pass
            await super().on_event(event)
            with suppress(TimeoutError):
                async with asyncio.timeout(_LONGEST_WAIT_SECONDS):
                    await self._settle()

    async def _settle(self) -> None:
        """Wait for a key to bubble up to its binding, and then for the messages which that has sent."""
        quiet_rounds = 0
        while quiet_rounds < 2 and self.screen_stack:
            target = self.focused or self.screen
            for node in target.ancestors_with_self:
                await _handled_all(node)
            async with self.keys_wait:
                has_moved = bool(self.screen_stack) and target is not (self.focused or self.screen)
            quiet_rounds = 0 if has_moved else quiet_rounds + 1


async def _handled_all(node: DOMNode) -> None:
    """Wait until a node has handled the messages that it has now, or has been removed."""
    handled = asyncio.get_running_loop().create_future()
    if node.is_running and node.call_later(handled.set_result, None):
        await asyncio.wait([handled, node.task], return_when=asyncio.FIRST_COMPLETED)
