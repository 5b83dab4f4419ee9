"""Read JSON-RPC from bytes, and reduce it to the shapes that may be recorded."""

import json
import re
import zlib
from typing import Any, Final

from ..parsers.tap_format import Client, Json

OWN_ID_PREFIX: Final = "renderjournal-tap-"
"""Starts the id of each request that the tap itself sends."""
META_PREFIX: Final = "io.modelcontextprotocol/"

_APPS_EXTENSION = META_PREFIX + "ui"
_RESULT_KEYS = ("content", "structuredContent", "_meta", "contents", "tools", "resources", "task")
_LINK_HOLDERS = ("_meta", "meta", "annotations", "ui")
_LINK_KEY = re.compile(r"(?i)(ui.?)?resource.?ur[il]|openai/outputTemplate")
_LONGEST_VALUE = 400
_LONGEST_KEY = 64


def decode(data: bytes) -> Any:
    """Return the JSON in `data`, or None if it is something else."""
    try:
        return json.loads(data.decode(errors="replace"))
    except (ValueError, RecursionError):
        return None


def encode(document: Any) -> bytes:
    """Return compact JSON on one line. A lone surrogate goes back to the escape that it came as."""
    text = json.dumps(document, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return text.encode(errors="backslashreplace")


def objects(value: Any) -> list[Json]:
    """Return the objects in a list or batch, or the one object that `value` is."""
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]


def child(value: Json, *keys: str) -> Json:
    """Return the object at `keys`, or an empty one."""
    for key in keys:
        found = value.get(key)
        value = found if isinstance(found, dict) else {}
    return value


def short_text(value: object) -> str | None:
    """Return a string in a form that can be stored, or None for any other value."""
    if not isinstance(value, str):
        return None
    return value[:_LONGEST_VALUE].encode(errors="replace").decode()


def view_uri(value: object) -> str | None:
    """Return a `ui://` URI without its query. A query, like any other URI, is an argument."""
    uri = short_text(value)
    if not uri or not uri.startswith("ui://"):
        return None
    return uri.partition("?")[0]


def result_hash(result: Json) -> str:
    """Return the hash of a result's text, exactly as beacon.js computes it."""
    blocks = objects(result.get("content"))
    text = "\n".join(block["text"] for block in blocks if isinstance(block.get("text"), str))
    return f"{zlib.crc32(text.encode('utf-16-le', 'surrogatepass')):x}"


def result_keys(result: Json) -> list[str]:
    """Return the standard keys of a result. Any other key may be the user's data."""
    keys = [key for key in _RESULT_KEYS if result.get(key) is not None]
    if result.get("isError") is True:
        keys.append("isError")
    return keys


def client_of(method: str, params: Json) -> Client | None:
    """Return what a request says of its client: in `initialize`, or in the 2026 era's `_meta`."""
    meta = child(params, "_meta")
    if method == "initialize":
        info, capabilities = child(params, "clientInfo"), child(params, "capabilities")
    elif META_PREFIX + "clientCapabilities" in meta:
        info = child(meta, META_PREFIX + "clientInfo")
        capabilities = child(meta, META_PREFIX + "clientCapabilities")
    else:
        return None
    extensions = child(capabilities, "extensions")
    return Client(
        name=short_text(info.get("name")),
        version=short_text(info.get("version")),
        capabilities=tuple(
            (short_text(key) or "")[:_LONGEST_KEY] for key in [*capabilities, *extensions][:20]
        ),
        supports_apps=_APPS_EXTENSION in extensions,
    )


def server_name(result: Json) -> str | None:
    """Return what a server calls itself in this result, in either protocol era."""
    info = child(result, "serverInfo") or child(result, "_meta", META_PREFIX + "serverInfo")
    return short_text(info.get("name"))


def tool_listing(tool: Json) -> Json:
    """Return a tool with only its name, its visibility and whatever looks like a link to a view."""
    return {"name": short_text(tool.get("name")) or "", **_links_in(tool, depth=2)}


def linked_view(listing: Json) -> str | None:
    """Return the URI of the view that a tool links."""
    meta = child(listing, "_meta")
    return view_uri(child(meta, "ui").get("resourceUri") or meta.get("ui/resourceUri"))


def _links_in(holder: Json, depth: int) -> Json:
    kept: Json = {}
    for key, value in holder.items():
        if _LINK_KEY.fullmatch(key) and value is not None:
            kept[key] = short_text(str(value))
        elif key == "visibility" and isinstance(value, list):
            kept[key] = [caller for caller in ("model", "app") if caller in value]
        elif key in _LINK_HOLDERS and depth and isinstance(value, dict):
            kept[key] = _links_in(value, depth - 1)
    return {key: value for key, value in kept.items() if value != {}}
