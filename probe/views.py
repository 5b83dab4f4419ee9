"""From a resources/read reply to the view that the host would load, or to why it would not."""

import base64
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..core.events import Evidence
from ..core.findings import Finding, make_finding
from ..diagnosis.hosts import Host
from ..diagnosis.metadata import is_view_uri, mime_findings, section
from .page.document import Document
from .page.handshake import HandshakeInCode, read_handshake
from .policy import Policy

MAX_VIEW_BYTES = 5 * 2**20
_CHATGPT_TYPE = "text/html+skybridge"
_OPENAI_CSP_KEYS = {
    "connect_domains": "connectDomains",
    "resource_domains": "resourceDomains",
    "frame_domains": "frameDomains",
}


@dataclass
class View:
    """A view as the host would load it."""

    uri: str
    html: bytes
    mime_type: str | None
    encoding: str
    """`text` or `blob`."""
    ui: dict[str, Any]
    """The `_meta.ui` that the host goes by."""
    meta: dict[str, Any]
    """The whole `_meta` of the list entry and the item, in which to look for misplaced keys."""
    listed: bool
    policy: Policy

    @cached_property
    def page(self) -> Document:
        """The parsed HTML."""
        return Document(self.uri, self.html.decode(errors="replace"))

    @cached_property
    def handshake(self) -> HandshakeInCode:
        """What the code shows of the handshake."""
        return read_handshake(self.page)

    @property
    def oversized(self) -> bool:
        """Whether it is larger than Claude accepts."""
        return len(self.html) > MAX_VIEW_BYTES


def is_app_view(entry: dict[str, Any]) -> bool:
    """Tell whether an item of resources/list is meant as an MCP App's view."""
    return is_view_uri(entry["uri"]) and entry.get("mimeType") != _CHATGPT_TYPE


def view_from(uri: str, reply: dict[str, Any], entry: dict[str, Any] | None, host: Host) -> View | Finding:
    """Turn a reply into a view, or a finding. `entry` is its item in resources/list, if it has one."""
    # A twin for ChatGPT may stand beside the right item.
    items = [each for each in reply["contents"] if each.get("mimeType") != _CHATGPT_TYPE] or reply["contents"]
    if len(items) != 1:
        return _unreadable(uri, f"The reply has {len(items)} content items, not one")
    item = items[0]
    try:
        html = item["text"].encode() if "text" in item else _decoded(item["blob"])
    except ValueError:
        return _unreadable(uri, "The item's blob is not base64")
    if not html.strip():
        return _unreadable(uri, "The item is empty")
    holders = [entry] if host.meta_from_list_only else [item, entry]
    ui = next(filter(None, (section(each, "_meta", "ui") for each in holders)), {})
    csp = section(ui, "csp")
    if host.openai_bridge and not csp:
        theirs = section(entry, "_meta", "openai/widgetCSP") | section(item, "_meta", "openai/widgetCSP")
        csp = {ours: theirs.get(key) for key, ours in _OPENAI_CSP_KEYS.items()}
    encoding = "text" if "text" in item else "blob"
    meta = section(entry, "_meta") | section(item, "_meta")
    return View(uri, html, item.get("mimeType"), encoding, ui, meta, entry is not None, Policy(csp, host))


def view_findings(view: View, host: Host) -> Iterator[Finding]:
    """Judge a view's type and size."""
    yield from mime_findings(view.uri, view.mime_type, host)
    if view.oversized:
        evidence = [Evidence.in_our_words(f"{len(view.html):,} bytes", view.uri)]
        yield make_finding("view-too-large", evidence, severity=None if host.size_limits else "note")


def _decoded(blob: str) -> bytes:
    """As leniently as a browser's `atob`: white space and missing padding pass."""
    compact = "".join(blob.split()).rstrip("=")
    return base64.b64decode(compact + "=" * (-len(compact) % 4), validate=True)


def _unreadable(uri: str, text: str) -> Finding:
    return make_finding("resource-read-failed", [Evidence.in_our_words(text, uri)])
