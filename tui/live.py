"""The Live page: how far the latest attempt got, and the events as they come."""

from collections.abc import Iterable
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widget import Widget

from ..core.events import Event
from ..core.findings import Finding
from ..core.sharing import shared_finding
from ..diagnosis.attempts import Attempt
from . import prose
from .browsing import BrowsingPage
from .cells import attempt_cells, event_cells
from .page import Text, app_of
from .rows import Rows
from .session import Session

_NO_LOGS = (
    "Start Claude Desktop, and its logs appear here. Or name a folder or a saved DevTools console: "
    "renderjournal watch PATH. To look around first: renderjournal demo."
)


class LivePage(BrowsingPage):
    HELP_TEXT = (
        "The ladder shows how far the latest attempt got: ✓ passed, ✗ failed, … waiting, · unknown. "
        "Unknown is no failure, and a mount is not a render. Keys act on the selected row, "
        "or on the latest attempt if that row has no finding."
    )
    AUTO_FOCUS = "#events"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("f", "copy_fix", "Fix", tooltip="Copy the fix, or the next step's command"),
        Binding("d", "copy_domain", "Copy the expected ui.domain hash", show=False),
        Binding("h", "suspect", "Suspect", tooltip="Turn the finding into a hypothesis"),
        Binding("a", "attempts", "Attempts", tooltip="Switch between events and attempts"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._owners: dict[int, Attempt] = {}
        self._verdict = Text("verdict")
        self.events: Rows[Event] = Rows(
            lambda event: event_cells(event, self._owners.get(id(event)), session.zone),
            name="events",
            empty="No events yet.",
        )
        self.attempts: Rows[Attempt] = Rows(
            lambda attempt: attempt_cells(attempt, session.zone),
            name="attempts",
            key=lambda attempt: id(attempt.events[0]),
            empty="No attempts yet.",
        )

    def body(self) -> Iterable[Widget]:
        self._verdict.border_title, self.attempts.border_title = "Latest attempt", "Attempts"
        yield self._verdict
        yield Horizontal(Vertical(self.attempts, self.events, id="lists"), self.detail, classes="body")

    def catch_up(self, topic: str) -> None:
        session, picture = self.session, self.session.picture
        if topic in ("picture", "all"):
            self._owners = {id(event): each for each in picture.diagnosis.attempts for event in each.events}
            self.attempts.show(picture.attempts)
            self.schedule_detail()
        if topic in ("events", "picture", "all"):
            self.events.show(picture.diagnosis.events if session.server else session.events)
        if topic != "events":
            self._verdict.show(self._verdict_text())

    def on_rows_changed(self) -> None:
        for name, rows in (("Events", self.events), ("Attempts", self.attempts)):
            title = name if rows.following else f"{name} · paused, space follows"
            if rows.border_title != title:
                rows.border_title = title

    def _verdict_text(self) -> Content:
        session, picture = self.session, self.session.picture
        if not session.files:
            places = prose.words("Looked in: " + ", ".join(session.paths), "muted")
            return prose.lines(prose.words("No logs were found.", "warn"), prose.words(_NO_LOGS), places)
        faults = [
            each for each in picture.diagnosis.findings if not each.not_seen_since and each.stage == "server"
        ]
        if not picture.attempts:
            if picture.other_servers:
                others = (
                    f"No call to {session.server} is logged. These have "
                    f"calls: {', '.join(picture.other_servers)}."
                )
                return prose.words(others, "warn")
            if faults:
                title = prose.words(f"{faults[-1].server or 'A server'}: ", "strong") + prose.finding_title(
                    faults[-1]
                )
                return prose.lines(title, prose.advice("Fix", faults[-1].fix))
            return prose.lines(
                prose.words("Send a prompt that uses your tool.", "strong"),
                prose.words(picture.next_step, "muted"),
            )
        attempt = picture.attempts[-1]
        # A server that died after the last attempt is what the next prompt will meet.
        later = [each for each in faults if each.time and attempt.time and each.time > attempt.time]
        finding = next((each for each in attempt.findings if each.severity == "error"), None)
        return prose.lines(
            prose.attempt_heading(attempt, session.zone),
            prose.ladder(attempt.stages, waiting=attempt.awaiting_approval),
            *(prose.finding_title(each) for each in attempt.findings[:2]),
            *(
                prose.words(f"Since then, {each.server}: ") + prose.finding_title(each)
                for each in later[-1:]
                if each not in attempt.findings
            ),
            prose.advice("Fix", finding.fix) if finding else prose.advice("Next", picture.next_step),
        )

    def selected(self) -> Event | None:
        """An attempt stands for the event that shows its first finding, or else for its first."""
        attempt = self.attempts.current
        if not self.attempts.has_focus:
            return self.events.current
        return (
            next((event for event in attempt.events if event.cause), attempt.events[0]) if attempt else None
        )

    def _event_finding(self) -> Finding | None:
        event, findings = self.selected(), reversed(self.session.picture.diagnosis.findings)
        return next((each for each in findings if any(item is event for item in each.evidence)), None)

    def _finding(self) -> Finding | None:
        attempts = [self._owners.get(id(self.selected())), *self.session.picture.attempts[-1:]]
        return self._event_finding() or next(
            (each.findings[0] for each in attempts if each and each.findings), None
        )

    def explanation(self) -> Content:
        if self.attempts.has_focus and self.attempts.current:
            return prose.attempt_text(self.attempts.current, self.session.zone)
        finding = self._event_finding()
        return prose.finding_text(finding) if finding else Content()

    def action_follow(self) -> None:
        (self.attempts if self.attempts.has_focus else self.events).toggle_following()

    def action_attempts(self) -> None:
        to_attempts = not self.attempts.has_focus
        self.set_class(to_attempts, "-attempts")
        (self.attempts if to_attempts else self.events).focus()

    def action_copy_fix(self) -> None:
        finding = self._finding()
        text = shared_finding(finding).fix if finding else self.session.picture.next_step
        app_of(self).copy("the fix" if finding else "the next step", lambda: prose.to_paste(text))

    def action_copy_domain(self) -> None:
        finding = self._finding()
        if domain := finding and finding.expected_domain:
            app_of(self).copy("the expected ui.domain", lambda: domain)
        else:
            self.notify("No hash is known here. `renderjournal domain URL` computes one.", markup=False)

    def action_suspect(self) -> None:
        from .entry_forms import suspect_form

        if finding := self._finding():
            self.app.push_screen(suspect_form(app_of(self), finding))
        else:
            self.notify("There is no finding here. Add your own hypothesis on the Journal page.")
