"""The prefix that opens a record, and what a file's lines say about its kind."""

import re
from pathlib import PureWindowsPath

from msgspec import Struct

_STAMP = rb"(\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?)"
_LEVEL = rb"(info|warn|warning|error|debug|verbose|log)"
_NAME = (
    rb"([^\[\]\n]{0,200}|(?:[^\[\]\n]{0,200}\[[^\[\]\n]{0,200}\]){1,4}[^\[\]\n]{0,200})"  # may hold brackets
)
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
    named_server: bytes | None
    """What follows `mcp-server-` in its name, in lower case."""
    prefixed: bool = False
    """Has prefixed records, so it is no console paste."""
    server: bytes | None = None
    """The server whose per-server records, and so whose raw stderr, it holds."""

    @classmethod
    def for_name(cls, file: str) -> "Layout":
        name = PureWindowsPath(file).name.lower()
        server = re.match(r"mcp-server-(.+?)(?:\.log|$)", name)
        return cls(
            named_main=name.startswith("main") and ".log" in name,
            named_mcp=bool(re.match(r"mcp\d*\.log", name)),
            named_server=server[1].encode(errors="replace") if server else None,
        )

    def learn(self, lines: bytes) -> None:
        """Look at the first prefixed records of a file."""
        start = first_record(lines)
        # Under a server's name, stderr with prefixes of its own may come before the first host record.
        names = [each[2] for each in SERVER_PREFIX.finditer(lines, 0, _SNIFFED)] if self.named_server else []
        first = PREFIX.match(lines, start)
        self.server = next(
            filter(self._is_in_name, names), names[0] if names else first[2] if first else None
        )
        self.prefixed = bool(first or names)

    def prefix_in(self, lines: bytes, start: int, end: int) -> re.Match[bytes] | None:
        """The prefix of the record that starts on this line, if one does.

        Raw stderr may have prefixes of its own, and may quote the records of any server.
        """
        prefix = PREFIX.match(lines, start)
        name = prefix[2] if prefix else None
        if self.server is None or name is not None:
            if name == self.server or name is None:
                return prefix
            if self.server is None or self._is_in_name(name) or not self._is_in_name(self.server):
                self.server = name
                return prefix
        elif prefix and not self.named_server:
            return prefix
        midline = SERVER_PREFIX.search(lines, prefix.end() if prefix else start, end)
        is_own = midline and self.server and midline[2].lower() == self.server.lower()
        return midline if midline and is_own and not _is_quoted(midline, start) else None

    def _is_in_name(self, server: bytes) -> bool:
        own = server.decode(errors="replace").lower().encode()
        return self.named_server is not None and own in (
            self.named_server,
            self.named_server.removesuffix(self.named_server[-1:]),
        )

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


def _is_quoted(midline: re.Match[bytes], line_start: int) -> bool:
    lines = midline.string
    above = record_above(lines, line_start, max(0, line_start - 8192))
    is_old = bool(above and above[2] and midline[1][:16] < above[1][:16])
    return is_old or lines[midline.start() - 1] in b"\"'`"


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
