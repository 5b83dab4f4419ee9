"""A probe in a terminal: it prints each check, asks before a call that may write, and ends cleanly."""

import asyncio
import os
import signal
import sys
import threading
from concurrent.futures import Future

import click

from ..core.text import one_line
from ..probe.report import CheckResult, Report
from ..probe.request import ProbeRequest
from ..workflows.probes.probing import run_probe
from ..workflows.views.probes import check_view
from .output import has_terminal
from .probe_view import show_check


class TerminalProbe:
    """One run. With `quiet`, it prints and asks nothing."""

    def __init__(self, request: ProbeRequest, *, quiet: bool, raw: bool) -> None:
        self._request, self._quiet, self._raw = request, quiet, raw
        self._unshown: list[CheckResult] = []
        self._is_asking = False
        if has_terminal() and not quiet:
            request.ask_to_allow = self._ask

    def run(self) -> Report:
        """Run the probe until it ends, or until a signal ends it."""
        try:
            return asyncio.run(self._until_signalled())
        except asyncio.CancelledError:
            sys.exit(128 + signal.SIGTERM)

    async def _until_signalled(self) -> Report:
        # asyncio handles Ctrl-C. The server has a session of its own, so it would outlive these two.
        task = asyncio.current_task()
        if sys.platform != "win32" and task:
            for number in (signal.SIGTERM, signal.SIGHUP):
                asyncio.get_running_loop().add_signal_handler(number, task.cancel)
        return await run_probe(self._request, None if self._quiet else self._show)

    def _show(self, *checks: CheckResult) -> None:
        """Checks that end while a question is open wait, so that they do not run into it."""
        self._unshown += checks
        while self._unshown and not self._is_asking:
            show_check(check_view(self._unshown.pop(0), raw=self._raw))

    async def _ask(self, tool: str) -> bool:
        click.echo(
            f"The widget wants to call {one_line(tool, 80)}, which may write. Allow it? [y/N] ", nl=False
        )
        answer: Future[bytes] = Future()
        answer.set_running_or_notify_cancel()
        # A daemon that holds no lock on sys.stdin, so that Ctrl-C can end the process while it waits.
        threading.Thread(target=lambda: answer.set_result(os.read(0, 1024)), daemon=True).start()
        self._is_asking = True
        try:
            return (await asyncio.wrap_future(answer)).strip().lower() in (b"y", b"yes")
        finally:
            self._is_asking = False
            self._show()
