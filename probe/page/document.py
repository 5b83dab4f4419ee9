"""A view's HTML, parsed as a browser parses it."""

from collections.abc import Iterator
from functools import cached_property

import turbohtml
from tree_sitter import Node
from turbohtml import Element

from ...core.events import Evidence
from ...core.text import one_line
from .script import Script

_RUNS = ("", "module", "text/javascript", "application/javascript", "text/ecmascript")


class Document:
    def __init__(self, uri: str, html: str) -> None:
        self.uri = uri
        document = turbohtml.parse(html, scripting=True)
        inert = {each for holder in document.select("template") for each in holder.select("*")}
        self.elements = [each for each in document.select("*") if each not in inert]

    def tagged(self, *tags: str) -> Iterator[Element]:
        return (each for each in self.elements if each.tag in tags)

    @cached_property
    def scripts(self) -> list[Script]:
        """Inline scripts and event handlers."""
        found = []
        for element in self.elements:
            sources = [attribute(element, name) for name in element.attrs if name.startswith("on")]
            if runs(element) and not attribute(element, "src"):
                sources.append(element.text)
            found += [Script(self.uri, element.source_line or 1, source) for source in sources]
        return found

    def code(self, pattern: str) -> Iterator[tuple[Script, Node]]:
        return ((script, node) for script in self.scripts for node in script.code(pattern))

    def literals(self, value: str) -> Iterator[tuple[Script, Node]]:
        return ((script, node) for script in self.scripts for node in script.literals(value))

    def mentions(self, pattern: str) -> bool:
        """In code or in a string."""
        return any(True for script in self.scripts for _ in script.find(pattern))

    @cached_property
    def has_external_code(self) -> bool:
        if any(runs(each) and attribute(each, "src") for each in self.elements):
            return True
        imports = self.code(r"import(?=[\s({*\"'])")
        return any(node.type == "import" for _, node in imports) or any(
            self.code(r"createElement\(\s*.script")
        )

    def evidence(self, element: Element, text: str) -> Evidence:
        return Evidence(text=one_line(text), file=self.uri, line=element.source_line or 0)


def attribute(element: Element, name: str) -> str:
    value = element.attrs.get(name) or ""
    return (value if isinstance(value, str) else " ".join(value)).strip()


def runs(element: Element) -> bool:
    kind = attribute(element, "type").lower()
    return element.tag == "script" and kind in _RUNS and "nomodule" not in element.attrs
