"""Tool arguments and results are conversation. Keep their size and shape, and none of their text."""

import json
import re
from collections.abc import Mapping
from typing import Any

from renderjournal.journal.redact import redact
from renderjournal.parsers import traffic
from renderjournal.parsers.events import RESOURCE_RESULT, Event, Evidence

GATE_KEYS = ("toolId", "toolName", "approvalRequired", "hasBufferedInput")

_DIRECTION = re.compile(r"Message from (?:client|server): ")
_TOOL_ID = re.compile(r"toolu_\w+")
_GATE = re.compile(r"tool_approval_gate ?")
_WIDGET_LOG = re.compile(r"(?s)(\[MCP App: [^\]\n]{0,200}\](?:\[\w+\])? )(?!payload withheld)(.+)")
_CONTENT_KEY = re.compile(
    r"""(?<![\w/-])\\?["']?(?:arguments|input|toolInput|result|toolResult|content|structuredContent|text|blob|prompt)"""
    r"""\\?["']?(?:: ?|=)(?=\\?["'\[{])"""
)
_STRING_OR_BRACKET = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[\[\]{}]""", re.DOTALL)
_PLAIN_METHODS = ("initialize", "notifications/cancelled", "resources/read")


def shape(value: Any, depth: int = 0) -> Any:
    """Keys down to `depth`. Deeper ones may be data themselves."""
    if isinstance(value, dict):
        return (
            {key: shape(inner, depth - 1) for key, inner in value.items()}
            if depth
            else f"<{len(value)} keys>"
        )
    if isinstance(value, list):
        return f"<list of {len(value)}>"
    if isinstance(value, str):
        return f"<text of {len(value)}>"
    return value if value is None or isinstance(value, bool) else "<number>"


def gate_fields(fields: Mapping[str, Any]) -> dict[str, Any]:
    """A key that we do not know may hold the tool's input."""
    kept = {}
    for key, value in fields.items():
        if key not in GATE_KEYS or not isinstance(value, str | bool):
            kept[redact(key)] = shape(value)
        else:
            kept[key] = value if isinstance(value, bool) or _TOOL_ID.fullmatch(value) else redact(value)
    return kept


def evidence_text(item: Evidence) -> str:
    """A record's text, with the stderr that came before it."""
    stderr = item.fields.get("stderr") if isinstance(item, Event) else None
    return f"{item.text}\nIts last stderr:\n{stderr}" if stderr else item.text


def shareable_text(item: Evidence) -> str:
    """A record's text with no secret and no conversation in it."""
    text = evidence_text(item)
    event = item if isinstance(item, Event) else None
    if direction := _DIRECTION.search(item.text, 0, 300):
        payload = traffic.payload_of(item.text[direction.end() :].encode(errors="replace"))
        is_view = bool(event and event.kind == RESOURCE_RESULT)
        message = _message(payload, event, keep_error=is_view)
        return redact(item.text[: direction.end()] + message + _without_content(text[len(item.text) :]))
    if (gate := _GATE.search(text, 0, 300)) and (
        fields := event.fields if event else _object(text[gate.end() :])
    ):
        return redact(text[: gate.end()] + _compact(gate_fields(fields)))
    return redact(_without_content(_WIDGET_LOG.sub(lambda log: f"{log[1]}{shape(log[2])}", text)))


def _message(payload: bytes, event: Event | None, *, keep_error: bool) -> str:
    if not payload.startswith(b"{"):  # builds since July 2026 log no content
        return payload.decode(errors="replace")[:200]
    parsed = traffic.parse(payload)
    whole = _object(payload) or {}
    kept: dict[str, Any] = {"method": parsed.method, "id": event.request_id if event else parsed.id}
    if isinstance(params := whole.get("params"), dict) and parsed.method in _PLAIN_METHODS:
        kept["params"] = {key: value for key, value in params.items() if key != "_meta"}
    elif parsed.method and parsed.params:
        arguments = params.get("arguments") if isinstance(params, dict) else None
        named = {"name": parsed.params.name, "uri": parsed.params.uri, "arguments": shape(arguments, 1)}
        kept["params"] = {key: value for key, value in named.items() if value is not None}
    kept["result"] = shape(whole.get("result"), 1)
    if parsed.error is not None:
        said = str(parsed.error.get("message") or "")
        kept["error"] = {"code": parsed.error.get("code"), "message": said if keep_error else shape(said)}
    size = event.size if event and event.size else len(payload)
    return f"{_compact({key: value for key, value in kept.items() if value is not None})} ({size:,} bytes)"


def _without_content(text: str) -> str:
    """For free text, such as stderr, in which a server prints what it was sent."""
    pieces, position = [], 0
    while key := _CONTENT_KEY.search(text, position):
        end, depth = len(text), 0
        # Inside another string the quotes are escaped, so there we cannot tell where the value ends.
        for token in () if "\\" in key[0] + text[key.end()] else _STRING_OR_BRACKET.finditer(text, key.end()):
            depth += (token[0] in "[{") - (token[0] in "]}")
            if text[key.end()] in "\"'" and token.start() != key.end():
                break
            if depth <= 0:
                end = token.end()
                break
        pieces += [text[position : key.end()], f"<{end - key.end()} characters>"]
        position = end
    return "".join(pieces) + text[position:]


def _object(data: str | bytes) -> dict[str, Any] | None:
    try:
        value = json.loads(data)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
