"""What the two pages of log records share: a detail pane, copying and pinning."""

import asyncio
from typing import ClassVar

from textual import work
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.timer import Timer

from ...core.events import Event, Evidence
from ...core.sharing import full_text, shared_text
from ...core.text import one_line
from ...parsers.claude.records import Record, as_event, surroundings
from ..parts.page import Detail, Page, TextDialog
from ..parts.prose import lines, sections, words
from ..shell import app_of
from ..state.session import Session

Logged = Event | Record
_SETTLE_SECONDS = 0.12
_SHOWN_CHARACTERS = 12_000


class BrowsingPage(Page):
    """A page with a list of log records, and the selected one beside it."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "follow", "Pause or follow", show=False),
        Binding("y", "copy_shared", "Copy", tooltip="Copy what may be shared of the record"),
        Binding("Y", "copy_whole", "Copy the whole record, secrets included", show=False),
        Binding("p", "pin", "Pin the record in the journal as evidence", show=False),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.detail = Detail("Detail")
        self._settling: Timer | None = None

    def selected(self) -> Logged | None:
        """Return the record that the keys act on."""
        raise NotImplementedError

    def explanation(self) -> Content:
        """Return what stands above the record in the detail pane."""
        return Content()

    def on_rows_changed(self) -> None:
        self.schedule_detail()

    def on_resize(self) -> None:
        self.schedule_detail()

    def schedule_detail(self) -> None:
        """Fill the detail pane once the cursor rests, and not for every row that flies by."""
        if self._settling:
            self._settling.reset()
        elif self.has_class("-wide"):
            self._settling = self.set_timer(_SETTLE_SECONDS, self._fill_detail)

    def _fill_detail(self) -> None:
        self._settling = None
        self._load_detail()

    @work(exclusive=True, group="detail")
    async def _load_detail(self) -> None:
        self.detail.show(await self._detail_text())

    async def on_rows_opened(self) -> None:
        self.app.push_screen(TextDialog("Detail", await self._detail_text()))

    async def _detail_text(self) -> Content:
        item, above = self.selected(), self.explanation()
        if item is None:
            return above
        return sections(above, await asyncio.to_thread(_record_text, item))

    def _evidence(self) -> Evidence | None:
        """The selected record as the sharing rule knows it: a known message has words that are safe."""
        item = self.selected()
        return as_event(item, self.session.signatures) if isinstance(item, Record) else item

    def action_copy_shared(self) -> None:
        if item := self._evidence():
            app_of(self).copy("what may be shared. Y copies all of it", lambda: shared_text(item))

    def action_copy_whole(self) -> None:
        if item := self.selected():
            app_of(self).copy("the whole record, secrets included", lambda: _whole_text(item))

    def action_pin(self) -> None:
        from ..journal.entry_forms import pin_form

        if item := self._evidence():
            self.app.push_screen(pin_form(app_of(self), item))


def _from_disk(item: Logged) -> tuple[list[str], str, list[str]]:
    """The lines before a record, the record and the lines after, or what is in memory if that is more."""
    before, whole, after = surroundings(item, item.offset) or ([], "", [])
    return before, max(whole, item.text, key=len), after


def _stderr_part(item: Logged) -> str:
    return full_text(item).removeprefix(item.text)


def _whole_text(item: Logged) -> str:
    return _from_disk(item)[1] + _stderr_part(item)


def _record_text(item: Logged) -> Content:
    before, whole, after = _from_disk(item)
    cut = len(whole) - _SHOWN_CHARACTERS
    stderr = _stderr_part(item).strip()
    return lines(
        words(item.place, "strong"),
        *(words(one_line(line, 240), "muted") for line in before),
        words(whole[:_SHOWN_CHARACTERS]),
        words(f"… and {cut:,} more characters, which Y copies too.", "warn") if cut > 0 else None,
        *(words(one_line(line, 240), "muted") for line in after),
        words(stderr, "warn") if stderr else None,
    )
