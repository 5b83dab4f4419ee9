"""Tool arguments and results are conversation. Keep their size and shape, and none of their text."""

import json
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from ..core.events import RESOURCE_RESULT, Event, Evidence
from ..core.secrets import redact
from ..parsers.claude import traffic

GATE_KEYS = ("toolId", "toolName", "approvalRequired", "hasBufferedInput")

_DIRECTION = re.compile(r"Message from (?:client|server): ")
_TOOL_ID = re.compile(r"toolu_\w+")
_GATE = re.compile(r"tool_approval_gate ?")
_WIDGET_LOG = re.compile(r"(?s)(\[MCP App: [^\]\n]{0,200}\](?:\[\w+\])? )(?!payload withheld)(.+)")
_CONTENT_KEY = (
    r"""(?i)(?<![\w/-])\\?["']?(?:arguments|(?:tool)?(?:input|result)(?:_value)?|(?:structured)?content"""
    r"""|text|blob|prompt|params|payload|body|query)\\?["']?(?:: ?|=)(?=\\?["'\[{])"""
)
# What a server prints as JSON or as a Python dict is mostly what it was sent. Node's errors have bare keys.
_STDERR_CONTENT = _CONTENT_KEY + r"""|(?=\{\s{0,80}["'])"""
_STDERR_HEADING = "\nIts last stderr:\n"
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


def _stderr_of(item: Evidence) -> str:
    return str(item.fields.get("stderr", "")) if isinstance(item, Event) else ""


def evidence_text(item: Evidence) -> str:
    """A record's text, with the stderr that came before it."""
    return item.text + (_STDERR_HEADING + stderr if (stderr := _stderr_of(item)) else "")


def shareable_text(item: Evidence) -> str:
    """The same, with no secret and no conversation in it."""
    text, event = item.text, item if isinstance(item, Event) else None
    if direction := _DIRECTION.search(text, 0, 300):
        payload = traffic.payload_of(text[direction.end() :].encode(errors="replace"))
        text = text[: direction.end()] + _message(
            payload, event, keep_error=bool(event and event.kind == RESOURCE_RESULT)
        )
    elif (gate := _GATE.search(text, 0, 300)) and (
        fields := event.fields if event else _object(text[gate.end() :])
    ):
        text = text[: gate.end()] + _compact(gate_fields(fields))
    else:
        opening = _STDERR_CONTENT if getattr(item, "level", "") == "stderr" else _CONTENT_KEY
        text = _without_content(text, opening)
    if stderr := _stderr_of(item):
        text += _STDERR_HEADING + _without_content(stderr, _STDERR_CONTENT)
    return redact(text)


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


@lru_cache(maxsize=256)  # the same few host messages come again and again
def _without_content(text: str, opening: str) -> str:
    """For free text, such as stderr, in which a server prints what it was sent."""
    text = _WIDGET_LOG.sub(lambda log: f"{log[1]}{shape(log[2])}", text)
    pieces, position = [], 0
    while key := re.compile(opening).search(text, position):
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
