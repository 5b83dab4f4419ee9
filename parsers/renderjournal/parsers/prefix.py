"""The prefix that opens a record, and what a file's lines say about its kind."""

import re
from pathlib import PureWindowsPath

from msgspec import Struct

_STAMP = rb"(\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?)"
_LEVEL = rb"(info|warn|warning|error|debug|verbose|log)"
_NAME = rb"([^\[\]\n]{0,200}(?:\[[^\[\]\n]{0,200}\][^\[\]\n]{0,200}){0,4})"  # may hold brackets
_SERVER_FORM = rb"\[(?!(?:info|warn|error)\] )" + _NAME + rb"\] \[(info|warn|error|debug)\] "
_LEVEL_FORM = rb"\[" + _LEVEL + rb"\] ?(?:\[" + _NAME + rb"\] )?"
# Pasted lines come indented, quoted or coloured, and a BOM can open any of them once files are joined.
_RECORD = (
    rb"(?:\xef\xbb\xbf|[ \t>]{1,8}|\x1b\[[\d;]{1,20}m)?"
    + _STAMP
    + rb" (?:"
    + _SERVER_FORM
    + rb"|"
    + _LEVEL_FORM
    + rb")"
)

PREFIX = re.compile(_RECORD)
"""Groups: stamp; then server and level (a per-server log), or level and first tag (any other log)."""
SERVER_PREFIX = re.compile(_STAMP + rb" " + _SERVER_FORM + rb"()()")
"""The same groups. Found anywhere: after stderr with no final newline, a record starts mid-line."""
_NEXT_RECORD = re.compile(rb"\n(?=" + _RECORD + rb")")
CONSOLE_LEAD = re.compile(r"[\s>]*(?:\d\d:\d\d:\d\d(?:\.\d+)? )?(?P<source>[^\s\[]{1,300}:\d+ )?")

_PAGE_TAGS = frozenset({b"MCP", b"MCP Apps", b"mcp-ext-apps-host", b"ext-apps"})
_SNIFFED = 64 * 1024


class Layout(Struct):
    """What is known of a file. People rename and paste, so its lines decide and its name only hints."""

    named_main: bool
    named_mcp: bool
    named_server: bool
    prefixed: bool = False
    """Has prefixed records, so it is no console paste."""
    server: bytes | None = None
    """The server whose per-server records, and so whose raw stderr, it holds."""

    @classmethod
    def for_name(cls, file: str) -> "Layout":
        name = PureWindowsPath(file).name.lower()
        return cls(
            named_main=name.startswith("main") and ".log" in name,
            named_mcp=bool(re.match(r"mcp\d*\.log", name)),
            named_server=name.startswith("mcp-server-"),
        )

    def learn(self, lines: bytes) -> None:
        """Look at the first prefixed records of a file."""
        start = first_record(lines)
        if start == len(lines):
            return
        self.prefixed = True
        # Under a server's name, stderr with timestamps of its own may come before the first host record.
        first = SERVER_PREFIX.search(lines, 0, _SNIFFED) if self.named_server else PREFIX.match(lines, start)
        self.server = first[2] if first else None

    def prefix_in(self, lines: bytes, start: int, end: int) -> re.Match[bytes] | None:
        """The prefix of the record that starts on this line, if one does."""
        prefix = PREFIX.match(lines, start)
        if prefix and prefix[2] is not None:
            self.server = prefix[2]
            return prefix
        if self.server is None or (prefix and not self.named_server):
            return prefix
        # Raw stderr may have timestamps of its own, and may quote the records of other servers.
        midline = SERVER_PREFIX.search(lines, start, end)
        return midline if midline and midline[2].lower() == self.server.lower() else None

    def is_mcp(self, prefix: re.Match[bytes]) -> bool:
        """Whether a record is from the MCP logs, and not from the main or web log."""
        stamp, server, _, _, tag = prefix.groups()
        if server is not None:
            return True
        if tag is None:
            return stamp[10:11] == b"T" and (self.named_mcp or b"MCP server" in _rest(prefix))
        if tag in _PAGE_TAGS and not self.named_mcp:
            return False
        return stamp[10:11] == b"T" or self.named_mcp or _rest(prefix).startswith(b"Message from ")


def _rest(prefix: re.Match[bytes]) -> bytes:
    return prefix.string[prefix.end() : prefix.end() + 80].partition(b"\n")[0]


def text_start(prefix: re.Match[bytes]) -> int:
    """Where an app record's text starts: its first tag is part of it."""
    return prefix.end() if prefix[5] is None else prefix.start(5) - 1


def first_record(lines: bytes) -> int:
    return 0 if PREFIX.match(lines) else next_record(lines, 0)


def next_record(lines: bytes, position: int) -> int:
    """The start of the first prefixed line after `position`, or the end."""
    match = _NEXT_RECORD.search(lines, position)
    return match.end() if match else len(lines)


def record_above(lines: bytes, position: int, floor: int) -> re.Match[bytes] | None:
    """The prefix of the last record that starts between `floor` and the line at `position`."""
    while position > floor:
        position = lines.rfind(b"\n", 0, position - 1) + 1
        if prefix := PREFIX.match(lines, position):
            return prefix
    return None
