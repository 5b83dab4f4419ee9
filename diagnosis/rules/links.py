"""Does each tool link its view where the host looks?"""

import json
from collections.abc import Iterator
from typing import Any

from ...core.events import Evidence
from ...core.findings import Finding
from ...core.sharing import shared_view_uri
from ...core.text import counted, one_line
from ...parsers.replies import (
    LIST_TOOLS,
    OPENAI_LINK,
    Json,
    declared_links,
    is_link_key,
    is_visible_to,
    section,
)
from ..facts import ServerFacts
from ..hosts.profiles import Host, is_view_uri
from .finding import make_finding, quoted, said

_HOLDERS = ("_meta", "_meta.ui", "meta", "meta.ui", "annotations", "annotations.ui", "ui")


def links(facts: ServerFacts, host: Host) -> Iterator[Finding]:
    """Name links that are invalid, misplaced, missing, or of no use to the model."""
    if facts.tools is None:
        return
    linked = {tool["name"]: tool for tool in facts.tools if host.declared_link(tool) is not None}
    tolerated = "tolerated" if facts.host_mounted else ""
    for name in (tool["name"] for tool in facts.tools if tool.get("isUiMalformed")):
        evidence = said(f"The _meta.ui of {name} is not an object", LIST_TOOLS)
        yield make_finding("server-reply-invalid", evidence, "ui-malformed", tolerated, tool=name)
    for name, tool in linked.items():
        if not is_view_uri(uri := host.declared_link(tool)):
            evidence = quoted(f"{name} links", uri, shared_view_uri(str(uri)), LIST_TOOLS)
            variant = "template" if str(uri).startswith("ui://") else ""
            yield make_finding("view-uri-invalid", evidence, variant, tolerated, tool=name)
    unlinked = [tool for tool in facts.tools if tool["name"] not in linked]
    missing = list(_missing_links(unlinked, list(linked), facts, host))
    yield from missing
    if facts.has_other_views:
        return
    if not linked and not missing:
        text = f"No _meta.ui.resourceUri on any of {counted(len(facts.tools), 'tool')}"
        tool_name = next(iter(facts.expected_tools), None)
        if facts.listed_views:
            yield _missing(said(text, LIST_TOOLS), tool_name, facts, "listed", uri=facts.listed_views[0])
        else:
            # Only the probe asks for the list of resources.
            yield _missing(
                said(text, LIST_TOOLS), tool_name, facts, "no-view" if facts.witness == "probe" else ""
            )
    elif linked and not any(is_visible_to(tool, "model") for tool in linked.values()):
        hidden = [said(f'The visibility of {name} lacks "model"', LIST_TOOLS)[0] for name in linked]
        yield make_finding("view-link-missing", hidden, "only-app-tools", tool=next(iter(linked)))


def _missing_links(tools: list[Json], linked: list[str], facts: ServerFacts, host: Host) -> Iterator[Finding]:
    for tool in tools:
        name = tool["name"]
        is_needed = name in facts.expected_tools and is_visible_to(tool, "model")
        if lookalike := next(_lookalikes(tool), None):
            key, uri = lookalike
            evidence = quoted(f"{name} has only {key}:", uri, shared_view_uri(str(uri)), LIST_TOOLS)
            variant = "chatgpt-key" if key == OPENAI_LINK else "misspelt"
            is_one_of_many = (linked or facts.has_other_views) and not is_needed
            weight = "one-of-many" if is_one_of_many else ""
            yield _missing(evidence, name, facts, variant, weight, uri=uri, key=key, host=host.name)
        elif is_needed and linked:
            evidence = said(f"{name} has no _meta.ui.resourceUri", LIST_TOOLS)
            yield _missing(evidence, name, facts, "others-link", tools=one_line(", ".join(linked)))


def _lookalikes(tool: Json) -> Iterator[tuple[str, object]]:
    """Links under keys that the host does not read."""
    for holder in _HOLDERS:
        for key, value in section(tool, *holder.split(".")).items():
            if is_link_key(key) and value:
                yield f"{holder}.{key}", value
    yield from declared_links(tool, (OPENAI_LINK,)).items()


def _missing(
    evidence: list[Evidence],
    tool: str | None,
    facts: ServerFacts,
    variant: str = "",
    weight: str = "",
    uri: object = None,
    **values: Any,
) -> Finding:
    """The tool's result may show where the author put the view, which says more than the list."""
    for result in (call.result for call in facts.calls if call.tool == tool):
        if result.linked_view is not None:
            variant, uri = "on-result", result.linked_view
        elif result.embedded_view is not None:
            variant, uri = "embedded", result.embedded_view
    link = json.dumps(shared_view_uri(str(uri)) or "ui://my-app/view")
    client = "plain-client" if facts.client_supports_apps is False else ""
    weight = "tolerated" if facts.host_mounted else weight
    return make_finding("view-link-missing", evidence, variant, weight, client, tool=tool, uri=link, **values)


def conditional_links(facts: ServerFacts, host: Host) -> Iterator[Finding]:
    """Name the links that a client without MCP Apps does not get."""
    if not facts.tools_by_client:
        return
    for_apps, plain = facts.tools_by_client
    kept = {tool["name"] for tool in plain if host.declared_link(tool) is not None}
    evidence = [
        Evidence.in_our_words(f"{name} links its view only when the client advertises MCP Apps", LIST_TOOLS)
        for name in host.links(for_apps)
        if name not in kept
    ]
    if evidence:
        yield make_finding("view-link-conditional", evidence)
