"""The Probe page: ask a server, watch the checks arrive, save the result."""

import asyncio
import shlex
import sys
from collections.abc import Iterable
from functools import partial
from typing import ClassVar

from rich.text import Text as RichText
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Checkbox, Input, Label

from renderjournal.diagnosis.stages import MARKS
from renderjournal.journal.config import ProbeDefaults
from renderjournal.journal.probes import save_probe
from renderjournal.journal.redact import redact
from renderjournal.journal.redact_findings import redact_snapshot
from renderjournal.parsers.claude_config import configured_servers
from renderjournal.parsers.errors import RenderJournalError
from renderjournal.parsers.text import one_line
from renderjournal.probe.hosts import hosts
from renderjournal.probe.report import Check, Report
from renderjournal.tui import prose
from renderjournal.tui.cells import tone
from renderjournal.tui.form import Choice
from renderjournal.tui.page import Detail, Page, app_of
from renderjournal.tui.probe_job import ProbeJob
from renderjournal.tui.session import Session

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
        Binding("u", "type_in('target')", "Target", priority=True, tooltip="Type a URL or a command"),
        Binding("s", "save", "Save", tooltip="Save the result in the journal"),
        Binding("f", "copy_fix", "Fix", tooltip="Copy the first fix"),
        Binding("h", "suspect", "Turn the first finding into a hypothesis", show=False),
        Binding("m", "app.compare", "Compare", tooltip="Compare two tests or probes"),
        Binding("escape", "leave", "Leave the field, or stop the probe", show=False),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.output = Detail("Checks", "checks")
        self.job: ProbeJob | None = None
        self.ready = asyncio.Event()

    def body(self) -> Iterable[Widget]:
        def row(*parts: str | Widget) -> Horizontal:
            return Horizontal(
                *(Label(part) if isinstance(part, str) else part for part in parts), classes="field"
            )

        def field(name: str, hint: str) -> Input:
            return Input(id=name, placeholder=hint, compact=True)

        yield Vertical(
            row(
                "Server",
                Choice([("the target below", "")], name="server"),
                "Host",
                Choice([(h, h) for h in hosts()], name="host"),
            ),
            row("Target", field("target", "https://example.com/mcp, or a command")),
            row(
                "Tool", field("tool", "Optional: it is really called"), "Arguments", field("arguments", "{}")
            ),
            row(
                "Connector",
                field("connector_url", "Its URL in Claude, if that differs"),
                Checkbox("In a browser", id="render", compact=True),
            ),
            id="settings",
        )
        yield self.output

    async def on_mount(self) -> None:
        self.output.show(prose.words(_INVITATION, "muted"))
        try:
            names, config = await asyncio.to_thread(
                lambda: (list(configured_servers()), self.session.journal.config())
            )
        except RenderJournalError as error:
            self.output.show(prose.words(str(error), "bad"))
        else:
            picker = self.query_one("#server", Choice)
            picker.set_options(
                [("the target below", ""), *((RichText(one_line(name)), name) for name in names)]
            )
            picker.value = next(
                (name for name in names if name in (config.probe.server, self.session.server)), ""
            )
            self._fill(config.probe)
        self.ready.set()

    def _fill(self, defaults: ProbeDefaults) -> None:
        command = " ".join(f'"{word}"' if " " in word else word for word in defaults.command)
        self.query_one("#target", Input).value = defaults.url or command
        for name in ("tool", "arguments", "connector_url"):
            self.query_one(f"#{name}", Input).value = getattr(defaults, name) or ""
        if defaults.host in hosts():
            self.query_one("#host", Choice).value = defaults.host

    def _choices(self) -> ProbeDefaults:
        typed = {each.id or "": each.value.strip() or None for each in self.query(Input)}
        chosen = ProbeDefaults(
            server=str(self.query_one("#server", Choice).value) or None,
            host=str(self.query_one("#host", Choice).value),
            tool=typed["tool"],
            arguments=typed["arguments"],
            connector_url=typed["connector_url"],
        )
        target = "" if chosen.server else typed["target"] or ""
        if "://" in target.partition(" ")[0]:
            chosen.url = target
        else:  # POSIX rules would eat the backslashes of a Windows path
            chosen.command = [word.strip('"') for word in shlex.split(target, posix=sys.platform != "win32")]
        return chosen

    def on_input_changed(self, change: Input.Changed) -> None:
        if change.input.id == "target" and change.input.has_focus:
            self.query_one("#server", Choice).value = ""

    def on_input_submitted(self) -> None:
        self.action_run()

    def action_run(self) -> None:
        self.output.focus()
        try:
            self._start(self._choices())
        except ValueError as error:
            self.output.show(prose.words(f"Cannot read the command: {error}.", "bad"))

    def run_probe(self, chosen: ProbeDefaults) -> None:
        self.query_one("#server", Choice).value = ""
        self._fill(chosen)
        self._start(chosen)

    def _start(self, chosen: ProbeDefaults) -> None:
        if self.job:
            self.job.cancel()
        render, changed = self.query_one("#render", Checkbox).value, partial(app_of(self).announce, "probe")
        self.job = ProbeJob(chosen, render, self.session.signatures, changed)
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
        if self.job:
            self.job.cancel()

    async def action_save(self) -> None:
        job = self.job
        if job is None or (report := job.report) is None:
            self.notify("There is no result to save yet.")
        elif await app_of(self).write(lambda: save_probe(self.session.journal, report.snapshot, job.chosen)):
            self.notify("Saved in the journal.")

    def action_copy_fix(self) -> None:
        if self.job and self.job.report and (findings := redact_snapshot(self.job.report.snapshot).findings):
            app_of(self).copy("the fix", lambda: prose.to_paste(findings[0].fix))

    def action_suspect(self) -> None:
        from renderjournal.tui.entry_forms import suspect_form

        if self.job and self.job.report and (findings := self.job.report.snapshot.findings):
            self.app.push_screen(suspect_form(app_of(self), findings[0]))


def _check_line(check: Check) -> Content:
    return prose.words(f"{MARKS[check.state]} {check.name:<13} ", tone(check.state)) + prose.words(
        redact(check.detail)
    )


def _report_parts(report: Report) -> list[Content]:
    snapshot = redact_snapshot(report.snapshot)
    verdict = prose.words("FAILS", "bad") if report.failed else prose.words("Passes these checks", "good")
    return [
        prose.lines(
            verdict.stylize("bold") + prose.words(f"  {snapshot.target}", "strong"),
            prose.ladder(snapshot.stages),
        ),
        *(prose.finding_text(finding, with_evidence=True) for finding in snapshot.findings),
        prose.words(redact(report.tool_error or ""), "bad"),
    ]
