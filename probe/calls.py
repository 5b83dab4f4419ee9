"""Call a tool, and judge its result."""

from dataclasses import dataclass

from ..diagnosis.metadata import Json
from .request import ToolCheck
from .views import View


@dataclass
class ToolCall:
    """A call whose result would reach a widget."""

    check: ToolCheck
    definition: Json
    """The tool's entry in tools/list."""
    arguments: Json
    """As they were sent, with the schema's defaults."""
    result: Json


@dataclass
class ViewRun:
    """A view to run in the browser. Without a call, it runs to the end of the handshake."""

    view: View
    call: ToolCall | None = None
