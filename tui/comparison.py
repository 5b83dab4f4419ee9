"""Two tests or saved probes, side by side."""

from collections.abc import Sequence
from itertools import groupby
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Footer, Label

from ..core.text import one_line
from ..journal.compare import compare
from ..journal.entries import Entry
from .cells import TONE_OF
from .entry_forms import entry_options
from .form import Choice
from .prose import words

_ROWS_SHOWN = 200


class Comparison(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,q", "dismiss", "Close")]

    def __init__(self, entries: Sequence[Entry]) -> None:
        super().__init__()
        self._entries = {entry.id: entry for entry in entries}
        options = entry_options(entries)
        last = entries[-1]
        alike = [entry for entry in entries[:-1] if bool(entry.test) == bool(last.test)] or entries[:-1]
        self._sides = Choice(options, alike[-1].id, "left"), Choice(options, last.id, "right")
        self._table = VerticalScroll(id="differences", classes="pane")
        self._table.border_title = "What differs"

    def compose(self) -> ComposeResult:
        yield Horizontal(Label("Compare"), *self._sides, classes="triple", id="sides")
        yield self._table
        yield Footer(show_command_palette=False)

    async def on_select_changed(self) -> None:
        left, right = (self._entries[str(side.value)] for side in self._sides)
        differences = compare(left, right)
        rows: list[Widget] = [] if differences else [Label("Nothing differs.")]
        for section, group in groupby(differences[:_ROWS_SHOWN], key=lambda difference: difference.section):
            rows.append(Label(words(section, "strong"), classes="section"))
            for row in group:
                sides = (
                    Label(words(one_line(value, 400), TONE_OF.get(value, "plain")))
                    for value in (row.left, row.right)
                )
                rows.append(Horizontal(Label(words(one_line(row.aspect), "muted")), *sides, classes="triple"))
        if len(differences) > _ROWS_SHOWN:
            rows.append(Label(f"`renderjournal compare` lists all {len(differences):,}."))
        await self._table.remove_children()
        await self._table.mount_all(rows)
