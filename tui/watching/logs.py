"""The Logs page: every record, with filters and search."""

from collections.abc import Iterable
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import Input

from ...parsers.claude.records import Record
from ..parts.cells import record_cells
from ..parts.rows import Rows
from ..shell import app_of
from ..state.log_feed import RECORDS_KEPT, LogFeed
from ..state.session import Session
from .browsing import BrowsingPage


class LogsPage(BrowsingPage):
    """A filter and a search, above the records of all files."""

    HELP_TEXT = (
        f"The latest {RECORDS_KEPT:,} records of all files, merged by time. A filter is made of words "
        'that must be there, -words that must not, "phrases", and server:, file: and level:, '
        "each also with a minus."
    )
    AUTO_FOCUS = "#records"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("f", "focus_on('filter')", "Filter"),
        Binding("slash", "focus_on('search')", "Search"),
        Binding("space", "follow", "Pause", tooltip="Pause or follow"),
        Binding("n", "find(-1)", "Earlier match", show=False),
        Binding("N", "find(1)", "Later match", show=False),
        Binding("escape", "focus_on('records')", "Back to the list", show=False),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._sought = ""
        self.feed = LogFeed(session, lambda: app_of(self).announce("records"))
        self.rows: Rows[Record] = Rows(
            lambda record: record_cells(record, session.zone, self._sought),
            name="records",
            columns=3,
            key=lambda record: (record.seconds, record.offset),
            empty="Loading…",
        )

    def body(self) -> Iterable[Widget]:
        yield Horizontal(
            Input(placeholder="f  filter: word -word server:x file:x level:x", id="filter", compact=True),
            Input(placeholder="/  search; n and N step", id="search", compact=True),
            classes="bar",
        )
        yield Horizontal(self.rows, self.detail, classes="body")

    def on_mount(self) -> None:
        app_of(self).in_background(self.feed.follow)

    def catch_up(self, topic: str) -> None:
        if topic in ("records", "all") and self.feed.loaded:
            self.rows.empty = "No record matches the filter." if self.feed.records else "No records yet."
            self.rows.show(self.feed.shown)
            self.on_rows_changed()

    def on_rows_changed(self) -> None:
        paused = "" if self.rows.following else " · paused, space follows"
        self.rows.border_title = f"Records · {len(self.rows.items):,} of {len(self.feed.records):,}{paused}"

    def selected(self) -> Record | None:
        return self.rows.current

    def on_input_changed(self, change: Input.Changed) -> None:
        if change.input.id == "filter":
            self.feed.query = change.value
            self.run_worker(self.feed.refilter, thread=True, group="filter")
        else:
            self._sought = change.value.lower()
            self.rows.refresh()

    def on_input_submitted(self, submitted: Input.Submitted) -> None:
        self.set_focus(self.rows)
        if submitted.input.id == "search":
            self.action_find(-1, skip=0)

    def action_find(self, direction: int, skip: int = 1) -> None:
        records = self.rows.items
        places = (
            (self.rows.cursor + direction * (step + skip)) % len(records) for step in range(len(records))
        )
        found = next((at for at in places if self._sought in records[at].text.lower()), None)
        if found is None:
            self.notify("No record shown has that text.")
        else:
            self.rows.go_to(found)

    def action_follow(self) -> None:
        self.rows.toggle_following()
