"""One probe, in a thread with an event loop of its own."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field

from ...core.errors import RenderJournalError
from ...journal.folder import Journal
from ...probe.report import CheckResult, Report
from ...workflows.probes.options import ProbeOptions
from ...workflows.probes.probing import build_request, run_probe


@dataclass
class Question:
    """Whether the widget may call a tool. The probe waits for `answer`."""

    tool: str
    answer: Future[bool] = field(default_factory=Future)


class ProbeJob:
    """A running or finished probe. It calls `changed`, from its own thread, whenever it has news."""

    def __init__(self, journal: Journal, options: ProbeOptions, changed: Callable[[], None]) -> None:
        self.options = options
        self.checks: list[CheckResult] = []
        self.question: Question | None = None
        self.report: Report | None = None
        self.error = ""
        self.running = True
        self._journal, self._changed = journal, changed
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

    async def _probe(self) -> Report:
        request = build_request(self._journal, self.options)
        request.ask_to_allow = self._ask
        return await run_probe(request, self._arrived)

    def _arrived(self, check: CheckResult) -> None:
        self.checks = [*self.checks, check]
        self._changed()

    async def _ask(self, tool: str) -> bool:
        question = self.question = Question(tool)
        question.answer.set_running_or_notify_cancel()  # so that a late answer is harmless
        self._changed()
        try:
            return await asyncio.wrap_future(question.answer)
        finally:
            self.question = None
            self._changed()
