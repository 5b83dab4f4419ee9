"""A render test from the TUI: start it, say what was seen, then weigh the predictions."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import ClassVar, cast

from textual.binding import Binding, BindingType
from textual.content import Content

from ...core.errors import RenderJournalError
from ...core.text import one_line
from ...journal.entries import Entry
from ...journal.vocabulary import DESKTOP, HOST_NAMES, Relation, Saw, host_id, host_name
from ...journal.writing import link_entries
from ...workflows.advice.next_step import link_offers, next_step_after_test
from ...workflows.render_tests.open_test import OpenTest, Plan, close_test, current_test, start_test
from ...workflows.render_tests.results import Result, stop_test
from ...workflows.views.entries import EntryView, entry_view
from ...workflows.views.live import logs_for_test
from ..parts import prose
from ..parts.form import Choice, Field, Form, Values
from ..parts.page import TextDialog
from ..shell import Shell, app_of
from .entry_forms import NOTES, conclude_form, entry_options, standing_hypotheses
from .entry_text import entry_text, prediction_text

_SIGHTS = {"r": "rendered", "b": "blank", "x": "text-only", "e": "error"}
_DROP = "drop"
_REFRESHED = [("not sure", ""), ("refreshed, or the host restarted", "yes"), ("not refreshed", "no")]


def start_or_stop(app: Shell) -> None:
    """Open the form that stops the open test, or else the one that starts a test."""

    def stopped(result: tuple[Entry, str] | None) -> None:
        if result:
            app.push_screen(ResultDialog(app, *result))

    if test := app.feed.open_test:
        app.push_screen(StopForm(app, test), stopped)
    else:
        app.push_screen(_start_form(app))


def _start_form(app: Shell) -> Form:
    session, ledger = app.session, app.feed.ledger

    def save(values: Values) -> OpenTest:
        host = values["other_host"].strip() or values["host"]
        plan = Plan(
            title=values["title"].strip() or one_line(values["changed"], 80) or "Render test",
            host=host,
            changed=values["changed"],
            hypotheses=[values["hypothesis"]] if values["hypothesis"] else [],
            logs=logs_for_test(host_id(host), session.paths),
            server=values["server"].strip() or None,
            tz=session.tz,
        )
        return start_test(session.journal, plan)

    claims = standing_hypotheses(ledger)
    latest_open = next((entry.id for entry in reversed(claims) if ledger.status(entry) == "open"), "")
    hosts = dict.fromkeys([*HOST_NAMES, *(host_id(each.test.host) for each in ledger.entries if each.test)])
    # Left at its first option, the host is not given: the tap may name another.
    host_options = [(host_name(host), "" if host == DESKTOP else host) for host in hosts]
    fields = [
        Field("changed", "Changed", hint="What is different this time. Enter starts."),
        Field("hypothesis", "Tests", latest_open, entry_options(ledger, claims, "no hypothesis")),
        Field("host", "Host", options=host_options),
        Field("other_host", "Other host", hint="Optional. The name of one that is not listed."),
        Field("server", "Server", session.server or "", hint="Optional. Leaves out the others' events."),
        Field("title", "Title", hint="Optional"),
    ]
    intro = "Then send your prompt, and press t again. Only a test in Claude Desktop takes its logs."
    return Form("Start a render test", fields, save, intro=intro)


class StopForm(Form):
    """It answers only for the test that was open when it opened."""

    AUTO_FOCUS = "#saw"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(key, f"saw('{saw}')", saw, priority=True) for key, saw in _SIGHTS.items()
    ]

    def __init__(self, app: Shell, test: OpenTest) -> None:
        self._journal, self._test_id = app.session.journal, test.id
        ledger = app.feed.ledger
        sights = [("choose, or press r, b, x or e", ""), *((saw, saw) for saw in _SIGHTS.values())]
        probes = [entry for entry in ledger.entries if entry.kind_name == "probe"]
        fields = [
            Field("saw", "You saw", options=[*sights, ("nothing: drop this test", _DROP)]),
            Field("note", "Remark", hint="Optional. Enter saves."),
            Field("refreshed", "Tool list", options=_REFRESHED),
            Field(
                "console", "Console", long=True, hint="Optional. Paste DevTools' console, or a file's path."
            ),
            NOTES,
            Field("screenshot", "Screenshot", hint="Optional. A file, which stays out of git."),
            Field("probe", "Probe", options=entry_options(ledger, probes, "none")),
        ]
        intro = f"{one_line(test.plan.title)}, in {one_line(host_name(test.plan.host))}"
        super().__init__(
            "Stop the render test", fields, self._stop_test, intro=intro, draft=f"stop {test.id}"
        )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "saw" or (self.focused is not None and self.focused.id == "saw")

    def action_saw(self, saw: str) -> None:
        self.query_one("#saw", Choice).value = saw
        self.set_focus(self.query_one("#note"))

    def _stop_test(self, values: Values) -> tuple[Entry, str] | None:
        journal = self._journal
        if values["saw"] == _DROP:
            current_test(journal, self._test_id)  # raises if another test is open by now
            close_test(journal)
            return None
        if not values["saw"]:
            raise RenderJournalError("Say what you saw")
        screenshot = _typed_path(values["screenshot"])
        result = Result(
            saw=cast("Saw", values["saw"]),
            refreshed={"yes": True, "no": False}.get(values["refreshed"]),
            note=values["note"],
            notes=values["notes"],
            screenshots=[Path(screenshot)] if screenshot else [],
            probe=values["probe"] or None,
        )
        with _console_files(values["console"]) as more_logs:
            entry = stop_test(journal, result, more_logs, test_id=self._test_id)
        return entry, next_step_after_test(journal, journal.read(), entry)


def _typed_path(text: str) -> str:
    """A file that is dropped on a terminal comes in quotes, or on macOS with its spaces escaped."""
    return os.path.expanduser(text.strip().strip("'\"").replace("\\ ", " "))


@contextmanager
def _console_files(text: str) -> Iterator[list[str]]:
    """The file that the text names, or one that holds the text for as long as it is read."""
    if not text.strip():
        yield []
    elif os.path.isfile(_typed_path(text)):
        yield [_typed_path(text)]
    else:
        with TemporaryDirectory(prefix="renderjournal-") as folder:
            path = Path(folder, "pasted-console.txt")
            path.write_bytes(text.encode(errors="replace"))
            yield [str(path)]


class ResultDialog(TextDialog):
    """The stored test. Its hypotheses are put to the person one by one: the tool offers, they decide."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("c", "decide('confirms')", "Confirm"),
        Binding("r", "decide('refutes')", "Refute"),
        Binding("n", "decide('narrows')", "Narrow"),
        Binding("C", "conclude", "Conclude"),
    ]

    def __init__(self, app: Shell, entry: Entry, next_step: str) -> None:
        ledger = app.feed.ledger
        tested = entry.test.hypotheses if entry.test else []
        self._entry, self._next_step = entry, next_step
        self._undecided = [ledger.by_id[each] for each in tested if each in ledger.by_id]
        self._can_conclude = bool(self._undecided and entry.test and entry.test.shows_a_render)
        super().__init__(f"The test is stored as {ledger.label(entry)}", self._result_text(app))

    def _result_text(self, app: Shell) -> Content:
        view = entry_view(app.feed.ledger, self._entry, app.feed.pieces(self._entry))
        return prose.sections(
            self._question(app, view) if self._undecided else None,
            prose.advice("Next", self._next_step) if self._next_step else None,
            entry_text(view, app.size.width - 5),
        )

    def _question(self, app: Shell, view: EntryView) -> Content:
        ledger, hypothesis = app.feed.ledger, self._undecided[0]
        hint = "The results do not settle it."
        for offer in link_offers(ledger, self._entry):
            if offer.hypothesis == hypothesis.id:
                hint = f"The results suggest that this test {offer.relation} it."
        return prose.lines(
            prose.fact(ledger.label(hypothesis), one_line(hypothesis.headline)),
            *(prediction_text(each) for each in view.predictions if each.hypothesis == hypothesis),
            prose.words(hint, "warn"),
            prose.words("c confirms it, r refutes it, n narrows it, and Esc leaves it as it is.", "muted"),
        )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return {"decide": bool(self._undecided), "conclude": self._can_conclude}.get(action, True)

    async def action_decide(self, relation: Relation) -> None:
        app, hypothesis = app_of(self), self._undecided[0]
        journal, ledger = app.session.journal, app.feed.ledger
        if not await app.write(lambda: link_entries(journal, self._entry.id, relation, hypothesis.id)):
            return
        self._undecided.pop(0)
        app.inform(f"{ledger.label(self._entry)} {relation} {ledger.label(hypothesis)}.")
        if self._undecided or (self._can_conclude and relation == "confirms"):
            self.detail.show(self._result_text(app))
            self.refresh_bindings()
        else:
            self.dismiss()

    def action_conclude(self) -> None:
        if form := conclude_form(app_of(self), self._entry):
            self.app.push_screen(form, self._concluded)

    def _concluded(self, conclusion: Entry | None) -> None:
        if conclusion:
            self.dismiss()
