"""The demo: the same application on sample data, with a guide that leads through the story."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType

from ..core.times import find_zone
from ..demo.sample import SERVER_COMMAND, Sample
from ..parsers.watched import checkpoint_ends
from . import prose
from .app import RenderJournalApp
from .journal import JournalPage
from .page import Page
from .probe import ProbePage
from .record import RecordPage
from .session import Session

STEP_SECONDS = 10


class TourApp(RenderJournalApp):
    """It moves on by itself until the person does something, and after that only when they ask."""

    SUB_TITLE = "Sample data, all made up"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("full_stop", "next_step", "Next", tooltip="The tour's next step")
    ]

    def __init__(self, sample: Sample) -> None:
        paths, journal = [str(sample.logs)], sample.journal
        super().__init__(
            Session(
                journal,
                paths,
                checkpoint_ends(paths),
                find_zone(sample.ZONE),
                journal.signatures(),
                tz=sample.ZONE,
            )
        )
        self.sample = sample
        self.step = 0
        self._unattended = True
        self._answered_test = ""
        self._steps: list[tuple[str, Callable[[], Awaitable[None]]]] = [
            (
                (
                    "A prompt was just sent, and no widget came. The logs show "
                    "why: ui.domain is wrong. f copies the fix."
                ),
                self._first_try,
            ),
            (
                (
                    "The domain is gone. Now the frame mounts and nothing is "
                    "logged, yet it stays blank. Here people guess."
                ),
                self._second_try,
            ),
            (
                (
                    "So ask the server. This is a real probe of a small "
                    "bundled one, whose handshake has two bugs."
                ),
                self._probe,
            ),
            (
                "The same server with both fixes pasted in. It passes these checks: time for a render test.",
                self._probe_mended,
            ),
            (
                (
                    "The journal kept every hunch. Wrong ones stay, marked by "
                    "what overturned them. t records a test."
                ),
                self._journal,
            ),
            (
                (
                    "The record writes itself; b shows it whole. Look around, "
                    "then run renderjournal on your own logs."
                ),
                self._record,
            ),
        ]

    def on_ready(self) -> None:
        self.call_later(self.action_next_step)
        self._pace = self.set_interval(STEP_SECONDS, self._move_on)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.MouseDown) or (
            isinstance(event, events.Key) and event.key != "full_stop"
        ):
            self._unattended = False
        await super().on_event(event)

    async def reread_journal(self) -> None:
        await super().reread_journal()
        if (test := self.feed.open_test) and test.id != self._answered_test:  # play Claude's part in it
            self._answered_test = test.id
            await asyncio.to_thread(self.sample.replay, "mounted")

    def _move_on(self) -> None:
        if self._unattended:
            self.call_later(self.action_next_step)

    async def action_next_step(self) -> None:
        if self.step < len(self._steps) and isinstance(self.screen, Page):
            text, act = self._steps[self.step]
            self.step += 1
            self._pace.reset()
            onward = "  Press . for the next step." if self.step < len(self._steps) else ""
            self.guide = prose.words(f"Tour {self.step}/{len(self._steps)}  ", "strong") + prose.words(
                text + onward
            )
            await act()
            self.announce("all")

    async def _first_try(self) -> None:
        await asyncio.to_thread(self.sample.replay, "domain-rejected")

    async def _second_try(self) -> None:
        await self.switch_mode("live")
        await asyncio.to_thread(self.sample.replay, "mounted")

    async def _probe(self, *options: str) -> None:
        await self.switch_mode("probe")
        if isinstance(page := self.screen, ProbePage):
            await page.run_command([*SERVER_COMMAND, *options], "show_tides")

    async def _probe_mended(self) -> None:
        await self._probe("--mended")

    async def _journal(self) -> None:
        await self.switch_mode("journal")
        if isinstance(page := self.screen, JournalPage):
            page.select_entry(next(entry for entry in self.feed.ledger.entries if entry.kind == "hypothesis"))

    async def _record(self) -> None:
        await self.switch_mode("record")
        if isinstance(page := self.screen, RecordPage):
            page.brief = True
