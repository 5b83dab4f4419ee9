"""The host's half of the MCP Apps protocol. It is strict: lenient hosts are why handshake bugs survive."""

import asyncio
import difflib
import math
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Literal

from mcp.types import INTERNAL_ERROR, INVALID_PARAMS, METHOD_NOT_FOUND

from ...core.sharing import shared_method
from ...diagnosis.facts import WireFault
from ...diagnosis.hosts.profiles import Host
from ...diagnosis.trace import (
    INITIALIZE,
    INITIALIZED,
    SIZE_CHANGED,
    FailedRequest,
    RequestOutcome,
    WidgetTrace,
    invalid_params,
)
from ...parsers.replies import Json, characters, is_visible_to, result_text, section
from ..calls import ToolCall, ViewRun
from ..request import ProbeRequest
from ..server.connection import Connection
from ..server.failures import RequestFailedError
from .rendering import FULLSCREEN_HEIGHT, TraceMessage
from .welcome import dimensions, opening_notifications, welcome

Mode = Literal["strict", "idle"]
"""`idle` passes nothing on to the server."""

_MESSAGES_KEPT = 200
# Acknowledged, and nothing is done.
_ANSWERS: dict[str, Json] = {
    "ping": {},
    "ui/open-link": {},
    "ui/message": {},
    "ui/update-model-context": {},
    "ui/download-file": {},
    "resources/templates/list": {"resourceTemplates": []},
    "prompts/list": {"prompts": []},
}


@dataclass
class Server:
    """The server that all widgets of a probe share."""

    request: ProbeRequest
    connection: Connection
    tools: list[Json]
    lost: WireFault | None = None
    """Why it stopped answering."""
    open_questions: int = 0
    """How many calls wait for the person's permission. No time limit runs meanwhile."""

    async def allows(self, tool: Json, call: ToolCall | None) -> bool:
        """Tell whether a widget may call this tool, which may have effects that nobody asked for."""
        name = tool["name"]
        if section(tool, "annotations").get("readOnlyHint") is True:
            return True
        if call and (name == call.check.tool or name in call.check.allow_tools):
            return True
        if not self.request.ask_to_allow:
            return False
        self.open_questions += 1
        try:
            return await self.request.ask_to_allow(name)
        finally:
            self.open_questions -= 1


class _RefusalError(Exception):
    def __init__(self, code: int, message: str) -> None:
        self.code, self.message = code, message


class Bridge:
    """Answers one widget's messages, and writes what it asked into its trace."""

    def __init__(
        self,
        trace: WidgetTrace,
        server: Server,
        run: ViewRun,
        host: Host,
        post: Callable[[list[Json]], Awaitable[None]],
        mode: Mode,
    ) -> None:
        self.messages: list[TraceMessage] = []
        self.results = 0
        """How many tool results the widget got."""
        self.has_refused = False
        self.answered = 0
        self._trace, self._server, self._post, self._mode = trace, server, post, mode
        self._run, self._call, self._host = run, run.call, host
        self._start = time.monotonic()

    def receive(self, message: Any) -> asyncio.Task[None] | None:
        """Take a message from the widget. For a request, return the task that answers it."""
        if not isinstance(message, dict) or message.get("jsonrpc") != "2.0":
            self._note("widget", "(not JSON-RPC)", message, "ignored")
            return None
        if "method" not in message:
            self._note("widget", "(reply)", message)
            return None
        method, params = str(message["method"]), section(message, "params")
        self._note("widget", _safe(method), message)
        handshake, frame = self._trace.handshake, self._trace.frame
        if isinstance(message.get("id"), int | float | str):
            if not handshake.finished and method not in (INITIALIZE, "ping"):
                handshake.early_requests.append(method)
            return asyncio.create_task(self._reply(message["id"], method, params))
        if method == INITIALIZE:
            handshake.started = handshake.lacks_id = True
        elif method == INITIALIZED:
            handshake.finished = True
        elif method == SIZE_CHANGED and isinstance(params.get("height"), int | float):
            frame.reports_size = True
            frame.reported_height = (
                frame.reported_height if frame.is_fullscreen else math.ceil(params["height"])
            )
        return None

    async def deliver(self, call: ToolCall) -> None:
        """Send the tool's input and its result."""
        messages: list[Json] = [
            *opening_notifications(self._host, call.arguments),
            {"method": "ui/notifications/tool-input", "params": {"arguments": call.arguments}},
            {"method": "ui/notifications/tool-result", "params": self._handed_over(call.result)},
        ]
        for message in messages:
            self._note("host", message["method"], message)
        self._trace.got_result = True
        await self._post(messages)

    async def _reply(self, request_id: object, method: str, params: Json) -> None:
        try:
            result = await self._answer(method, params)
        except _RefusalError as refusal:
            self.has_refused = True
            reply = {"id": request_id, "error": {"code": refusal.code, "message": refusal.message}}
            self._note("host", _safe(method), reply, f"error {refusal.code}")
        else:
            if result is None:
                return
            reply = {"id": request_id, "result": result}
            self._note("host", _safe(method), reply, "isError" if result.get("isError") else "answered")
        self.answered += 1
        await self._post([reply])

    async def _answer(self, method: str, params: Json) -> Json | None:
        if method == INITIALIZE:
            return self._initialize(params)
        if method == "ui/request-display-mode":
            return {"mode": await self._display(str(params.get("mode")))}
        if method in _ANSWERS:
            return _ANSWERS[method]
        if self._mode != "strict":
            return None
        connection = self._server.connection
        target = str(params.get("name" if method == "tools/call" else "uri", ""))
        try:
            match method:
                case "tools/call":
                    return await self._call_tool(target, section(params, "arguments"))
                case "tools/list":
                    return {"tools": self._server.tools}
                case "resources/read":
                    return await connection.read(target)
                case "resources/list":
                    return {"resources": await connection.resources()}
        except RequestFailedError as failure:
            said = failure.said or failure.fault.evidence[0].shared or ""
            if failure.fault.is_fatal:
                self._server.lost = self._server.lost or failure.fault
                self._trace.server_lost = True
            else:
                self._trace.failed_requests.append(FailedRequest(method, "failed", target, said))
            raise _RefusalError(failure.code or INTERNAL_ERROR, said) from None
        self._trace.failed_requests.append(FailedRequest(method, "unsupported"))
        raise _RefusalError(METHOD_NOT_FOUND, "Method not found")

    def _initialize(self, params: Json) -> Json:
        handshake = self._trace.handshake
        handshake.started = True
        missing = invalid_params(params)
        handshake.invalid_params, handshake.has_client_info = missing, "clientInfo" in params
        if missing and self._host.handshake == "strict":
            handshake.accepted = bool(handshake.accepted)
            raise _RefusalError(INVALID_PARAMS, f"Invalid params: {', '.join(missing)}")
        handshake.accepted = True
        return welcome(self._host, self._run)

    async def _display(self, wanted: str) -> str:
        """Change to a display mode that the host has, and return the one that holds."""
        frame = self._trace.frame
        if wanted in self._host.welcome.display_modes and frame.is_fullscreen != (wanted == "fullscreen"):
            frame.is_fullscreen = wanted == "fullscreen"
            frame.reported_height = FULLSCREEN_HEIGHT  # until it reports a height inline again
            context = {"displayMode": wanted, "containerDimensions": dimensions(self._host, wanted)}
            await self._post([{"method": "ui/notifications/host-context-changed", "params": context}])
        return "fullscreen" if frame.is_fullscreen else "inline"

    async def _call_tool(self, name: str, arguments: Json) -> Json:
        tools = {tool["name"]: tool for tool in self._server.tools}
        if name not in tools:
            nearest = difflib.get_close_matches(name[:200], tools, n=1, cutoff=0.5)
            raise self._refuse(name, "unlisted", f"Unknown tool: {name}", "".join(nearest))
        if not is_visible_to(tools[name], "app"):
            raise self._refuse(name, "not-for-apps", f"The tool {name} is not visible to apps")
        if not await self._server.allows(tools[name], self._call):
            raise self._refuse(name, "refused", f"The probe does not call {name}, which may write")
        result = await self._server.connection.call(name, arguments)
        if result.get("isError"):
            self._trace.failed_requests.append(
                FailedRequest("tools/call", "failed", name, result_text(result))
            )
            return result
        return self._handed_over(result)

    def _refuse(self, tool: str, outcome: RequestOutcome, message: str, nearest: str = "") -> _RefusalError:
        self._trace.failed_requests.append(FailedRequest("tools/call", outcome, tool, nearest=nearest))
        return _RefusalError(INVALID_PARAMS, message)

    def _handed_over(self, result: Json) -> Json:
        if self._server.request.without_structured_content:
            result = {
                key: value for key, value in result.items() if key not in ("structuredContent", "_meta")
            }
        self.results += 1
        return {"content": [], **result}  # as the official clients fill it in

    def _note(self, sender: Literal["widget", "host"], method: str, body: Any, remark: str = "") -> None:
        if len(self.messages) < _MESSAGES_KEPT:
            elapsed = round((time.monotonic() - self._start) * 1000)
            self.messages.append(TraceMessage(elapsed, sender, method, characters(body), remark))


def _safe(method: str) -> str:
    return shared_method(method) or "(another method)"
