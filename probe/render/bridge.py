"""The host's half of the MCP Apps protocol. It is strict: lenient hosts are why handshake bugs survive."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from mcp.types import INTERNAL_ERROR, INVALID_PARAMS, METHOD_NOT_FOUND

from ...core.findings import Finding
from ..links import section
from ..page.handshake import INITIALIZE, INITIALIZED, describe_params
from ..results import characters
from ..server.connection import Connection, Json
from ..server.failures import RequestFailedError
from .frame import MAX_HEIGHT, WIDTH
from .observed import Observed

_WELCOME = {
    "protocolVersion": "2026-01-26",
    "hostInfo": {"name": "renderjournal", "version": "1"},
    "hostCapabilities": {"openLinks": {}, "serverTools": {}, "serverResources": {}, "logging": {}},
    "hostContext": {
        "theme": "light",
        "locale": "en-US",
        "timeZone": "UTC",
        "platform": "desktop",
        "displayMode": "inline",
        "availableDisplayModes": ["inline"],
        "containerDimensions": {"width": WIDTH, "maxHeight": MAX_HEIGHT},
        "deviceCapabilities": {"touch": False, "hover": True},
        "safeAreaInsets": {"top": 0, "right": 0, "bottom": 0, "left": 0},
        "styles": {"variables": {}},
    },
}
# Acknowledged, and nothing is done.
_ANSWERS: dict[str, Json] = {
    "ping": {},
    "ui/open-link": {},
    "ui/message": {},
    "ui/update-model-context": {},
    "ui/download-file": {},
    "ui/request-display-mode": {"mode": "inline"},
    "resources/templates/list": {"resourceTemplates": []},
    "prompts/list": {"prompts": []},
}


@dataclass
class Call:
    arguments: Json
    result: Json


class RefusedError(Exception):
    def __init__(self, code: int, message: str) -> None:
        self.code, self.message = code, message


@dataclass
class Server:
    """The server, as far as a widget may reach it."""

    connection: Connection
    tools: list[Json]
    named_tool: str | None
    lost: Finding | None = None
    """Why it stopped answering the widget."""

    def may_call(self, name: Any) -> bool:
        """Any other tool may have side effects that the user did not ask for."""
        return any(
            name == self.named_tool or section(tool, "annotations").get("readOnlyHint") is True
            for tool in self.tools
            if tool["name"] == name
        )

    async def answer(self, method: str, params: Json) -> Json:
        try:
            match method:
                case "tools/call" if self.may_call(params.get("name")):
                    result = await self.connection.call(params["name"], section(params, "arguments"))
                    self.connection.failures.masks.add_result(result)
                    return result
                case "tools/call":
                    raise RefusedError(
                        INVALID_PARAMS, "The probe calls only read-only tools and the named one"
                    )
                case "tools/list":
                    return {"tools": self.tools}
                case "resources/read":
                    return await self.connection.read(str(params.get("uri")))
                case "resources/list":
                    return {"resources": await self.connection.resources()}
        except RequestFailedError as failure:
            self.lost = self.lost or (failure.finding if failure.fatal else None)
            raise RefusedError(INTERNAL_ERROR, failure.finding.title) from None
        raise RefusedError(METHOD_NOT_FOUND, "Method not found")


@dataclass
class Bridge:
    seen: Observed
    server: Server
    post: Callable[[Json], Awaitable[None]]
    lenient: bool = False
    """Accept any ui/initialize, to learn what the widget does next."""

    async def receive(self, message: Any) -> None:
        seen, size = self.seen, characters(message)
        if not isinstance(message, dict) or message.get("jsonrpc") != "2.0":
            seen.note("widget", "(not JSON-RPC)", size, "ignored")
            return
        method, params = str(message.get("method", "(reply)")), section(message, "params")
        seen.note("widget", method, size)
        if "method" in message and isinstance(message.get("id"), int | float | str):
            await self._reply(message["id"], method, params)
        elif method == INITIALIZE:
            seen.asked, seen.rejection = True, "It has no id, so it is no request and gets no answer."
        elif method == INITIALIZED:
            seen.confirmed = True
        elif method == "ui/notifications/size-changed" and isinstance(params.get("height"), int | float):
            seen.reported_height = params["height"]

    async def deliver(self, call: Call) -> None:
        for name, params in (("tool-input", {"arguments": call.arguments}), ("tool-result", call.result)):
            await self._send(
                f"ui/notifications/{name}", {"method": f"ui/notifications/{name}", "params": params}
            )
        self.seen.got_result = True

    async def _reply(self, request_id: object, method: str, params: Json) -> None:
        try:
            result = await self._answer(method, params)
        except RefusedError as refusal:
            error = {"code": refusal.code, "message": refusal.message}
            await self._send(method, {"id": request_id, "error": error}, f"refused: {refusal.message}")
        else:
            await self._send(method, {"id": request_id, "result": result}, "answered")

    async def _answer(self, method: str, params: Json) -> Json:
        seen = self.seen
        if method == INITIALIZE:
            seen.asked = True
            if (missing := _invalid_params(params)) and not self.lenient:
                seen.rejection = describe_params(missing, has_client_info="clientInfo" in params)
                raise RefusedError(INVALID_PARAMS, f"Invalid params: {', '.join(missing)}")
            seen.accepted = True
            return _WELCOME
        if not seen.confirmed and method != "ping":
            seen.early_requests.append(method)
        if method == "tools/call" and not self.server.may_call(name := params.get("name")):
            seen.refused.append(str(name))
        return _ANSWERS[method] if method in _ANSWERS else await self.server.answer(method, params)

    async def _send(self, method: str, body: Json, remark: str = "") -> None:
        self.seen.note("host", method, characters(body), remark)
        await self.post({"jsonrpc": "2.0", **body})


def _invalid_params(params: Json) -> list[str]:
    valid = {
        "appInfo": all(isinstance(section(params, "appInfo").get(key), str) for key in ("name", "version")),
        "appCapabilities": isinstance(params.get("appCapabilities"), dict),
        "protocolVersion": isinstance(params.get("protocolVersion"), str),
    }
    return [key for key, is_valid in valid.items() if not is_valid]
