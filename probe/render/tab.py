"""A browser tab with the host's page in it, on which every step ends in time, even if a widget freezes."""

import asyncio
import base64
import json
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct
from playwright.async_api import CDPSession, Error, Frame, Locator, Page, Request, Route

from ...diagnosis import LOOK_SCRIPT
from ...diagnosis.hosts.csp import origin_of
from ...diagnosis.hosts.profiles import Host
from ...diagnosis.trace import MissingField
from .pictures import Reading, Screen, Survey, decode_screenshot, is_invisible

FROZEN_SECONDS = 5.0
"""Processor time that a page may use up without responding. A busy machine does not add to it."""
STEP_SECONDS = 60.0
"""After this long a step is given up, and nobody is blamed."""

_HOST_PAGE = Path(__file__).with_name("host.html").read_bytes()
_SCRIPTS = (Path(__file__).with_name("watch.js"), LOOK_SCRIPT, Path(__file__).with_name("fields.js"))
_WATCH = "({})({}, {})".format(*(script.read_text("utf-8") for script in _SCRIPTS))
_CLICK_MILLISECONDS = 10_000
_LONGEST_BODY = 500_000
_VIEWPORT_HEIGHT = 600
_DEVTOOLS_WIDTH = 580
_T = TypeVar("_T")


class StuckError(Exception):
    """The tab no longer responds. The message says how the widget froze it, and is empty if it did not."""


class Status(Struct):
    """The work that the widget's page has pending, and its size."""

    is_busy: bool
    """It is changing, or is about to."""
    has_timers: bool
    """It has set a timer for the next seconds."""
    has_loops: bool
    """It runs something again and again, such as a clock or an animation."""
    keeps_growing: bool
    height: int
    content_height: int
    can_scroll: bool
    scrolls_sideways: bool


class Tab:
    """One tab, which shows one widget at a time."""

    def __init__(self, page: Page, session: CDPSession) -> None:
        self.page = page
        self.on_report: Callable[[str, str], None] | None = None
        """Called with the kind and the text of each report from `host.html` and `watch.js`."""
        self._closed = asyncio.Event()
        self._session = session
        self._width = self._height = 0
        self._stuck: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        page.on("crash", lambda _: self.give_up("The page crashed"))
        page.on("close", lambda _: self.give_up(""))
        page.on("close", lambda _: self._closed.set())

    @classmethod
    async def open(cls, page: Page) -> "Tab":
        """Prepare a new page for widgets."""
        tab = cls(page, await page.context.new_cdp_session(page))
        await asyncio.gather(
            tab._session.send("Performance.enable"),
            page.expose_function("__probeReport", tab._report),
            page.add_init_script(_WATCH),
        )
        return tab

    @property
    def is_stuck(self) -> bool:
        """Whether it is of no more use."""
        return self._stuck.done()

    @property
    def frame_url(self) -> str:
        """The URL of the document in the widget's frame."""
        return self._frame.url if self._frame else ""

    def give_up(self, how: str) -> None:
        """End the current step and all later ones with a `StuckError`."""
        if not self._stuck.done():
            self._stuck.set_result(how)

    @asynccontextmanager
    async def hosting(self, html: bytes, csp: str, host: Host) -> AsyncIterator[str]:
        """Load the host's page, and yield the URL at which the view can be mounted."""
        self._width = host.width
        looks = asyncio.gather(
            self._set_viewport(_VIEWPORT_HEIGHT), self.page.emulate_media(color_scheme=host.theme)
        )
        await self._in_time(looks)
        async with _serving(html, csp) as view, _serving(_HOST_PAGE, f"frame-src {origin_of(view)}") as page:
            await self._in_time(self.page.goto(page, wait_until="domcontentloaded", timeout=0))
            yield view

    @asynccontextmanager
    async def routing(self, answer: Callable[[Route, Request], Awaitable[None]]) -> AsyncIterator[None]:
        """Give `answer` each of the page's requests."""

        async def handle(route: Route) -> None:
            await answer(route, route.request)

        await self._in_time(self.page.route("**/*", handle))
        yield
        with suppress(StuckError):
            # The page goes first, or it could send a request between this run's guard and the next one's.
            await self.tell_host("unmount")
            await self._in_time(self.page.unroute("**/*"))

    async def clear_cache(self) -> None:
        """Forget every file that was loaded."""
        await self._in_time(self._session.send("Network.clearBrowserCache"))

    async def tell_host(self, action: str, *arguments: object) -> None:
        """Call a function of `host.html`."""
        await self._in_time(self.page.evaluate(f"(args) => host.{action}(...args)", list(arguments)))

    async def status(self) -> Status | None:
        """Wait for two frames, and say what is pending. None while the frame is between two documents."""
        return await self._ask_widget("status", Status)

    async def screen(self, status: Status, **options: object) -> Screen | None:
        """Take the frame's screenshot, and read its text. `options` are those of `read` in `look.js`."""
        if status.height > self._height:  # what is out of view is not drawn
            await self._in_time(self._set_viewport(status.height))
            await self.status()
        clip = {"x": 0, "y": 0, "width": self._width, "height": max(status.height, 1), "scale": 1}
        # The text first: what appears in between is then missed, and not taken for invisible.
        survey = await self._ask_widget("survey", Survey)
        capture = self._session.send("Page.captureScreenshot", {"clip": clip, "optimizeForSpeed": True})
        shot = await self._in_time(capture)
        if not (survey and shot):
            return None
        png = base64.b64decode(shot["data"])
        image = decode_screenshot(png)
        options["invisible"] = [is_invisible(image, box) for box in survey.boxes]
        reading = await self._ask_widget("read", Reading, json.dumps(options))
        return Screen(png, image, survey, reading, status.has_loops) if reading else None

    async def show_fetched(self, body: bytes) -> None:
        """Let `look.js` know the values in a reply to one of the widget's own fetches."""
        await self._ask_widget("hearFetched", bool, body[:_LONGEST_BODY].decode(errors="replace"))

    async def missing_fields(self) -> list[MissingField]:
        """Return what `fields.js` has recorded."""
        return await self._ask_widget("missingFields", list[MissingField]) or []

    async def click(self, text: str) -> bool:
        """Click the control with this visible text or label, as a person would. Tell whether that worked."""
        return bool(self._frame and await self._in_time(self._click(self._frame, text)))

    @asynccontextmanager
    async def catching_exceptions(self) -> AsyncIterator[list[str]]:
        """Yield a list that fills with every error thrown in the page, caught or not, with its stack."""
        thrown: list[str] = []

        async def on_pause(event: Any) -> None:
            thrown.append(str(event.get("data", {}).get("description", "")))
            with suppress(Error):
                await self._session.send("Debugger.resume")

        self._session.on("Debugger.paused", on_pause)
        try:
            await self._in_time(self._session.send("Debugger.enable"))
            await self._in_time(self._session.send("Debugger.setPauseOnExceptions", {"state": "all"}))
            yield thrown
            await self._in_time(self._session.send("Debugger.disable"))
        finally:
            self._session.remove_listener("Debugger.paused", on_pause)

    async def leave_to_person(self) -> None:
        """Make room in the window for DevTools, and wait until the person closes it."""
        with suppress(Error):
            window = await self._session.send("Browser.getWindowForTarget")
            bounds = {"width": self._width + _DEVTOOLS_WIDTH}
            await self._session.send(
                "Browser.setWindowBounds", {"windowId": window["windowId"], "bounds": bounds}
            )
        await self._closed.wait()

    async def _click(self, frame: Frame, text: str) -> bool:
        for exact in (True, False):
            option = frame.get_by_role("option", name=text, exact=exact, include_hidden=True)
            if menu := await _first_in_reach(frame.locator("select").filter(has=option)):
                label = await menu.locator(option).first.evaluate("(option) => option.label")
                await menu.select_option(label=label, timeout=_CLICK_MILLISECONDS)
                return True
            button = frame.get_by_role("button", name=text, exact=exact)
            for locator in (
                button,
                frame.get_by_text(text, exact=exact),
                frame.get_by_label(text, exact=exact),
            ):
                if target := await _first_in_reach(locator):
                    await target.click(timeout=_CLICK_MILLISECONDS)
                    # A hover effect or a focus ring would pass for something drawn.
                    await self.page.mouse.move(-1, -1)
                    await frame.evaluate(
                        "document.activeElement?.matches('button') && document.activeElement.blur()"
                    )
                    return True
        return False

    @property
    def _frame(self) -> Frame | None:
        return next(iter(self.page.main_frame.child_frames), None)

    async def _set_viewport(self, height: int) -> None:
        """In our own session, since a screenshot that it takes would undo Playwright's viewport."""
        self._height = height
        metrics = {"width": self._width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        await self._session.send("Emulation.setDeviceMetricsOverride", metrics)

    def _report(self, kind: str, text: str) -> None:
        if self.on_report:
            self.on_report(kind, text)

    async def _ask_widget(self, function: str, answer_type: type[_T], argument: str = "") -> _T | None:
        call = f"(argument) => window.__probe?.{function}(argument)"
        text = self._frame and await self._in_time(self._frame.evaluate(call, argument))
        # The widget's own code may have replaced anything that `watch.js` relies on.
        with suppress(msgspec.DecodeError, TypeError):
            return msgspec.json.decode(text or "", type=answer_type)
        return None

    async def _in_time(self, step: Awaitable[_T]) -> _T | None:
        """The step's value, or None if the page changed under it."""
        task = asyncio.ensure_future(step)
        watchdog = asyncio.create_task(self._watch_for_freeze())
        try:
            either: list[asyncio.Future[Any]] = [task, self._stuck]
            await asyncio.wait(either, timeout=STEP_SECONDS, return_when=asyncio.FIRST_COMPLETED)
            if not task.done():
                self.give_up("")
                raise StuckError(self._stuck.result())
            with suppress(Error):
                return task.result()
            if self.is_stuck:
                raise StuckError(self._stuck.result())
            return None
        finally:
            task.cancel()
            watchdog.cancel()

    async def _watch_for_freeze(self) -> None:
        await asyncio.sleep(1)
        with suppress(Error):
            start = await self._processor_seconds()
            while await self._processor_seconds() - start < FROZEN_SECONDS - 1:  # noqa: ASYNC110
                await asyncio.sleep(0.25)
            self.give_up(f"Its script ran for {FROZEN_SECONDS:g} s without letting the page respond")

    async def _processor_seconds(self) -> float:
        """Chromium answers this one even while a script is running."""
        reply: Any = await self._session.send("Performance.getMetrics")
        return float(next(each["value"] for each in reply["metrics"] if each["name"] == "ThreadTime"))


async def _first_in_reach(locator: Locator) -> Locator | None:
    """Playwright would scroll where no person can."""
    visible = locator.filter(visible=True)
    place = await visible.evaluate_all("(all) => all.findIndex((each) => window.__probe.isInReach(each))")
    return visible.nth(place) if place >= 0 else None


@asynccontextmanager
async def _serving(html: bytes, csp: str) -> AsyncIterator[str]:
    """Serve one page on a loopback origin of its own, at a URL that other programs cannot guess."""
    path = f"/{secrets.token_hex(16)}"
    headers = f"Content-Type: text/html; charset=utf-8\r\nContent-Security-Policy: {csp}\r\nConnection: close"
    open_connections: set[asyncio.StreamWriter] = set()

    async def respond(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        open_connections.add(writer)
        with suppress(OSError, EOFError, asyncio.LimitOverrunError):
            found = (await reader.readuntil(b"\r\n\r\n")).startswith(f"GET {path} ".encode())
            status, body = ("200 OK", html) if found else ("404 Not Found", b"")
            writer.write(
                f"HTTP/1.1 {status}\r\n{headers}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body
            )
            await writer.drain()
        writer.close()
        open_connections.discard(writer)

    server = await asyncio.start_server(respond, "127.0.0.1", 0)
    try:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}{path}"
    finally:
        server.close()
        for writer in open_connections:  # browsers open some in advance
            writer.close()
