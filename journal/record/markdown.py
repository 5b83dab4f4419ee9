"""Put any text into Markdown so that it stays text: it formats nothing, links nothing and runs nothing."""

import datetime as dt
import re
from collections.abc import Iterable, Sequence

from ...core.text import printable

_MONTHS = (
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
)
# An underscore within a word, as in tool_call, formats nothing, and reads better unescaped.
_INLINE = re.compile(r"[\\`*\[\]<>|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|#$")
_BLOCK_START = re.compile(r"^(\d{1,9}(?=[.)])|)([.)](?= |$)|^[-+=#:])")


def text(value: str) -> str:
    """One line of prose."""
    escaped = _INLINE.sub(r"\\\g<0>", printable(" ".join(value.split())))
    return _BLOCK_START.sub(r"\1\\\2", escaped)


def paragraphs(value: str) -> str:
    """Prose that keeps its line breaks."""
    if "\n" not in value:
        return text(value)
    blocks = re.split(r"\n\s*\n", value.strip())
    return "\n\n".join("\\\n".join(map(text, block.split("\n"))) for block in blocks)


def code(value: str) -> str:
    """Not for table cells, where a pipe would end it."""
    value = printable(" ".join(value.split()))
    ticks = _ticks(value, 1)
    return f"{ticks} {value} {ticks}" if "`" in value or not value else f"`{value}`"


def fenced(value: str, language: str = "text") -> str:
    ticks = _ticks(value, 3)
    return f"{ticks}{language}\n{printable(value)}\n{ticks}"


def _ticks(value: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", value))])


def quoted(markdown: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in markdown.split("\n"))


def table(header: Sequence[str], rows: Iterable[Sequence[str]], centred_from: int = 99) -> str:
    """Cells are Markdown already."""
    rule = [":-:" if at >= centred_from else "---" for at in range(len(header))]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def folded(summary: str, markdown: str) -> str:
    """`summary` is our own words, never a log's."""
    return f"<details>\n<summary>{summary}</summary>\n\n{markdown}\n\n</details>"


def mermaid_label(value: str) -> str:
    return re.sub(r"[^\w ,.…'?-]|_", lambda match: f"#{ord(match[0])};", printable(value))


def day(date: dt.date) -> str:
    """Not `strftime`, whose month names follow the machine's locale."""
    return f"{date.day} {_MONTHS[date.month - 1]} {date.year}"


def sentence(value: str) -> str:
    return value if value.endswith((".", "!", "?", "…")) else value + "."
