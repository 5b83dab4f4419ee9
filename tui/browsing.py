"""What the two pages of log records share: a detail pane, copying and pinning."""

import asyncio
from typing import ClassVar

from textual import work
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.timer import Timer

from ..core.events import Event
from ..core.secrets import redact
from ..parsers.claude.records import Record, surroundings
from . import prose
from .page import Detail, Page, TextDialog, app_of
from .session import Session

Logged = Event | Record
_SETTLE_SECONDS = 0.12


class BrowsingPage(Page):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "follow", "Pause"),
        Binding("y", "copy_record", "Copy", tooltip="Copy the record, without secrets"),
        Binding("Y", "copy_record(True)", "Copy the record as it is, secrets included", show=False),
        Binding("p", "pin", "Pin", tooltip="Pin the record in the journal as evidence"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.detail = Detail("Detail")
        self._settling: Timer | None = None

    def selected(self) -> Logged | None:
        raise NotImplementedError

    def explanation(self) -> Content:
        """What stands above the record in the detail pane."""
        return Content()

    def on_rows_changed(self) -> None:
        self.schedule_detail()

    def on_resize(self) -> None:
        self.schedule_detail()

    def schedule_detail(self) -> None:
        """Not for every row that flies by."""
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
        return prose.sections(
            above, prose.record_text(item, await asyncio.to_thread(surroundings, item, item.offset))
        )

    def action_copy_record(self, raw: bool = False) -> None:
        if item := self.selected():

            def whole() -> str:
                around = surroundings(item, item.offset)
                text = around[1] if around else item.text
                return text if raw else redact(text)

            app_of(self).copy("the record" if raw else "the record, without secrets", whole)

    def action_pin(self) -> None:
        from .entry_forms import pin_form

        if item := self.selected():
            self.app.push_screen(pin_form(app_of(self), item))
