"""An entry's notes: Markdown that a person wrote, made safe to put into the record.

The notes are parsed and written out again from a list of allowed parts. Lists, quotes, tables, code, links
and emphasis stay. HTML stays text, an image becomes a link, a heading becomes a bold line, and every fence
is closed. So notes can neither run anything nor change the structure around them.
"""

import re
from collections.abc import Sequence
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from . import markdown as md

_EMPHASIS = {"em": "*", "strong": "**", "s": "~~"}


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802 - the library's name
        """Allow the web, mail and relative paths. Any other link stays text."""
        return bool(re.match(r"(?i)(?:https?|mailto):|[^:]*(?:[/?#]|$)", url))


@cache
def _parser() -> MarkdownIt:
    return _Parser("commonmark", {"html": False, "maxNesting": 100}).enable(["table", "strikethrough"])


def safe_markdown(notes: str) -> str:
    """The notes as blocks of Markdown that are safe in any document."""
    return _blocks(SyntaxTreeNode(_parser().parse(notes)).children)


def _blocks(nodes: Sequence[SyntaxTreeNode], separator: str = "\n\n") -> str:
    return separator.join(filter(None, map(_block, nodes)))


def _block(node: SyntaxTreeNode) -> str:
    match node.type:
        case "paragraph":
            return _lines(node)
        case "heading":
            return f"**{words}**" if (words := _lines(node)) else ""
        case "fence" | "code_block":
            language = re.match(r"[\w+-]*", node.info.strip())
            return md.fenced(node.content.removesuffix("\n"), language[0] if language else "")
        case "blockquote":
            return md.quoted(_blocks(node.children))
        case "bullet_list" | "ordered_list":
            return _list(node)
        case "table":
            header, *rows = (
                [_cell(cell) for cell in row.children] for part in node.children for row in part.children
            )
            return md.table(header, rows)
    return "***"


def _list(node: SyntaxTreeNode) -> str:
    is_tight = all(
        each.hidden for item in node.children for each in item.children if each.type == "paragraph"
    )
    separator = "\n" if is_tight else "\n\n"
    items = []
    for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
        marker = f"{min(number, 999_999_999)}{node.markup} " if node.type == "ordered_list" else "- "
        body = _blocks(item.children, separator)
        items.append((marker + re.sub(r"\n(?!\n)", "\n" + " " * len(marker), body)).rstrip())
    return separator.join(items)


def _lines(node: SyntaxTreeNode) -> str:
    return "\n".join(md.at_line_start(line.strip()) for line in _inline(node).split("\n"))


def _cell(node: SyntaxTreeNode) -> str:
    # A table takes one backslash off each pipe before it reads the cell, also inside code.
    return re.sub(r"\\?\|", r"\\|", _inline(node))


def _inline(parent: SyntaxTreeNode, *, in_link: bool = False) -> str:
    return "".join(_span(node, in_link) for node in parent.children)


def _span(node: SyntaxTreeNode, in_link: bool) -> str:
    match node.type:
        case "inline":
            return _inline(node)
        case "code_inline":
            return md.code(node.content)
        case "softbreak":
            return " "
        case "hardbreak":
            return "\\\n"
        case "em" | "strong" | "s":
            return _EMPHASIS[node.type] + _inline(node, in_link=in_link) + _EMPHASIS[node.type]
        case "link" | "image":
            words = _inline(node, in_link=True) or "link"
            target = str(node.attrs.get("href", node.attrs.get("src"))).replace("&", "&amp;")
            return f" {words} " if in_link else f"[{words}](<{target}>)"
    return md.inline(node.content.replace("\n", " "), links=not in_link)
