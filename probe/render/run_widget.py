"""One run of a view: mount it, shake hands, send the call, wait until it has settled, and look."""

import asyncio
import json
import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial

import anyio

from ...diagnosis.hosts.csp import origin_of
from ...diagnosis.hosts.policy import Policy
from ...diagnosis.reruns import LATE_SECONDS, meant_key
from ...diagnosis.trace import CLIPPING_SLACK, Frame, Handshake, Picture, Violation, WidgetTrace
from ...parsers.replies import Json
from ..calls import ToolCall, ViewRun
from .bridge import Bridge, Server
from .listener import Listener
from .pictures import IdleWidget, Screen, are_defaults_built_in, complete_picture
from .rendering import MAX_HEIGHT
from .rerun import Conditions
from .tab import Status, StuckError, Tab
from .welcome import granted_features

WAIT_SECONDS = 5.0
"""How long a widget with nothing pending gets to start the handshake, to finish it, and to draw."""
_RERUN_SECONDS = 1.0
"""How long it gets to draw in a rerun."""
_DATA_SECONDS = 20.0
_GRACE_SECONDS = 15.0
"""What a wait may take on top of the time for data, or of --timeout, before its outcome is unknown."""
_WITHOUT_HANDSHAKE_SECONDS = 1.0
_REST_SECONDS = 1.5
"""After this long, a page that keeps changing is looked at anyway."""
_IDLE_SECONDS = 2.2
"""How long an idle widget with loops is watched, so that its clocks tick."""
_LOOKS = 3
"""How often a widget is looked at while its frame does not fit it."""
_PAUSE_SECONDS = 0.25
_SLOW_SECONDS = 1.0
"""A page that takes longer to draw two frames is not getting the time to do its work."""

IdleSource = Callable[[], Awaitable[IdleWidget | None]]
"""Gives the same view without a call, to compare with."""


class WidgetRun:
    """Runs one view in one tab, and fills in its trace."""

    def __init__(self, tab: Tab, run: ViewRun, server: Server, conditions: Conditions) -> None:
        self.view, self.call, host = run.view, run.call, conditions.host
        self.trace = WidgetTrace(
            uri=run.view.uri,
            tool=run.call.check.tool if run.call else None,
            view=run.view.facts,
            code=run.view.code,
            handshake=Handshake(started=False, finished=False),
            frame=Frame(reports_size=False),
            got_result=False,
        )
        self.bridge = Bridge(self.trace, server, run, conditions, self._post)
        self.listener = Listener(self.trace, conditions, lambda: self.bridge.has_refused)
        self.screen: Screen | None = None
        """The last one that was taken."""
        self.tab, self.host, self._server, self._run = tab, host, server, run
        self._conditions = conditions
        self._wait_seconds = min(WAIT_SECONDS, _RERUN_SECONDS) if conditions.is_rerun else WAIT_SECONDS
        self._bodies_shown: set[asyncio.Task[bytes]] = set()
        self._max_height = min(host.welcome.max_height or MAX_HEIGHT, MAX_HEIGHT)
        self._status: Status | None = None
        self._idle: IdleWidget | None = None
        self._answering: set[asyncio.Task[None]] = set()
        self._news = asyncio.Event()
        self._loaded_at = 0.0
        self.ran_out_of_time = False
        self._screen_is_early = False  # it was taken while the widget waited for data

    @asynccontextmanager
    async def mounted(self) -> AsyncIterator[None]:
        """Keep the widget in its frame, with its messages answered and its events recorded."""
        tab, conditions = self.tab, self._conditions
        policy = Policy.of(self.view.facts, self.host)
        async with tab.hosting(self.view.html, policy.header, self.host) as url, AsyncExitStack() as stack:
            self.trace.origin = origin_of(url)
            tab.on_report = self._on_report
            try:
                if conditions.is_rerun:
                    answer = partial(conditions.first.answer, trace=self.trace, taken=Counter())
                    await stack.enter_async_context(tab.routing(answer))
                with self.listener.listening(tab.page):
                    with suppress(StuckError):  # the next step meets it again
                        await tab.tell_host("mount", self._frame_options(url))
                    yield
            finally:
                tab.on_report = None
                for task in self._answering:
                    task.cancel()

    def _frame_options(self, url: str) -> Json:
        host, conditions, fill = self.host, self._conditions, self._conditions.fill
        at_once = (
            self.bridge.call_messages(self.call) if self.call and conditions.delivery == "at-once" else []
        )
        filled = fill and {"holder": fill.holder, "key": fill.key, "from": meant_key(fill) or fill.collection}
        return {
            "name": json.dumps(filled) if conditions.records_fields else "",
            "sandbox": host.sandbox,
            "allow": "; ".join(f"{each} *" for each in granted_features(host, self._run).values()),
            "height": host.first_height,
            "src": url,
            "heightLimit": self._max_height,
            "isHidden": host.handshake == "strict",
            "atOnce": _as_json(at_once),
        }

    async def shake_hands(self) -> bool:
        """Wait for as much of the handshake as the widget will do. Tell whether the host would go on."""
        handshake, is_optional = self.trace.handshake, self.host.handshake == "optional"

        def may_go_on() -> bool:
            return is_optional and 0 < self._loaded_at < time.monotonic() - _WITHOUT_HANDSHAKE_SECONDS

        await self._wait_until(lambda: handshake.started or handshake.finished or may_go_on())
        if handshake.started:
            await self._wait_until(lambda: handshake.finished)
        return bool(handshake.finished or (may_go_on() and not handshake.started))

    async def play(self, idle: IdleSource) -> None:
        """Run the whole course, and leave the outcome in `trace`."""
        trace = self.trace
        try:
            if await self.shake_hands() and self.call:
                await self._play_call(self.call, idle)
            else:
                await self._wait_for_data()
                await self._look()
            trace.settled = not self.ran_out_of_time
            if self._conditions.records_fields:
                trace.missing_fields = await self.tab.missing_fields()
        except StuckError as stuck:
            trace.frozen, trace.picture, trace.missing_controls = str(stuck), None, []
        if self.call and trace.was_admitted:
            expected = self.call.check.expect_text
            trace.missing_texts = [text for text in expected if not self._displays(text)]
        self.listener.explain_failed_loads()
        self.listener.place_syntax_errors()

    async def watch_idle(self) -> IdleWidget | None:
        """Take screens of the widget without a call, until it has shown all that it does by itself."""
        is_admitted = await self.shake_hands()
        await self._wait_for_data()
        screens = []
        start = time.monotonic()
        while await self._look() and self.screen and self._status:
            screens.append(self.screen)
            wanted = WAIT_SECONDS if self._status.has_timers else _IDLE_SECONDS * self._status.has_loops
            if time.monotonic() - start >= wanted and (len(screens) >= 3 or not wanted):
                break
            await anyio.sleep(_PAUSE_SECONDS)
        if not (screens and is_admitted):
            return None
        return IdleWidget(screens, self.listener.fetched_data)

    async def _play_call(self, call: ToolCall, idle: IdleSource) -> None:
        trace = self.trace
        if call.result.get("structuredContent") is None:
            trace.structured_content = "absent"
        elif self._server.request.without_structured_content:
            trace.structured_content = "withheld"
        if self._conditions.delivery == "late":
            await anyio.sleep(LATE_SECONDS)
        if self._conditions.finds_caught_errors:  # the official SDK silently catches what a handler throws
            async with self.tab.catching_exceptions() as stacks:
                await self.bridge.deliver(call)
                await self._rest()
            self.listener.add_caught(stacks)
        else:
            await self.bridge.deliver(call)
        for text in call.check.click:
            if not await self._click(text):
                trace.missing_controls.append(text)
                break
        await self._wait_for_picture(call, idle)

    async def _wait_for_picture(self, call: ToolCall, idle: IdleSource) -> None:
        is_built_in, has_baseline = are_defaults_built_in(call, self.view.html), False
        async for _ in self._patience(is_content=lambda: self._has_what_it_needs(call)):
            if not await self._look() or not self.screen:
                if self.trace.frame.navigated_away:
                    return
                continue
            picture = self.trace.picture = complete_picture(self.screen, self._idle, is_built_in=is_built_in)
            is_clear = picture.is_blank or (picture.changed and not picture.is_waiting)
            if not (
                self._conditions.needs_data or picture.is_waiting or picture.is_blank or self._screen_is_early
            ):
                return
            if not (is_clear or has_baseline):
                # That takes a while, so the verdict needs a fresh look.
                self._idle, has_baseline = await idle(), True
            elif self._is_final(picture, call.check.expect_text):
                return

    def _is_final(self, picture: Picture, expected: list[str]) -> bool:
        """Whether more waiting is unlikely to change the verdict."""
        if self._screen_is_early:
            return False
        is_done = self._has_drawn and all(map(self._displays, expected)) and not self._is_collapsed
        if is_done and picture.shows_data and not picture.is_waiting:
            return True
        if self._status and self._status.has_timers:
            return False
        if self.trace.exceptions or self.trace.missing_controls:
            return True
        return (is_done or self._has_failed) and not picture.is_waiting

    async def _click(self, text: str) -> bool:
        async for _ in self._patience():
            await self._rest()
            await self._wait_for_data()
            if await self.tab.click(text):
                return True
        return False

    # ---- Waiting

    @property
    def _is_fetching(self) -> bool:
        return bool(self._answering or self.listener.loading)

    @property
    def _has_begun(self) -> bool:
        return bool(self._loaded_at or self.trace.handshake.started)

    @property
    def _is_held_up(self) -> bool:
        return self._is_fetching or bool(self._status and self._status.has_timers)

    @property
    def _has_drawn(self) -> bool:
        picture = self.trace.picture
        return bool(picture and picture.changed and not picture.is_blank)

    @property
    def _has_failed(self) -> bool:
        """Whether something went wrong that explains silence, so that there is no need to sit it out."""
        return bool(self.trace.exceptions or self.trace.was_stopped)

    @property
    def _is_collapsed(self) -> bool:
        return self.trace.frame.height == 0

    def _has_what_it_needs(self, call: ToolCall) -> bool:
        """A change alone may be a skeleton, drawn while the first request is still under way."""
        picture = self.trace.picture
        if not (picture and self._has_drawn and all(map(self._displays, call.check.expect_text))):
            return False
        got_data = self.bridge.results > 1 or self.listener.fetched_data
        return not picture.is_waiting and (picture.shows_data or got_data or not self._is_fetching)

    def _displays(self, text: str) -> bool:
        return bool(self.screen and self.screen.displays(text))

    async def _patience(self, is_content: Callable[[], bool] = lambda: False) -> AsyncIterator[None]:
        """Yield again and again, until the widget has had `WAIT_SECONDS` in which it could have acted.

        Time does not count while the machine is too slow to run it. Nor does time in which it waits for data
        or a timer, unless `is_content` says that we need neither: some widgets poll without end.
        """
        limit = (self._server.request.timeout or _DATA_SECONDS) + _GRACE_SECONDS
        start = time.monotonic()
        deadline, left = start + limit, self._wait_seconds if self.trace.got_result else WAIT_SECONDS
        yield
        while left > 0:
            with anyio.move_on_after(_PAUSE_SECONDS):
                await self._news.wait()
            self._news.clear()
            yield
            now = time.monotonic()
            if now - start < _PAUSE_SECONDS:
                continue
            self._status = await self.tab.status()
            is_slow = time.monotonic() - now > _SLOW_SECONDS
            if self._server.open_questions:
                deadline = now + limit
            elif not is_slow and self._has_begun and (is_content() or not self._is_held_up):
                left -= min(now - start, _REST_SECONDS)
            if left > 0 and now > deadline:
                self.ran_out_of_time = True
                return
            start = now
        yield

    async def _wait_until(self, condition: Callable[[], object]) -> None:
        async for _ in self._patience():
            if condition():
                return
            status = self._status
            is_idle = self._loaded_at and status and not (status.has_timers or status.has_loops)
            if (
                is_idle
                and not self._is_fetching
                and (self._has_failed or self.trace.handshake.accepted is False)
            ):
                return

    async def _wait_for_data(self) -> None:
        async for _ in self._patience(is_content=lambda: True):
            if not self._is_fetching:
                return

    async def _rest(self) -> None:
        """Wait until the page stops changing, or plainly never does."""
        deadline = time.monotonic() + _REST_SECONDS
        while True:
            messages, was_fetching = len(self.bridge.messages), self._is_fetching
            status = self._status = await self.tab.status()
            is_quiet = not (was_fetching or self._is_fetching) and len(self.bridge.messages) == messages
            is_still = status and not status.is_busy and (is_quiet or status.keeps_growing)
            if is_still or time.monotonic() > deadline:
                return
            if not status:
                await anyio.sleep(0.05)

    async def _look(self) -> bool:
        """Let the page come to rest, measure it and take its screen. Tell whether that worked."""
        frame = self.trace.frame
        for _ in range(_LOOKS):
            await self._rest()
            status = self._status
            frame.navigated_away = (
                bool(self._loaded_at) and origin_of(self.tab.frame_url) != self.trace.origin
            )
            if frame.navigated_away or not status:
                return False
            height = self._frame_height
            frame.height, frame.keeps_growing = height, status.keeps_growing
            frame.scrolls_sideways = status.scrolls_sideways
            frame.content_height = min(status.content_height, self._max_height)
            if not await self._take_screen(status):
                return False
            # A new size takes several frames to get from the widget to the host and back.
            fits = status.content_height <= status.height + CLIPPING_SLACK or height == self._max_height
            is_resized = status.height == max(height, 1) and height == self._frame_height
            if not frame.reports_size or frame.keeps_growing or (fits and is_resized):
                break
        return True

    async def _take_screen(self, status: Status) -> bool:
        frame = self.trace.frame
        is_clipped = status.content_height > status.height + CLIPPING_SLACK
        if (
            is_clipped
            and status.can_scroll
            and not frame.reports_size
            and status.height == self.host.first_height
        ):
            # That height is a finding of its own, so what it drew is judged whole.
            await self.tab.tell_host("resize", status.content_height)
            status = await self.tab.status() or status
        answered, was_fetching = self.bridge.answered, self._is_fetching
        for body in [each for each in self.listener.bodies if each.done() and each not in self._bodies_shown]:
            self._bodies_shown.add(body)
            await self.tab.show_fetched(body.result())
        has_own_height = frame.reports_size or not status.can_scroll
        screen = await self.tab.screen(
            status,
            hasEdge=has_own_height and not frame.is_fullscreen and status.height < self._max_height,
            known=list(self._idle.texts) if self._idle else [],
            expected=self.call.check.expect_text if self.call else [],
        )
        self._screen_is_early = was_fetching or self._is_fetching or self.bridge.answered > answered
        if screen:
            self.screen, frame.painted = screen, screen.survey.painted
            frame.inner_overflow = screen.survey.inner_overflow
        return bool(screen)

    @property
    def _frame_height(self) -> float:
        reported = self.trace.frame.reported_height
        if reported is None:
            status = self._status
            reported = status.content_height if status and self.host.fits_page else self.host.first_height
        return min(max(reported, 0), self._max_height)

    # ---- Messages

    def _on_report(self, kind: str, text: str) -> None:
        if kind == "load":
            self._loaded_at = self._loaded_at or time.monotonic()
        elif kind == "flood":
            self.tab.give_up(f"The widget sent {int(text):,} messages without pause")
        elif kind == "place":
            self.listener.syntax_errors.append(text)
        elif kind == "violation":
            self.trace.violations.append(Violation(*map(str, json.loads(text))))
        elif kind == "message" and (task := self.bridge.receive(json.loads(text))):
            self._answering.add(task)
            task.add_done_callback(self._on_answered)
        self._news.set()

    def _on_answered(self, task: asyncio.Task[None]) -> None:
        self._answering.discard(task)
        self._news.set()

    async def _post(self, messages: list[Json]) -> None:
        with suppress(StuckError):  # the step that waits for the widget reports that
            await self.tab.tell_host("post", _as_json(messages))


def _as_json(messages: list[Json]) -> str:
    return json.dumps([{"jsonrpc": "2.0", **each} for each in messages])
