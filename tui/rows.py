"""A list of any length that draws only its visible rows, and can follow its end."""

from collections.abc import Callable, Sequence
from typing import ClassVar, Generic, TypeVar

from rich.segment import Segment
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

T = TypeVar("T")
Cells = Sequence[tuple[str, str]]
"""Printable text, each piece with a tone."""
TONES = ("plain", "muted", "strong", "good", "bad", "warn", "info", "match")


class Rows(ScrollView, Generic[T], can_focus=True):
    COMPONENT_CLASSES: ClassVar[set[str]] = {"rows--cursor", *(f"rows--{tone}" for tone in TONES)}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1)", "Previous row", show=False),
        Binding("down,j", "move(1)", "Next row", show=False),
        Binding("pageup", "page(-1)", "Page up", show=False),
        Binding("pagedown", "page(1)", "Page down", show=False),
        Binding("home,g", "move(-1_000_000)", "First row", show=False),
        Binding("end,G", "move(1_000_000)", "Last row, and follow", show=False),
        Binding("enter", "open", "Open"),
    ]

    class Changed(Message):
        """The cursor is on another item, or following was turned on or off."""

        def __init__(self, rows: "Rows[object]") -> None:
            super().__init__()
            self.rows = rows

    class Opened(Message):
        pass

    def __init__(
        self, cells: Callable[[T], Cells], *, name: str, key: Callable[[T], object] = id, empty: str = ""
    ) -> None:
        super().__init__(id=name)
        self.items: Sequence[T] = ()
        self.cursor = 0
        self.following = True
        self.empty = empty
        self._cells, self._key = cells, key

    @property
    def current(self) -> T | None:
        return self.items[self.cursor] if self.items else None

    def show(self, items: Sequence[T]) -> None:
        """While paused, the cursor keeps its item and its place on the screen."""
        before, last = self.current, max(0, len(items) - 1)
        top = self.scroll_offset.y - self.cursor
        if self.following or before is None:
            self.cursor = last
        else:
            wanted = self._key(before)
            found = (at for at in range(last, -1, -1) if items and self._key(items[at]) == wanted)
            self.cursor = next(found, min(self.cursor, last))
        self.items = items
        self.set_reactive(
            ScrollView.virtual_size, Size(0, len(items))
        )  # without a layout of the whole screen
        self._scroll_update(self.virtual_size)
        self._scroll(len(items) if self.following else top + self.cursor)
        if self.current is not before:
            self._announce()

    def go_to(self, index: int) -> None:
        self.cursor = max(0, min(index, len(self.items) - 1))
        self.following = self.cursor >= len(self.items) - 1
        self.scroll_to_region(Region(0, self.cursor, 1, 1), animate=False, immediate=True)
        self.refresh()
        self._announce()

    def toggle_following(self) -> None:
        if self.following:
            self.following = False
            self._announce()
        else:
            self.go_to(len(self.items))

    def action_move(self, step: int) -> None:
        self.go_to(self.cursor + step)

    def action_page(self, direction: int) -> None:
        self.go_to(self.cursor + direction * self.size.height)

    def action_open(self) -> None:
        if self.items:
            self.post_message(self.Opened())

    def on_click(self, click: events.Click) -> None:
        if (offset := click.get_content_offset(self)) and offset.y + self.scroll_offset.y < len(self.items):
            self.go_to(offset.y + self.scroll_offset.y)
            if click.chain == 2:
                self.action_open()

    def on_mouse_scroll_up(self) -> None:
        if self.following:
            self.toggle_following()

    def on_resize(self) -> None:
        self._scroll(len(self.items) if self.following else self.scroll_offset.y)

    def on_focus(self) -> None:
        self._announce()

    def render_line(self, y: int) -> Strip:
        index, width, base = y + self.scroll_offset.y, self.scrollable_content_region.width, self.rich_style
        cells = (
            self._cells(self.items[index])
            if index < len(self.items)
            else [(self.empty if index == 0 else "", "muted")]
        )
        is_cursor = bool(self.items) and index == self.cursor
        if is_cursor:
            base += self.get_component_rich_style("rows--cursor").background_style
        # A mark as well as a colour, for terminals without any.
        segments = [Segment("▌" if is_cursor else " ", base)]
        for text, tone in cells:
            style = self.get_component_rich_style(f"rows--{tone}")
            segments.append(Segment(text, style + base.background_style))
        return Strip(segments).adjust_cell_length(width, base)

    def _scroll(self, top: int) -> None:
        self.scroll_target_y = self.scroll_y = max(0, min(top, len(self.items) - self.size.height))
        self.refresh()

    def _announce(self) -> None:
        self.post_message(Rows.Changed(self))  # type: ignore[arg-type]
