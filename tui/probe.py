"""The Probe page: ask a server, watch the checks arrive, save the result."""

import asyncio
from collections.abc import Iterable
from functools import partial
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widget import Widget

from ..core.errors import RenderJournalError
from ..core.secrets import redact
from ..core.sharing import shared_snapshot
from ..core.stages import MARKS
from ..journal.config import ProbeDefaults
from ..parsers.claude.config import configured_servers
from ..probe.report import Check, Report
from ..workflows.probing import save_probe
from . import prose
from .cells import tone
from .page import Detail, Page, app_of
from .probe_job import ProbeJob
from .probe_settings import ProbeSettings
from .session import Session

_INVITATION = (
    "The probe asks the server for what no log shows: its view, MIME type, domain, CSP and handshake. "
    "Pick a server from Claude's config, or type a URL or a command, then press Enter."
)


class ProbePage(Page):
    HELP_TEXT = (
        f"{_INVITATION} It calls no tool but the one that you name. A token comes from $RENDERJOURNAL_TOKEN."
    )
    AUTO_FOCUS = "#checks"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("r,enter", "run", "Run", tooltip="Run the probe"),
        Binding("u", "focus_on('target')", "Target", priority=True, tooltip="Type a URL or a command"),
        Binding("s", "save", "Save", tooltip="Save the result in the journal"),
        Binding("f", "copy_fix", "Fix", tooltip="Copy the first fix"),
        Binding("h", "suspect", "Turn the first finding into a hypothesis", show=False),
        Binding("m", "app.compare", "Compare", tooltip="Compare two tests or probes"),
        Binding("escape", "leave", "Leave the field, or stop the probe", show=False),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.output = Detail("Checks", "checks")
        self.settings = ProbeSettings()
        self._saved: ProbeJob | None = None
        self.job: ProbeJob | None = None
        self.ready = asyncio.Event()

    def body(self) -> Iterable[Widget]:
        yield self.settings
        yield self.output

    async def on_mount(self) -> None:
        self.output.show(prose.words(_INVITATION, "muted"))
        try:
            servers, config = await asyncio.to_thread(
                lambda: (configured_servers(), self.session.journal.config())
            )
        except RenderJournalError as error:
            self.output.show(prose.words(str(error), "bad"))
        else:
            self.settings.offer(list(servers), (config.probe.server, self.session.server))
            self.settings.fill(config.probe)
        self.ready.set()

    def on_input_submitted(self) -> None:
        self.action_run()

    def action_run(self) -> None:
        self.set_focus(self.output)
        try:
            self.start(self.settings.chosen())
        except RenderJournalError as error:
            self._cancel()
            self.job = None
            self.output.show(prose.words(str(error), "bad"))

    def start(self, chosen: ProbeDefaults) -> None:
        self._cancel()
        changed = partial(app_of(self).announce, "probe")
        self.job = ProbeJob(chosen, self.settings.in_a_browser, self.session.signatures, changed)
        self.output.scroll_home(animate=False)
        self.catch_up("probe")

    def catch_up(self, topic: str) -> None:
        if topic in ("probe", "all") and (job := self.job):
            checks = prose.lines(*map(_check_line, job.checks))
            waiting = (
                prose.words("Probing…", "muted") if job.running else prose.words(redact(job.error), "bad")
            )
            parts = _report_parts(job.report) if job.report else [waiting]
            self.output.show(
                prose.sections(*parts, checks) if job.report else prose.lines(checks or None, *parts),
                from_top=False,
            )

    def action_leave(self) -> None:
        if self.job and self.output.has_focus:
            self.job.cancel()
        self.output.focus()

    def on_unmount(self) -> None:
        self._cancel()

    def _cancel(self) -> None:
        if self.job:
            self.job.cancel()

    async def action_save(self) -> None:
        job = self.job
        if job is None or (report := job.report) is None:
            self.notify("There is no result to save yet.")
        elif job is self._saved:
            self.notify("This result is saved already.")
        elif await app_of(self).write(lambda: save_probe(self.session.journal, report.snapshot, job.chosen)):
            self._saved = job
            self.notify("Saved in the journal.")

    def action_copy_fix(self) -> None:
        if self.job and self.job.report and (findings := shared_snapshot(self.job.report.snapshot).findings):
            app_of(self).copy("the fix", lambda: prose.to_paste(findings[0].fix))

    def action_suspect(self) -> None:
        from .entry_forms import suspect_form

        if self.job and self.job.report and (findings := self.job.report.snapshot.findings):
            self.app.push_screen(suspect_form(app_of(self), findings[0]))


def _check_line(check: Check) -> Content:
    return prose.words(f"{MARKS[check.state]} {check.name:<13} ", tone(check.state)) + prose.words(
        redact(check.detail.replace("use --render", "run it in a browser"))
    )


def _report_parts(report: Report) -> list[Content]:
    snapshot = shared_snapshot(report.snapshot)
    verdict = prose.words("FAILS", "bad") if report.failed else prose.words("Passes these checks", "good")
    return [
        prose.lines(
            verdict.stylize("bold") + prose.words(f"  {snapshot.label}", "strong"),
            prose.ladder(snapshot.stages),
        ),
        *(prose.finding_text(finding, with_evidence=True) for finding in snapshot.findings),
        prose.words(redact(report.tool_error or ""), "bad"),
    ]
