"""The Journal page: the timeline, and each entry with its links and evidence."""

from collections.abc import Iterable
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input

from ...core.text import counted
from ...journal.entries import Entry
from ...journal.ledger import STATUS_MARKS, select
from ...journal.vocabulary import Relation
from ...workflows.views.entries import entry_view
from ..parts import prose
from ..parts.cells import entry_cells
from ..parts.form import Form
from ..parts.page import Detail, Page, TextDialog
from ..parts.rows import Rows
from ..shell import app_of
from ..state.session import Session
from .entry_forms import conclude_form, entry_form, link_form, retract_form
from .entry_text import entry_text
from .withheld import open_withheld

_NO_ENTRIES = "No entries. Press a to write down a hunch, or t to start a render test."
_LEGEND = ", ".join(f"{mark} {status}" for status, mark in STATUS_MARKS.items())
_PROBLEMS_SHOWN = 5
_PANE_MARGINS = 5


class JournalPage(Page):
    """A search, above the entries and the selected one in full."""

    HELP_TEXT = (
        f"Entries are never changed: a new one marks an old one.\n{_LEGEND}, ✎ narrowed or corrected.\n"
        "H hypothesis, O observation, T test, P probe, D decision, L lesson, N next step, C conclusion."
    )
    AUTO_FOCUS = "#entries"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "add", "Add"),
        Binding("s", "add('supersedes')", "Supersede"),
        Binding("n", "add('narrows')", "Narrow with a new entry", show=False),
        Binding("c", "add('confirms')", "Confirm with a new entry", show=False),
        Binding("r", "add('refutes')", "Refute with a new entry", show=False),
        Binding("C", "conclude", "Conclude", tooltip="Conclude: name the cause, its fix and its proof"),
        Binding("l", "link", "Link to an older entry", show=False),
        Binding("x", "retract", "Retract", show=False),
        Binding("w", "withheld", "Withheld", tooltip="Read the withheld text, and publish a piece"),
        Binding("m", "app.compare", "Compare two tests or probes", show=False),
        Binding("y", "copy_id", "Copy the id", show=False),
        Binding("slash", "focus_on('search')", "Search", show=False),
        Binding("escape", "focus_on('entries')", "Back to the list", show=False),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.detail = Detail("Entry")
        self._search = Input(placeholder="/  search text and evidence", id="search", compact=True)
        self.rows: Rows[Entry] = Rows(
            lambda entry: entry_cells(entry, app_of(self).feed.ledger),
            name="entries",
            columns=3,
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
        self.detail.show(self._entry_text(self.detail.outer_size.width or self.app.size.width))

    def on_detail_resized(self) -> None:
        self.on_rows_changed()

    def on_rows_opened(self) -> None:
        self.app.push_screen(TextDialog("Entry", self._entry_text(self.size.width)))

    def _entry_text(self, pane_width: int) -> Content:
        feed, entry = app_of(self).feed, self.rows.current
        problems = prose.words("\n".join(feed.ledger.problems[:_PROBLEMS_SHOWN]), "bad")
        if entry is None:
            return problems
        view = entry_view(feed.ledger, entry, feed.pieces(entry))
        return prose.sections(problems, entry_text(view, max(20, pane_width - _PANE_MARGINS)))

    def on_input_changed(self) -> None:
        self.catch_up("journal")

    def on_input_submitted(self) -> None:
        self.set_focus(self.rows)

    def select_entry(self, entry: Entry | None) -> None:
        """Move the cursor to an entry, which no search may hide."""
        if entry is None:
            return
        self._search.value = ""
        self.catch_up("journal")
        ids = [each.id for each in self.rows.items]
        if entry.id in ids:
            self.rows.go_to(ids.index(entry.id))

    def _open_form(self, form: Form | None) -> None:
        if form:
            self.app.push_screen(form, self.select_entry)

    def action_add(self, relation: Relation | None = None) -> None:
        target = self.rows.current if relation else None
        self._open_form(entry_form(app_of(self), relation if target else None, target))

    def action_conclude(self) -> None:
        self._open_form(conclude_form(app_of(self), self.rows.current))

    def action_link(self) -> None:
        if self.rows.current:
            self._open_form(link_form(app_of(self), self.rows.current))

    def action_retract(self) -> None:
        if self.rows.current:
            self._open_form(retract_form(app_of(self), self.rows.current))

    def action_withheld(self) -> None:
        if self.rows.current:
            open_withheld(app_of(self), self.rows.current)

    def action_copy_id(self) -> None:
        if entry := self.rows.current:
            app_of(self).copy("the id", lambda: entry.id)
