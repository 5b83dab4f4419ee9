"""JSON-RPC as bytes, and what only the tap needs to know of a message. `parsers/replies.py` has the rest."""

import json
import zlib
from typing import Any, Final

from ..parsers.replies import Json, result_text, section, short_text
from ..parsers.tap_format import Client

OWN_ID_PREFIX: Final = "renderjournal-tap-"
"""Starts the id of each request that the tap itself sends."""
META_PREFIX: Final = "io.modelcontextprotocol/"

_APPS_EXTENSION = META_PREFIX + "ui"
_RESULT_KEYS = ("content", "structuredContent", "_meta", "contents", "tools", "resources", "task")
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


def result_hash(result: Json) -> str:
    """Return the hash of a result's text, exactly as beacon.js computes it."""
    return f"{zlib.crc32(result_text(result).encode('utf-16-le', 'surrogatepass')):x}"


def result_keys(result: Json) -> list[str]:
    """Return the standard keys of a result. Any other key may be the user's data."""
    keys = [key for key in _RESULT_KEYS if result.get(key) is not None]
    if result.get("isError") is True:
        keys.append("isError")
    return keys


def client_of(method: str, params: Json) -> Client | None:
    """Return what a request says of its client: in `initialize`, or in the 2026 era's `_meta`."""
    meta = section(params, "_meta")
    if method == "initialize":
        info, capabilities = section(params, "clientInfo"), section(params, "capabilities")
    elif META_PREFIX + "clientCapabilities" in meta:
        info = section(meta, META_PREFIX + "clientInfo")
        capabilities = section(meta, META_PREFIX + "clientCapabilities")
    else:
        return None
    extensions = section(capabilities, "extensions")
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
    info = section(result, "serverInfo") or section(result, "_meta", META_PREFIX + "serverInfo")
    return short_text(info.get("name"))


def is_modern(params: Json) -> bool:
    """Tell whether a request is of the protocol's 2026 era, in which each one names its version."""
    return META_PREFIX + "protocolVersion" in section(params, "_meta")
