"""Search JavaScript by its syntax, so that a comment or a longer sentence is never taken for code."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

from renderjournal.parsers.events import Evidence
from renderjournal.parsers.text import one_line

STRINGS = ("string", "template_string")
_JAVASCRIPT = Language(tree_sitter_javascript.language())
_BUNDLE_BYTES = 50_000
_MATCHES_READ = 2000


class Script:
    def __init__(self, uri: str, line: int, source: str) -> None:
        self._uri, self._line, self._source = uri, line, source.encode()

    @property
    def is_bundle(self) -> bool:
        """A bundle holds library code that may never run."""
        return len(self._source) > _BUNDLE_BYTES

    @cached_property
    def _root(self) -> Node:
        return Parser(_JAVASCRIPT).parse(self._source).root_node

    def find(self, pattern: str) -> Iterator[Node]:
        """The smallest node around each match outside comments. Only a match makes it parse."""
        for match in islice(re.finditer(pattern.encode(), self._source), _MATCHES_READ):
            node = self._root.descendant_for_byte_range(*match.span())
            if node and node.type not in ("comment", "html_comment"):
                yield node

    def code(self, pattern: str) -> Iterator[Node]:
        """Matches that are not inside a string either."""
        return (node for node in self.find(pattern) if node.type not in ("string_fragment", *STRINGS))

    def literals(self, value: str) -> Iterator[Node]:
        """Strings that are exactly `value`."""
        pattern = re.escape(value).replace("/", r"\\?/")
        return (node for node in self.find(f"[\"'`]{pattern}[\"'`]") if string_value(node) == value)

    def evidence(self, node: Node, remark: str = "") -> Evidence:
        code = one_line(text_of(node))
        line = self._line + self._source.count(b"\n", 0, node.start_byte)
        return Evidence(text=f"{remark}: {code}" if remark else code, file=self._uri, line=line)


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def string_value(node: Node | None) -> str | None:
    if node is None or node.type not in STRINGS:
        return None
    if any(child.type == "template_substitution" for child in node.children):
        return None
    return text_of(node)[1:-1].replace("\\/", "/")


def parts_of(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def members(node: Node | None) -> dict[str, Node] | None:
    """An object literal's values by key. None for anything else, or if its keys are not all written out."""
    if node is None or node.type != "object":
        return None
    found = {}
    for child in parts_of(node):
        key = child.child_by_field_name("key")
        if child.type == "shorthand_property_identifier":
            found[text_of(child)] = child
        elif key and key.type != "computed_property_name":
            found[string_value(key) or text_of(key)] = child.child_by_field_name("value") or child
        else:
            return None
    return found
