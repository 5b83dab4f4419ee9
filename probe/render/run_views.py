"""Run several views side by side, each in a page of its own."""

import anyio
from playwright.async_api import Error

from ...core.errors import RenderJournalError, reason
from ...core.text import one_line
from ..report import ReportBuilder
from ..views import View
from .bridge import Call, Server
from .browser import Launch
from .observed import Observed
from .run_widget import WidgetRun

_AT_ONCE = 3


async def run_views(
    browser: Launch, builder: ReportBuilder, views: list[View], server: Server, call: Call | None
) -> list[Observed]:
    """The first view is the one in the screenshot."""
    sandbox, path = builder.host.sandbox or "", builder.request.screenshot
    slots = anyio.Semaphore(_AT_ONCE)
    visits: dict[str, WidgetRun] = {}

    async def visit(view: View, *, lenient: bool) -> WidgetRun:
        try:
            page = await browser.page()
            each = WidgetRun(page, view, server, lenient=lenient)
            wanted = bool(path) and view is views[0] and not lenient
            await each.run(sandbox, None if lenient else call, photograph=wanted)
            if len(views) > 1:
                await page.context.close()
        except Error as error:
            raise RenderJournalError(f"The browser failed: {one_line(error.message)}") from None
        return each

    async def judge(view: View) -> None:
        async with slots:
            visits[view.uri] = await visit(view, lenient=False)
            seen = visits[view.uri].seen
            if seen.rejection and not (seen.accepted or seen.confirmed or seen.frozen):
                # A widget is right to stop after a rejection, so that alone shows no second fault.
                if any(each.cause == "handshake-incomplete" for each in view.handshake.findings):
                    seen.confirms_if_accepted = False
                elif (again := (await visit(view, lenient=True)).seen).accepted:
                    seen.confirms_if_accepted = again.confirmed or bool(again.thrown)

    async with anyio.create_task_group() as tasks:
        for view in views:
            tasks.start_soon(judge, view)
    first = visits[views[0].uri]
    if path and first.picture:
        try:
            await anyio.Path(path).write_bytes(first.picture)
        except OSError as error:
            raise RenderJournalError(f"Cannot write the screenshot to {path}: {reason(error)}") from None
        first.seen.screenshot = path
    return [visits[view.uri].seen for view in views]
