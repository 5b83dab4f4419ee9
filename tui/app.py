"""The application: it wires the session's background loops to whichever page is in front."""

import asyncio
import sys
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar

from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message
from textual.screen import Screen

from ..core.errors import RenderJournalError
from ..core.text import printable
from .help import help_text, own_bindings
from .journal_feed import JournalFeed
from .page import PAGES, Page, TextDialog
from .session import Session


class News(Message):
    def __init__(self, topic: str) -> None:
        super().__init__()
        self.topic = topic


class RenderJournalApp(App[None]):
    TITLE = "renderjournal"
    CSS_PATH = Path(__file__).with_name("app.tcss")
    BINDINGS: ClassVar[list[BindingType]] = [
        *(
            Binding(str(n), f"switch_mode('{name}')", f"Go to {name.capitalize()}", show=False)
            for n, name in enumerate(PAGES, 1)
        ),
        Binding("t", "test", "Test", tooltip="Start or stop a render test"),
        Binding("T", "toggle_dark", "Switch between the light and dark theme", show=False),
        Binding("question_mark", "help", "Help"),
        Binding("q", "quit", "Quit"),
        Binding("ctrl+q", "quit", "Quit", show=False, priority=True, system=True),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.feed = session, JournalFeed(session.journal)
        self.drafts: dict[str, dict[str, str]] = {}
        self.guide = Content()
        self.history_share: float | None = 0
        self.notice, self.notice_time = "", 0.0
        self._pending: set[str] = set()
        self._quit_asked = float("-inf")
        session.journal.notify = self.warn
        for name in PAGES:
            self.add_mode(name, partial(self._make_page, name))

    def _make_page(self, name: str) -> Page:
        """A page's module loads on the first visit, which keeps the start quick."""
        page: Callable[..., Page] = getattr(
            import_module(f"renderjournal.tui.{name}"), f"{name.capitalize()}Page"
        )
        return page(self.session)

    async def on_mount(self) -> None:
        sys.setswitchinterval(0.001)  # so that a key never waits long for a busy background thread
        await self.switch_mode("live")
        self.set_interval(1, partial(self.announce, "status"))
        self.screen.call_after_refresh(self._start_loops)

    def _start_loops(self) -> None:
        session, events = self.session, partial(self.announce, "events")
        self.in_background(lambda: session.follow(events, self._note))
        self.in_background(lambda: session.keep_diagnosing(partial(self.announce, "picture")))
        self.in_background(lambda: self.feed.follow(partial(self.announce, "journal"), session.closing))
        self.in_background(self._load_history)

    def _load_history(self) -> None:
        def progress(done: int, total: int) -> None:
            share = round(done / max(total, 1) * 20) / 20
            if share != self.history_share:
                self.history_share = share
                self.announce("status")

        self.session.load_history(partial(self.announce, "events"), progress, self._note)
        self.history_share = None

    def on_unmount(self) -> None:
        self.session.close()

    def in_background(self, loop: Callable[[], None]) -> None:
        def guarded() -> None:
            try:
                loop()
            except Exception as error:  # a dead loop would look like silent logs
                self.notify(
                    printable(f"Stopped following: {error!r}"), severity="error", timeout=3600, markup=False
                )

        threading.Thread(target=guarded, daemon=True).start()

    def announce(self, topic: str) -> None:
        """From any thread. News that is already on its way is not sent again, so a burst cannot pile up."""
        if topic not in self._pending and not self.session.closing.is_set():
            self._pending.add(topic)
            self.post_message(News(topic))

    def on_news(self, news: News) -> None:
        self._pending.discard(news.topic)
        page = self.screen_stack[0] if self.screen_stack else None
        if isinstance(page, Page) and page.is_mounted:
            page.redraw(news.topic)

    def _note(self, notice: str) -> None:
        self.notice, self.notice_time = notice, time.monotonic()
        self.announce("status")

    def warn(self, message: str) -> None:
        self.notify(printable(message), severity="warning", markup=False)

    async def reread_journal(self) -> None:
        await asyncio.to_thread(self.feed.reread)
        self.announce("journal")

    async def write(self, change: Callable[[], object]) -> bool:
        """Change the journal off the UI thread. False, after saying why, if that failed."""
        try:
            await asyncio.to_thread(change)
        except (RenderJournalError, OSError) as error:
            self.warn(str(error))
            return False
        await self.reread_journal()
        return True

    def copy(self, what: str, make_text: Callable[[], str]) -> None:
        def work() -> None:
            import pyperclip

            try:
                text = printable(make_text())
            except RenderJournalError as error:
                return self.warn(str(error))
            # Both ways: OSC 52 crosses SSH, and the system's clipboard serves Apple Terminal, which lacks it.
            self.call_from_thread(self.copy_to_clipboard, text)
            with suppress(pyperclip.PyperclipException, OSError):
                pyperclip.copy(text)
            return self.notify(f"Copied {what}.")

        self.run_worker(work, thread=True)

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for key, binding, node in own_bindings(screen):
            if not binding.action.startswith(("move", "page", "quit", "command_palette")):
                run = partial(self.run_action, binding.action, node)
                yield SystemCommand(binding.tooltip or binding.description, f"Key: {key}", run)
        yield from super().get_system_commands(screen)

    def action_help(self) -> None:
        if isinstance(self.screen, Page):
            self.push_screen(TextDialog("Help", help_text(self.screen, self.screen.HELP_TEXT)))

    def action_test(self) -> None:
        from .render_test import start_or_stop

        start_or_stop(self)

    def action_compare(self) -> None:
        from ..journal.compare import is_comparable
        from .comparison import Comparison

        entries = list(filter(is_comparable, self.feed.ledger.entries))
        if len(entries) < 2:
            self.notify("A comparison needs two tests or saved probes.")
        else:
            self.push_screen(Comparison(entries))

    async def action_quit(self) -> None:
        from .form import Form

        typing = any(isinstance(screen, Form) and screen.has_typed_text() for screen in self.screen_stack)
        if (typing or self.drafts) and time.monotonic() - self._quit_asked > 4:
            self._quit_asked = time.monotonic()
            self.warn("You have typed text that is not saved. Quit again to drop it.")
        else:
            self.exit()
