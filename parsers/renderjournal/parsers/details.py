"""The fields of the two signals that a signature's pattern alone cannot read."""

import re
from typing import Any

import msgspec

from renderjournal.parsers.events import Event

_decode_object = msgspec.json.Decoder(dict[str, Any]).decode
_WHOLE_PAIR = re.compile(r"""(\w{1,40})"?: ?("(?:[^"\\]|\\.){0,400}"|'[^']{0,400}'|true|false)""")
_CONNECTOR = re.compile(r"""for connector \\?"(https?://[^"\n]*?)\\?"|\.update\(\\?'([^'\n]*?)\\?'\)""")


def add_gate_details(event: Event, text: str) -> None:
    body = text.partition("tool_approval_gate")[2].partition("\n")[0]
    try:
        event.fields = _decode_object(body)
    except (msgspec.MsgspecError, RecursionError):
        # Cut short, or printed by DevTools as an object: keep the pairs that are whole.
        for key, value in _WHOLE_PAIR.findall(body[:2000]):
            event.fields.setdefault(key, _value(value))
    name = event.fields.get("toolName")
    if isinstance(name, str):
        server, _, event.tool = name.rpartition(":")
        event.server = server or None


def _value(literal: str) -> Any:
    try:
        return msgspec.json.decode(literal)
    except msgspec.DecodeError:
        return literal[1:-1]


def add_connector_url(event: Event, text: str) -> None:
    """The URL exactly as Claude quotes it: in the message, or in the one-liner that it suggests."""
    if match := _CONNECTOR.search(text[:20_000]):
        event.fields.setdefault("url", match[1] or match[2])
