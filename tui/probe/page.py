"""The Probe page: ask a server, watch the checks arrive, save the result."""

import asyncio
from collections.abc import Iterable, Sequence
from functools import partial
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widget import Widget

from ...core.errors import RenderJournalError
from ...core.secrets import redact
from ...core.sharing import shared_finding
from ...core.snapshot import Snapshot
from ...parsers.claude.config import configured_servers
from ...workflows.probes.options import ProbeOptions, complete_options, configured_options
from ...workflows.probes.probing import save_probe
from ...workflows.views.probes import CheckView, RenderingView, ReportView, check_view, report_view
from ...workflows.why.answers import AnswerView, answer_view
from ...workflows.why.asking import Answer
from ..parts import prose
from ..parts.page import Detail, Page
from ..shell import app_of
from ..state.session import Session
from .job import ProbeJob
from .settings import ProbeSettings

_INVITATION = (
    "The probe asks the server for what no log shows: its view, MIME type, domain, CSP and handshake. "
    "Pick a server from Claude's config, or type a URL or a command, then press Enter. "
    "Press a to run all the checks in config.yaml."
)


class ProbePage(Page):
    """The fields of a probe, above its checks and findings."""

    HELP_TEXT = (
        f"{_INVITATION} It calls the tool that you name, and asks before a widget calls one that may write. "
        "A token comes from `renderjournal probe URL --login`, or from $RENDERJOURNAL_TOKEN."
    )
    AUTO_FOCUS = "#checks"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "answer(True)", "Allow", tooltip="Let the widget call this tool"),
        Binding("n", "answer(False)", "Refuse", tooltip="Refuse the widget's call"),
        Binding("r,enter", "run", "Run", tooltip="Run the probe"),
        Binding("a", "run_all", "All checks", tooltip="Run the checks in config.yaml"),
        Binding("u", "focus_on('target')", "Target", tooltip="Type a URL or a command"),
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
        self.job: ProbeJob | None = None
        self.ready = asyncio.Event()
        self._saved_job: ProbeJob | None = None

    def body(self) -> Iterable[Widget]:
        yield self.settings
        yield self.output

    async def on_mount(self) -> None:
        self.output.show(prose.words(_INVITATION, "muted"))
        try:
            saved = await asyncio.to_thread(complete_options, self.session.journal, ProbeOptions())
            self.settings.fill(saved)
            servers = await asyncio.to_thread(configured_servers)
        except RenderJournalError as error:
            self.output.show(prose.words(str(error), "bad"))
        else:
            preferred = saved.server if saved.names_server else self.session.server
            self.settings.offer(list(servers), preferred)
        self.ready.set()

    async def run_command(self, command: Sequence[str], tool: str) -> None:
        """Fill in the fields and start a probe, as a person would."""
        await self.ready.wait()
        self.settings.fill(ProbeOptions(command=list(command), tools=[tool]))
        self._start_job(ProbeOptions(command=list(command), tools=[tool]))

    def on_input_submitted(self) -> None:
        self.action_run()

    def action_run(self) -> None:
        self.set_focus(self.output)
        try:
            self._start_job(self.settings.chosen())
        except RenderJournalError as error:
            self._cancel_job()
            self.job = None
            self.output.show(prose.words(str(error), "bad"))

    def action_run_all(self) -> None:
        try:
            self.settings.choose_all_checks(configured_options(self.session.journal))
        except RenderJournalError as error:
            self.output.show(prose.words(str(error), "bad"))
        else:
            self.action_run()

    async def ask_why(self) -> None:
        """Ask all witnesses about the server that the session follows, or else that of the latest attempt."""
        await self.ready.wait()
        session = self.session
        is_usual = session.paths == session.journal.log_paths()
        self._start_job(ProbeOptions(server=session.server), [] if is_usual else session.paths)

    def _start_job(self, options: ProbeOptions, logs: Sequence[str] | None = None) -> None:
        self._cancel_job()
        self.job = ProbeJob(self.session.journal, options, partial(app_of(self).announce, "probe"), logs)
        self.output.scroll_home(animate=False)
        self.catch_up("probe")

    def catch_up(self, topic: str) -> None:
        if topic in ("probe", "all") and self.job:
            self.output.show(_job_text(self.job), from_top=bool(self.job.question))
            self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "answer":
            return bool(self.job and self.job.question)
        return True

    def action_answer(self, is_allowed: bool) -> None:
        question = self.job.question if self.job else None
        if question and not question.answer.done():
            question.answer.set_result(is_allowed)

    def action_leave(self) -> None:
        if self.output.has_focus:
            self._cancel_job()
        self.output.focus()

    def on_unmount(self) -> None:
        self._cancel_job()

    def _cancel_job(self) -> None:
        if self.job:
            self.job.cancel()

    async def action_save(self) -> None:
        job = self.job
        if job is None or job.report is None:
            self.notify("There is no result to save yet.")
        elif job is self._saved_job:
            self.notify("This result is saved already.")
        elif await app_of(self).write(partial(save_probe, self.session.journal, job.report, job.options)):
            self._saved_job = job
            self.notify("Saved in the journal.")

    def action_copy_fix(self) -> None:
        job = self.job
        told = job and (job.answer or (job.report and job.report.snapshot))
        if isinstance(told, Answer | Snapshot) and told.findings:
            fix = shared_finding(told.findings[0]).fix
            app_of(self).copy("the fix", lambda: prose.to_paste(fix))

    def action_suspect(self) -> None:
        from ..journal.entry_forms import suspect_form

        if self.job and self.job.report and self.job.report.storable.findings:
            self.app.push_screen(suspect_form(app_of(self), self.job.report.storable.findings[0]))


def _job_text(job: ProbeJob) -> Content:
    checks = prose.lines(*(_check_text(check_view(check)) for check in job.checks))
    if job.answer:
        return prose.sections(*_answer_parts(answer_view(job.answer)))
    if job.report:
        report = report_view(job.report, job.options)
        return prose.sections(*_report_parts(report), checks, *map(_rendering_text, report.renderings))
    question = job.question
    if question:
        return prose.sections(prose.words(f"{question.text} (y/n)", "warn").stylize("bold"), checks)
    state = prose.words("Probing…", "muted") if job.running else prose.words(redact(job.error), "bad")
    return prose.lines(checks or None, state)


def _check_text(check: CheckView) -> Content:
    line = prose.words(f"{check.mark} {check.name:<13} ", check.tone) + prose.words(check.detail)
    return prose.lines(line, *(prose.words(f"    {each}") for each in check.advice))


def _answer_parts(view: AnswerView) -> Iterable[Content]:
    yield prose.lines(prose.words(view.headline, view.tone).stylize("bold"), *map(prose.words, view.proof))
    for finding in filter(None, (view.leading, *view.others)):
        yield prose.finding_text(finding, with_evidence=True)
    for each in view.sightings:
        heading = prose.words(f"{each.witness}  ", "strong") + prose.rungs_line(each.rungs)
        yield prose.lines(heading, *map(prose.words, each.lines))
    yield prose.words(view.next_step and f"Next: {view.next_step}")


def _report_parts(report: ReportView) -> list[Content]:
    heading = prose.words(report.headline, report.tone).stylize("bold") + prose.words(
        f"  {report.label}", "strong"
    )
    return [
        prose.lines(heading, prose.rungs_line(report.rungs)),
        *(prose.finding_text(finding, with_evidence=True) for finding in report.findings),
        prose.words(report.tool_error, "bad"),
    ]


def _rendering_text(rendering: RenderingView) -> Content:
    return prose.lines(
        prose.words(rendering.title, "strong"),
        *(prose.words(f"{label}: ", "muted") + prose.words(text) for label, text in rendering.observations),
        *(prose.words(message, "muted") for message in rendering.messages),
    )
