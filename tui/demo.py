"""The demo: the same application on sample data, with a guide that leads through the story."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType

from ..core.times import find_zone
from ..demo.log_writer import Ending, TapRun
from ..demo.sample import SERVER_COMMAND, Sample
from ..parsers.watched import checkpoint_ends
from .app import RenderJournalApp
from .journal.record import RecordPage
from .journal.timeline import JournalPage
from .parts import prose
from .parts.page import Page
from .probe.page import ProbePage
from .state.session import Session

STEP_SECONDS = 8
Step = tuple[str, Callable[[], Awaitable[None]]]
"""What the guide says, and what happens."""


class TourApp(RenderJournalApp):
    """It moves on by itself until the person does something, and after that only when they ask."""

    SUB_TITLE = "Sample data, all made up"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("full_stop", "next_step", "Next", tooltip="The tour's next step")
    ]

    def __init__(self, sample: Sample) -> None:
        paths, journal, zone = [str(sample.logs)], sample.journal, find_zone(sample.ZONE)
        super().__init__(
            Session(journal, paths, checkpoint_ends(paths), zone, journal.signatures(), tz=sample.ZONE)
        )
        self.sample = sample
        self.step = 0
        self._unattended = True
        self._answered_test = ""
        self._steps = self._story()

    def _story(self) -> list[Step]:
        return [
            (
                "A prompt was just sent, and no widget came. The logs show why: ui.domain is wrong. "
                "f copies the fix.",
                partial(self._send_prompt, "domain-rejected"),
            ),
            (
                "The domain is gone. Now the logs end at a mount, yet the frame is blank. Here people guess.",
                partial(self._send_prompt, "mounted"),
            ),
            (
                "The same prompt with the tap in front of the server. It sees inside the frame: "
                "the handshake failed.",
                partial(self._send_prompt, "mounted", "broken"),
            ),
            (
                "Is that the only fault? With --try handshake the tap finishes it, and the widget is shown.",
                partial(self._send_prompt, "mounted", "handshake"),
            ),
            (
                "The probe finds the same fault without Claude. This is a real run on a bundled server.",
                self._probe,
            ),
            (
                "With the fix pasted in, all eight stages pass. t would record this as a render test.",
                partial(self._send_prompt, "mounted", "mended"),
            ),
            (
                "The journal kept every hunch. Wrong ones stay, marked by what overturned them.",
                self._show_journal,
            ),
            (
                "The record writes itself; b shows it whole. Look around, then run renderjournal "
                "on your own logs.",
                self._show_record,
            ),
        ]

    def on_ready(self) -> None:
        self.call_later(self.action_next_step)
        self._pace = self.set_interval(STEP_SECONDS, self._move_on)

    async def on_event(self, event: events.Event) -> None:
        is_own_key = isinstance(event, events.Key) and event.key != "full_stop"
        if is_own_key or isinstance(event, events.MouseDown):
            self._unattended = False
        await super().on_event(event)

    async def reread_journal(self) -> None:
        """Also play Claude's part in a test that the person has just started."""
        await super().reread_journal()
        test = self.feed.open_test
        if test and test.id != self._answered_test:
            self._answered_test = test.id
            await asyncio.to_thread(self.sample.replay, "mounted")

    def _move_on(self) -> None:
        if self._unattended:
            self.call_later(self.action_next_step)

    async def action_next_step(self) -> None:
        if self.step == len(self._steps) or not isinstance(self.screen, Page):
            return
        text, act = self._steps[self.step]
        self.step += 1
        self._pace.reset()
        if self.step < len(self._steps):
            text += "  Press . to go on."
        self.guide = prose.words(f"Tour {self.step}/{len(self._steps)}  ", "strong") + prose.words(text)
        await act()
        self.announce("all")

    async def _send_prompt(self, ending: Ending, tap: TapRun | None = None) -> None:
        await self.switch_mode("live")
        await asyncio.to_thread(self.sample.replay, ending, tap=tap)

    async def _probe(self) -> None:
        await self.switch_mode("probe")
        if isinstance(self.screen, ProbePage):
            await self.screen.run_command(SERVER_COMMAND, "show_tides")

    async def _show_journal(self) -> None:
        await self.switch_mode("journal")
        if isinstance(self.screen, JournalPage):
            self.screen.select_entry(self.feed.ledger.find("H1"))

    async def _show_record(self) -> None:
        await self.switch_mode("record")
        if isinstance(self.screen, RecordPage):
            self.screen.brief = True
