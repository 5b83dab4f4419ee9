"""A form that never loses what was typed: not to a stray key, and not to a failed save."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from msgspec import Struct
from rich.text import Text as RichText
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Footer, Input, Label, Select, TextArea

from ...core.text import one_line
from ..shell import app_of
from .page import Text
from .prose import words

Values = dict[str, str]
Options = Sequence[tuple[str, str]]
"""Labels with their values. The first is the default."""


class Field(Struct):
    """A picker if it has `options`, a box of several lines if it is `long`, and else one line."""

    name: str
    label: str
    value: str = ""
    options: Options | None = None
    hint: str = ""
    long: bool = False


class Choice(Select[str]):
    """A picker whose labels stay text."""

    def __init__(self, options: Options, value: str = "", name: str | None = None) -> None:
        chosen = value if value in (each for _, each in options) else options[0][1]
        labelled = [(RichText(one_line(label, 100)), each) for label, each in options]
        super().__init__(labelled, value=chosen, allow_blank=False, compact=True, id=name)


class OneLineInput(Input):
    """One line of text. Textual's own would drop all but the first line of a paste."""

    def on_paste(self, paste: events.Paste) -> None:
        paste.text = " ".join(paste.text.splitlines())


class Form(ModalScreen[Any]):
    """`save` runs in a thread. The form closes with what it returns, or stays open with its error."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "save", "Save", priority=True),
        Binding("tab", "app.focus_next", "Next field"),
        Binding("escape", "put_aside", "Put aside"),
    ]
    AUTO_FOCUS = "OneLineInput, TextArea"
    VERTICAL_BREAKPOINTS = [(0, "-short"), (32, "-tall")]  # noqa: RUF012 - Textual's own declaration

    def __init__(
        self,
        title: str,
        fields: Sequence[Field],
        save: Callable[[Values], Any],
        *,
        intro: str = "",
        draft: str = "",
    ) -> None:
        super().__init__()
        self._heading, self._fields, self._store, self._intro = title, fields, save, intro
        self._draft_name = draft or title
        self._saving = False
        self.error = Text("error")

    def compose(self) -> ComposeResult:
        draft = app_of(self).drafts.get(self._draft_name, {})
        with Vertical(id="form") as box:
            box.border_title = self._heading
            with VerticalScroll(id="fields", can_focus=False):
                if self._intro:
                    yield Label(words(self._intro, "muted"), id="intro")
                for field in self._fields:
                    editor = _editor(field, draft.get(field.name, field.value))
                    yield Horizontal(Label(field.label), editor, classes="field")
            yield self.error
        yield Footer(compact=True, show_command_palette=False)

    def values(self) -> Values:
        """Return what each field holds, by its name."""
        editors: dict[str, Any] = {field.name: self.query_one(f"#{field.name}") for field in self._fields}
        return {
            name: each.text if isinstance(each, TextArea) else each.value for name, each in editors.items()
        }

    def has_typed_text(self) -> bool:
        """Say whether closing the form would lose words."""
        values = self.values()
        typed = (field for field in self._fields if not field.options)
        return any(values[field.name].strip() not in ("", field.value) for field in typed)

    def on_input_submitted(self) -> None:
        self.action_save()

    def action_save(self) -> None:
        if not self._saving:
            self._saving = True
            self.app.run_worker(self._try_saving(self.values()))

    async def _try_saving(self, values: Values) -> None:
        app = app_of(self)
        async with app.keys_wait:
            try:
                result = await asyncio.to_thread(self._store, values)
            except Exception as error:  # whatever went wrong, ending the app would lose the text
                self.error.show(words(str(error), "bad"))
                self.error.display = True
                self._saving = False
                return
            app.drafts.pop(self._draft_name, None)
            await app.reread_journal()
            self.dismiss(result)

    def action_put_aside(self) -> None:
        if self._saving:
            return
        drafts = app_of(self).drafts
        drafts.pop(self._draft_name, None)
        if self.has_typed_text():
            drafts[self._draft_name] = self.values()
            self.notify("Your text is kept. Open the same form to go on.")
        self.dismiss(None)


def _editor(field: Field, value: str) -> Widget:
    if field.options:
        return Choice(field.options, value, field.name)
    if field.long:
        return TextArea(
            value, id=field.name, compact=True, placeholder=field.hint, highlight_cursor_line=False
        )
    return OneLineInput(value, id=field.name, compact=True, placeholder=field.hint, select_on_focus=False)
