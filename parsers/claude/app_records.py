"""Events from the app's records: the main log, the web log and a browser's console."""

import re

from msgspec.structs import replace

from ...core.events import (
    APP_ERROR,
    APP_START,
    CSP_VIOLATION,
    HOST_BANNER,
    NOISE,
    PAGE_ERROR,
    SERVER_LAUNCH,
    TEXT_KEPT,
    UNRECOGNISED,
    WIDGET_ERROR,
    Event,
)
from .prefix import Layout
from .signatures import Found, Signature, Signatures, fill_from_signature, note_if_host_threw

_PAGE_OPENINGS = (
    "[MCP] tool_approval_gate",
    "[MCP] [MCP App",
    "[MCP App",
    "[mcp-ext-apps-host]",
    "[ext-apps]",
)
CONSOLE = b"console"
"""Stands for the level of a line from a browser's console, which has its own ways to mark an error."""

_ERROR_LEAD = re.compile(r"(?:Uncaught (?:\(in promise\) )?)?(?:\w*Error: )?")
_WIDGET_FRAME = r"about:srcdoc|mcp_apps\b|[\w-]{1,64}\.claudemcpcontent\.com"
_WIDGET_SOURCE = re.compile(_WIDGET_FRAME)
# A line of a stack trace in Chromium's form, and in Firefox's and Safari's, or Chromium's `(at file:1:2)`.
_WIDGET_IN_STACK = re.compile(rf"(?:\bat |\(|@ ?)(?:blob:)?(?:https://)?({_WIDGET_FRAME})\S{{0,2000}}?:\d")

# Chromium puts the source first. Firefox puts it last, and Safari last and in brackets.
_CONSOLE_LEAD = re.compile(
    r"[\s>]*(?:\d\d:\d\d:\d\d(?:\.\d+)? )?(?:\[(?P<level>Error|Warning|Log|Info|Debug)\] )?"
    r"(?:(?:VM\d+ )?(?P<source>[^\s\[]{1,2000}:\d+)\s+)?"
)
_CONSOLE_END = re.compile(
    r" (?:\((?P<safari>[^\s(]+), line \d+(?:, x\d+)?\)"
    rf"|(?P<firefox>[\w.-]+\.m?js:\d+(?::\d+)?|(?:{_WIDGET_FRAME})(?:[?:]\S*)?))$"
)
_CONSOLE_ERROR = re.compile(
    r"Uncaught|Unhandled Promise|[\w.]{0,40}(?:Error|Exception)\b|Failed to |Refused to |Blocked "
    r"|\[[^\]]{1,100}\] \[error\] "
    r"|[A-Z]{3,7} \S+ (?:net::ERR_|[45]\d\d\b)|.{0,300}?(?:blocked by CORS|Request Blocked|violates the)"
)
SCRIPT_ERROR = re.compile(
    r"(?:(?:Type|Reference|Range|Syntax)Error: \S|(?:Cannot|[Cc]an't) (?:convert undefined|use import"
    r"|(?:read|set|access|destructure|assign to|find) (?:propert|variable|const|'))|Maximum call stack"
    r"|Unexpected (?:token|end of|identifier)|Minified React error|\S{1,200} is (?:undefined$|null$"
    r"|not (?:defined|iterable|an? (?:function|constructor|object))))"
)
"""An error of JavaScript itself, in the words of V8, Firefox or Safari. People often leave out its class."""

_FROM_WIDGET = Signature(id="widget-error", contains=[], kind=WIDGET_ERROR, cause="unexplained-error")
_FROM_UNKNOWN_FRAME = Signature(id="page-error", contains=[], kind=PAGE_ERROR)
# The app has many errors that concern no server, and nothing says that even this one does harm.
_ABOUT_MCP = re.compile(
    r"mcp|UtilityProcess|tool[ _]?call|tools/|resources/read|connector|widget|ui://", re.I
)
_FROM_APP = Signature(
    id="app-error", contains=[], log="main", kind=APP_ERROR, cause="unexplained-error", severity="note"
)


class ConsoleLine:
    """A record of a browser's console, taken apart."""

    def __init__(self, record: str) -> None:
        first, newline, more = record.partition("\n")
        lead = _CONSOLE_LEAD.match(first)
        assert lead
        first, source = first[lead.end() :].rstrip(), lead["source"]
        end = None if source else _CONSOLE_END.search(first, max(0, len(first) - 2000))
        if end:
            first, source = first[: end.start()], end["safari"] or end["firefox"]
        self.text = first + newline + more
        self.source: str = source or ""
        """The script or page that printed it."""
        self.has_level = lead["level"] is not None
        self.is_error = lead["level"] == "Error" or bool(
            _CONSOLE_ERROR.match(first) or SCRIPT_ERROR.match(first)
        )

    @property
    def is_marked(self) -> bool:
        """Whether its form alone shows that it comes from a console."""
        is_script = re.search(r"\.m?js:\d|\.m?js$|^VM\d+", self.source) and not self.source.startswith(
            ("/", "file:")
        )
        return bool(is_script or _WIDGET_SOURCE.search(self.source)) or self.text.startswith(_PAGE_OPENINGS)


def find_page_message(signatures: Signatures, text: str, source: str = "", *, is_error: bool) -> Found | None:
    """Return what a record of the page is, noise included. An unknown error is known by its frame."""
    found = signatures.find(text, "web")
    if found and found[0].kind not in (CSP_VIOLATION, UNRECOGNISED):
        return found
    frame = _widget_frame(text, source)
    if not found and frame:
        found = signatures.find(text, "widget")
    if not found and is_error:
        found = (_FROM_WIDGET if frame else _FROM_UNKNOWN_FRAME), {}
    elif found and found[0].kind == UNRECOGNISED and is_error:
        found = replace(_FROM_WIDGET, fixed=found[0].words), {}
    if found and frame:
        found[1]["source"] = frame
    return found


def _widget_frame(text: str, source: str) -> str | None:
    in_source = _WIDGET_SOURCE.search(source)
    if in_source:
        return in_source[0]
    in_stack = _WIDGET_IN_STACK.search(text, 0, TEXT_KEPT)
    return in_stack[1] if in_stack else None


class AppRecords:
    """Reads the app's records in one file. The main log and the web log have the same prefix."""

    def __init__(self, layout: Layout, signatures: Signatures) -> None:
        self.has_page_text = layout.named == "web"
        self._layout = layout
        self._signatures = signatures
        self._is_web: bool | None = None
        """What its latest telling record said."""
        self._is_past_stderr = False
        self.start_another_log()

    def note_mcp_record(self, *, has_stderr: bool) -> None:
        """Note an MCP record in the same paste. One of `mcp.log` ends the log above, and its stderr."""
        self._is_past_stderr = not has_stderr
        if self._is_past_stderr:
            self.start_another_log()

    def start_another_log(self) -> None:
        """Forget what the records so far said of their log, since a paste can join several."""
        self._is_web = {"web": True, "main": False}.get(self._layout.named)

    def read(self, event: Event, level: bytes, record: bytes) -> bool:
        """Fill in `event` from a record's text, and tell whether the record is an event."""
        text = record.decode("utf-8", "replace").replace("\r\n", "\n").rstrip()
        if level == CONSOLE:
            line = ConsoleLine(text)
            text, self.has_page_text = line.text, True
            found = find_page_message(self._signatures, text, line.source, is_error=line.is_error)
        elif self._may_be_web(level):
            found = find_page_message(self._signatures, text, is_error=level == b"error")
            if not found or found[0] is _FROM_UNKNOWN_FRAME:
                found = self._signatures.match(text, "main") or found
        else:
            found = self._signatures.find(text, "main") or self._find_unquoted(text)
            if not found and level == b"error" and self._is_about_mcp(text):
                found = _FROM_APP, {}
        if not found:
            return False
        signature = found[0]
        if not self._is_web and level != CONSOLE:
            self._learn(signature, text)
        if signature.kind == NOISE:
            return False
        fill_from_signature(event, signature, found[1], text)
        if signature is _FROM_APP or (signature is _FROM_UNKNOWN_FRAME and level == CONSOLE):
            note_if_host_threw(event, event.text)
        return True

    def _may_be_web(self, level: bytes) -> bool:
        if self._is_web is not None:
            return self._is_web
        # The web log has only warnings and errors. Below a server's records, stderr may have this prefix.
        return level != b"info" and (self._layout.server is None or self._is_past_stderr)

    def _is_about_mcp(self, text: str) -> bool:
        """For a record of the main log. The paths in its stack trace may hold any word."""
        words = text[:TEXT_KEPT].partition("    at ")[0]
        return self._is_web is False and bool(_ABOUT_MCP.search(words))

    def _find_unquoted(self, text: str) -> Found | None:
        """A message of the page in another log must open its record, or it is a quote."""
        found = self._signatures.match(text, "web")
        if not found or found[0].kind == HOST_BANNER:
            return None
        lead = _ERROR_LEAD.match(text)
        opening = text[lead.end() if lead else 0 :]
        return found if opening.startswith((*_PAGE_OPENINGS, *found[0].words)) else None

    def _learn(self, signature: Signature, text: str) -> None:
        """Note what a record says about which log this is."""
        if signature.kind in (APP_START, SERVER_LAUNCH):
            self._is_web = False
            return
        is_pages = "main" not in signature.logs and signature is not _FROM_UNKNOWN_FRAME
        if is_pages and self._layout.named != "main":
            self.has_page_text = True
            if text.startswith(_PAGE_OPENINGS):
                self._is_web = True
