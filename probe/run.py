"""The probe's one entry point."""

import asyncio
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

import anyio
from msgspec.structs import replace

from ..core.errors import RenderJournalError
from .report import CheckResult, Report, ReportBuilder
from .request import ProbeRequest
from .server.process import head_start

if TYPE_CHECKING:
    from .render.browser import StartingBrowser


async def probe(
    request: ProbeRequest,
    on_check: Callable[[CheckResult], None] | None = None,
    browser: "StartingBrowser | None" = None,
) -> Report:
    """Run a probe, in a browser of its own unless one is given.

    Cancelling it ends the server and its own browser first, which takes a few seconds at most.
    """
    request.validate()
    if request.render:
        require_playwright()
    if request.ask_to_allow:
        request = replace(request, ask_to_allow=_asking_once(request.ask_to_allow))
    if request.target.url:
        from .server.login import signed_in

        def tell(uri: str) -> None:
            if on_check:
                on_check(CheckResult("login", "unknown", "the client must have this redirect URI:", uri))

        target = await signed_in(request.target, login=request.login, client_id=request.client_id, tell=tell)
        request = replace(request, target=target)
    builder = ReportBuilder(request, on_check)
    scope = anyio.CancelScope()
    # asyncio's own cancellation breaks through the shields around clean-up, and anyio's does not.
    work = asyncio.create_task(_work(builder, scope, browser))
    try:
        await asyncio.wait([work])
    finally:
        scope.cancel()
        while not work.done():
            with suppress(asyncio.CancelledError):
                await asyncio.wait([work])
        error = None if work.cancelled() else work.exception()
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if error:
        raise error
    return builder.report()


@asynccontextmanager
async def warm_browser(request: ProbeRequest) -> AsyncIterator["StartingBrowser | None"]:
    """Keep a browser for several probes like this one, if it needs one."""
    if not request.render:
        yield None
        return
    require_playwright()
    from .render.browser import starting_browser

    async with starting_browser(request) as browser:
        yield browser


def require_playwright() -> None:
    """Raise an error that says how to install it, unless it is there."""
    if find_spec("playwright"):
        return
    # By its path, since a bare `pip` is another Python's after `uv tool install` or pipx.
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    installer = f"{python} -m pip install" if find_spec("pip") else f"uv pip install --python {python}"
    raise RenderJournalError(
        "--render needs Playwright, from the extra `render`", f"Run: {installer} playwright"
    )


def _asking_once(ask: Callable[[str], Awaitable[bool]]) -> Callable[[str], Awaitable[bool]]:
    """Several widgets run at once, but the person gets one question at a time, and one for each tool."""
    answers: dict[str, bool] = {}
    turn = asyncio.Lock()

    async def ask_once(tool: str) -> bool:
        async with turn:
            if tool not in answers:
                answers[tool] = await ask(tool)
            return answers[tool]

    return ask_once


async def _work(builder: ReportBuilder, scope: anyio.CancelScope, browser: "StartingBrowser | None") -> None:
    with scope:
        async with AsyncExitStack() as stack:
            started = await stack.enter_async_context(head_start(builder.request.target))
            if browser:
                await browser.forget()
            browser = browser or await stack.enter_async_context(warm_browser(builder.request))
            # The SDK takes half a second to import, in which the server and the browser can start.
            await anyio.to_thread.run_sync(import_module, "renderjournal.probe.survey")
            from .survey import survey

            await survey(builder, browser, started)
