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
_MAX_MATCHES = 20_000


class Script:
    """One script of a page. It is parsed only when a search has a match."""

    def __init__(self, uri: str, line: int, source: str) -> None:
        self._uri, self._line, self._source = uri, line, source.encode()
        self.gave_up = False
        """Only a part was read, so what was not found may still be there."""

    @property
    def is_bundle(self) -> bool:
        """Whether it is large enough to hold library code that may never run."""
        return len(self._source) > _BUNDLE_BYTES

    @cached_property
    def _root(self) -> Node:
        # Processor time, so that a busy machine reads as much as an idle one.
        deadline = time.thread_time() + _PARSE_SECONDS
        source, given = self._source, 0

        def read(offset: int, _: object) -> bytes:
            # tree-sitter crashes if its input ends inside a character, or loses text that it has had.
            nonlocal given
            if given < len(source) and time.thread_time() > deadline:
                self.gave_up = True
            end = _character_start(source, offset + _CHUNK_BYTES)
            if not self.gave_up:
                given = max(given, end)
            return source[offset : min(end, given)]

        return Parser(_JAVASCRIPT).parse(read).root_node

    def find(self, pattern: str) -> Iterator[Node]:
        """Yield the smallest node around each match outside comments."""
        for number, match in enumerate(re.finditer(pattern.encode(), self._source)):
            if number >= _MAX_MATCHES or (match.end() > self._root.end_byte and self.gave_up):
                self.gave_up = True
                return
            node = self._root.descendant_for_byte_range(*match.span())
            if node and node.type not in ("comment", "html_comment"):
                yield node

    def code(self, pattern: str) -> Iterator[Node]:
        """Yield the matches that are not inside a string either."""
        return (node for node in self.find(pattern) if node.type not in ("string_fragment", *STRINGS))

    def literals(self, value: str) -> Iterator[Node]:
        """Yield the strings that are exactly `value`."""
        pattern = re.escape(value).replace("/", r"\\?/")
        return (node for node in self.find(f"[\"'`]{pattern}[\"'`]") if string_value(node) == value)

    def evidence(self, node: Node, remark: str = "") -> Evidence:
        """Quote a node's code. Others see only its line and `remark`, which must be our own words."""
        code = one_line(text_of(node))
        line = self._line + self._source.count(b"\n", 0, node.start_byte)
        return Evidence(
            text=f"{remark}: {code}" if remark else code, shared=remark, file=self._uri, line=line
        )


def _character_start(source: bytes, offset: int) -> int:
    """The offset itself, or the next one that is not inside a UTF-8 character."""
    while offset < len(source) and source[offset] & 0xC0 == 0x80:
        offset += 1
    return min(offset, len(source))


def text_of(node: Node) -> str:
    """Return a node's source code."""
    return (node.text or b"").decode(errors="replace")


def string_value(node: Node | None) -> str | None:
    """Return the text of a plain string literal, or None for any other node."""
    if node is None or node.type not in STRINGS:
        return None
    if any(child.type == "template_substitution" for child in node.children):
        return None
    return text_of(node)[1:-1].replace("\\/", "/")


def parts_of(node: Node) -> list[Node]:
    """Return a node's named children, without comments."""
    return [child for child in node.named_children if child.type != "comment"]


def members(node: Node | None) -> dict[str, Node] | None:
    """Return an object literal's values by key, or None unless all its keys are written out."""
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
