"""A render test from the TUI: start it, say what was seen, then weigh the predictions."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, cast

from textual.binding import Binding, BindingType
from textual.content import Content

from ..core.errors import RenderJournalError
from ..core.text import one_line
from ..journal.entries import Entry
from ..journal.predictions import offered_links
from ..journal.vocabulary import Relation, Saw
from ..journal.writing import link_entries
from ..workflows.next_step import next_step_after_test
from ..workflows.open_test import Plan, close_test, start_test
from ..workflows.render_tests import Result, stop_test
from ..workflows.views import entry_view
from . import prose
from .entry_forms import entry_options
from .form import Choice, Field, Form, Values
from .page import TextDialog, app_of

if TYPE_CHECKING:
    from .app import RenderJournalApp

_SIGHTS = {"r": "rendered", "b": "blank", "x": "text-only", "e": "error"}
_DROP = "drop"


def start_form(app: "RenderJournalApp") -> Form:
    session, ledger = app.session, app.feed.ledger

    def save(values: Values) -> object:
        plan = Plan(
            title=values["title"].strip() or one_line(values["changed"], 80) or "Render test",
            changed=values["changed"],
            hypotheses=[values["hypothesis"]] if values["hypothesis"] else [],
            logs=session.paths,
            server=session.server,
            tz=session.tz,
        )
        return start_test(session.journal, plan)

    claims = [entry for entry in ledger.entries if entry.kind == "hypothesis" and ledger.stands(entry)]
    latest_open = next((entry.id for entry in reversed(claims) if ledger.status(entry) == "open"), "")
    fields = [
        Field("changed", "Changed", hint="What is different this time. Enter starts."),
        Field("hypothesis", "Tests", latest_open, entry_options(claims, "no hypothesis")),
        Field("title", "Title", hint="Optional"),
    ]
    return Form(
        "Start a render test", fields, save, intro="Then send your prompt in Claude, and press t again."
    )


class StopForm(Form):
    AUTO_FOCUS = "#saw"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(key, f"saw('{saw}')", saw, priority=True) for key, saw in _SIGHTS.items()
    ]

    def __init__(self, app: "RenderJournalApp") -> None:
        self._journal = app.session.journal
        sights = [("choose, or press r, b, x or e", ""), *((saw, saw) for saw in _SIGHTS.values())]
        probes = [entry for entry in app.feed.ledger.entries if entry.probe and not entry.test]
        fields = [
            Field("saw", "You saw", options=[*sights, ("nothing: drop this test", _DROP)]),
            Field("note", "Note", hint="Optional. Enter saves."),
            Field(
                "refreshed",
                "Tool list",
                options=[
                    ("not sure", ""),
                    ("refreshed, or Claude restarted", "yes"),
                    ("not refreshed", "no"),
                ],
            ),
            Field("screenshot", "Screenshot", hint="A file, kept out of git"),
            Field("probe", "Probe", options=entry_options(probes, "none")),
        ]
        super().__init__(
            "Stop the render test",
            fields,
            self._stop,
            draft=f"stop {app.feed.open_test and app.feed.open_test.id}",
        )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "saw" or self.focused is self.query_one("#saw")

    def action_saw(self, saw: str) -> None:
        self.query_one("#saw", Choice).value = saw
        self.set_focus(self.query_one("#note"))

    def _stop(self, values: Values) -> tuple[Entry, str] | None:
        if values["saw"] == _DROP:
            close_test(self._journal)
            return None
        if not values["saw"]:
            raise RenderJournalError("Say what you saw")
        screenshot = values["screenshot"].strip().strip("'\"")  # a dropped file comes quoted
        result = Result(
            saw=cast("Saw", values["saw"]),
            refreshed={"yes": True, "no": False}.get(values["refreshed"]),
            note=values["note"],
            screenshots=[Path(os.path.expanduser(screenshot))] if screenshot else [],
            probe=values["probe"] or None,
        )
        entry = stop_test(self._journal, result)
        return entry, next_step_after_test(self._journal, self._journal.read(), entry)


class TestResultDialog(TextDialog):
    """The stored test. Its hypotheses are put to the person one by one: the tool offers, they decide."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("c", "decide('confirms')", "Confirm"),
        Binding("r", "decide('refutes')", "Refute"),
        Binding("n", "decide('narrows')", "Narrow"),
    ]

    def __init__(self, app: "RenderJournalApp", entry: Entry, next_step: str) -> None:
        self._entry, self._next_step, self._ledger = entry, next_step, app.feed.ledger
        self._undecided = [
            each for each in (entry.test.hypotheses if entry.test else ()) if each in self._ledger.by_id
        ]
        super().__init__("The test is stored", self._text())

    def _text(self) -> Content:
        question = None
        if self._undecided and self._entry.test:
            offer = offered_links(self._entry.test).get(self._undecided[0])
            hint = (
                f"The results suggest that this test {offer} it."
                if offer
                else "The results do not settle it."
            )
            claim = prose.advice("Hypothesis", one_line(self._ledger.by_id[self._undecided[0]].text))
            question = prose.lines(
                claim, prose.words(f"{hint} c confirms, r refutes, n narrows, Esc leaves it open.", "warn")
            )
        step = prose.advice("Next", self._next_step) if self._next_step else None
        return prose.sections(question, prose.entry_text(entry_view(self._ledger, self._entry)), step)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "decide" or bool(self._undecided)

    async def action_decide(self, relation: Relation) -> None:
        app, hypothesis = app_of(self), self._undecided[0]
        if await app.write(lambda: link_entries(app.session.journal, self._entry.id, relation, hypothesis)):
            self._undecided.pop(0)
            self.notify(f"Linked: the test {relation} the hypothesis.")
            if self._undecided:
                self.detail.show(self._text())
            else:
                self.dismiss()


def start_or_stop(app: "RenderJournalApp") -> None:
    def stopped(result: tuple[Entry, str] | None) -> None:
        if result:
            app.push_screen(TestResultDialog(app, *result))

    if app.feed.open_test:
        app.push_screen(StopForm(app), stopped)
    else:
        app.push_screen(start_form(app))
