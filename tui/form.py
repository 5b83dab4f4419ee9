"""A form that never loses what was typed: not to a stray key, and not to a failed save."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from msgspec import Struct
from rich.text import Text as RichText
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Button, Footer, Input, Label, Select, TextArea

from ..core.text import one_line
from .page import Text, app_of
from .prose import words

Values = dict[str, str]


class Field(Struct):
    name: str
    label: str
    value: str = ""
    options: Sequence[tuple[str, str]] | None = None
    """Labels with their values. The first is the default."""
    hint: str = ""
    long: bool = False


class Choice(Select[str]):
    def __init__(self, options: Sequence[tuple[str, str]], value: str = "", name: str | None = None) -> None:
        chosen = value if value in (each for _, each in options) else options[0][1]
        labelled = [(RichText(one_line(label, 100)), each) for label, each in options]
        super().__init__(labelled, value=chosen, allow_blank=False, compact=True, id=name)


class Form(ModalScreen[Any]):
    """`save` runs in a thread. The form closes with what it returns, or stays open with its error."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "save", "Save", priority=True),
        Binding("escape", "put_aside", "Put aside"),
    ]
    AUTO_FOCUS = "TextArea, Input"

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
        self._heading, self._fields, self._save, self._intro = title, fields, save, intro
        self._draft_name = draft or title
        self._saving = False
        self.error = Text("error")

    def compose(self) -> ComposeResult:
        draft = app_of(self).drafts.get(self._draft_name, {})
        with VerticalScroll(id="form", can_focus=False) as box:
            box.border_title = self._heading
            if self._intro:
                yield Label(words(self._intro, "muted"), id="intro")
            for field in self._fields:
                value = draft.get(field.name, field.value)
                with Horizontal(classes="field"):
                    yield Label(field.label)
                    if field.options:
                        yield Choice(field.options, value, field.name)
                    elif field.long:
                        yield TextArea(
                            value,
                            id=field.name,
                            compact=True,
                            placeholder=field.hint,
                            highlight_cursor_line=False,
                        )
                    else:
                        yield Input(
                            value, id=field.name, compact=True, placeholder=field.hint, select_on_focus=False
                        )
            yield self.error
            yield Button("Save", variant="primary", compact=True, action="screen.save")
        yield Footer(show_command_palette=False)

    def values(self) -> Values:
        widgets: dict[str, Any] = {field.name: self.query_one(f"#{field.name}") for field in self._fields}
        return {
            name: each.text if isinstance(each, TextArea) else each.value for name, each in widgets.items()
        }

    def has_typed_text(self) -> bool:
        values = self.values()
        return any(
            not field.options and values[field.name].strip() not in ("", field.value)
            for field in self._fields
        )

    def on_input_submitted(self) -> None:
        self.action_save()

    def action_save(self) -> None:
        if not self._saving:
            self._saving = True
            self.run_worker(self._try_saving(self.values()))

    async def _try_saving(self, values: Values) -> None:
        app = app_of(self)
        try:
            result = await asyncio.to_thread(self._save, values)
        except Exception as error:  # whatever went wrong, ending the app would lose the text
            self.error.show(words(str(error), "bad"))
            self.error.scroll_visible()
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
