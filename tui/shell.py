"""What every screen may ask of the application: its data, background work, the journal and the clipboard."""

import asyncio
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import cast

from textual.content import Content
from textual.dom import DOMNode
from textual.message import Message

from ..core.errors import RenderJournalError
from ..core.text import printable
from .keys import OrderedKeysApp
from .state.journal_feed import JournalFeed
from .state.session import Session

_NOTICE_SECONDS = 30


class News(Message):
    """Something that a page may show has changed. `topic` says what, and `all` stands for everything."""

    def __init__(self, topic: str) -> None:
        super().__init__()
        self.topic = topic


class Shell(OrderedKeysApp):
    """The part of the application that knows no page."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.feed = JournalFeed(session.journal)
        self.drafts: dict[str, dict[str, str]] = {}
        """The values of the forms that were put aside."""
        self.guide = Content()
        """A line above the page, for the demo's tour."""
        self.history_share: float | None = 0
        """How much of the earlier logs has been read. None once all has."""
        self.taps = ""
        """Whether a tap is running, and when it last heard the host."""
        self._last_notice = ("", 0.0)
        self._news_on_its_way: set[str] = set()
        session.journal.notify = self.warn

    @property
    def notice(self) -> str:
        """The latest remark about the logs, while it is fresh."""
        text, when = self._last_notice
        return text if time.monotonic() - when < _NOTICE_SECONDS else ""

    def set_notice(self, text: str) -> None:
        """Put a remark into the status line, from any thread."""
        self._last_notice = (text, time.monotonic())
        self.announce("status")

    def warn(self, message: str) -> None:
        """Show a warning, from any thread."""
        self.notify(printable(message), severity="warning", markup=False)

    def inform(self, message: str) -> None:
        """Show a message that may hold a person's text, from any thread."""
        self.notify(printable(message), markup=False)

    def announce(self, topic: str) -> None:
        """Send news from any thread. What is on its way is not sent again, so a burst cannot pile up."""
        if topic not in self._news_on_its_way and not self.session.closing.is_set():
            self._news_on_its_way.add(topic)
            self.post_message(News(topic))

    def take_news(self, news: News) -> str:
        """Return the topic, which can from now on be announced again."""
        self._news_on_its_way.discard(news.topic)
        return news.topic

    def in_background(self, loop: Callable[[], None]) -> None:
        """Run a loop in a thread of its own, and say so if it fails."""

        def guarded() -> None:
            try:
                loop()
            except Exception as error:  # a dead loop would look like silent logs
                message = printable(f"Stopped following: {error!r}")
                self.notify(message, severity="error", timeout=24 * 3600, markup=False)

        threading.Thread(target=guarded, daemon=True).start()

    async def reread_journal(self) -> None:
        """Read the journal now, without waiting for the feed to notice a change."""
        await asyncio.to_thread(self.feed.reread)
        self.announce("journal")

    async def write(self, change: Callable[[], object]) -> bool:
        """Change the journal off the UI thread. If that fails, say why and return False."""
        try:
            await asyncio.to_thread(change)
        except (RenderJournalError, OSError) as error:
            self.warn(str(error))
            return False
        await self.reread_journal()
        return True

    def copy(self, what: str, make_text: Callable[[], str]) -> None:
        """Copy a text that is made off the UI thread. `what` names it to the person."""

        def work() -> None:
            import pyperclip

            try:
                text = printable(make_text())
            except RenderJournalError as error:
                self.warn(str(error))
                return
            # Both ways: OSC 52 crosses SSH, and the system's clipboard serves Apple Terminal, which lacks it.
            self.call_from_thread(self.copy_to_clipboard, text)
            with suppress(pyperclip.PyperclipException, OSError):
                pyperclip.copy(text)
            self.inform(f"Copied {what}.")

        self.run_worker(work, thread=True)


def app_of(node: DOMNode) -> Shell:
    """Return a widget's application, with its type."""
    return cast("Shell", node.app)
