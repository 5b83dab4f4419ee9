"""Two tests or saved probes, side by side."""

import asyncio
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Footer, Label

from ...core.text import one_line
from ...journal.compare import Difference, compare, is_comparable
from ...journal.entries import Entry
from ...journal.ledger import Ledger
from ...workflows.views.ladders import TONES
from ..parts.form import Choice
from ..parts.prose import words
from ..shell import Shell, app_of
from .entry_forms import entry_options

_ROWS_SHOWN = 200


class ComparisonScreen(ModalScreen[None]):
    """It opens on the last entry, and the one before it of the same kind."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,q", "dismiss", "Close")]

    def __init__(self, ledger: Ledger, entries: Sequence[Entry]) -> None:
        super().__init__()
        self._ledger = ledger
        *earlier, last = entries
        alike = [entry for entry in earlier if entry.kind_name == last.kind_name] or earlier
        options = entry_options(ledger, entries)
        self._sides = Choice(options, alike[-1].id, "left"), Choice(options, last.id, "right")
        self._table = VerticalScroll(id="differences", classes="pane")
        self._table.border_title = "What differs"

    def compose(self) -> ComposeResult:
        yield Horizontal(Label("Compare"), *self._sides, classes="triple", id="sides")
        yield self._table
        yield Footer(compact=True, show_command_palette=False)

    def on_select_changed(self) -> None:
        self._show_differences()

    @work(exclusive=True)
    async def _show_differences(self) -> None:
        left, right = (self._ledger.by_id[str(side.value)] for side in self._sides)
        # In a thread, since git is asked for the commits between the two.
        differences = await asyncio.to_thread(compare, left, right, app_of(self).session.journal.path)
        async with self._table.batch():
            await self._table.remove_children()
            await self._table.mount_all(_rows(differences))


def _rows(differences: Sequence[Difference]) -> Iterator[Widget]:
    if not differences:
        yield Label("Nothing differs.")
    for section, group in groupby(differences[:_ROWS_SHOWN], key=lambda difference: difference.section):
        yield Label(words(section, "strong"), classes="section")
        for row in group:
            sides = (
                words(one_line(value, 400), TONES.get(value, "plain")) for value in (row.left, row.right)
            )
            yield Horizontal(
                Label(words(one_line(row.aspect), "muted")), *map(Label, sides), classes="triple"
            )
    if len(differences) > _ROWS_SHOWN:
        yield Label(f"`renderjournal compare` lists all {len(differences):,}.")


def open_comparison(app: Shell) -> None:
    """Compare the latest tests or probes, if there are two."""
    ledger = app.feed.ledger
    entries = list(filter(is_comparable, ledger.entries))
    if len(entries) < 2:
        app.inform("A comparison needs two tests or saved probes.")
    else:
        app.push_screen(ComparisonScreen(ledger, entries))
