"""Put any text into Markdown so that it stays text: it formats nothing and runs nothing.

The rules are those of GitHub's parser, against which they are tested.
"""

import datetime as dt
import re
from collections.abc import Iterable, Sequence

from ...core.text import printable

# Not from `strftime`, whose names follow the machine's locale.
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905

# An underscore within a word, as in tool_call, formats nothing and reads better unescaped.
# GitHub turns a bare URL into a link and ignores escapes inside it, so `://` and `www.` are broken up.
_INLINE = re.compile(r"[\\`*\[\]<>|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|[#!]$|:(?=//)|(?<=[wW]{3})\.")
_URL = re.compile(r"""(https?://(?!&)[\w-](?:[^\s<>|`\\"&]|&(?!#?\w+;))*(?<![.,:;!?')\]*_~]))""")
_BLOCK_START = re.compile(r"^(\d{1,9}(?=[.)])|)([.)](?= |$)|^[-+=#:])")


def text(value: str) -> str:
    """One line of prose. A URL in it becomes a link to exactly that URL."""
    return at_line_start(inline(" ".join(value.split())))


def inline(value: str, *, links: bool = True) -> str:
    """A piece of a line, with its spaces as they are."""
    if not links or "://" not in value:
        return _escape(printable(value))
    pieces = _URL.split(printable(value))
    return "".join(f"<{piece}>" if number % 2 else _escape(piece) for number, piece in enumerate(pieces))


def _escape(value: str) -> str:
    return _INLINE.sub(r"\\\g<0>", value)


def at_line_start(markdown: str) -> str:
    """Escape what would open a list, a heading or a rule."""
    return _BLOCK_START.sub(r"\1\\\2", markdown)


def paragraphs(value: str) -> str:
    """Prose that keeps its line breaks."""
    if "\n" not in value:
        return text(value)
    blocks = re.split(r"\n\s*\n", value.strip())
    return "\n\n".join("\\\n".join(map(text, block.split("\n"))) for block in blocks)


def code(value: str) -> str:
    """A code span. Not for table cells, where a pipe would end it."""
    value = printable(" ".join(value.split()))
    ticks = _ticks(value, 1)
    return f"{ticks} {value} {ticks}" if "`" in value or not value else f"`{value}`"


def fenced(value: str, language: str = "text") -> str:
    """A code block that nothing in `value` can close."""
    ticks = _ticks(value, 3)
    return f"{ticks}{language}\n{printable(value)}\n{ticks}"


def _ticks(value: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", value))])


def quoted(markdown: str) -> str:
    """A block quote."""
    return "\n".join(f"> {line}".rstrip() for line in markdown.split("\n"))


def table(header: Sequence[str], rows: Iterable[Sequence[str]], centred_from: int = 99) -> str:
    """A table whose cells are Markdown already."""
    rule = [":-:" if at >= centred_from else "---" for at in range(len(header))]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def folded(summary: str, markdown: str) -> str:
    """A block that opens on a click. `summary` is our own words, never a log's."""
    return f"<details>\n<summary>{summary}</summary>\n\n{markdown}\n\n</details>"


def mermaid_label(value: str) -> str:
    """Text for a node of a Mermaid graph."""
    return re.sub(r"[^\w ,.…'?-]|_", lambda match: f"#{ord(match[0])};", printable(value))


def day(date: dt.date) -> str:
    """A date in words, the same in any locale."""
    return f"{date.day} {_MONTHS[date.month - 1]} {date.year}"


def sentence(value: str) -> str:
    """`value` with a full stop, unless it ends a sentence already."""
    return value if value.endswith((".", "!", "?", "…")) else value + "."
