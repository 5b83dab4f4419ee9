"""A server's metadata as flat text, to compare.

A key with a name in it (`tool add: view`) shows what changed on one server. A key without (`views: mimeType`)
sums up all of them, so it lines up between two servers that share no name.
"""

import hashlib
import json
from typing import Any

from ..diagnosis.hosts import FLAT_LINK, NESTED_LINK, OPENAI_LINK
from ..diagnosis.metadata import declared_links, section
from .results import characters, structured_type
from .views import View

Facts = dict[str, str]
_NAMED_AT_MOST = 200


def tool_facts(tools: list[dict[str, Any]]) -> Facts:
    linked = {}
    for tool in tools:
        if links := declared_links(tool, (NESTED_LINK, FLAT_LINK, OPENAI_LINK)):
            linked[tool["name"]] = tool, links
    shared = {
        name: {
            "link keys": _listed(links),
            "_meta keys": _listed(section(tool, "_meta")),
            "visibility": _shown(section(tool, "_meta", "ui").get("visibility")),
            "outputSchema": "declared" if tool.get("outputSchema") else "none",
            "readOnlyHint": _shown(section(tool, "annotations").get("readOnlyHint")),
        }
        for name, (tool, links) in linked.items()
    }
    own = {name: {"view": _shown(next(iter(links.values())))} for name, (_, links) in linked.items()}
    return {
        "server: tools": _listed([tool["name"] for tool in tools]),
        "server: tools with a view": str(len(linked)),
        **_flat("tool", shared, own),
    }


def view_facts(views: list[View]) -> Facts:
    shared = {
        view.uri: {
            "mimeType": _shown(view.mime_type),
            "sent as": view.encoding,
            "in resources/list": _shown(view.listed),
            **{key: _shown(view.ui.get(key)) for key in ("domain", "csp", "permissions", "prefersBorder")},
            "handshake in the HTML": "not read" if view.oversized else view.handshake.summary,
        }
        for view in views
    }
    own = {
        view.uri: {"bytes": str(len(view.html)), "content hash": hashlib.sha256(view.html).hexdigest()[:12]}
        for view in views
    }
    return _flat("view", shared, own)


def result_facts(result: dict[str, Any]) -> Facts:
    return {
        "result: content types": _listed({block.get("type", "text") for block in result["content"]}),
        "result: structuredContent": structured_type(result),
        "result: isError": _shown(bool(result.get("isError"))),
        # Coarse, so that a timestamp in the result is no difference.
        "result: characters": f"under {10 ** len(str(characters(result))):,}",
    }


def _flat(kind: str, shared: dict[str, Facts], own: dict[str, Facts]) -> Facts:
    """A value that all have in common is stated once."""
    facts = {}
    names = list(shared)[:_NAMED_AT_MOST]
    for key in next(iter(shared.values()), {}):
        values = {each[key] for each in shared.values()}
        facts[f"{kind}s: {key}"] = " | ".join(sorted(values))
        if len(values) > 1:
            facts |= {f"{kind} {name}: {key}": shared[name][key] for name in names}
    return facts | {f"{kind} {name}: {key}": value for name in names for key, value in own[name].items()}


def _listed(names: Any) -> str:
    return ", ".join(sorted(names)) or "none"


def _shown(value: Any) -> str:
    if value is None:
        return "none"
    return value if isinstance(value, str) else json.dumps(value, sort_keys=True, ensure_ascii=False)
