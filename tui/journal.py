"""The Journal page: the timeline, and each entry with its links and evidence."""

from collections.abc import Iterable
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import Input

from ..core.text import counted
from ..journal.entries import Entry
from ..journal.ledger import STATUS_MARKS, select
from ..journal.vocabulary import Relation
from ..workflows.views import entry_view
from . import prose
from .cells import entry_cells
from .entry_forms import entry_form, link_form, retract_form
from .form import Form
from .page import Detail, Page, TextDialog, app_of
from .rows import Rows
from .session import Session

_NO_ENTRIES = "No entries. Press a to write down a hunch, or t to start a render test."
_LEGEND = " ".join(f"{mark} {status}" for status, mark in STATUS_MARKS.items())


class JournalPage(Page):
    HELP_TEXT = f"Entries are never changed: a new one marks an old one. {_LEGEND} ✎ narrowed or corrected."
    AUTO_FOCUS = "#entries"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "add", "Add"),
        Binding("s", "add('supersedes')", "Supersede"),
        Binding("n", "add('narrows')", "Narrow"),
        Binding("c", "add('confirms')", "Confirm"),
        Binding("r", "add('refutes')", "Refute with a new entry", show=False),
        Binding("l", "link", "Link to an older entry", show=False),
        Binding("x", "retract", "Retract", show=False),
        Binding("m", "app.compare", "Compare two tests or probes", show=False),
        Binding("y", "copy_id", "Copy the id", show=False),
        Binding("slash", "focus_on('search')", "Search", priority=True, show=False),
        Binding("escape", "focus_on('entries')", "Back to the list", show=False),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.detail = Detail("Entry")
        self._search = Input(placeholder="/  search text and evidence", id="search", compact=True)
        self.rows: Rows[Entry] = Rows(
            lambda entry: entry_cells(entry, app_of(self).feed.ledger),
            name="entries",
            key=lambda entry: entry.id,
        )

    def body(self) -> Iterable[Widget]:
        yield Horizontal(self._search, classes="bar")
        yield Horizontal(self.rows, self.detail, classes="body stacks")

    def catch_up(self, topic: str) -> None:
        if topic in ("journal", "all"):
            ledger = app_of(self).feed.ledger
            unread = f" · {counted(len(ledger.problems), 'problem')}" if ledger.problems else ""
            self.rows.border_title = f"Timeline · {counted(len(ledger.entries), 'entry', 'entries')}{unread}"
            self.rows.empty = "No entry matches the search." if ledger.entries else _NO_ENTRIES
            self.rows.show(select(ledger, words=self._search.value))
            self.on_rows_changed()

    def on_rows_changed(self) -> None:
        ledger, entry = app_of(self).feed.ledger, self.rows.current
        problems = prose.words("\n".join(ledger.problems[:5]), "bad")
        self.detail.show(
            prose.sections(problems, prose.entry_text(entry_view(ledger, entry)) if entry else None)
        )

    def on_rows_opened(self) -> None:
        self.app.push_screen(TextDialog("Entry", self.detail.text.shown))

    def on_input_changed(self) -> None:
        self.catch_up("journal")

    def on_input_submitted(self) -> None:
        self.rows.focus()

    def select_entry(self, entry: Entry | None) -> None:
        if entry:  # a search must not hide what was just saved
            self._search.value = ""
        self.catch_up("journal")
        ids = [each.id for each in self.rows.items]
        if entry and entry.id in ids:
            self.rows.go_to(ids.index(entry.id))

    def _open(self, form: Form) -> None:
        self.app.push_screen(form, self.select_entry)

    def action_add(self, relation: Relation | None = None) -> None:
        self._open(entry_form(app_of(self), relation, self.rows.current if relation else None))

    def action_link(self) -> None:
        if self.rows.current:
            self._open(link_form(app_of(self), self.rows.current))

    def action_retract(self) -> None:
        if self.rows.current:
            self._open(retract_form(app_of(self), self.rows.current))

    def action_copy_id(self) -> None:
        if entry := self.rows.current:
            app_of(self).copy("the id", lambda: entry.id)
