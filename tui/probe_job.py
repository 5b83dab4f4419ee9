"""One probe, in a thread with an event loop of its own."""

import asyncio
import threading
from collections.abc import Callable

from ..core.errors import RenderJournalError
from ..journal.config import ProbeDefaults
from ..parsers.claude.signatures import Signatures
from ..probe.report import Check, Report
from ..probe.request import ProbeRequest, ToolCheck, parse_arguments
from ..probe.target import choose_target, with_headers


class ProbeJob:
    def __init__(
        self, chosen: ProbeDefaults, render: bool, signatures: Signatures, changed: Callable[[], None]
    ) -> None:
        self.chosen = chosen
        self.checks: list[Check] = []
        self.report: Report | None = None
        self.error = ""
        self.running = True
        self._render, self._signatures, self._changed = render, signatures, changed
        self._cancelled = threading.Event()
        # Not a daemon: on quitting, the process must wait until the server and the browser are ended.
        threading.Thread(target=lambda: asyncio.run(self._run())).start()

    def cancel(self) -> None:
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
        from ..probe.run import probe

        chosen = self.chosen
        request = ProbeRequest(
            with_headers(choose_target(chosen.server, chosen.url, chosen.command)),
            host=chosen.host or "claude",
            connector_url=chosen.connector_url,
            checks=[ToolCheck(chosen.tool, parse_arguments(chosen.arguments))] if chosen.tool else [],
            render=self._render,
            signatures=self._signatures,
        )
        return await probe(request, self._arrived)

    def _arrived(self, check: Check) -> None:
        self.checks = [*self.checks, check]
        self._changed()
