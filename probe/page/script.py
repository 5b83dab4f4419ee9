"""Search JavaScript by its syntax, so that a comment or a longer sentence is never taken for code."""

import re
import time
from collections.abc import Iterator
from functools import cached_property

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

from ...core.events import Evidence
from ...core.text import one_line

STRINGS = ("string", "template_string")
_JAVASCRIPT = Language(tree_sitter_javascript.language())
_BUNDLE_BYTES = 50_000
_PARSE_SECONDS = 4.0
_CHUNK_BYTES = 4096


class Script:
    def __init__(self, uri: str, line: int, source: str) -> None:
        self._uri, self._line, self._source = uri, line, source.encode()
        self.gave_up = False
        """Reading it took too long, so what was not found may still be there."""

    @property
    def is_bundle(self) -> bool:
        """A bundle holds library code that may never run."""
        return len(self._source) > _BUNDLE_BYTES

    @cached_property
    def _root(self) -> Node:
        deadline = time.monotonic() + _PARSE_SECONDS

        def read(offset: int, _: object) -> bytes:
            self.gave_up |= time.monotonic() > deadline
            return b"" if self.gave_up else self._source[offset : offset + _CHUNK_BYTES]

        return Parser(_JAVASCRIPT).parse(read).root_node

    def find(self, pattern: str) -> Iterator[Node]:
        """The smallest node around each match outside comments. Only a match makes it parse."""
        deadline = time.monotonic() + _PARSE_SECONDS
        for match in re.finditer(pattern.encode(), self._source):
            root = self._root
            self.gave_up |= time.monotonic() > deadline
            if self.gave_up:
                return
            node = root.descendant_for_byte_range(*match.span())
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
