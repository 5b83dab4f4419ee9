"""Run a probe's views in the browser, a few at a time, with the extra runs that some verdicts need."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial

import anyio
from msgspec.structs import replace
from playwright.async_api import Error

from ...core.errors import RenderJournalError
from ...core.text import one_line
from ...diagnosis.hosts.profiles import Host
from ...diagnosis.trace import WidgetTrace
from ..calls import ViewRun
from .bridge import Mode, Server
from .browser import StartingBrowser
from .pictures import IdleWidget
from .run_widget import WidgetRun
from .tab import StuckError

_AT_ONCE = 2


class Runner:
    """Runs views with one browser and one server."""

    def __init__(self, browser: StartingBrowser, server: Server, host: Host) -> None:
        request = server.request
        self._browser, self._server = browser, server
        self._host = replace(host, theme=request.theme or host.theme, width=request.width or host.width)
        self._idle: dict[tuple[str, str], IdleWidget | None] = {}
        self._idle_lock = anyio.Lock()

    @asynccontextmanager
    async def running(self, runs: list[ViewRun]) -> AsyncIterator[list[WidgetRun]]:
        """Yield the finished runs in their order. With `--show` their widgets live on within the block."""
        try:
            if not self._server.request.show:
                yield await self._run_side_by_side(runs)
                return
            async with AsyncExitStack() as windows:
                widgets = []
                for run in runs:
                    widgets.append(await windows.enter_async_context(self._mounted(run, "strict")))
                    await self._play(widgets[-1], run)
                yield widgets
        except* (Error, StuckError) as errors:
            said = one_line(str(errors.exceptions[0])) or "it stopped responding"
            raise RenderJournalError(f"The browser failed: {said}") from None

    async def _run_side_by_side(self, runs: list[ViewRun]) -> list[WidgetRun]:
        waiting = list(enumerate(runs))
        finished: dict[int, WidgetRun] = {}

        async def work() -> None:
            while waiting:
                number, run = waiting.pop(0)
                async with self._mounted(run, "strict") as widget:
                    await self._play(widget, run)
                finished[number] = widget

        async with anyio.create_task_group() as tasks:
            for _ in range(_AT_ONCE):
                tasks.start_soon(work)
        return [finished[number] for number in range(len(runs))]

    @asynccontextmanager
    async def _mounted(self, run: ViewRun, mode: Mode, host: Host | None = None) -> AsyncIterator[WidgetRun]:
        async with self._browser.tab() as tab:
            widget = WidgetRun(tab, run, self._server, host or self._host, mode)
            async with widget.mounted():
                yield widget

    async def _play(self, widget: WidgetRun, run: ViewRun) -> None:
        await widget.play(partial(self._idle_widget, run))
        handshake = widget.trace.handshake
        if handshake.accepted is False and not (handshake.finished or widget.trace.frozen):
            handshake.finishes_if_accepted = await self._finishes_if_accepted(run)
        if _failed_silently(widget.trace):
            async with self._mounted(run, "idle") as again:
                with suppress(StuckError):
                    widget.trace.caught = await again.find_caught_errors()

    async def _finishes_if_accepted(self, run: ViewRun) -> bool | None:
        """A widget is right to stop after a rejection, so that alone shows no second fault."""
        if "incomplete" in run.view.code.handshake.flaws:
            return False
        async with self._mounted(run, "idle", replace(self._host, handshake="lenient")) as widget:
            with suppress(StuckError):
                await widget.shake_hands()
                trace = widget.trace
                if trace.handshake.accepted and not (trace.exceptions or widget.ran_out_of_time):
                    return trace.handshake.finished
        return None

    async def _idle_widget(self, run: ViewRun) -> IdleWidget | None:
        """Once for each view and tool, whatever the arguments: only `toolInfo` reaches an idle widget."""
        key = run.view.uri, run.call.check.tool if run.call else ""
        async with self._idle_lock:
            if key not in self._idle:
                self._idle[key] = None
                async with self._mounted(run, "idle") as widget:
                    with suppress(StuckError):
                        self._idle[key] = await widget.watch_idle()
        return self._idle[key]


def _failed_silently(trace: WidgetTrace) -> bool:
    picture = trace.picture
    if not picture or picture.shows_data or trace.exceptions or trace.console_errors or trace.failed_requests:
        return False
    return picture.is_blank or picture.changed is False or bool(picture.error_text)
