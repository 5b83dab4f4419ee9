"""The only changes that the tap makes to a view: the beacon, and the experiments."""

import base64
import json
import re
import time
from functools import cache
from pathlib import Path
from typing import Final

from msgspec.structs import replace

from ..core.events import BEACON_TOOL, BEACON_URI
from ..diagnosis import LOOK_SCRIPT
from ..parsers.replies import (
    APP_MIME_TYPE,
    CSP_KEYS,
    LARGEST_VIEW,
    Json,
    ViewFacts,
    content_of,
    objects,
    page_hash,
    read_view,
    section,
    short_text,
    view_uri,
)
from .messages import encode
from .settings import Settings

BEACON_SECONDS: Final = 24 * 3600
"""How long a beacon works in a page that the host has cached."""
EXPERIMENT_SECONDS: Final = 3600
"""Shorter, as a cached page would go on looking fixed after the tap is gone."""

_HERE = Path(__file__).parent
_CONTROL_SAYS = "The tool's result arrived"
_ROOM = 0.95
"""Of the largest view, which the beacon must not make a page exceed, whether a megabyte is 10^6 or 2^20."""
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


def prepare_view(result: Json, uri: str, entry: Json | None, settings: Settings) -> ViewFacts:
    """Put the beacon and the experiments into each page of a read's result, and return the view's facts.

    `entry` is the view's item in resources/list. The facts are of the server's HTML, and of the metadata
    that the host gets.
    """
    contents = ((item, content_of(item)) for item in objects(result.get("contents")))
    pages = [(item, html) for item, html in contents if html is not None and _is_page(item, html)]
    for item, _ in pages:
        change_metadata(item, settings)
    view, _ = read_view(view_uri(uri) or "", result, entry)
    for item, html in pages:
        page = _source(_HERE / "control.html").encode() if "control" in settings.experiments else html
        with_beacon = _with_beacon(page, uri, page_hash(html), view, settings) if settings.beacon else page
        view.has_beacon = view.has_beacon or with_beacon != page
        if with_beacon != html:
            _set_html(item, with_beacon)
    return _bounded(view)


def change_metadata(item: Json, settings: Settings) -> None:
    """Apply the experiments `mime` and `no-domain` to a view's item or list entry."""
    if "mime" in settings.experiments:
        item["mimeType"] = APP_MIME_TYPE
    if "no-domain" in settings.experiments:
        section(item, "_meta", "ui").pop("domain", None)


def _set_html(item: Json, html: bytes) -> None:
    if isinstance(item.get("text"), str):
        item["text"] = html.decode(errors="surrogatepass")
    else:
        item["blob"] = base64.b64encode(html).decode()


def _is_page(item: Json, html: bytes) -> bool:
    """A widget may also read scripts and data under `ui://`, and a page may have the wrong type."""
    mime_type = str(item.get("mimeType")).lower()
    return "html" in mime_type or ("xml" not in mime_type and bool(_STARTS_WITH_TAG.match(html)))


def _with_beacon(html: bytes, uri: str, own_hash: str, view: ViewFacts, settings: Settings) -> bytes:
    helps, csp = "handshake" in settings.experiments, section(_bounded(view).ui, "csp")
    page = {
        "uri": uri if len(uri) <= _LONGEST_URI else "",
        "hash": own_hash,
        "experiments": settings.experiments,
        "expires": int(time.time() + (EXPERIMENT_SECONDS if helps else BEACON_SECONDS)) * 1000,
        "expected": [_CONTROL_SAYS] if "control" in settings.experiments else [],
        "declared": {key: csp[key] for key in CSP_KEYS if isinstance(csp.get(key), list) and csp[key]},
        "reportUri": BEACON_URI,
        "reportTool": BEACON_TOOL,
    }
    arguments = [
        json.dumps(page).replace("<", r"\u003c"),
        _one_line(LOOK_SCRIPT),
        _one_line(_HERE / "host.js"),
    ]
    if helps:
        arguments.append(_one_line(_HERE / "handshake.js"))
    script = f"<script>({_one_line(_HERE / 'beacon.js')})({', '.join(arguments)})</script>".encode()
    if html.startswith(_UTF_16_MARKS) or _ROOM * LARGEST_VIEW - len(script) < len(html) <= LARGEST_VIEW:
        return html
    opening = _PAGE_OPENING.match(html)
    position = opening.end() if opening else 0
    return html[:position] + script + html[position:]


def _bounded(view: ViewFacts) -> ViewFacts:
    stored = encode([view.ui, view.stray_csp]).decode()
    if len(stored) > _LARGEST_UI_META or "\\ud" in stored:
        return replace(view, ui={"domain": short_text(view.ui.get("domain"))}, stray_csp={})
    return view


@cache
def _source(path: Path) -> str:
    return path.read_text("utf-8")


@cache
def _one_line(path: Path) -> str:
    """A script without its comments and line breaks, so that the page keeps its line numbers."""
    lines = (line.strip() for line in _source(path).splitlines())
    return " ".join(line for line in lines if line and not line.startswith("//"))
