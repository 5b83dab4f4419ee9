"""The host's half of the MCP Apps protocol. It is strict: lenient hosts are why handshake bugs survive."""

import asyncio
import difflib
import math
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Literal

from mcp.types import INTERNAL_ERROR, INVALID_PARAMS, METHOD_NOT_FOUND

from ...core.sharing import shared_method
from ...diagnosis.facts import WireFault
from ...diagnosis.trace import (
    INITIALIZE,
    INITIALIZED,
    SIZE_CHANGED,
    FailedRequest,
    RequestOutcome,
    WidgetTrace,
    invalid_params,
)
from ...parsers.replies import CALL, Json, characters, is_visible_to, result_text, section
from ..calls import ToolCall, ViewRun
from ..request import ProbeRequest
from ..server.connection import Connection
from ..server.failures import RequestFailedError
from .rendering import FULLSCREEN_HEIGHT, TraceMessage
from .rerun import Conditions
from .welcome import dimensions, opening_notifications, welcome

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
        conditions: Conditions,
        post: Callable[[list[Json]], Awaitable[None]],
    ) -> None:
        self.messages: list[TraceMessage] = []
        self.results = 0
        """How many tool results the widget got."""
        self.has_refused = False
        self.answered = 0
        self._trace, self._server, self._post, self._conditions = trace, server, post, conditions
        self._run, self._call, self._host = run, run.call, conditions.host
        self._replayed: Counter[tuple[str, str]] = Counter()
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

    def call_messages(self, call: ToolCall) -> list[Json]:
        """Return the tool's input and its result, after whatever the host sends before them."""
        return [
            *opening_notifications(self._host, call.arguments),
            {"method": "ui/notifications/tool-input", "params": {"arguments": call.arguments}},
            {"method": "ui/notifications/tool-result", "params": self._handed_over(call.result)},
        ]

    async def deliver(self, call: ToolCall) -> None:
        """Send those, unless the host's page has."""
        messages = self.call_messages(call)
        for message in messages:
            self._note("host", message["method"], message)
        self._trace.got_result = True
        self.results += 1
        if self._conditions.delivery != "at-once" or not self._trace.handshake.finished:
            await self._post(messages)

    async def _reply(self, request_id: object, method: str, params: Json) -> None:
        target = f"{method} {params.get('name' if method == CALL else 'uri', '')}"
        replies, arguments = self._conditions.first.of_server, params.get("arguments")
        if not self._conditions.is_rerun or method.startswith("ui/") or method in _ANSWERS:
            body = await self._body_of_reply(method, params)
            if not self._conditions.is_rerun:
                replies.add(target, arguments, body)
        elif self._conditions.delivery == "never":  # its own calls would hide what the tool's call adds
            return
        elif earlier := replies.take(target, arguments, self._replayed):
            body = earlier
        else:
            self._trace.asked_anew = True
            return
        remark = "isError" if section(body, "result").get("isError") else "answered"
        if "error" in body:
            self.has_refused, remark = True, f"error {body['error']['code']}"
        self.results += method == CALL and remark == "answered"
        self._note("host", _safe(method), {"id": request_id, **body}, remark)
        self.answered += 1
        await self._post([{"id": request_id, **body}])

    async def _body_of_reply(self, method: str, params: Json) -> Json:
        try:
            return {"result": await self._answer(method, params)}
        except _RefusalError as refusal:
            return {"error": {"code": refusal.code, "message": refusal.message}}

    async def _answer(self, method: str, params: Json) -> Json:
        if method == INITIALIZE:
            return self._initialize(params)
        if method == "ui/request-display-mode":
            return {"mode": await self._display(str(params.get("mode")))}
        if method in _ANSWERS:
            return _ANSWERS[method]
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
        if self._call and name in self._call.check.allow_tools:  # some servers list no app-only tool
            tools.setdefault(name, {"name": name})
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
        return {"content": [], **result}  # as the official clients fill it in

    def _note(self, sender: Literal["widget", "host"], method: str, body: Any, remark: str = "") -> None:
        if len(self.messages) < _MESSAGES_KEPT:
            elapsed = round((time.monotonic() - self._start) * 1000)
            self.messages.append(TraceMessage(elapsed, sender, method, characters(body), remark))


def _safe(method: str) -> str:
    return shared_method(method) or "(another method)"
