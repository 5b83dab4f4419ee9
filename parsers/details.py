"""Fill an event in from its signature, and read the fields that a pattern alone cannot."""

import re
from functools import lru_cache
from typing import Any

import msgspec

from renderjournal.parsers.events import DOMAIN_FAILURE, GATE, TEXT_KEPT, Event
from renderjournal.parsers.signatures import Signature

_decode_object = msgspec.json.Decoder(dict[str, Any]).decode
_WHOLE_PAIR = re.compile(r"""(\w{1,40})"?: ?("(?:[^"\\]|\\.){0,400}"|'[^']{0,400}'|true|false)""")
_CONNECTOR = re.compile(r"""for connector \\?"(https?://[^"\n]*?)\\?"|\.update\(\\?'([^'\n]*?)\\?'\)""")


def fill_from_signature(event: Event, signature: Signature, fields: dict[str, str], text: str) -> None:
    event.kind, event.signature = signature.kind, signature.id
    event.cause, event.severity = signature.cause, signature.severity
    event.text = text[:TEXT_KEPT]
    if event.kind == GATE:
        event.fields = _gate_fields(text)
        if isinstance(name := event.fields.get("toolName"), str):
            event.server, event.tool = _server_and_tool(name)
        return
    event.server = fields.pop("server", event.server)
    event.tool, event.request_id = fields.pop("tool", None), fields.pop("request_id", None)
    # The URL exactly as Claude quotes it: in the message, or in the one-liner that it suggests.
    if event.kind == DOMAIN_FAILURE and (connector := _CONNECTOR.search(text, 0, 20_000)):
        fields.setdefault("url", connector[1] or connector[2])
    if fields or event.fields:
        event.fields = fields


@lru_cache(maxsize=1024)
def _server_and_tool(name: str) -> tuple[str | None, str]:
    server, _, tool = name.rpartition(":")
    return server or None, tool


def _gate_fields(text: str) -> dict[str, Any]:
    body = text.partition("tool_approval_gate")[2].partition("\n")[0]
    try:
        return _decode_object(body)
    except (msgspec.MsgspecError, RecursionError):
        # Cut short, or printed by DevTools as an object: keep the pairs that are whole.
        return {key: _value(value) for key, value in reversed(_WHOLE_PAIR.findall(body[:2000]))}


def _value(literal: str) -> Any:
    try:
        return msgspec.json.decode(literal)
    except msgspec.DecodeError:
        return literal[1:-1]
