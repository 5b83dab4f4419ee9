"""The Live page: how far the latest attempt got, and the events as they come."""

from collections.abc import Iterable
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widget import Widget

from ...core.events import Event
from ...core.findings import Finding
from ...core.sharing import shared_finding
from ...diagnosis.attempts import Attempt
from ...workflows.views.ladders import LADDER_LEGEND
from ...workflows.views.live import telling_event
from ..parts import prose
from ..parts.cells import attempt_cells, event_cells
from ..parts.page import Detail, TextDialog
from ..parts.rows import Rows
from ..shell import app_of
from ..state.session import Session
from . import live_text
from .browsing import BrowsingPage


class LivePage(BrowsingPage):
    """The latest attempt, above the lists of attempts and events."""

    HELP_TEXT = (
        f"The logs and the tap each have a ladder for the latest attempt: {LADDER_LEGEND}. "
        "Unknown is not a failure, and a mount is not a render. Keys act on the selected row, "
        "or on the fix above if that row has no finding."
    )
    AUTO_FOCUS = "#events"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("f", "copy_fix", "Fix", tooltip="Copy the fix, or the next step's command"),
        Binding("d", "copy_domain", "Copy the expected ui.domain hash", show=False),
        Binding("h", "suspect", "Suspect", tooltip="Turn the finding into a hypothesis"),
        Binding("o", "overview", "Overview", tooltip="Show every cause, and the errors that have none"),
        Binding("a", "attempts", "Attempts", tooltip="Switch between events and attempts"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._latest = Detail("Latest attempt", "latest")
        self.events: Rows[Event] = Rows(
            lambda event: event_cells(event, session.view, session.zone),
            name="events",
            columns=3,
            key=lambda event: (event.seconds, event.offset, event.kind),
            empty="No events yet.",
        )
        self.attempts: Rows[Attempt] = Rows(
            lambda attempt: attempt_cells(attempt, session.zone),
            name="attempts",
            columns=3,
            key=lambda attempt: (attempt.time, attempt.events[0].offset),
            empty="No attempts yet.",
        )
        self.events.border_title, self.attempts.border_title = "Events", "Attempts"

    def body(self) -> Iterable[Widget]:
        yield self._latest
        yield Horizontal(Vertical(self.attempts, self.events, id="lists"), self.detail, classes="body")

    def catch_up(self, topic: str) -> None:
        session, view = self.session, self.session.view
        if topic in ("diagnosis", "all"):
            self.attempts.show(view.attempts)
            self._show_latest()
            self.schedule_detail()
        if topic in ("events", "diagnosis", "all"):
            self.events.show(session.listed)

    def _show_latest(self) -> None:
        session, view = self.session, self.session.view
        if session.files or view.diagnosis.events:
            self._latest.show(live_text.latest_text(view, session.zone))
        else:
            self._latest.show(live_text.no_logs_text(session.paths))
        span = f"from the events since {prose.clock(view.since, session.zone)}" if view.since else None
        if self._latest.border_subtitle != span:
            self._latest.border_subtitle = span

    def on_rows_changed(self) -> None:
        for name, rows in (("Events", self.events), ("Attempts", self.attempts)):
            title = name if rows.following else f"{name} · paused, space follows"
            if rows.border_title != title:
                rows.border_title = title

    def _focused_attempt(self) -> Attempt | None:
        return self.attempts.current if self.attempts.has_focus else None

    def selected(self) -> Event | None:
        attempt = self._focused_attempt()
        return telling_event(attempt) if attempt else self.events.current

    def explanation(self) -> Content:
        if attempt := self._focused_attempt():
            return live_text.attempt_text(attempt, self.session.zone)
        finding = self.session.view.finding_of(self.selected())
        return prose.finding_text(finding) if finding else Content()

    def _finding(self) -> Finding | None:
        return self.session.view.finding_near(self.selected())

    def action_follow(self) -> None:
        (self.attempts if self.attempts.has_focus else self.events).toggle_following()

    def action_attempts(self) -> None:
        to_attempts = not self.attempts.has_focus
        self.set_class(to_attempts, "-attempts")
        self.set_focus(self.attempts if to_attempts else self.events)

    def action_overview(self) -> None:
        text = live_text.overview_text(self.session.view.overview, self.session.zone)
        self.app.push_screen(TextDialog("Overview", text))

    def action_copy_fix(self) -> None:
        what, text = "the next step", self.session.view.next_step
        if finding := self._finding():
            what, text = f"the fix for {finding.cause}", shared_finding(finding).fix
        app_of(self).copy(what, lambda: prose.to_paste(text))

    def action_copy_domain(self) -> None:
        finding = self._finding()
        domain = finding.expected_domain if finding else None
        if domain:
            app_of(self).copy("the expected ui.domain", lambda: domain)
        else:
            app_of(self).inform("No hash is known here. `renderjournal domain URL` computes one.")

    def action_suspect(self) -> None:
        from ..journal.entry_forms import suspect_form

        if finding := self._finding():
            self.app.push_screen(suspect_form(app_of(self), finding))
        else:
            self.notify("There is no finding here. Add your own hypothesis on the Journal page.")
