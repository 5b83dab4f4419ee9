"""Run a probe's views in the browser, a few at a time, each with its reruns."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field

import anyio
import msgspec
from msgspec.structs import replace
from playwright.async_api import Error

from ...core.errors import RenderJournalError
from ...core.text import one_line
from ...diagnosis.hosts.profiles import Host
from ...diagnosis.reruns import outcome
from ...diagnosis.trace import Change, WidgetTrace
from ..calls import ViewRun
from ..request import Theme, ToolCheck
from .bridge import Server
from .browser import StartingBrowser
from .experiments import Experiments
from .pictures import IdleWidget, Screen
from .rerun import Conditions, FirstRun
from .run_widget import WidgetRun
from .sources import Sources
from .tab import StuckError

_AT_ONCE = 2


@dataclass
class Played:
    """A view's first run, with the picture of each rerun that broke it."""

    widget: WidgetRun
    broken: dict[str, Screen] = field(default_factory=dict)
    """By the condition's name."""


class Runner:
    """Runs views with one browser and one server."""

    def __init__(self, browser: StartingBrowser, server: Server, host: Host) -> None:
        self._browser, self._server, self._host = browser, server, host
        self._idle_locks: dict[bytes, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._idle_widgets: dict[bytes, IdleWidget | None] = {}
        self._sources = Sources(server.request.target)

    @asynccontextmanager
    async def running(self, runs: list[ViewRun]) -> AsyncIterator[list[Played]]:
        """Yield the finished runs in their order. With `--show` their widgets live on within the block."""
        try:
            if not self._server.request.show:
                yield await self._run_side_by_side(runs)
                return
            async with AsyncExitStack() as windows:
                played = []
                for run in runs:
                    conditions = self._conditions_of(run)
                    widget = await windows.enter_async_context(self._mounted(run, conditions))
                    await self._play(widget, run, conditions)
                    played.append(Played(widget))
                yield played
        except* (Error, StuckError) as errors:
            said = one_line(str(errors.exceptions[0])) or "it stopped responding"
            raise RenderJournalError(f"The browser failed: {said}") from None

    async def _run_side_by_side(self, runs: list[ViewRun]) -> list[Played]:
        waiting = list(enumerate(runs))
        finished: dict[int, Played] = {}

        async def work() -> None:
            while waiting:
                number, run = waiting.pop(0)
                conditions = self._conditions_of(run)
                async with self._mounted(run, conditions) as widget:
                    await self._play(widget, run, conditions)
                finished[number] = await self._experiment(widget, run, conditions)

        async with anyio.create_task_group() as tasks:
            for _ in range(_AT_ONCE):
                tasks.start_soon(work)
        return [finished[number] for number in range(len(runs))]

    def _conditions_of(self, run: ViewRun) -> Conditions:
        theme, width = self._asked_looks(run)
        host = replace(self._host, theme=theme or self._host.theme, width=width or self._host.width)
        return Conditions(host, FirstRun())

    def _asked_looks(self, run: ViewRun) -> tuple[Theme | None, int | None]:
        request, check = self._server.request, run.call.check if run.call else ToolCheck("")
        return request.theme or check.theme, request.width or check.width

    @asynccontextmanager
    async def _mounted(self, run: ViewRun, conditions: Conditions) -> AsyncIterator[WidgetRun]:
        async with self._browser.tab() as tab:
            widget = WidgetRun(tab, run, self._server, conditions)
            async with widget.mounted():
                yield widget

    async def _play(
        self, widget: WidgetRun, run: ViewRun, conditions: Conditions, *, compares: bool = True
    ) -> None:
        async def idle() -> IdleWidget | None:
            return await self._idle_widget(run, conditions) if compares else None

        await widget.play(idle)
        await self._sources.locate(widget.trace, run.view.html, widget.listener.scripts)
        handshake = widget.trace.handshake
        if handshake.accepted is False and not (
            handshake.finished or widget.trace.frozen or conditions.is_rerun
        ):
            handshake.finishes_if_accepted = await self._finishes_if_accepted(run, conditions)

    async def _experiment(self, widget: WidgetRun, run: ViewRun, conditions: Conditions) -> Played:
        first, screens = widget.trace, {}
        if not (run.call and first.settled) or first.frozen or first.server_lost or first.failed_requests:
            return Played(widget)

        async def play(changed: Conditions) -> WidgetTrace:
            async with self._mounted(run, changed) as again:
                await self._play(again, run, changed, compares=not first.is_sound)
            screens[id(again.trace)] = again.screen
            return again.trace

        experiments, (theme, width) = Experiments(first, conditions, play), self._asked_looks(run)
        if first.is_sound:
            asked: dict[Change, object] = {"dark": theme, "narrow": width}
            await experiments.stress([change for change, value in asked.items() if value])
        elif not first.survived or first.frame.is_collapsed:  # else only the check's expectation failed
            await experiments.seek_cause()
        broken = (
            each for each in first.reruns if len(each.changes) == 1 and outcome(first, each) == "breaks"
        )
        return Played(
            widget, {each.changes[0]: screen for each in broken if (screen := screens[id(each.trace)])}
        )

    async def _finishes_if_accepted(self, run: ViewRun, conditions: Conditions) -> bool | None:
        """A widget is right to stop after a rejection, so that alone shows no second fault."""
        if "incomplete" in run.view.code.handshake.flaws:
            return False
        lenient = _without_call(conditions, replace(conditions.host, handshake="lenient"))
        async with self._mounted(run, lenient) as widget:
            with suppress(StuckError):
                await widget.shake_hands()
                trace = widget.trace
                if trace.handshake.accepted and not (trace.exceptions or widget.ran_out_of_time):
                    return trace.handshake.finished
        return None

    async def _idle_widget(self, run: ViewRun, conditions: Conditions) -> IdleWidget | None:
        """Once for each view, tool and host, as only `toolInfo` reaches an idle widget."""
        key = msgspec.json.encode([run.view.uri, run.call and run.call.check.tool, conditions.host])
        async with self._idle_locks[key]:
            if key not in self._idle_widgets:
                self._idle_widgets[key] = None
                async with self._mounted(run, _without_call(conditions, conditions.host)) as widget:
                    with suppress(StuckError):
                        self._idle_widgets[key] = await widget.watch_idle()
        return self._idle_widgets[key]


def _without_call(conditions: Conditions, host: Host) -> Conditions:
    return Conditions(host, conditions.first, is_rerun=True, delivery="never")
