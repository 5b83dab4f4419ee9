"""Write what the browser reports about a widget into its trace: loads, exceptions and the console."""

import asyncio
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Final

from msgspec.structs import replace
from playwright.async_api import ConsoleMessage, Error, Page, Request, Response

from ...core.events import TEXT_KEPT
from ...diagnosis.hosts.csp import LoadKind, is_loopback, origin_of
from ...diagnosis.trace import FailedLoad, LoadFailure, ScriptError, WidgetTrace
from .rerun import SAFE_METHODS, Conditions, body_of

_KEPT = 200
_CONSOLE_KEPT = 2000
_STACK_KEPT = 5000
_BODIES_KEPT = 20
_FRAME = re.compile(r"\n    at .*https?://")
_KINDS: Final[dict[str, LoadKind]] = {
    "script": "script",
    "stylesheet": "style",
    "fetch": "connect",
    "xhr": "connect",
    "eventsource": "connect",
    "document": "frame",
    "image": "image",
    "media": "media",
    "font": "font",
}
_TEXT = re.compile(r"$|text/(?!event-stream)|.*(?:json|xml)")
_WAITED_FOR = ("script", "stylesheet", "fetch", "xhr", "image")
# The policy's blocks are reported as violations, and an aborted load was not wanted.
_NO_FAILURE = re.compile(r"(?i)csp|ABORTED")
_NO_NETWORK = re.compile(
    r"INTERNET_DISCONNECTED|NAME_NOT_RESOLVED|NAME_RES|_UNREACHABLE|PROXY|TUNNEL|TIMED_OUT"
)
_CORS_MESSAGE = re.compile(
    r"Access to [\w ]+ at '([^']+)'(?: \(redirected from '([^']+)'\))?.* by CORS policy"
)


class Listener:
    """Listens to a page for as long as one widget runs in it."""

    def __init__(self, trace: WidgetTrace, conditions: Conditions, has_refused: Callable[[], bool]) -> None:
        self.console: list[str] = []
        self.loading: set[Request] = set()
        self.fetched_data = False
        self.bodies: list[asyncio.Task[bytes]] = []
        """Of the replies to its fetches."""
        self.syntax_errors: list[str] = []
        """The place of each, as a stack would give it."""
        self.scripts: dict[str, Response] = {}
        self._trace, self._conditions, self._has_refused = trace, conditions, has_refused
        # What a site that the widget embeds loads or throws is that site's affair.
        self._embedded: set[Request] = set()
        self._cors_blocked: set[str] = set()
        self._is_online = False

    @contextmanager
    def listening(self, page: Page) -> Iterator[None]:
        """Record the page's events."""
        handlers: dict[Any, Any] = {
            "console": self._on_console,
            "pageerror": self._on_exception,
            "request": self._on_request,
            "websocket": lambda socket: self._note_origin(socket.url),
            "response": self._on_response,
            "requestfinished": self._on_done,
            "requestfailed": self._on_done,
        }
        for event, handler in handlers.items():
            page.on(event, handler)
        try:
            yield
        finally:
            for event, handler in handlers.items():
                page.remove_listener(event, handler)
            for body in self.bodies:
                body.cancel()

    def explain_failed_loads(self) -> None:
        """Tell the network's failures apart, which takes all of the run's evidence."""
        loads = self._trace.failed_loads
        loads[:] = [replace(each, failure=self._failure(each)) for each in loads]

    def place_syntax_errors(self) -> None:
        """Give each syntax error that has no stack its place. Both came in the same order."""
        errors = self._trace.exceptions
        numbers = [number for number, each in enumerate(errors) if each.text.startswith("SyntaxError")]
        for number, place in zip(numbers, self.syntax_errors, strict=False):
            if not _FRAME.search(errors[number].stack):
                errors[number] = replace(errors[number], stack=f"\n    at {place}", line=self._line_in(place))

    def add_caught(self, stacks: list[str]) -> None:
        """Record errors that were thrown and caught in the view's own code, each given as its stack."""
        for stack in dict.fromkeys(stacks):
            # Libraries find out whether `eval` is allowed by trying it.
            if _FRAME.search(stack) and not stack.startswith("EvalError") and not self._is_embedded(stack):
                text = stack.partition("\n    at ")[0][:TEXT_KEPT]
                self._add_error(self._trace.caught, self._without_page_url(text), stack)

    def _failure(self, load: FailedLoad) -> LoadFailure:
        if load.url in self._cors_blocked:
            return "cors"
        if _NO_NETWORK.search(load.reason) and not (self._is_online or is_loopback(load.url)):
            return "offline"
        return load.failure

    def _on_console(self, message: ConsoleMessage) -> None:
        if len(self.console) >= _CONSOLE_KEPT:
            return
        text, place = self._without_page_url(message.text[:TEXT_KEPT]), message.location
        self.console.append(f"{message.type}: {text}")
        if not message.args:  # the browser's own line, and not a script's
            if match := _CORS_MESSAGE.match(message.text):
                self._cors_blocked.update(filter(None, match.groups()))
        elif message.type == "error" and not self._is_embedded(place["url"]):
            # An error that is logged brings its own stack, which says more than the place of the logging.
            caller = f"\n    at {place['url']}:{place['lineNumber'] + 1}:{place['columnNumber'] + 1}"
            self._add_error(self._trace.console_errors, text.partition("\n    at ")[0], message.text + caller)

    def _on_exception(self, error: Error) -> None:
        stack = error.stack or ""
        if not self._is_embedded(stack):
            text = f"{error.name}: {error.message}" if error.name else error.message
            text = self._without_page_url(text[:TEXT_KEPT])
            self._add_error(self._trace.exceptions, text, stack)

    def _line_in(self, stack: str) -> int:
        place = re.search(re.escape(self._trace.origin) + r"/\w+:(\d+)", stack)
        return int(place[1]) if place else 0

    def _add_error(self, errors: list[ScriptError], text: str, stack: str) -> None:
        if len(errors) < _KEPT:
            is_late, line = bool(self._trace.got_result), self._line_in(stack)
            errors.append(ScriptError(text, line, is_late, self._has_refused(), stack[-_STACK_KEPT:]))

    def _without_page_url(self, text: str) -> str:
        """The port and the path differ from run to run, and mean nothing to the widget's author."""
        origin = re.escape(self._trace.origin)
        return re.sub(rf"{origin}(?=/)", "", re.sub(origin + r"/[0-9a-f]{32}", "view", text))

    def _is_embedded(self, place: str) -> bool:
        return any(each.url in place for each in self._embedded)

    def _on_request(self, request: Request) -> None:
        holder = request.frame.parent_frame
        if holder and holder.parent_frame:
            self._embedded.add(request)
            if request.is_navigation_request():
                self.loading.add(request)
        elif request.resource_type in _WAITED_FOR and request.url.startswith("http"):
            self.loading.add(request)
        if request not in self._embedded:
            self._note_origin(request.url)

    def _note_origin(self, url: str) -> None:
        origin, known = origin_of(url), self._trace.local_origins
        if is_loopback(url) and origin != self._trace.origin and origin not in known and len(known) < _KEPT:
            known.append(origin)

    def _on_response(self, response: Response) -> None:
        if response.url.startswith("http") and not is_loopback(response.url):
            self._is_online = True
        self._keep_body(response)
        if response.status >= 400:
            self._add_failure(response.request, "status", f"HTTP {response.status}")
        elif _KINDS.get(response.request.resource_type) == "connect":
            self.fetched_data = True
        elif response.request.resource_type == "script":
            self.scripts[response.url] = response

    def _keep_body(self, response: Response) -> None:
        request, kind = response.request, response.headers.get("content-type", "")
        is_to_replay = request.method not in SAFE_METHODS and not self._conditions.is_rerun
        is_data = _KINDS.get(request.resource_type) == "connect" and response.ok and _TEXT.match(kind)
        if is_to_replay or (is_data and len(self.bodies) < _BODIES_KEPT):
            body = asyncio.create_task(_body_of(response))
            self.bodies.append(body)
            if is_to_replay:
                self._conditions.first.of_apis.add(
                    f"{request.method} {request.url}", body_of(request), (response, body)
                )

    def _on_done(self, request: Request) -> None:
        if request.failure and not _NO_FAILURE.search(request.failure):
            self._add_failure(request, "network", request.failure)
        self.loading.discard(request)

    def _add_failure(self, request: Request, failure: LoadFailure, reason: str) -> None:
        is_theirs = request in self._embedded and not request.is_navigation_request()
        if len(self._trace.failed_loads) < _KEPT and not is_theirs:
            kind = _KINDS.get(request.resource_type, "resource")
            self._trace.failed_loads.append(FailedLoad(kind, request.url, failure, reason))


async def _body_of(response: Response) -> bytes:
    with suppress(Error):
        return await response.body()
    return b""
