"""A view's HTML, parsed as a browser parses it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from justhtml import Element as ParsedElement
from justhtml import JustHTML, Text
from justhtml import Node as ParsedNode
from tree_sitter import Node

from ...core.events import Evidence
from ...core.text import one_line
from .script import Script

_SCRIPT_TYPES = ("", "module", "text/javascript", "application/javascript", "text/ecmascript")


@dataclass
class Element:
    """An element that takes effect: not one inside a comment, a template or a noscript."""

    tag: str
    attributes: dict[str, str]
    text: str
    line: int

    def get(self, name: str) -> str:
        """Return an attribute's value, or an empty string."""
        return self.attributes.get(name, "")

    @property
    def runs(self) -> bool:
        """Whether it is a script that a browser runs."""
        is_code = self.get("type").lower() in _SCRIPT_TYPES
        return self.tag == "script" and is_code and "nomodule" not in self.attributes


class Document:
    """A view's elements and scripts."""

    def __init__(self, uri: str, html: str) -> None:
        self.uri = uri
        self.elements = list(_elements(html))

    def tagged(self, *tags: str) -> Iterator[Element]:
        """Yield the elements with one of these tags."""
        return (each for each in self.elements if each.tag in tags)

    @cached_property
    def scripts(self) -> list[Script]:
        """Inline scripts and event handlers."""
        found = []
        for element in self.elements:
            sources = [value for name, value in element.attributes.items() if name.startswith("on")]
            if element.runs and not element.get("src"):
                sources.append(element.text)
            found += [Script(self.uri, element.line, source) for source in sources]
        return found

    @property
    def is_partly_read(self) -> bool:
        """Whether a script was too slow to parse, so that what was not found may still be there."""
        return any(script.gave_up for script in self.scripts)

    def code(self, pattern: str) -> Iterator[tuple[Script, Node]]:
        """Yield the matches in every script that are outside strings and comments."""
        return ((script, node) for script in self.scripts for node in script.code(pattern))

    def literals(self, value: str) -> Iterator[tuple[Script, Node]]:
        """Yield the strings in every script that are exactly `value`."""
        return ((script, node) for script in self.scripts for node in script.literals(value))

    def mentions(self, pattern: str) -> bool:
        """Tell whether a script has a match in its code or in a string."""
        return any(True for script in self.scripts for _ in script.find(pattern))

    @cached_property
    def has_external_code(self) -> bool:
        """Whether the page loads scripts that we cannot read."""
        if any(each.runs and each.get("src") for each in self.elements):
            return True
        if any(node.type == "import" for _, node in self.code(r"import(?=[\s({*\"'])")):
            return True
        return any(self.code(r"createElement\(\s*.script"))

    def evidence(self, element: Element, text: str) -> Evidence:
        """Quote an element. Others see only its tag and line."""
        return Evidence(text=one_line(text), shared=f"<{element.tag}>", file=self.uri, line=element.line)


def _elements(html: str) -> Iterator[Element]:
    # A template's content is not among its children, so this walk leaves it out.
    pending: list[ParsedNode] = [JustHTML(html, sanitize=False, track_node_locations=True).root]
    while pending:
        node = pending.pop()
        children = node.children or []
        pending += [child for child in reversed(children) if isinstance(child, ParsedElement)]
        if isinstance(node, ParsedElement):
            attributes = {name: (value or "").strip() for name, value in node.attrs.items()}
            text = "".join(child.data or "" for child in children if isinstance(child, Text))
            yield Element(node.name, attributes, text, node.origin_line or 1)
