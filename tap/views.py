"""The only changes that the tap makes to a view: the beacon, and the experiments."""

import base64
import hashlib
import json
import re
import time
from functools import cache
from pathlib import Path
from typing import Final

from ..core.events import BEACON_TOOL, BEACON_URI
from ..parsers.tap_format import Json, View
from .messages import child, encode, short_text, view_uri
from .settings import Settings

APP_MIME_TYPE: Final = "text/html;profile=mcp-app"
BEACON_SECONDS: Final = 24 * 3600
"""How long a beacon works in a page that the host has cached."""
EXPERIMENT_SECONDS: Final = 3600
"""Shorter, as a cached page would go on looking fixed after the tap is gone."""
LARGEST_VIEW: Final = 5_000_000
"""Claude refuses a larger page, so the beacon must not push one over this."""

_LARGEST_UI_META = 8000
_LONGEST_URI = 400
_ATTRIBUTES = rb"""(?:\s(?:[^>"']|"[^"]*"|'[^']*')*+)?>"""
# A script before the doctype causes quirks mode, and one before the charset pushes that out of the
# first 1,024 bytes. A meta CSP is not matched, so it comes after the beacon and cannot block it.
_PAGE_OPENING = re.compile(
    rb"(?is)(?:\xef\xbb\xbf)?"
    rb"(?:\s|<!--.*?-->|<\?xml[^>]*>|<!doctype[^>]*>|<(?:html|head)"
    + _ATTRIBUTES
    + rb"|<meta\s+charset[^>]*>)*+"
)
_STARTS_WITH_TAG = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?!svg|\?xml)")
_UTF_16_MARKS = (b"\xff\xfe", b"\xfe\xff")


def prepare_view(item: Json, uri: str, listed_ui: Json, settings: Settings) -> View | None:
    """Put the beacon and the experiments into one item of a read's result, and return its shape.

    `listed_ui` is the `_meta.ui` of the view's entry in resources/list. An item that is not a page
    stays as it is, and gives None.
    """
    html = html_of(item)
    if html is None or not _is_page(item, html):
        return None
    change_metadata(item, settings)
    page_hash = hashlib.sha256(html).hexdigest()[:12]
    page = _source("control.html").encode() if "control" in settings.experiments else html
    with_beacon = _with_beacon(page, uri, page_hash, settings) if settings.beacon else page
    if with_beacon != html:
        _set_html(item, with_beacon)
    return View(
        uri=view_uri(uri) or "",
        mime_type=short_text(item.get("mimeType")),
        ui=_bounded(child(item, "_meta", "ui") or listed_ui),
        size=len(html),
        page_hash=page_hash,
        has_beacon=with_beacon != page,
    )


def change_metadata(item: Json, settings: Settings) -> None:
    """Apply the experiments `mime` and `no-domain` to a view's item or list entry."""
    if "mime" in settings.experiments:
        item["mimeType"] = APP_MIME_TYPE
    if "no-domain" in settings.experiments:
        child(item, "_meta", "ui").pop("domain", None)


def html_of(item: Json) -> bytes | None:
    """Return the text or the blob of one item of a read's result."""
    if isinstance(item.get("text"), str):
        return str(item["text"]).encode(errors="surrogatepass")
    try:
        return base64.b64decode("".join(item["blob"].split()), validate=True)
    except (KeyError, AttributeError, ValueError):
        return None


def _set_html(item: Json, html: bytes) -> None:
    if isinstance(item.get("text"), str):
        item["text"] = html.decode(errors="surrogatepass")
    else:
        item["blob"] = base64.b64encode(html).decode()


def _is_page(item: Json, html: bytes) -> bool:
    """A widget may also read scripts and data under `ui://`, and a page may have the wrong type."""
    mime_type = str(item.get("mimeType")).lower()
    return "html" in mime_type or ("xml" not in mime_type and bool(_STARTS_WITH_TAG.match(html)))


def _with_beacon(html: bytes, uri: str, page_hash: str, settings: Settings) -> bytes:
    helps = "handshake" in settings.experiments
    page = {
        "uri": uri if len(uri) <= _LONGEST_URI else "",
        "hash": page_hash,
        "experiments": settings.experiments,
        "expires": int(time.time() + (EXPERIMENT_SECONDS if helps else BEACON_SECONDS)) * 1000,
        "reportUri": BEACON_URI,
        "reportTool": BEACON_TOOL,
    }
    arguments = [json.dumps(page).replace("<", r"\u003c")]
    if helps:
        arguments.append(_one_line("handshake.js"))
    script = f"<script>({_one_line('beacon.js')})({', '.join(arguments)})</script>".encode()
    if html.startswith(_UTF_16_MARKS) or len(html) <= LARGEST_VIEW < len(html) + len(script):
        return html
    opening = _PAGE_OPENING.match(html)
    position = opening.end() if opening else 0
    return html[:position] + script + html[position:]


def _bounded(ui: Json) -> Json:
    stored = encode(ui).decode()
    if len(stored) > _LARGEST_UI_META or "\\ud" in stored:
        return {"domain": short_text(ui.get("domain"))}
    return ui


@cache
def _source(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


@cache
def _one_line(name: str) -> str:
    """A script without its comments and line breaks, so that the page keeps its line numbers."""
    lines = (line.strip() for line in _source(name).splitlines())
    return " ".join(line for line in lines if line and not line.startswith("//"))
