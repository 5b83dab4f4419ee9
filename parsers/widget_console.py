"""A widget's console lines go through the same signatures as Claude's logs, for the probe and the tap."""

from collections.abc import Iterable

from ..core.events import CSP_VIOLATION, HOST_BANNER, Event
from ..core.findings import causes
from ..core.text import one_line
from ..core.witnesses import Witness
from .claude.signatures import Signatures

# A witness in the page hears these as events, which say more.
_KNOWN_BETTER = (CSP_VIOLATION, HOST_BANNER, "cors-blocked")
_CATCH_ALLS = ("script-error", "request-failed")


def known_messages(
    lines: Iterable[str], exceptions: Iterable[str], uri: str, witness: Witness, signatures: Signatures
) -> list[Event]:
    """Return an event for each console line or uncaught exception whose cause a signature knows."""
    events = []
    for text in dict.fromkeys([*lines, *(f"Uncaught {each}" for each in exceptions)]):
        found = signatures.find(text, "web") or signatures.find(text, "widget")
        if not found or found[0].id in _CATCH_ALLS:
            continue
        signature, fields = found
        if signature.cause in causes() and not {signature.kind, signature.cause}.intersection(_KNOWN_BETTER):
            event = Event(
                text=one_line(text, 400),
                shared="A console line",
                file=uri,
                kind=signature.kind,
                witness=witness,
                signature=signature.id,
                cause=signature.cause,
                severity=signature.severity,
                fields=fields,
            )
            events.append(event)
    return events
