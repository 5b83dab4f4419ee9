"""Put text that people paste back into the form of Claude's logs, so that one parser reads both.

A bug report mixes prose, console lines and log lines that have lost their time or their whole prefix.
Each line that is a record gets a whole prefix here, with a stamp that stands for no time.
"""

import re
from typing import Literal

from ...core.events import DOMAIN_FAILURE, NOISE, UNRECOGNISED
from ...core.text import without_colours
from .app_records import ConsoleLine
from .prefix import (
    BRACKETS,
    CONSOLE,
    NO_MCP_STAMP,
    NO_STAMP,
    PREFIX,
    SERVER_PREFIX,
    Layout,
    Prefix,
    text_start,
)
from .signatures import Found, Log, Signatures
from .traffic import FROM_CLIENT, FROM_SERVER

_TRAFFIC = (FROM_CLIENT.decode(), FROM_SERVER.decode())
# What may be left of a time: `10:00:00.100Z`, `[10:00:00]`, `...`, `<time>`.
_TIME_REMAINS = (
    rb"(?:\xef\xbb\xbf)?[ \t>]{0,40}+(?:(?:\[?[\d:.,TZx/+ -]{2,32}\]?|\xe2\x80\xa6[\d:.Z]*|<\w+>) {1,4})?"
)
UNTIMED_PREFIX = re.compile(_TIME_REMAINS + b"(?P<brackets>" + BRACKETS + b")")
_NAME_ONLY = re.compile(_TIME_REMAINS + rb"(?:\[(?P<server>[^\[\]\n]{1,100})\] )?")
_EMPHASIS = b"*`\"' \t"
# The app shows a server's error as `MCP name: text`.
_NOTIFICATION = re.compile(rb"""[ \t>*`"'-]{0,20}MCP (?P<server>[^:\n]{1,60}): (?P<text>.+?)[*`"']{0,4}""")
_FENCE = re.compile(rb"[ \t>]*(?:```|~~~)")
_STACK_LINE = re.compile(r"\s+at |\s*\S{0,200} ?@ ?\S{1,2000}:\d|\t")
# What stands before a message when the line is no sentence about it: nothing, a bullet, a label or a tag.
_PLAIN_LEAD = re.compile(r"[:\]]\W{0,20}$|^\W{0,80}(?:\d{1,3}[.)]|Uncaught(?: \(in promise\))?)?\W{0,8}$")
_LONGEST_LINE_READ = 8000

_Context = Literal["none", "server", "mcp", "app", "console"]


class PasteRepairer:
    """Repairs the lines of one file, or of one file within a paste. It remembers the record above."""

    def __init__(self, layout: Layout, signatures: Signatures) -> None:
        self._layout = layout
        self._signatures = signatures
        self._context: _Context = "none"
        """What the record above is."""
        self._above_text = ""
        self._is_set_apart = False
        """Whether a blank line stands between that record and the next line."""
        self._server = layout.named_server
        self._has_page_lines = False
        self._has_records = False

    def repair(self, lines: list[bytes]) -> list[bytes | None]:
        """Return each line in a log's form, or None for one that is to be left out."""
        repaired: list[bytes | None] = []
        in_sentences: dict[int, bytes] = {}
        # A file that Claude wrote has stderr below a server's records, whatever that stderr looks like.
        is_servers_own = self._layout.named in ("server", "mcp") and (
            self._layout.prefixed or any(map(PREFIX.match, lines))
        )
        if is_servers_own:
            return list(lines)
        stderr = _between_records_of_one_server(lines)
        for number, line in enumerate(lines):
            result = line if number in stderr else self._repair_line(line)
            if result is None and self._is_mentioned(line):
                in_sentences[number] = _console_record(line)
            repaired.append(result)
        # A message inside a sentence is a quote, unless the paste has nothing else.
        if not self._has_records:
            for number, record in in_sentences.items():
                repaired[number] = record
        return repaired

    def _repair_line(self, line: bytes) -> bytes | None:
        if not line.strip():
            self._is_set_apart = True
            return line
        if _FENCE.match(line):
            self._context = "none"
            return None
        record = line if PREFIX.match(line) else self._with_prefix(line)
        prefix = PREFIX.match(record) if record else None
        if prefix:
            self.note_record(prefix)
            return record
        if SERVER_PREFIX.search(line) or self._goes_on_above(line):
            return line
        return None

    def note_record(self, prefix: Prefix) -> None:
        """Take this as the record above the next line."""
        self._has_records, self._is_set_apart = True, False
        if prefix["server"] is not None:
            self._context, self._server = "server", prefix["server"]
        elif self._layout.is_mcp(prefix):
            self._context, self._server = "mcp", prefix["tag"] or self._server
        else:
            self._context = "console" if prefix["level"] == CONSOLE else "app"
            self._above_text = _text_of(prefix.string[text_start(prefix) :].partition(b"\n")[0])
            self._has_page_lines = True

    def _goes_on_above(self, line: bytes) -> bool:
        """Whether a line that is no record belongs to the one above, or is stderr."""
        if self._context == "console":
            return bool(_STACK_LINE.match(_text_of(line))) and not self._is_set_apart
        if self._context == "app":
            return line[:1] in b" \t}" or not self._is_set_apart or self._layout.named != "other"
        if self._context == "none":  # it may be the stderr of a crash below
            return not self._has_page_lines and not self._is_mentioned(line)
        return True

    def _with_prefix(self, line: bytes) -> bytes | None:
        """The line with a whole prefix, if it is a record that lost some or all of it."""
        untimed = UNTIMED_PREFIX.match(line)
        if untimed:
            return self._with_stamp(untimed)
        notification = _NOTIFICATION.fullmatch(line.rstrip())
        if notification and self._context != "server" and self._is_notification(notification):
            return b"%b [%b] [error] %b" % (NO_MCP_STAMP, notification["server"], notification["text"])
        lead = _NAME_ONLY.match(line)
        rest = line[lead.end() :].strip(_EMPHASIS) if lead else line
        if lead and self._layout.named not in ("main", "web") and self._is_mcp_message(_text_of(rest)):
            is_shared_log = self._layout.named == "mcp"
            form = b"%b [info] [%b] %b" if is_shared_log else b"%b [%b] [info] %b"
            return form % (NO_MCP_STAMP, lead["server"] or self._server, rest)
        if self._layout.named in ("server", "mcp"):
            return None
        text = _text_of(line).lstrip(" \t>")
        if self._opens_with(text, "main"):
            return b"%b [info] %b" % (NO_STAMP, line.lstrip(b" \t>"))
        return _console_record(line) if self._is_console_record(line) else None

    def _is_notification(self, line: re.Match[bytes]) -> bool:
        """`MCP server: x` and `MCP error -32001: x` have this form too, so the text must be an error."""
        text = _text_of(line["text"])
        if self._signatures.match(text, "mcp"):
            return not line["server"].startswith(b"error")
        is_name = re.fullmatch(rb"(?i)(?!error|server|client|apps?\b|tool|log)[\w@./-]+", line["server"])
        return bool(is_name) and ConsoleLine(text).is_error and not self._signatures.find(text, "web")

    def _with_stamp(self, untimed: re.Match[bytes]) -> bytes | None:
        record = untimed.string[untimed.start("brackets") :]
        text = _text_of(untimed.string[untimed.end() :])
        if untimed["server"] is not None:
            is_mcp = (
                self._context != "server" or untimed["server"] == self._server or self._is_mcp_message(text)
            )
            return NO_MCP_STAMP + b" " + record if is_mcp else None
        names_server = untimed["tag"] is not None and untimed["tag"] == self._server
        if self._layout.named == "mcp" or names_server or self._is_mcp_message(text):
            if untimed["tag"] is None:  # a server's own log with its name cut off too
                return b"%b [%b] %b" % (NO_MCP_STAMP, self._server, record)
            return NO_MCP_STAMP + b" " + record
        if self._layout.named_server or (
            self._context == "server" and text.endswith("}") and "metadata:" in text
        ):
            return b"%b [%b] %b" % (NO_MCP_STAMP, self._server, record)
        return NO_STAMP + b" " + record

    def _is_mcp_message(self, text: str) -> bool:
        if text.startswith(_TRAFFIC) or text.endswith("{ metadata: undefined }"):
            return True
        if self._context == "none" and self._opens_with(text, "stderr"):
            return True
        found = self._signatures.find(text, "mcp")
        if not found or not _opens(found, text):
            return False
        # Stderr and consoles have JSON errors and ENOENT too, so these count only where a record is likely.
        is_hosts_own = (
            found[0].cause not in ("stdout-not-json", "server-start-failed") or "main" in found[0].logs
        )
        return is_hosts_own or (self._context != "console" and not re.match(r"\W*\w*Error\b", text))

    def _opens_with(self, text: str, log: Log) -> bool:
        found = self._signatures.find(text, log)
        return bool(found and _opens(found, text))

    def _is_console_record(self, raw: bytes) -> bool:
        whole = _text_of(raw)
        if whole.startswith("#"):
            return False
        line = ConsoleLine(whole)
        if self._context == "server" and not self._is_set_apart:  # stderr, unless it plainly is not
            return line.is_marked and (bool(line.source) or self._has_page_lines)
        if line.is_marked:
            return not _STACK_LINE.match(whole)
        found = self._signatures.find(line.text, "web")
        if not found:
            return line.is_error and (self._context == "console" or line.has_level) and whole[:1] != " "
        if not (line.source or _opens(found, line.text)):
            return False
        return self._context != "app" or self._is_set_apart or not self._adds_to_above(found, whole)

    def _adds_to_above(self, found: Found, line: str) -> bool:
        """Whether a known message directly below an app record is a line of that record."""
        above = self._signatures.find(self._above_text, "web")
        if line[:1].isspace() or self._layout.named == "main":
            return True
        if above is None or above[0].kind == UNRECOGNISED:
            return True
        return above[0].kind == found[0].kind and found[0].kind in (DOMAIN_FAILURE, NOISE)

    def _is_mentioned(self, line: bytes) -> bool:
        is_page = self._layout.named in ("web", "other") and not line.startswith(b"#")
        return is_page and self._signatures.match(_text_of(line), "web") is not None


def _text_of(line: bytes) -> str:
    return without_colours(line[:_LONGEST_LINE_READ].decode("utf-8-sig", errors="replace")).rstrip()


def _console_record(line: bytes) -> bytes:
    text = without_colours(line.decode("utf-8-sig", errors="replace"))
    return b"%b [%b] %b" % (NO_STAMP, CONSOLE, text.encode())


def _opens(found: Found, text: str) -> bool:
    """Whether the message opens the line, and does not stand inside a sentence."""
    signature = found[0]
    starts = [text.find(phrase) for phrase in signature.phrases]
    match = signature.regex.search(text) if signature.pattern else None
    if match:
        starts.append(match.start())
    return bool(_PLAIN_LEAD.search(text, 0, min(start for start in starts if start >= 0)))


def _between_records_of_one_server(lines: list[bytes]) -> set[int]:
    """The numbers of the unprefixed lines that are surely stderr, since that server's log goes on below."""
    between: set[int] = set()
    server, above = None, 0
    for number, line in enumerate(lines):
        prefix = PREFIX.match(line) or SERVER_PREFIX.search(line)
        if prefix and server is not None and prefix["server"] == server:
            between.update(range(above + 1, number))
        if prefix or _FENCE.match(line):
            server, above = prefix["server"] if prefix else None, number
    return between
