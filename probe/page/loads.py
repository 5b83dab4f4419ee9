"""The URLs that a page's markup, styles and scripts load."""

import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import urljoin

import msgspec
from turbohtml import Element

from ..blocked import Load
from .document import Document, attribute, runs
from .script import Script, parts_of, string_value, text_of

SANDBOX = "https://sandbox.invalid"
"""Stands for the host's own origin, against which a relative URL resolves."""

_ATTRIBUTES = {
    "img": {"src": "image"},
    "video": {"src": "media", "poster": "image"},
    "audio": {"src": "media"},
    "source": {"src": "media"},
    "track": {"src": "media"},
    "iframe": {"src": "frame"},
    "base": {"href": "base"},
}
_CSS_COMMENT = re.compile(r"(?s)/\*.*?(?:\*/|\Z)")
# A quoted string is matched too, so that a url() inside it is skipped.
_CSS_URL = re.compile(
    r"""(?i)(?P<rule>@import\s*|@namespace[\s\w]*?)?(?:url\(\s*(?P<url>"[^"]*"|'[^']*'|[^\s()]*)|(?P<text>"[^"\n]*"|'[^'\n]*'))"""
)
_FONT = re.compile(r"(?i)\.(?:woff2?|[ot]tf|eot)\b|^data:(?:font|application)/")
_CONNECTS = r"fetch\s*\(|WebSocket\s*\(|EventSource\s*\("


class _ImportMap(msgspec.Struct):
    imports: dict[str, str] = {}


def page_loads(page: Document) -> Iterator[Load]:
    declared = next((href for each in page.tagged("base") if (href := attribute(each, "href"))), "")
    written = [load for element in page.elements for load in _element_loads(page, element)]
    imports = _import_map(page)
    written += [load for script in page.scripts for load in _script_loads(script, imports)]
    for load in written:
        with suppress(ValueError):
            if load.url and not load.url.startswith(("#", "about:", "javascript:")) and "{{" not in load.url:
                base = SANDBOX if load.sort == "base" else urljoin(SANDBOX, declared)
                yield Load(load.sort, urljoin(base, load.url), load.evidence)


def _element_loads(page: Document, element: Element) -> Iterator[Load]:
    sorts = _ATTRIBUTES.get(element.tag, {})
    if runs(element):
        sorts = {"src": "script"}
    elif element.tag == "link" and "stylesheet" in attribute(element, "rel").lower().split():
        sorts = {"href": "style"}
    elif "srcdoc" in element.attrs:
        sorts = {}
    for name, sort in sorts.items():
        if url := attribute(element, name):
            yield Load(sort, url, page.evidence(element, f'<{element.tag} {name}="{url}">'))
    css = element.text if element.tag == "style" else attribute(element, "style")
    for match in _CSS_URL.finditer(_CSS_COMMENT.sub("", css)):
        rule, url = (match["rule"] or "").lower(), (match["url"] or match["text"] or "").strip("\"'")
        if rule.startswith("@import"):
            yield Load("style", url, page.evidence(element, f"@import {url}"))
        elif match["url"] and not rule:
            yield Load("font" if _FONT.search(url) else "image", url, page.evidence(element, f"url({url})"))


def _import_map(page: Document) -> dict[str, str]:
    for element in page.tagged("script"):
        if attribute(element, "type").lower() == "importmap":
            with suppress(msgspec.MsgspecError, UnicodeError, RecursionError):
                return msgspec.json.decode(element.text, type=_ImportMap).imports
    return {}


def _script_loads(script: Script, imports: dict[str, str]) -> Iterator[Load]:
    for node in script.code(r"import(?=[\s{*\"'])"):
        statement = node.parent
        url = string_value(statement.child_by_field_name("source")) if statement else None
        folders = (name for name in imports if url and name.endswith("/") and url.startswith(name))
        url = imports.get(url or "") or imports.get(max(folders, key=len, default="")) or url
        if statement and url and re.match(r"https?:|\.{0,2}/", url):
            yield Load("script", url, script.evidence(statement))
    for call in () if script.is_bundle else script.code(_CONNECTS):
        arguments = call.child_by_field_name("arguments")
        callee = call.child_by_field_name("function") or call.child_by_field_name("constructor")
        if (
            arguments
            and callee
            and re.fullmatch(r"(?:window\.)?(?:fetch|WebSocket|EventSource)", text_of(callee))
        ):
            url = next(map(string_value, parts_of(arguments)), None)
            if url and re.match(r"(?:http|ws)s?://", url):
                yield Load("connect", url, script.evidence(call))
