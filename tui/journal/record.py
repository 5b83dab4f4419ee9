"""The Record page: a preview of the forensic record, and its export."""

import asyncio
import os
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import ClassVar

from textual import work
from textual.binding import Binding, BindingType
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widget import Widget

from ...core.errors import RenderJournalError
from ...workflows.record import documents, files, markdown
from ..parts.form import Field, Form, Values
from ..parts.page import Page
from ..shell import app_of
from ..state.session import Session
from .entry_text import markdown_lines


class Preview(ScrollView, can_focus=True):
    """Lines rendered ahead of time, of which only the visible ones are drawn."""

    strips: list[Strip] = []  # noqa: RUF012 - replaced, never changed

    def show(self, strips: list[Strip]) -> None:
        """Replace the lines."""
        self.strips, self.virtual_size = strips, Size(0, len(strips))
        self.refresh()

    def render_line(self, y: int) -> Strip:
        index, width = y + self.scroll_offset.y, self.scrollable_content_region.width
        strip = self.strips[index] if index < len(self.strips) else Strip([])
        return strip.apply_style(self.rich_style).adjust_cell_length(width, self.rich_style)


class RecordPage(Page):
    """The whole record or its brief form, as it would be written now."""

    HELP_TEXT = (
        "The record is generated from the journal. On GitHub its evidence is folded and its graph is drawn."
    )
    AUTO_FOCUS = "#preview"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("b", "brief", "Brief", tooltip="Switch between the record and only where it stands"),
        Binding("e", "export", "Export"),
        Binding("y", "copy", "Copy", tooltip="Copy the Markdown"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.preview = Preview(id="preview", classes="pane body")
        self.brief = False

    def body(self) -> Iterable[Widget]:
        yield self.preview

    def catch_up(self, topic: str) -> None:
        if topic in ("journal", "all"):
            self.preview.border_title = "Where this stands" if self.brief else "The forensic record"
            self._show_preview()

    def on_resize(self) -> None:
        self.catch_up("all")

    @work(exclusive=True)
    async def _show_preview(self) -> None:
        self.preview.show(
            await asyncio.to_thread(self._preview_strips, max(20, min(self.size.width - 6, 110)))
        )

    def _markdown(self) -> str:
        write = documents.brief if self.brief else documents.full_record
        return write(app_of(self).feed.ledger, self.session.journal.config().title)

    def _preview_strips(self, width: int) -> list[Strip]:
        try:
            text = self._markdown()
        except RenderJournalError as error:
            text = markdown.paragraphs(str(error))
        strips = [Strip(line) for line in markdown_lines(text, width, hyperlinks=True)]
        # Folds and anchors draw nothing here, and leave runs of blank lines behind.
        return [
            strip for before, strip in pairwise([Strip([]), *strips]) if (before.text + strip.text).strip()
        ]

    def action_brief(self) -> None:
        self.brief = not self.brief
        self.preview.scroll_home(animate=False)
        self.catch_up("all")

    def action_copy(self) -> None:
        app_of(self).copy("the Markdown", self._markdown)

    def action_export(self) -> None:
        def save(values: Values) -> None:
            path = Path(os.path.expanduser(values["path"].strip()))
            files.save_document(self.session.journal, path, self._markdown())
            if not self.brief:
                files.remember_record(self.session.journal, path)
            app_of(self).inform(f"Wrote {path}")

        default = app_of(self).session.journal.path / ("BRIEF.md" if self.brief else files.DEFAULT_NAME)
        self.app.push_screen(Form("Export", [Field("path", "File", str(default))], save))
