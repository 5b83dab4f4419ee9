"""The prefix that opens a record, and what a file's name and lines say about its kind.

2026-05-14 16:03:06 [warn] text                   the app's logs: main.log and the web log
2025-10-08T12:55:30.148Z [info] [name] text       mcp.log
2025-10-08T12:55:30.148Z [name] [info] text       mcp-server-name.log
"""

import re
from typing import Literal

from msgspec import Struct

from ..listing import base_name

Prefix = re.Match[bytes]
"""Has `stamp`; then `server` and `server_level` in a server's own log, or else `level` and `tag`."""

_STAMP = rb"(?P<stamp>\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?)"
_PLAIN = rb"[^\[\]\n]{0,200}"
_NAME = rb"%b|(?:%b\[%b\]){1,4}%b" % (_PLAIN, _PLAIN, _PLAIN, _PLAIN)  # may hold brackets
_SERVER_FORM = (
    rb"\[(?!(?:info|warn|error)\] )(?P<server>%b)\] \[(?P<server_level>info|warn|error|debug)\](?: |$)"
    % _NAME
)
_LEVEL_FORM = rb"\[(?P<level>info|warn|warning|error|debug|verbose|log)\] ?(?:\[(?P<tag>%b)\] )?" % _NAME
# Pasted lines come indented, quoted or coloured, and a BOM can open any of them once files are joined.
_MARGIN = rb"(?:\xef\xbb\xbf|[ \t>]{1,8}|\x1b\[[\d;]{1,20}m)?"
BRACKETS = rb"(?:%b|%b)" % (_SERVER_FORM, _LEVEL_FORM)
"""The pattern of a prefix without its time."""

PREFIX = re.compile(_MARGIN + _STAMP + b" " + BRACKETS)
SERVER_PREFIX = re.compile(_STAMP + b" " + _SERVER_FORM + rb"(?P<level>)(?P<tag>)")
"""Found anywhere: after stderr with no final newline, a record starts mid-line."""
_LINE_BEFORE_STAMP = re.compile(rb"\n" + _MARGIN + rb"\d{4}-")
_PASTED_LINE = re.compile(rb'\n(?:==> |```|\[MCP|\[mcp-ext|\{"type":|[A-Za-z]\S{0,200}:\d+ )')

PAGE_TAGS = frozenset({b"MCP", b"MCP Apps", b"mcp-ext-apps-host", b"ext-apps"})
_SNIFFED = 64 * 1024
LogName = Literal["main", "web", "mcp", "server", "other"]
_NAMES: dict[LogName, str] = {
    "server": r"mcp-server-(?P<server>.+?)(?:\.log|$)",
    "mcp": r"mcp\d*\.log",
    "main": r"main.*\.log",
    "web": r"(?:claude\.ai-web|(?:unknown-)?window)\d*\.log",
}


class Layout(Struct):
    """What is known of a file. People rename and paste, so its lines decide and its name only hints."""

    named: LogName
    """Which of Claude's logs has such a name."""
    named_server: bytes = b""
    """What follows `mcp-server-` in its name."""
    prefixed: bool = False
    """Whether it has records with a prefix."""
    server: bytes | None = None
    """The server whose own records, and so whose raw stderr, it holds."""

    @classmethod
    def for_name(cls, file: str) -> "Layout":
        """Return what is known of a file before any of it is read."""
        for named, pattern in _NAMES.items():
            match = re.match(pattern, base_name(file), re.IGNORECASE)
            if match:
                return cls(named, match.groupdict().get("server", "").encode(errors="replace"))
        return cls("other")

    @property
    def named_main(self) -> bool:
        """Whether it has the name of the app's main log."""
        return self.named == "main"

    def learn(self, lines: bytes) -> None:
        """Look at the first prefixed records of a file."""
        first = PREFIX.match(lines, first_record(lines))
        # Under a server's name, stderr with prefixes of its own may come before the first host record.
        found = SERVER_PREFIX.finditer(lines, 0, _SNIFFED) if self.named_server else ()
        other = None
        for prefix in found:
            if self._is_in_name(prefix["server"]):
                first = prefix
                break
            other = other or prefix
        else:
            first = other or first
        self.prefixed = first is not None
        self.server = first["server"] if first else None

    def note_record(self, server: bytes | None) -> None:
        """Note a pasted record that has lost its prefix. `server` is whose log it is from, if any."""
        if server is not None or not self.prefixed:
            self.server = server
        self.prefixed = True

    def prefix_in(self, lines: bytes, start: int, end: int) -> Prefix | None:
        """Return the prefix of the record that starts on this line, if one does.

        Raw stderr may have prefixes of its own, and may quote the records of any server.
        """
        prefix = PREFIX.match(lines, start)
        if prefix and (prefix["server"] == self.server or self._accept(prefix["server"])):
            return prefix
        if self.server is None:
            return None
        midline = SERVER_PREFIX.search(lines, prefix.end() if prefix else start, end)
        if midline and midline["server"].lower() == self.server.lower() and not _is_quoted(midline, start):
            return midline
        return None

    def _accept(self, server: bytes | None) -> bool:
        """Whether a prefix that names another server than the last one, or none, opens a record."""
        if server is None:
            return not self.named_server
        if self.is_stranger(server):
            return False
        self.server = server
        return True

    def is_stranger(self, server: bytes) -> bool:
        """Tell whether this is one server's own log, where a record of `server` can only be stderr."""
        if self.server is None or server == self.server:
            return False
        return self._is_in_name(self.server) and not self._is_in_name(server)

    def _is_in_name(self, server: bytes) -> bool:
        in_name = self.named_server.decode(errors="replace").lower()
        without_rotation_digit = in_name[:-1]
        return bool(in_name) and server.decode(errors="replace").lower() in (in_name, without_rotation_digit)

    def is_mcp(self, prefix: Prefix) -> bool:
        """Tell whether a record is from the MCP logs, and not from the main or web log."""
        if prefix["server"] is not None:
            return True
        tag = prefix["tag"]
        if tag in PAGE_TAGS:
            return self.named == "mcp"
        has_mcp_stamp = b"T" in prefix["stamp"]
        if tag is None:
            return has_mcp_stamp and (self.named == "mcp" or b"MCP server" in _rest(prefix))
        return has_mcp_stamp or self.named == "mcp" or _rest(prefix).startswith(b"Message from ")


def _is_quoted(midline: Prefix, line_start: int) -> bool:
    lines = midline.string
    above = record_above(lines, line_start, max(0, line_start - 8192))
    is_old = bool(above and above["server"] and midline["stamp"][:16] < above["stamp"][:16])
    return is_old or lines[midline.start() - 1] in b"\"'`"


def _rest(prefix: Prefix) -> bytes:
    return prefix.string[prefix.end() : prefix.end() + 80].partition(b"\n")[0]


def has_pasted_lines(lines: bytes) -> bool:
    """Tell quickly whether a console line, a code fence or a `tail` header stands among a log's records."""
    return bool(_PASTED_LINE.search(lines) or _PASTED_LINE.match(b"\n" + lines[:400]))


def level_of(prefix: Prefix) -> bytes:
    """Return a record's level, in either form of prefix."""
    return prefix["server_level"] or prefix["level"]


def text_start(prefix: Prefix) -> int:
    """Return where an app record's text starts. Its first tag is part of the text."""
    return prefix.end() if prefix["tag"] is None else prefix.start("tag") - 1


def first_record(lines: bytes) -> int:
    """Return the start of the first prefixed line, or the end."""
    return 0 if PREFIX.match(lines) else next_record(lines, 0)


def next_record(lines: bytes, position: int) -> int:
    """Return the start of the first prefixed line after `position`, or the end."""
    for candidate in _LINE_BEFORE_STAMP.finditer(lines, position):
        if PREFIX.match(lines, candidate.start() + 1):
            return candidate.start() + 1
    return len(lines)


def record_above(lines: bytes, position: int, floor: int, form: re.Pattern[bytes] = PREFIX) -> Prefix | None:
    """Return the prefix of the last record that starts between `floor` and the line at `position`."""
    while position > floor:
        position = lines.rfind(b"\n", 0, position - 1) + 1
        prefix = form.match(lines, position)
        if prefix:
            return prefix
    return None
