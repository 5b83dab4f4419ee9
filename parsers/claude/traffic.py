"""Read one JSON-RPC message, in any of the three forms that Claude's builds have logged."""

import re
from typing import Any

import msgspec
from msgspec import Struct

from ...core.events import RESOURCE_READ, TOOL_CALL

FROM_CLIENT = b"Message from client: "
FROM_SERVER = b"Message from server: "
TRACKED_METHODS = {"tools/call": TOOL_CALL, "resources/read": RESOURCE_READ}
ERROR_OPENINGS = ('"error":{', "error(code=")
"""One of these is in every reply that is an error."""
_METHOD_NOT_FOUND = -32601
NOISE_OPENINGS = (f'"error":{{"code":{_METHOD_NOT_FOUND}', f"error(code={_METHOD_NOT_FOUND}")
"""Claude asks every server for things that few have, and some builds do so every 5 s."""


class _Params(Struct, gc=False):
    name: str | None = None
    uri: str | None = None


class _Result(Struct, rename="camel", gc=False):
    is_error: bool | None = None


class Message(Struct, gc=False):
    """The few parts of a message that diagnosis needs. Decoding skips the rest without building it."""

    method: str | None = None
    id: int | str | None = None
    params: _Params | None = None
    result: _Result | None = None
    error: dict[str, Any] | None = None

    @property
    def is_unexpected_error(self) -> bool:
        """Whether it is an error reply, other than that the server lacks the method."""
        return self.error is not None and self.error.get("code") != _METHOD_NOT_FOUND

    def failure(self) -> dict[str, Any] | None:
        """Return the fields of a reply that is an error, or None."""
        if self.error is not None:
            said = self.error.get("message")
            return {"code": self.error.get("code"), **({"error": str(said)[:300]} if said else {})}
        return {"isError": True} if self.result and self.result.is_error else None


_decode = msgspec.json.Decoder(Message).decode
_SUMMARY = re.compile(rb'(?:method="([^"]*)" ?)?(?:id="?([^\s"]+)"? ?)?(error(?:\(code=(-?\d{1,12}))?)?')
_USUAL_METADATA = b" { metadata: undefined }\n"
_CUT = 400
_ID = r'"id": ?"?([^",}]{1,80})"?'
_OPENING = r'^\{(?:(?:"jsonrpc": ?"2\.0"|"id": ?[^,]{1,80}|"method": ?"[^"]*"), ?)*'


def payload_of(body: bytes) -> bytes:
    """Return a message without the `{ metadata: ... }` that Node appends in per-server logs."""
    if body.endswith(_USUAL_METADATA):
        return body[: -len(_USUAL_METADATA)]
    body = body.rstrip()
    cut = body.rfind(b" { metadata:", -200)
    # Inside a JSON string those words would be followed by its closing quote.
    return body[:cut] if cut > 0 and b'"' not in body[cut:] else body.removesuffix(b" {")


def parse(payload: bytes) -> Message:
    """Read a payload that is whole JSON, JSON cut in the middle, or only a summary."""
    if not payload.startswith(b"{"):
        return _from_summary(payload)
    try:
        return _decode(payload)
    except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError):
        return _from_ends(payload[:_CUT].decode(errors="replace"), payload[-_CUT:].decode(errors="replace"))


def _from_summary(payload: bytes) -> Message:
    """`method="tools/call" id=2 params`, `id=2 result(2 blocks)` or `id=9 error(code=-32603)`."""
    match = _SUMMARY.match(payload)
    method, request_id, failed, code = match.groups() if match else (None,) * 4
    return Message(
        method=method.decode(errors="replace") if method else None,
        id=request_id.decode(errors="replace") if request_id else None,
        error={"code": int(code) if code else None} if failed else None,
    )


def _from_ends(head: str, tail: str) -> Message:
    """JSON that was cut in the middle. Only keys at its very ends are surely the message's own."""

    def first(pattern: str, text: str) -> str | None:
        match = re.search(pattern, text)
        return match[1] if match else None

    closing = r'(?:, ?"jsonrpc": ?"2\.0")?\}$'
    message = Message(
        method=first(_OPENING + r'"method": ?"([^"]*)"', head),
        id=first(_OPENING + _ID, head) or first(_ID + closing, tail),
        params=_Params(
            name=first(r'"params": ?\{"name": ?"([^"]*)"', head),
            uri=first(r'"params": ?\{"uri": ?"([^"]*)"', head),
        ),
        result=_Result(
            is_error=bool(
                first(_OPENING + r'"result": ?\{("isError": ?true)', head)
                or first(r'("isError": ?true)\}(?:,[^{}]*)?\}$', tail)
            )
        ),
    )
    if first(_OPENING + r'("error"): ?\{', head):
        code = first(r'"code": ?(-?\d{1,12})', head)
        message.error = {"code": int(code) if code else None, "message": first(r'"message": ?"([^"]*)', head)}
    return message
