"""Turn the lines of a tap's file into events."""

from collections.abc import Sequence
from typing import Any, Final

import msgspec

from ..core import events as kinds
from ..core.events import Event
from ..core.sharing import shared_mime_type, shared_name, shared_view_uri
from ..core.text import counted
from . import tap_format as lines
from .claude.signatures import Signatures
from .replies import CALL, READ, ViewFacts
from .tap_format import OPENING_METHODS
from .widget_console import known_messages

OTHER_RESOURCE: Final = "(not a view)"
"""Stands for a URI that the tap does not record."""

_decode = msgspec.json.Decoder(lines.AnyLine).decode
_LOGIN_REQUIRED = 401
_BAD_GATEWAY = 502
_FAILURE_WORDS = {
    "server-start-failed": "The tap could not start the server's command",
    "server-crashed": "The server exited while the host was still connected",
    "server-unreachable": "The tap could not reach the server",
}


def is_tap_line(first_line: bytes) -> bool:
    """Tell whether text that has no file name comes from a tap."""
    return first_line.lstrip(b"\xef\xbb\xbf ").startswith(b'{"type":"') and b'"tap":"' in first_line[:120]


class TapEvent(Event, kw_only=True, gc=False):
    """An event with the line that it was made from."""

    recorded: lines.TapLine
    known_messages: Sequence[Event] = ()
    """Those of a report's errors that a signature knows."""

    @property
    def may_report_early(self) -> bool:
        """Whether it shows a beacon whose request may reach the host before the handshake."""
        line = self.recorded
        if isinstance(line, lines.Beacon):
            return bool(line.report and not line.report.confirmed)
        return isinstance(line, lines.Reply) and bool(line.view and line.view.has_beacon)


class TapParser:
    """Reads one file, line by line."""

    def __init__(self, signatures: Signatures) -> None:
        self._signatures = signatures
        self._answering: set[str] = set()

    def parse(self, data: bytes) -> list[TapEvent]:
        """Return the events of one line: none for list polling, or for a line that is damaged."""
        try:
            line: lines.TapLine = _decode(data.removeprefix(b"\xef\xbb\xbf"))
        except (msgspec.MsgspecError, ValueError, RecursionError):
            return []
        if line.time.tzinfo is None:
            return []
        events = []
        if isinstance(line, lines.Reply) and not line.failed and line.tap not in self._answering:
            self._answering.add(line.tap)
            events.append(_event(line, kinds.SERVER_READY, "The server's first reply through the tap"))
        event = _event_for(line)
        if event and isinstance(line, lines.Beacon) and (report := line.report):
            errors = (text for text, _ in report.errors)
            event.known_messages = known_messages(
                report.warnings, errors, report.uri, "tap", self._signatures
            )
        return [*events, event] if event else events


def _event_for(line: lines.TapLine) -> TapEvent | None:
    match line:
        case lines.Request():
            return _request(line)
        case lines.Reply():
            return _reply(line)
        case lines.Beacon():
            return _beacon(line)
        case lines.Cancel():
            return _message(line, kinds.CANCELLED, "notifications/cancelled")
        case lines.Failure():
            code = "" if line.exit_code is None else f", with code {line.exit_code}"
            event = _event(line, kinds.SERVER_FAILURE, _FAILURE_WORDS[line.cause] + code)
            event.cause = line.cause
            return event
        case lines.Refusal():
            return _refusal(line)
        case lines.Start():
            return _note(line, f"The tap started ({line.transport})")
        case lines.Stop():
            return _note(line, "The tap stopped")
        case lines.Tools():
            return _note(line, f"The server lists {counted(len(line.tools), 'tool')}")
        case lines.Comparison():
            return _note(line, f"The tap read {_describe_view(line.view)}")
    return _note(line, "The tap is still listening")


def _event(line: lines.TapLine, kind: str, text: str, **fields: Any) -> TapEvent:
    """`text` is our own words around safe values, so all of it may be shared."""
    return TapEvent(
        kind=kind,
        witness="tap",
        text=text,
        shared=text,
        file="",
        time=line.time,
        seconds=line.time.timestamp(),
        server=line.server,
        fields=fields,
        recorded=line,
    )


def _note(line: lines.TapLine, text: str) -> TapEvent:
    event = _event(line, kinds.TAP_NOTE, text)
    if isinstance(line, lines.Start | lines.Stop | lines.Tick | lines.Request | lines.Refusal):
        event.server = None  # the server may not have said its name yet
    return event


def _refusal(line: lines.Refusal) -> TapEvent:
    event = _note(line, f"The tap refused a request for its {line.reason}")
    event.text += f": {line.allow}"  # `shared` stays without it
    return event


def _message(
    line: lines.Request | lines.Reply | lines.Cancel, kind: str, text: str, **fields: Any
) -> TapEvent:
    event = _event(line, kind, text, **fields)
    event.call, event.request_id = f"{line.tap}-{line.number}", line.id
    if not isinstance(line, lines.Cancel):
        event.tool = line.tool
    return event


def _request(line: lines.Request) -> TapEvent | None:
    if line.method == CALL:
        link = {"view": line.view} if line.listing else {}
        return _message(line, kinds.TOOL_CALL, f"{CALL} {shared_name(line.tool) or '(unnamed)'}", **link)
    if line.method == READ:
        shown = shared_view_uri(line.uri or "") or OTHER_RESOURCE
        return _message(line, kinds.RESOURCE_READ, f"{READ} {shown}", uri=line.uri or OTHER_RESOURCE)
    if line.client:
        apps = "advertises" if line.client.supports_apps else "does not advertise"
        return _note(line, f"The client {shared_name(line.client.name) or '(unnamed)'} {apps} MCP Apps")
    return None


def _reply(line: lines.Reply) -> TapEvent | None:
    if line.method in OPENING_METHODS:
        return _refused_opening(line)
    if line.method not in (CALL, READ):
        return None
    fields: dict[str, Any] = {"code": line.code} if line.code else {}
    if "isError" in line.keys:
        fields["isError"] = True
    if line.method == READ:
        fields["uri"] = line.uri or OTHER_RESOURCE
    kind = kinds.TOOL_RESULT if line.method == CALL else kinds.RESOURCE_RESULT
    event = _message(line, kind, f"reply to {line.method}: {_describe_reply(line)}", **fields)
    if line.status == _BAD_GATEWAY and not line.size:  # the tap's own reply: the server said nothing
        event.kind, event.cause = kinds.SERVER_FAILURE, "server-unreachable"
    elif line.failed or "isError" in line.keys:
        event.cause = "call-failed" if line.method == CALL else "resource-read-failed"
    return event


def _refused_opening(line: lines.Reply) -> TapEvent | None:
    """A 401 only starts the login, and a client whose server/discover fails goes on to initialize."""
    is_routine = line.status == _LOGIN_REQUIRED or (
        line.method != "initialize" and line.status not in (403, 421)
    )
    if not line.failed or is_routine or (line.status == _BAD_GATEWAY and not line.size):
        return None
    text = f"reply to {line.method}: {_describe_reply(line)}"
    if line.status in (403, 421):
        text += ". A server that checks the Host header answers so to a tunnel's name"
    event = _event(line, kinds.SERVER_FAILURE, text)
    event.cause = "server-unreachable" if (line.status or 0) >= 300 else "server-reply-invalid"
    return event


def _describe_reply(line: lines.Reply) -> str:
    if line.view:
        return _describe_view(line.view)
    if not line.failed:
        keys = [key for key in line.keys if key.strip("_").isalpha()]
        return ", ".join([counted(line.size, "byte"), *keys])
    parts = [f"error {line.code}"] if line.code else []
    if (line.status or 0) >= 300:
        parts.append(f"HTTP {line.status}")
    return ", ".join(parts) or "an error"


def _describe_view(view: ViewFacts) -> str:
    mime_type = shared_mime_type(view.mime_type or "") or "no known MIME type"
    return f"{shared_view_uri(view.uri)}, {counted(view.size, 'byte')}, {mime_type}"


def _beacon(line: lines.Beacon) -> TapEvent:
    if report := line.report:
        event = _event(line, kinds.WIDGET_REPORT, _describe_report(report))
    else:
        event = _event(line, kinds.WIDGET_REPORT, f"Ignored a report that was {line.refused}")
    event.request_id = line.id
    return event


def _describe_report(report: lines.BeaconReport) -> str:
    if report.confirmed:
        parts = ["handshake finished", "no result" if report.result_hash is None else "result arrived"]
    elif report.asked:
        parts = [f"ui/initialize {report.answer or 'sent'}"]
    else:
        parts = ["no ui/initialize"]
    if report.never_painted:
        parts.append("nothing painted")
    else:  # WebKit tells a frame nothing of paints
        parts.append("has content" if report.has_content else "no content seen")
    if report.picture and report.picture.shows_data:
        parts.append("shows data")
    parts.append(f"{report.width} x {report.height} px" + ("" if report.in_view else " not in view"))
    if report.errors:
        parts.append(counted(len(report.errors), "uncaught error"))
    if report.violations:
        parts.append(counted(len(report.violations), "CSP violation"))
    return f"The widget after {report.age / 1000:.1f} s: {', '.join(parts)}"
