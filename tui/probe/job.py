"""One probe, in a thread with an event loop of its own."""

import asyncio
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field

from ...core.errors import RenderJournalError
from ...core.text import one_line
from ...journal.folder import Journal
from ...parsers.replies import Json
from ...probe.report import CheckResult, Report
from ...probe.request import ProbeRequest
from ...probe.run import probe
from ...workflows.probes.options import ProbeOptions
from ...workflows.probes.probing import build_request, remember_run, with_screenshots
from ...workflows.why import asking


@dataclass
class Question:
    """Whether a tool may be called. The probe waits for `answer`."""

    text: str
    answer: Future[bool] = field(default_factory=Future)


class ProbeJob:
    """A running or finished probe. It calls `changed`, from its own thread, whenever it has news."""

    def __init__(
        self,
        journal: Journal,
        options: ProbeOptions,
        changed: Callable[[], None],
        logs: Sequence[str] | None = None,
    ) -> None:
        """With `logs`, it asks all witnesses, as `why` does. An empty list means the usual ones."""
        self.options = options
        self.checks: list[CheckResult] = []
        self.question: Question | None = None
        self.report: Report | None = None
        self.answer: asking.Answer | None = None
        self.error = ""
        self.running = True
        self._journal, self._changed, self._logs = journal, changed, logs
        self._cancelled = threading.Event()
        # Not a daemon: on quitting, the process must wait until the server and the browser are ended.
        threading.Thread(target=lambda: asyncio.run(self._run())).start()

    def cancel(self) -> None:
        """Stop the probe, if it still runs."""
        self._cancelled.set()

    async def _run(self) -> None:
        work = asyncio.create_task(self._probe())
        stopped = asyncio.ensure_future(asyncio.to_thread(self._cancelled.wait))
        stopped.add_done_callback(lambda _: work.cancel())
        try:
            self.report = await work
        except asyncio.CancelledError:
            self.error = "Stopped."
        except RenderJournalError as error:
            self.error = str(error)
        finally:
            self.running = False
            self._cancelled.set()
            self._changed()

    async def _probe(self) -> Report | None:
        if self._logs is None:
            report = await probe(self._request(), self._arrived)
            remember_run(self._journal, report, self.options)
            return report
        inquiry = await asyncio.to_thread(asking.inquire, self._journal, self.options, self._logs)
        self.options = inquiry.options
        request = self._request() if self.options.names_server else None
        self.answer = await asking.answer(inquiry, request, self._ask_for_call, self._arrived)
        return self.answer.report

    def _request(self) -> ProbeRequest:
        request = with_screenshots(self._journal, build_request(self._journal, self.options))
        request.ask_to_allow = self._ask_to_allow
        return request

    async def _ask_to_allow(self, tool: str) -> bool:
        return await self._ask(f"The widget wants to call {one_line(tool, 80)}, which may write. Allow it?")

    async def _ask_for_call(self, tool: str, needs: Json) -> Json | None:
        """Arguments are typed into the page's own field, for another run."""
        is_allowed = not needs and await self._ask(f"{one_line(tool, 80)} is not marked read-only. Call it?")
        return {} if is_allowed else None

    def _arrived(self, check: CheckResult) -> None:
        self.checks = [*self.checks, check]
        self._changed()

    async def _ask(self, text: str) -> bool:
        question = self.question = Question(text)
        question.answer.set_running_or_notify_cancel()  # so that a late answer is harmless
        self._changed()
        try:
            return await asyncio.wrap_future(question.answer)
        finally:
            self.question = None
            self._changed()
