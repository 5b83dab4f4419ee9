"""What every page shares: the tabs, the status line, the footer, and a way to work off the UI thread."""

import time
from collections.abc import Iterable
from datetime import datetime
from typing import TYPE_CHECKING, ClassVar, cast

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen, Screen
from textual.widget import Widget
from textual.widgets import Footer, Input, Static

from ..core.text import ago, counted, one_line
from .cells import clock
from .prose import words
from .session import Session

if TYPE_CHECKING:
    from .app import RenderJournalApp

PAGES = ("live", "logs", "journal", "probe", "record")
_STALE_SECONDS = 15 * 60


def app_of(node: Widget) -> "RenderJournalApp":
    return cast("RenderJournalApp", node.app)


class Text(Static):
    """Redraws only when its content differs, and lays out only if its height may."""

    def __init__(self, name: str, *, grows: bool = True) -> None:
        super().__init__(id=name, markup=False)
        self._grows = grows
        self.shown = Content()

    def show(self, content: Content) -> None:
        if not content.is_same(self.shown):
            self.shown = content
            self.update(content, layout=self._grows)


class Detail(VerticalScroll):
    """A pane of text that scrolls."""

    def __init__(self, title: str, name: str = "detail") -> None:
        self.text = Text(f"{name}-text")
        super().__init__(self.text, id=name, classes="pane")
        self.border_title = title

    def show(self, content: Content, *, from_top: bool = True) -> None:
        if from_top and not content.is_same(self.text.shown):
            self.scroll_home(animate=False)
        self.text.show(content)


class TextDialog(ModalScreen[None]):
    """A detail pane that fills the screen: for narrow terminals, and for help."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,enter,q", "dismiss", "Close")]

    def __init__(self, title: str, content: Content) -> None:
        super().__init__()
        self.detail = Detail(title)
        self._content = content

    def compose(self) -> ComposeResult:
        yield self.detail
        yield Footer(show_command_palette=False)

    def on_mount(self) -> None:
        self.detail.show(self._content)


class Page(Screen[None]):
    HELP_TEXT = ""
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]  # noqa: RUF012 - Textual's own declaration

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._tabs, self._status, self._guide = (
            Text("tabs", grows=False),
            Text("status", grows=False),
            Text("guide"),
        )

    def body(self) -> Iterable[Widget]:
        raise NotImplementedError

    def catch_up(self, topic: str) -> None:
        """Redraw for news on `topic`, or with `all` after the page was hidden."""

    def compose(self) -> ComposeResult:
        yield self._tabs
        yield self._guide
        yield from self.body()
        yield self._status
        yield Footer(compact=True, show_command_palette=False)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """While a person types, a key that jumps to a field is a character."""
        return not (
            action == "focus_on" and isinstance(self.focused, Input) and self.query(f"Input#{parameters[0]}")
        )

    def action_focus_on(self, field: str) -> None:
        """At once, and bound with priority, or the first letters of a quick typist would act as commands."""
        self.set_focus(self.query_one(f"#{field}"))

    def on_screen_resume(self) -> None:
        self.redraw("all")

    def redraw(self, topic: str) -> None:
        self.catch_up(topic)
        if topic != "events":
            app = app_of(self)
            self._tabs.show(_tabs(app))
            self._status.show(_status(app))
            self._guide.show(app.guide)
            self._guide.display = bool(app.guide)


def _tabs(app: "RenderJournalApp") -> Content:
    tabs = [
        Content.from_markup(f"[@click=app.switch_mode('{name}')] {number} {name.capitalize()} [/]")
        if name != app.current_mode
        else Content.styled(f" {number} {name.capitalize()} ", "bold reverse")
        for number, name in enumerate(PAGES, 1)
    ]
    test = app.feed.open_test
    note = (
        words(f"  ● Testing: {one_line(test.plan.title, 60)}", "bad")
        if test
        else words(f"  {app.sub_title}", "muted")
    )
    return Content().join([*tabs, note])


def _status(app: "RenderJournalApp") -> Content:
    session = app.session
    parts = []
    if app.history_share is not None:
        filled = round(app.history_share * 10)
        parts.append(words(f"History {'█' * filled}{'░' * (10 - filled)} {app.history_share:.0%}", "info"))
    if app.notice and time.monotonic() - app.notice_time < 30:
        parts.append(words(one_line(app.notice), "warn"))
    parts.append(words(counted(len(session.files), "file"), "muted"))
    if written := session.last_written:
        age = time.time() - written
        last = f"last line {clock(datetime.fromtimestamp(written, session.zone), session.zone)}"
        parts.append(
            words(f"stale? {last}, {ago(age)}", "warn") if age > _STALE_SECONDS else words(last, "muted")
        )
    parts.append(words(str(session.zone), "muted"))
    if session.server:
        parts.append(words(f"only {one_line(session.server, 30)}", "muted"))
    return words(" · ", "muted").join(parts)
