"""What a host would make of a tool's result. Findings give shapes and sizes, never content."""

import json
from collections.abc import Iterator
from typing import Any

from ..core.events import Evidence
from ..core.findings import Finding, Severity, make_finding
from ..diagnosis.hosts import Host

MAX_RESULT_CHARACTERS = 150_000
_JSON_TYPES = {dict: "an object", list: "a list", str: "a string", bool: "a boolean", type(None): "absent"}


def characters(value: Any) -> int:
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


def structured_type(result: dict[str, Any]) -> str:
    return _JSON_TYPES.get(type(result.get("structuredContent")), "a number")


def result_text(result: dict[str, Any]) -> str:
    return "\n".join(block["text"] for block in result["content"] if block.get("type") == "text")


def result_findings(result: dict[str, Any], tool: str, host: Host, *, has_view: bool) -> Iterator[Finding]:
    def found(cause: str, text: str, severity: Severity | None = None) -> Finding:
        return make_finding(cause, [Evidence(text=text, file="tools/call")], severity=severity, tool=tool)

    if result.get("isError"):
        yield found("call-failed", "The result is marked isError")
        return
    structured = result.get("structuredContent")
    if structured is None and has_view:
        yield found("structured-content-missing", "The result has only content")
    elif has_view and not isinstance(structured, dict):
        yield found("structured-content-invalid", f"structuredContent is {structured_type(result)}")
    sizes = len(result_text(result)), 0 if structured is None else characters(structured)
    if (total := characters(result | {"_meta": None})) > MAX_RESULT_CHARACTERS:
        # Nobody has shown whether images count, or text and structured content together.
        severity: Severity = "error" if max(sizes) > MAX_RESULT_CHARACTERS else "warning"
        text = f"{total:,} characters: {sizes[0]:,} of text and {sizes[1]:,} of structuredContent"
        yield found("result-too-large", text, severity if host.size_limits else "note")
    if has_view and any(block.get("type") == "resource_link" for block in result["content"]):
        yield found(
            "result-resource-link", "content has a resource_link", None if host.size_limits else "note"
        )
