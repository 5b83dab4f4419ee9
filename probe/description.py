"""A server's metadata as flat text, to compare. Others read it, so it is built from safe values only.

A key with a name in it (`tool add: view`) shows what changed on one server. A key without (`views: mimeType`)
sums up all of them, so it lines up between two servers that share no name.
"""

import json
from collections.abc import Callable, Collection, Iterable
from typing import TYPE_CHECKING

from ..core.sharing import (
    shared_domain,
    shared_mime_type,
    shared_name,
    shared_origin,
    shared_view_uri,
    withheld,
)
from ..parsers.replies import FLAT_LINK, OPENAI_LINK, Json, characters, declared_links, section
from .target import Target
from .views import View

if TYPE_CHECKING:
    from mcp import Client

Description = dict[str, str]
_NAMED_AT_MOST = 200
_CAPABILITIES = (
    "completions",
    "experimental",
    "extensions",
    "logging",
    "prompts",
    "resources",
    "tasks",
    "tools",
)
_META_KEYS = (
    "ui",
    FLAT_LINK,
    OPENAI_LINK,
    "openai/widgetAccessible",
    "openai/visibility",
    "openai/widgetCSP",
)
_JSON_TYPES = {dict: "an object", list: "a list", str: "a string", bool: "a boolean", type(None): "absent"}
_PERMISSIONS = ("camera", "microphone", "geolocation", "clipboardWrite")


def describe_server(client: "Client", target: Target) -> Description:
    """Describe the server that `client` is connected to."""
    info = client.server_info
    return {
        "server: name": (info and shared_name(f"{info.name} {info.version}".strip())) or "unnamed",
        "server: protocol": client.protocol_version,
        "server: transport": "streamable HTTP" if target.url else "stdio",
        "server: capabilities": _known(
            client.server_capabilities.model_dump(exclude_none=True), _CAPABILITIES
        ),
    }


def describe_tools(tools: list[Json]) -> Description:
    """Describe a tool list, and in more detail the tools that link a view."""
    common, own = {}, {}
    for tool in tools:
        links = declared_links(tool)
        if not links:
            continue
        name = _safe(tool["name"], shared_name)
        visibility = section(tool, "_meta", "ui").get("visibility")
        common[name] = {
            "link keys": _listed(links),
            "_meta keys": _known(section(tool, "_meta"), _META_KEYS),
            "visibility": _known(visibility if isinstance(visibility, list) else (), ("app", "model")),
            "outputSchema": "declared" if tool.get("outputSchema") else "none",
            "readOnlyHint": _flag(section(tool, "annotations").get("readOnlyHint")),
        }
        own[name] = {"view": _safe(next(iter(links.values())), shared_view_uri)}
    return {
        "server: tools": _listed(_safe(tool["name"], shared_name) for tool in tools),
        "server: tools with a view": str(len(common)),
        **_flat("tool", common, own),
    }


def describe_views(views: list[View]) -> Description:
    """Describe the views. This parses their scripts, which takes a while."""
    common, own = {}, {}
    for view in views:
        uri, facts, ui = _safe(view.uri, shared_view_uri), view.facts, view.facts.ui
        common[uri] = {
            "mimeType": _safe(facts.mime_type, shared_mime_type),
            "sent as": facts.content,
            "in resources/list": _flag(facts.is_listed),
            "domain": _safe(ui.get("domain"), shared_domain),
            "csp": _origins(view),
            "permissions": _known(section(ui, "permissions"), _PERMISSIONS),
            "prefersBorder": _flag(ui.get("prefersBorder")),
            "handshake in the HTML": "not read" if view.oversized else view.code.handshake.summary,
        }
        own[uri] = {"bytes": str(facts.size), "content hash": facts.page_hash}
    return _flat("view", common, own)


def describe_result(result: Json, tool: str = "") -> Description:
    """Describe the shape of a result. `tool` tells the results of several checks apart."""
    prefix = f"result {tool}".strip()
    return {
        f"{prefix}: content types": _listed({block.get("type", "text") for block in result["content"]}),
        f"{prefix}: structuredContent": _JSON_TYPES.get(type(result.get("structuredContent")), "a number"),
        f"{prefix}: isError": _flag(bool(result.get("isError"))),
        # Coarse, so that a timestamp in the result is not a difference.
        f"{prefix}: characters": f"under {10 ** len(str(characters(result))):,}",
    }


def _flat(kind: str, common: dict[str, Description], own: dict[str, Description]) -> Description:
    """A value that all have in common is stated once."""
    facts = {}
    names = list(common)[:_NAMED_AT_MOST]
    for key in next(iter(common.values()), {}):
        values = {each[key] for each in common.values()}
        facts[f"{kind}s: {key}"] = " | ".join(sorted(values))
        if len(values) > 1:
            facts |= {f"{kind} {name}: {key}": common[name][key] for name in names}
    return facts | {f"{kind} {name}: {key}": value for name in names for key, value in own[name].items()}


def _origins(view: View) -> str:
    declared = view.policy.declared
    origins = {key: [_safe(source, shared_origin) for source in sources] for key, sources in declared.items()}
    return json.dumps(origins, sort_keys=True) if origins else "none"


def _safe(value: object, shareable_part: Callable[[str], str | None]) -> str:
    if value is None:
        return "none"
    return shareable_part(str(value)) or withheld(str(value))


def _known(names: Collection[object], known: Collection[str]) -> str:
    kept = sorted(name for name in known if name in names)
    others = len(names) - len(kept)
    return ", ".join([*kept, f"{others} more"] if others else kept) or "none"


def _listed(names: Iterable[str]) -> str:
    return ", ".join(sorted(names)) or "none"


def _flag(value: object) -> str:
    return json.dumps(value) if isinstance(value, bool) else "none"
