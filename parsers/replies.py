"""The one reader of a server's MCP replies, for the probe and the tap.

It reduces a tool, a view or a result to the facts that the rules need. They are shapes and never content,
and they are the same for every host, so the tap stores them as they are.
"""

import base64
import json
import re
from typing import Any, Final, Literal

from msgspec import Struct

Json = dict[str, Any]

CALL: Final = "tools/call"
READ: Final = "resources/read"
LIST_TOOLS: Final = "tools/list"
LIST_RESOURCES: Final = "resources/list"
APP_MIME_TYPE: Final = "text/html;profile=mcp-app"
CHATGPT_MIME_TYPE: Final = "text/html+skybridge"
NESTED_LINK, FLAT_LINK, OPENAI_LINK = "ui.resourceUri", "ui/resourceUri", "openai/outputTemplate"
CSP_KEYS: Final = ("connectDomains", "resourceDomains", "frameDomains", "baseUriDomains")
LARGEST_VIEW: Final = 5 * 2**20
"""In bytes. Claude's banner says "5 MB", and the larger reading of that raises no false alarm."""
LARGEST_RESULT: Final = 150_000
"""In characters, for Claude."""

_LINK_HOLDERS = ("_meta", "meta", "annotations", "ui")
_LINK_SPELLINGS = ("resourceuri", "uiresourceuri", "resourceurl", "uiresourceurl")
_CSP_PLACES = (("ui", "csp"), ("ui", "CSP"), ("ui",), ("csp",), ("ui/csp",), ("openai/widgetCSP",))
_CSP_LIKE_KEY = re.compile(r"(?i)[a-z_-]{1,30}(?:domains?|src)")
_STRUCTURED = "structuredContent"
_LONGEST_VALUE = 400


class ViewFacts(Struct, kw_only=True, omit_defaults=True):
    """A reply to resources/read for a view."""

    uri: str
    items: int = 1
    """How many content items it has. The rest is known only if that is one."""
    has_twin: bool = False
    """It has an item for ChatGPT too, which `items` leaves out."""
    content: Literal["text", "blob", "not-base64", "empty"] = "text"
    mime_type: str | None = None
    size: int = 0
    page_hash: str = ""
    """Of the server's own HTML."""
    ui: Json = {}
    """The `_meta.ui` of the item, or else of the view's entry in resources/list."""
    is_ui_malformed: bool = False
    """Its `_meta.ui` is something else than an object."""
    is_listed: bool = False
    holds_quot: bool = False
    stray_csp: dict[str, list[str]] = {}
    """Lists of origins that are not under a key of `_meta.ui.csp`, by their path."""
    has_beacon: bool = False
    url: str | None = None
    """Where the server was reached. The tap leaves out the query, and needs it only for a `ui.domain`."""
    expected_domain: str | None = None
    """The `ui.domain` for that URL with its query."""

    @property
    def is_page(self) -> bool:
        return self.items == 1 and self.content in ("text", "blob")


class ResultFacts(Struct, kw_only=True, omit_defaults=True):
    """A reply to tools/call."""

    is_error: bool = False
    characters: int = 0
    """Of its JSON, without `_meta`."""
    text_characters: int = 0
    structured_characters: int | None = None
    """None without `structuredContent`."""
    has_resource_link: bool = False
    linked_view: str | None = None
    """A link to a view in its `_meta`, where no host looks. Empty if that is no `ui://` URI."""
    embedded_view: str | None = None
    """Likewise, a page among its content."""


# ---- JSON of any shape


def section(value: Any, *keys: str) -> Json:
    """Return the object at `keys`, or an empty one."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def objects(value: Any) -> list[Json]:
    """Return the objects in a list or batch, or the one object that `value` is."""
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]


def short_text(value: object) -> str | None:
    """Return a string in a form that can be stored, or None for any other value."""
    if not isinstance(value, str):
        return None
    return value[:_LONGEST_VALUE].encode(errors="replace").decode()


def view_uri(value: object) -> str | None:
    """Return a `ui://` URI without its query. A query, like any other URI, is an argument."""
    uri = short_text(value)
    return uri.partition("?")[0] if uri and uri.startswith("ui://") else None


def letters_of(key: str) -> str:
    """Return a key without case and punctuation, so that its misspellings compare equal."""
    return re.sub(r"[^a-z]", "", key.lower())


def characters(value: Any) -> int:
    """Count the characters of a value as compact JSON."""
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


def _texts(value: object) -> list[str]:
    return list(filter(None, map(short_text, value))) if isinstance(value, list) else []


# ---- Tools


def read_tool(tool: Json) -> Json:
    """Return a tool with only its name, whatever looks like a link to a view, and what it declares."""
    listing = {"name": short_text(tool.get("name")) or "", **_links_in(tool, depth=2)}
    ui = section(tool, "_meta", "ui")
    declared = {
        "csp": {key: _texts(ui["csp"][key]) for key in CSP_KEYS if key in section(ui, "csp")},
        "permissions": {key: {} for key in _texts(list(section(ui, "permissions")))},
    }
    for key, value in declared.items():
        if value:
            listing.setdefault("_meta", {}).setdefault("ui", {})[key] = value
    if _is_ui_malformed(tool):
        listing["isUiMalformed"] = True
    return listing | ({"outputSchema": True} if tool.get("outputSchema") else {})


def _is_ui_malformed(holder: Json) -> bool:
    return not isinstance(section(holder, "_meta").get("ui"), dict | None)


def _links_in(holder: Json, depth: int) -> Json:
    kept: Json = {}
    for key, value in holder.items():
        if key in _LINK_HOLDERS:
            kept[key] = _links_in(section(value), depth - 1) if depth else {}
        elif key == "visibility" and isinstance(value, list):
            kept[key] = [caller for caller in ("model", "app") if caller in value]
        elif value is not None and (key == OPENAI_LINK or is_link_key(key)):
            kept[key] = short_text(str(value))
    return {key: value for key, value in kept.items() if value != {}}


def is_link_key(key: str) -> bool:
    """Tell whether a key is meant to link a view, however it is spelt."""
    return bool(re.fullmatch(r"[A-Za-z_./-]{11,20}", key)) and letters_of(key) in _LINK_SPELLINGS


def declared_links(holder: Json, keys: tuple[str, ...] = (NESTED_LINK, FLAT_LINK, OPENAI_LINK)) -> Json:
    """Return the values that a tool or a result has under these link keys, in their order."""
    meta = {**section(holder, "_meta"), NESTED_LINK: section(holder, "_meta", "ui").get("resourceUri")}
    return {key: meta[key] for key in keys if meta.get(key) is not None}


def is_visible_to(tool: Json, caller: Literal["model", "app"]) -> bool:
    """Tell whether the model, or a widget, may call the tool."""
    visibility = section(tool, "_meta", "ui").get("visibility")
    return caller in visibility if isinstance(visibility, list) else True


# ---- Views


def read_view(uri: str, result: Json, entry: Json | None) -> tuple[ViewFacts, bytes]:
    """Return a view's facts and its HTML. `entry` is its item in resources/list, if it has one."""
    contents = objects(result.get("contents"))
    # A twin for ChatGPT may stand beside the right item.
    items = [each for each in contents if each.get("mimeType") != CHATGPT_MIME_TYPE] or contents
    if len(items) != 1:
        return ViewFacts(uri=uri, items=len(items)), b""
    item, html = items[0], content_of(items[0])
    if html is None or not html.strip():
        return ViewFacts(uri=uri, content="not-base64" if html is None else "empty"), b""
    facts = ViewFacts(
        uri=uri,
        content="text" if "text" in item else "blob",
        mime_type=short_text(item.get("mimeType")),
        size=len(html),
        page_hash=page_hash(html),
        has_twin=len(contents) > 1,
        ui=section(item, "_meta", "ui") or section(entry, "_meta", "ui"),
        is_ui_malformed=_is_ui_malformed(item),
        is_listed=entry is not None,
        holds_quot=b"&quot;" in html,
        stray_csp=_stray_csp(section(entry, "_meta") | section(item, "_meta")),
    )
    return facts, html


def page_hash(html: bytes) -> str:
    import hashlib  # it loads OpenSSL, which only a witness needs

    return hashlib.sha256(html).hexdigest()[:12]


def content_of(item: Json) -> bytes | None:
    """Return the bytes of a content item, or None for a blob that a browser's `atob` refuses."""
    if isinstance(item.get("text"), str):
        return str(item["text"]).encode(errors="surrogatepass")
    compact = "".join(str(item.get("blob") or "").split()).rstrip("=")
    try:
        return base64.b64decode(compact + "=" * (-len(compact) % 4), validate=True)
    except ValueError:
        return None


def _stray_csp(meta: Json) -> dict[str, list[str]]:
    return {
        ".".join(("_meta", *place, key)): origins
        for place in _CSP_PLACES
        for key, value in section(meta, *place).items()
        if _CSP_LIKE_KEY.fullmatch(key) and not (place == _CSP_PLACES[0] and key in CSP_KEYS)
        if (origins := _texts(value))
    }


# ---- Results


def read_result(result: Json) -> ResultFacts:
    """Return the facts of a tool's result."""
    blocks = objects(result.get("content"))
    resources = (section(block, "resource") or block for block in blocks)
    pages = (each.get("uri") for each in resources if _is_embedded_page(each))
    return ResultFacts(
        is_error=bool(result.get("isError")),
        characters=characters(result | {"_meta": None}),
        text_characters=len(result_text(result)),
        structured_characters=characters(result[_STRUCTURED]) if _STRUCTURED in result else None,
        has_resource_link=any(block.get("type") == "resource_link" for block in blocks),
        linked_view=next((view_uri(uri) or "" for uri in declared_links(result).values()), None),
        embedded_view=next((view_uri(uri) or "" for uri in pages), None),
    )


def result_text(result: Json) -> str:
    """Join a result's text blocks."""
    blocks = objects(result.get("content"))
    return "\n".join(block["text"] for block in blocks if isinstance(block.get("text"), str))


def _is_embedded_page(resource: Json) -> bool:
    return bool(view_uri(resource.get("uri"))) or str(resource.get("mimeType")).startswith("text/html")
