"""What a host would make of a tool's result. Findings give shapes and sizes, never content."""

import json
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from ..core.events import Evidence
from ..core.findings import Finding, Severity, make_finding
from ..diagnosis.hosts import APP_MIME_TYPE, NESTED_LINK, OPENAI_LINK, Host
from ..diagnosis.metadata import Json, declared_links, link_fix, section
from .schemas import misfits

MAX_RESULT_CHARACTERS = 150_000
_JSON_TYPES = {dict: "an object", list: "a list", str: "a string", bool: "a boolean", type(None): "absent"}
_CALL = "tools/call"


def characters(value: Any) -> int:
    """Count the characters of a value as compact JSON."""
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


def structured_type(result: Json) -> str:
    """Name the JSON type of a result's `structuredContent`."""
    return _JSON_TYPES.get(type(result.get("structuredContent")), "a number")


def result_text(result: Json) -> str:
    """Join a result's text blocks."""
    return "\n".join(block["text"] for block in result["content"] if block.get("type") == "text")


def result_findings(result: Json, definition: Json, host: Host, *, has_view: bool) -> Iterator[Finding]:
    """Judge the result of the tool that `definition` describes."""
    tool = definition["name"]
    if result.get("isError"):
        yield _found("call-failed", "The result is marked isError", tool)
        return
    yield from _schema_findings(result, definition)
    yield from _size_findings(result, tool, host)
    if has_view and any(block.get("type") == "resource_link" for block in result["content"]):
        severity: Severity | None = None if host.size_limits else "note"
        yield _found("result-resource-link", "content has a resource_link", tool, severity)


def explain_missing_link(finding: Finding, result: Json, tool: str, host: Host) -> Finding:
    """Make a tool's `view-link-missing` exact, if its result shows where the author put the view."""
    if finding.cause != "view-link-missing" or finding.tool != tool:
        return finding
    links = declared_links(result, (NESTED_LINK, *host.link_keys, OPENAI_LINK))
    if links:
        return replace(
            finding,
            title="The view is linked on the result, not on the tool",
            detail="A host reads the link from tools/list, before it makes the call.",
            fix=f"Move the link to the tool's definition:\n{link_fix(next(iter(links.values())))}",
        )
    for block in result["content"]:
        resource = section(block, "resource") or block
        uri = str(resource.get("uri", ""))
        if uri.startswith("ui://") or str(resource.get("mimeType")).startswith("text/html"):
            return replace(
                finding,
                title="The page is embedded in the result, not linked on the tool",
                detail="That is how MCP-UI worked. An MCP Apps host ignores such a page.",
                fix=f"Register the page as a resource of the type {APP_MIME_TYPE}, "
                f"and link it from the tool's definition:\n{link_fix(uri)}",
            )
    return finding


def _schema_findings(result: Json, definition: Json) -> Iterator[Finding]:
    schema, tool = section(definition, "outputSchema"), definition["name"]
    if not schema:
        return
    detail = "The official TypeScript clients reject a result that does not fit the tool's outputSchema."
    fix = "Return structuredContent that fits the outputSchema, or correct or remove the schema."
    if "structuredContent" not in result:
        evidence = [Evidence.in_our_words("The tool has an outputSchema, but no structuredContent", _CALL)]
    else:
        problems = misfits(result["structuredContent"], schema)
        shared = "structuredContent does not fit the outputSchema"
        evidence = [Evidence(text=f"{shared}: {each}", shared=shared, file=_CALL) for each in problems]
    if evidence:
        yield make_finding("structured-content-invalid", evidence, detail=detail, fix=fix, tool=tool)


def _size_findings(result: Json, tool: str, host: Host) -> Iterator[Finding]:
    total = characters(result | {"_meta": None})
    if total <= MAX_RESULT_CHARACTERS:
        return
    of_text = len(result_text(result))
    of_structure = characters(result["structuredContent"]) if "structuredContent" in result else 0
    # Nobody has shown whether images count, or text and structured content together.
    severity: Severity = "error" if max(of_text, of_structure) > MAX_RESULT_CHARACTERS else "warning"
    text = f"{total:,} characters: {of_text:,} of text and {of_structure:,} of structuredContent"
    yield _found("result-too-large", text, tool, severity if host.size_limits else "note")


def _found(cause: str, text: str, tool: str, severity: Severity | None = None) -> Finding:
    return make_finding(cause, [Evidence.in_our_words(text, _CALL)], severity=severity, tool=tool)
