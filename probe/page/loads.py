"""The URLs that a page's markup, styles and scripts load."""

import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import urljoin

import msgspec
import tinycss2
from tinycss2 import ast

from ...diagnosis.hosts.csp import SANDBOX, Load
from .document import Document, Element
from .script import Script, parts_of, string_value, text_of

_ATTRIBUTES = {
    "img": {"src": "image"},
    "video": {"src": "media", "poster": "image"},
    "audio": {"src": "media"},
    "source": {"src": "media"},
    "track": {"src": "media"},
    "iframe": {"src": "frame"},
    "base": {"href": "base"},
}
_CSS_LOADS = re.compile(r"(?i)url\(|@import")
_FONT = re.compile(r"(?i)\.(?:woff2?|[ot]tf|eot)\b|^data:(?:font|application)/")
_CONNECTS = r"fetch\s*\(|WebSocket\s*\(|EventSource\s*\("


class _ImportMap(msgspec.Struct):
    imports: dict[str, str] = {}


def page_loads(page: Document) -> Iterator[Load]:
    """Yield what the page loads, with absolute URLs."""
    declared_base = next((each.get("href") for each in page.tagged("base") if each.get("href")), "")
    imports = _import_map(page)
    written = [load for element in page.elements for load in _element_loads(page, element)]
    written += [load for script in page.scripts for load in _imports(script, imports)]
    written += [load for script in page.scripts if not script.is_bundle for load in _connections(script)]
    for load in written:
        if not load.url or load.url.startswith(("#", "about:", "javascript:")) or "{{" in load.url:
            continue
        with suppress(ValueError):
            base = SANDBOX if load.sort == "base" else urljoin(SANDBOX, declared_base)
            yield msgspec.structs.replace(load, url=urljoin(base, load.url))


def _element_loads(page: Document, element: Element) -> Iterator[Load]:
    sorts = _ATTRIBUTES.get(element.tag, {})
    if element.runs:
        sorts = {"src": "script"}
    elif element.tag == "link" and "stylesheet" in element.get("rel").lower().split():
        sorts = {"href": "style"}
    elif "srcdoc" in element.attributes:
        sorts = {}
    for name, sort in sorts.items():
        url = element.get(name)
        yield Load(sort, url, page.evidence(element, f'<{element.tag} {name}="{url}">'))
    yield from _css_loads(page, element)


def _css_loads(page: Document, element: Element) -> Iterator[Load]:
    is_sheet = element.tag == "style"
    css = element.text if is_sheet else element.get("style")
    if not _CSS_LOADS.search(css):
        return
    for rule, url in _css_urls(css):
        if rule == "import":
            yield Load("style", url, page.evidence(element, f"@import {url}"))
        elif rule != "namespace":
            sort = "font" if _FONT.search(url) else "image"
            yield Load(sort, url, page.evidence(element, f"url({url})"), is_certain=not is_sheet)


def _css_urls(css: str) -> Iterator[tuple[str, str]]:
    """Yield each URL, with the name of the at-rule whose prelude holds it, if any."""
    pending = tinycss2.parse_component_value_list(css, skip_comments=True)[::-1]
    rule = ""
    while pending:
        match pending.pop():
            case ast.AtKeywordToken(lower_value=name):
                rule = name
            case ast.URLToken(value=url):
                yield rule, url
            case ast.StringToken(value=url) if rule == "import":
                yield rule, url
            case ast.FunctionBlock(lower_name="url", arguments=arguments):
                yield from ((rule, each.value) for each in arguments if isinstance(each, ast.StringToken))
            case ast.FunctionBlock(arguments=arguments):
                pending += reversed(arguments)
            case ast.CurlyBracketsBlock(content=content):
                rule = ""
                pending += reversed(content)
            case ast.LiteralToken(value=";"):
                rule = ""


def _import_map(page: Document) -> dict[str, str]:
    for element in page.tagged("script"):
        if element.get("type").lower() == "importmap":
            with suppress(msgspec.MsgspecError, UnicodeError, RecursionError):
                return msgspec.json.decode(element.text, type=_ImportMap).imports
    return {}


def _imports(script: Script, import_map: dict[str, str]) -> Iterator[Load]:
    for node in script.code(r"import(?=[\s{*\"'])"):
        statement = node.parent
        name = string_value(statement.child_by_field_name("source")) if statement else None
        if not statement or not name:
            continue
        folders = (each for each in import_map if each.endswith("/") and name.startswith(each))
        url = import_map.get(name) or import_map.get(max(folders, key=len, default="")) or name
        if re.match(r"https?:|\.{0,2}/", url):
            yield Load("script", url, script.evidence(statement))


def _connections(script: Script) -> Iterator[Load]:
    for call in script.code(_CONNECTS):
        arguments = call.child_by_field_name("arguments")
        callee = call.child_by_field_name("function") or call.child_by_field_name("constructor")
        if not arguments or not callee:
            continue
        url = next(map(string_value, parts_of(arguments)), None) or ""
        is_global = re.fullmatch(r"(?:window\.)?(?:fetch|WebSocket|EventSource)", text_of(callee))
        if is_global and re.match(r"(?:http|ws)s?://|data:|blob:", url):
            yield Load("connect", url, script.evidence(call))
