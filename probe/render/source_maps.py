"""Find a place of a bundle in its original source, with a version 3 source map."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import msgspec
from msgspec import Struct

_DIGITS = {digit: value for value, digit in enumerate(
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
)}  # fmt: skip
_SLACK = 80
"""Columns by which inlining may have moved the code, as it escapes `</script>` and fills in markers."""
_WORD = re.compile(r"[A-Za-z_$][\w$]{2,}")
_KEYWORDS = {"new", "var", "let", "const", "void", "return", "function", "this", "throw", "await"}


class Original(NamedTuple):
    """A place in a source file. Lines count from 1, and columns from 0."""

    file: str
    line: int
    column: int
    text: str
    """The whole line."""


class SourceMap(Struct, rename="camel", dict=True):
    """The keys that we need."""

    mappings: str
    sources: list[str | None]
    sources_content: list[str | None] = []

    @classmethod
    def read(cls, data: bytes) -> "SourceMap | None":
        try:
            return msgspec.json.decode(data, type=cls)
        except (msgspec.MsgspecError, ValueError):
            return None

    def original(self, line: int, column: int, code: str) -> Original | None:
        """Map a place, counted from 0, in the line `code`.

        A map may be stale or another bundle's, so the name at that place must stand in the original line.
        """
        words = (word for word in _WORD.findall(code[column : column + _SLACK]) if word not in _KEYWORDS)
        word, segments = next(words, None), self._lines[line] if line < len(self._lines) else []
        start = max((each[0] for each in segments if each[0] <= column), default=column)
        near = sorted(segments, key=lambda each: abs(each[0] - start))
        for generated, source, source_line, source_column in near:
            if not word or abs(generated - start) > _SLACK:
                break
            text = self._line_of(source, source_line)
            if re.search(rf"(?<![\w$]){re.escape(word)}(?![\w$])", text):
                return Original(self.sources[source] or "", source_line + 1, source_column, text)
        return None

    def _line_of(self, source: int, line: int) -> str:
        is_known = 0 <= source < min(len(self.sources), len(self.sources_content))
        lines = (self.sources_content[source] or "").split("\n") if is_known else []
        return lines[line] if 0 <= line < len(lines) else ""

    @cached_property
    def _lines(self) -> list[list[tuple[int, int, int, int]]]:
        """Each line's segments. All numbers but the first go on from the line before."""
        lines, source, line, column = [], 0, 0, 0
        decoded: dict[str, list[int]] = {}  # most segments repeat
        for written in self.mappings.split(";"):
            segments, generated = [], 0
            for segment in filter(None, written.split(",")):
                steps = decoded.get(segment) or decoded.setdefault(segment, list(_numbers(segment)) or [0])
                generated += steps[0]
                if len(steps) >= 4:
                    source, line, column = source + steps[1], line + steps[2], column + steps[3]
                    segments.append((generated, source, line, column))
            lines.append(segments)
        return lines


def _numbers(segment: str) -> Iterator[int]:
    """Decode base64 VLQ: five bits a digit, a sixth that says "more", and the sign in the lowest bit."""
    value = shift = 0
    for digit in (_DIGITS.get(each, 0) for each in segment[:40]):
        value, shift = value | (digit & 31) << shift, shift + 5
        if digit < 32:
            yield -(value >> 1) if value & 1 else value >> 1
            value = shift = 0
