"""Which host a tap served, by the name that its MCP client gives."""

from collections.abc import Sequence

from ...core.events import Event
from ...core.sharing import shared_name
from ..names import is_claude


def client_of(event: Event) -> str:
    """Return the name of the client that sent a request through the tap, in lower case."""
    if event.witness != "tap":
        return ""
    from ...parsers.tap import TapEvent  # most scans have no tap, and need not load its format
    from ...parsers.tap_format import Request

    line = event.recorded if isinstance(event, TapEvent) else None
    return (shared_name(line.client.name) or "").lower() if isinstance(line, Request) and line.client else ""


def other_client(events: Sequence[Event]) -> str | None:
    """Return the client that last asked something of a tap, unless that is Claude."""
    client = next(filter(None, map(client_of, reversed(events))), "")
    return client if client and not is_claude(client) else None
