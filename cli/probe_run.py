"""A probe in a terminal: it shows each check, asks before a call that may write, and ends cleanly."""

import asyncio
import json
import os
import signal
import sys
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from typing import TypeVar

import click

from ..core.errors import RenderJournalError
from ..core.text import one_line
from ..parsers.replies import Json
from ..probe.report import CheckResult
from ..probe.request import parse_arguments
from .output import echo_err

_T = TypeVar("_T")


def until_signalled(work: Callable[[], Awaitable[_T]]) -> _T:
    """Run a probe until it ends, or until a signal ends it."""

    async def main() -> _T:
        # asyncio handles Ctrl-C. The server has a session of its own, so it would outlive these two.
        task = asyncio.current_task()
        if sys.platform != "win32" and task:
            for number in (signal.SIGTERM, signal.SIGHUP):
                asyncio.get_running_loop().add_signal_handler(number, task.cancel)
        return await work()

    try:
        return asyncio.run(main())
    except asyncio.CancelledError:
        sys.exit(128 + signal.SIGTERM)


class Terminal:
    """Shows a probe's progress, and asks its questions."""

    def __init__(self, show: Callable[[CheckResult], None], clear: Callable[[], None] = lambda: None) -> None:
        self._show, self._clear = show, clear
        self._unshown: list[CheckResult] = []
        self._is_asking = False

    def show(self, *checks: CheckResult) -> None:
        """Checks that end while a question is open wait, so that they do not run into it."""
        self._unshown += checks
        while self._unshown and not self._is_asking:
            self._show(self._unshown.pop(0))

    async def ask_to_allow(self, tool: str) -> bool:
        """Ask whether the widget may call a tool."""
        return await self._confirm(
            f"The widget wants to call {one_line(tool, 80)}, which may write. Allow it?"
        )

    async def ask_for_call(self, tool: str, needs: Json) -> Json | None:
        """Ask whether the probe may call a tool, and with which arguments."""
        name = one_line(tool, 80)
        if not needs:
            return {} if await self._confirm(f"{name} is not marked read-only. Call it?") else None
        question = (
            f"To call {name}, type its arguments like {one_line(json.dumps(needs), 600)}, or Enter to skip:"
        )
        while typed := await self._read(question):
            try:
                return parse_arguments(typed)
            except RenderJournalError as error:
                echo_err(str(error))
        return None

    async def _confirm(self, question: str) -> bool:
        return (await self._read(f"{question} [y/N]")).lower() in ("y", "yes")

    async def _read(self, question: str) -> str:
        self._clear()
        click.echo(f"{question} ", nl=False)
        answer: Future[bytes] = Future()
        answer.set_running_or_notify_cancel()
        # A daemon that holds no lock on sys.stdin, so that Ctrl-C can end the process while it waits.
        threading.Thread(target=lambda: answer.set_result(os.read(0, 65536)), daemon=True).start()
        self._is_asking = True
        try:
            return (await asyncio.wrap_future(answer)).decode(errors="replace").strip()
        finally:
            self._is_asking = False
            self.show()
