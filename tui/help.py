"""The help screen and the command palette's entries, both made from the bindings themselves."""

from collections.abc import Iterator
from typing import Any

from textual.binding import Binding
from textual.content import Content
from textual.dom import DOMNode
from textual.screen import Screen

from . import prose

_TEXTUAL_ACTIONS = ("scroll", "page_", "app.focus_", "screen.copy", "cursor_", "delete_", "select_")


def own_bindings(screen: Screen[Any]) -> Iterator[tuple[str, Binding, DOMNode]]:
    """Each action once, with its key as shown and the node that runs it. Textual's own are left out."""
    seen = set()
    for node, binding, _, _ in screen.active_bindings.values():
        if (
            not binding.system
            and not binding.action.startswith(_TEXTUAL_ACTIONS)
            and binding.action not in seen
        ):
            seen.add(binding.action)
            yield screen.app.get_key_display(binding), binding, node


def help_text(screen: Screen[Any], about: str) -> Content:
    keys = [
        prose.words(f"{key:>10}  ", "info") + prose.words(binding.tooltip or binding.description)
        for key, binding, _ in own_bindings(screen)
    ]
    return prose.sections(prose.words(about), prose.lines(*keys))
