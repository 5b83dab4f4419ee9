"""A list of any length that draws only its visible rows, aligns their columns, and can follow its end."""

from collections.abc import Callable, Sequence
from typing import ClassVar, Generic, TypeVar

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.style import Style

from .prose import STYLES

T = TypeVar("T")
Cells = Sequence[tuple[str, str]]
"""Pieces of printable text, each with one of `STYLES`."""


class Rows(ScrollView, Generic[T], can_focus=True):
    """The first `columns` cells of each row are aligned, and the others run on.

    The first column is a time, so it is aligned to the right.
    """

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

    class Opened(Message):
        """The person wants to see the current item in full."""

    def __init__(
        self,
        cells: Callable[[T], Cells],
        *,
        name: str,
        columns: int,
        key: Callable[[T], object] = id,
        empty: str = "",
    ) -> None:
        super().__init__(id=name)
        self.items: Sequence[T] = ()
        self.cursor = 0
        self.following = True
        self.empty = empty
        self._cells_of, self._key_of = cells, key
        self._visible_cells: list[Cells] = []
        self._column_widths = [0] * columns

    @property
    def current(self) -> T | None:
        return self.items[self.cursor] if self.items else None

    def show(self, items: Sequence[T]) -> None:
        """Replace the items. While paused, the cursor keeps its item and its place on the screen."""
        before = self.current
        top = self.scroll_offset.y - self.cursor
        self.cursor = self._cursor_in(items)
        self.items = items
        # Plain assignment would lay out the whole screen for every new line.
        self.set_reactive(ScrollView.virtual_size, Size(0, len(items)))
        self.vertical_scrollbar.window_virtual_size = len(items)
        self._put_at_top(len(items) if self.following else top + self.cursor)
        if self.current is not before:
            self.post_message(self.Changed())

    def _cursor_in(self, items: Sequence[T]) -> int:
        last = max(0, len(items) - 1)
        if self.following or self.current is None:
            return last
        wanted = self._key_of(self.current)
        found = (at for at in reversed(range(len(items))) if self._key_of(items[at]) == wanted)
        return next(found, min(self.cursor, last))

    def go_to(self, index: int) -> None:
        """Move the cursor. On the last row it follows."""
        self.cursor = max(0, min(index, len(self.items) - 1))
        self.following = self.cursor >= len(self.items) - 1
        self.scroll_to_region(Region(0, self.cursor, 1, 1), animate=False, immediate=True)
        self.refresh()
        self.post_message(self.Changed())

    def toggle_following(self) -> None:
        """Pause, or jump to the end and follow."""
        if self.following:
            self.following = False
            self.post_message(self.Changed())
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
        offset = click.get_content_offset(self)
        if offset is not None and offset.y + self.scroll_offset.y < len(self.items):
            self.go_to(offset.y + self.scroll_offset.y)
            if click.chain == 2:
                self.action_open()

    def on_mouse_scroll_up(self) -> None:
        if self.following:
            self.toggle_following()

    def on_resize(self) -> None:
        self._put_at_top(len(self.items) if self.following else self.scroll_offset.y)

    def on_focus(self) -> None:
        self.post_message(self.Changed())

    def render_lines(self, crop: Region) -> list[Strip]:
        """Measure all visible rows before any is drawn."""
        top = self.scroll_offset.y
        self._visible_cells = [self._cells_of(item) for item in self.items[top : top + self.size.height]]
        widest = self.size.width // 4 + 2  # one long name must not push out every row's text
        # Columns only grow, so that scrolling does not shake them. Only the time gives back a day's room.
        least = [0, *self._column_widths[1:]]
        self._column_widths = [
            min(widest, max([width, *(cell_len(cells[at][0]) for cells in self._visible_cells)]))
            for at, width in enumerate(least)
        ]
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        cells: Cells = [(self.empty if y == 0 else "", "muted")]
        if y < len(self._visible_cells):
            cells = self._aligned(self._visible_cells[y])
        base, mark = self.visual_style, " "
        if self.items and y + self.scroll_offset.y == self.cursor:
            base += Style.parse("on $primary 25%" if self.has_focus else "on $foreground 8%")
            mark = "▌"  # for terminals without colours
        segments = [
            Segment(text, (base + Style.parse(STYLES[style])).rich_style)
            for text, style in [(mark, "plain"), *cells]
        ]
        return Strip(segments).adjust_cell_length(self.scrollable_content_region.width, base.rich_style)

    def _aligned(self, cells: Cells) -> Cells:
        aligned = list(cells)
        for at, width in enumerate(self._column_widths):
            text, style = cells[at]
            if cell_len(text) > width:
                text = set_cell_size(text, width - 1) + "…"
            text = text.rjust(width) if at == 0 else set_cell_size(text, width)
            aligned[at] = (f"{text} ", style)
        return aligned

    def _put_at_top(self, index: int) -> None:
        self.scroll_target_y = self.scroll_y = max(0, min(index, len(self.items) - self.size.height))
        self.refresh()
