"""The application: its pages, the keys that work everywhere, and the loops that keep the pages current."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar

from textual.app import SystemCommand
from textual.binding import Binding, BindingType
from textual.dom import DOMNode
from textual.screen import Screen

from .parts import prose
from .parts.page import PAGES, Page, TextDialog
from .shell import News, Shell
from .state.session import Session

_TEXTUAL_ACTIONS = ("scroll", "page_", "app.focus_", "screen.copy", "cursor_", "delete_", "select_")
_PAGE_MODULES = {
    "live": ".watching.live",
    "logs": ".watching.logs",
    "journal": ".journal.timeline",
    "probe": ".probe.page",
    "record": ".journal.record",
}
_SECOND_QUIT_SECONDS = 4
_TAP_POLL_SECONDS = 1.5


class RenderJournalApp(Shell):
    """Forms, dialogs and all pages but the first load on first use, which keeps the start quick."""

    TITLE = "renderjournal"
    CSS_PATH = Path(__file__).with_name("app.tcss")
    BINDINGS: ClassVar[list[BindingType]] = [
        *(
            Binding(str(number), f"switch_mode('{name}')", f"Go to {name.capitalize()}", show=False)
            for number, name in enumerate(PAGES, 1)
        ),
        Binding("w", "why", "Why", tooltip="Ask all witnesses why the widget is blank"),
        Binding("t", "test", "Test", tooltip="Start or stop a render test"),
        Binding("T", "toggle_dark", "Switch between the light and dark theme", show=False),
        Binding("question_mark", "help", "Help"),
        Binding("q", "quit", "Quit"),
        Binding("ctrl+q", "quit", "Quit", show=False, priority=True, system=True),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._quit_asked = float("-inf")
        for name in PAGES:
            self.add_mode(name, partial(self._make_page, name))

    def _make_page(self, name: str) -> Page:
        module = import_module(_PAGE_MODULES[name], __package__)
        page: Callable[[Session], Page] = getattr(module, f"{name.capitalize()}Page")
        return page(self.session)

    async def on_mount(self) -> None:
        sys.setswitchinterval(0.001)  # so that a key never waits long for a busy background thread
        await self.keys_wait.acquire()  # until the journal is read, `t` cannot tell a start from a stop
        await self.switch_mode("live")
        self.set_interval(1, partial(self.announce, "status"))
        self.screen.call_after_refresh(self.run_worker, self._start_loops)

    async def _start_loops(self) -> None:
        session, announce = self.session, self.announce
        self.in_background(lambda: session.follow(partial(announce, "events"), self.set_notice))
        self.in_background(lambda: session.keep_diagnosing(partial(announce, "diagnosis")))
        self.in_background(self._load_history)
        await self.reread_journal()
        self.keys_wait.release()
        self.in_background(lambda: self.feed.follow(partial(announce, "journal"), session.closing))
        self.in_background(self._follow_taps)

    def _follow_taps(self) -> None:
        from ..workflows.taps.status import tap_summary

        while not self.session.closing.is_set():
            self.taps = tap_summary(self.session.paths)
            self.session.closing.wait(_TAP_POLL_SECONDS)

    def _load_history(self) -> None:
        def progress(done: int, total: int) -> None:
            share = round(done / max(total, 1) * 20) / 20
            if share != self.history_share:
                self.history_share = share
                self.announce("status")

        self.session.load_history(partial(self.announce, "events"), progress, self.set_notice)
        self.history_share = None

    def on_unmount(self) -> None:
        self.session.close()

    def on_news(self, news: News) -> None:
        topic = self.take_news(news)
        page = self.screen_stack[0] if self.screen_stack else None
        if isinstance(page, Page) and page.is_mounted:
            page.redraw(topic)

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        """Offer every key of the page in the command palette."""
        for key, binding, node in _own_bindings(screen):
            if not binding.action.startswith(("move", "page", "quit", "command_palette")):
                run = partial(self.run_action, binding.action, node)
                yield SystemCommand(binding.tooltip or binding.description, f"Key: {key}", run)
        yield from super().get_system_commands(screen)

    def action_help(self) -> None:
        if not isinstance(self.screen, Page):
            return
        keys = (
            prose.words(f"{key:>10}  ", "info") + prose.words(binding.tooltip or binding.description)
            for key, binding, _ in _own_bindings(self.screen)
        )
        text = prose.sections(prose.words(self.screen.HELP_TEXT), prose.lines(*keys))
        self.push_screen(TextDialog("Help", text))

    async def action_why(self) -> None:
        from .probe.page import ProbePage

        if isinstance(self.screen, Page):
            await self.switch_mode("probe")
        if isinstance(self.screen, ProbePage):
            await self.screen.ask_why()

    def action_test(self) -> None:
        from .journal.render_test import start_or_stop

        start_or_stop(self)

    def action_compare(self) -> None:
        from .journal.comparison import open_comparison

        open_comparison(self)

    async def action_quit(self) -> None:
        from .parts.form import Form

        is_typing = any(isinstance(screen, Form) and screen.has_typed_text() for screen in self.screen_stack)
        if (is_typing or self.drafts) and time.monotonic() - self._quit_asked > _SECOND_QUIT_SECONDS:
            self._quit_asked = time.monotonic()
            self.warn("You have typed text that is not saved. Quit again to drop it.")
        else:
            self.exit()


def _own_bindings(screen: Screen[Any]) -> Iterator[tuple[str, Binding, DOMNode]]:
    """Each action once, with its key as shown and the node that runs it. Textual's own are left out."""
    seen = set()
    for node, binding, _, _ in screen.active_bindings.values():
        if not (binding.system or binding.action.startswith(_TEXTUAL_ACTIONS) or binding.action in seen):
            seen.add(binding.action)
            yield screen.app.get_key_display(binding), binding, node
