"""Join the lines of a message that a terminal, a mail program or a person wrapped.

A break is closed only on evidence: the joined lines must make more of a known message than they do apart.
"""

import re
from itertools import pairwise

from .app_records import ConsoleLine
from .pastes import UNTIMED_PREFIX
from .prefix import PREFIX, SERVER_PREFIX, text_start
from .signatures import Found, Signatures

_MOST_LINES = 12
_TERMINAL_WIDTHS = range(40, 300)
_ALWAYS_OPENS = re.compile(rb"[ \t>]*(?:```|~~~|#|Message from (?:client|server): |$)")
_OPEN_URL = re.compile(rb"""["']\w{2,5}://[^\s"']*$""")
_METADATA_END = re.compile(rb"metadata: (?:undefined|\{.*\}) \}$")


def unwrapped(lines: list[bytes], signatures: Signatures) -> dict[int, bytes]:
    """Return the lines by their index, with each wrapped message on the line where it starts."""
    width = _terminal_width(lines)
    joined: dict[int, bytes] = {}
    for number, line in enumerate(lines):
        is_cut_above = width and number and _width_of(lines[number - 1]) == width
        if is_cut_above and not _opens_record(line):
            joined[next(reversed(joined))] += line
        else:
            joined[number] = line
    numbers, texts = list(joined), list(joined.values())
    start = 0
    while start < len(texts):
        end = start + 1
        while end < len(texts) and texts[start].strip() and not _opens_record(texts[end]):
            end += 1
            if end - start == _MOST_LINES:
                break
        count, text = _message_at(texts[start:end], signatures)
        joined[numbers[start]] = text
        for number in numbers[start + 1 : start + count]:
            del joined[number]
        start += count
    return joined


def _width_of(line: bytes) -> int:
    return len(line.decode(errors="replace"))


def _terminal_width(lines: list[bytes]) -> int:
    """The column at which a terminal cut every longer line, or 0. Wrapping at words leaves a ragged edge."""
    widest = max(map(_width_of, lines), default=0)
    if widest not in _TERMINAL_WIDTHS:
        return 0
    continued = [line for line, below in pairwise(lines) if not _opens_record(below)]
    nearly_full = [line for line in continued if _width_of(line) >= widest - 10]
    full = [line for line in nearly_full if _width_of(line) == widest]
    endings = {line[-10:] for line in full}  # one message that is logged twice also gives lines of one width
    return widest if len(endings) >= 2 and len(full) >= 0.75 * len(nearly_full) else 0


def _opens_record(line: bytes) -> bool:
    if _ALWAYS_OPENS.match(line) or PREFIX.match(line) or UNTIMED_PREFIX.match(line):
        return True
    if SERVER_PREFIX.search(line):
        return True
    text = line[:4000].decode(errors="replace")
    console = ConsoleLine(text)
    return console.is_marked and (not console.source or text.lstrip(" \t>").startswith(console.source))


def _message_at(lines: list[bytes], signatures: Signatures) -> tuple[int, bytes]:
    """How many of these lines the first one's message takes, and that message on one line."""
    best = 1, lines[0]
    if len(lines) == 1:
        return best
    whole_record = _lines_of_mcp_record(lines)
    if whole_record > 1:
        return whole_record, _join(lines[:whole_record], in_word=False)
    best_score, _ = _score(lines[0], signatures)
    for count in range(2, len(lines) + 1):
        if _starts_message(lines[count - 1], signatures) and best_score[0]:
            break
        for in_word in (False, True):
            text = _join(lines[:count], in_word=in_word)
            score, _ = _score(text, signatures)
            if score > best_score and score > _score(_join(lines[1:count], in_word=in_word), signatures)[0]:
                best, best_score = (count, text), score
    return best


def _lines_of_mcp_record(lines: list[bytes]) -> int:
    """Traffic ends with its closing brace, and a record of a server's own log with Node's metadata."""
    first = lines[0].rstrip()
    prefix = PREFIX.match(first) or UNTIMED_PREFIX.match(first)
    is_servers_own = bool(prefix and prefix["server"] is not None)
    is_traffic = b"Message from" in first
    if not (is_servers_own or is_traffic) or first.endswith(b" {") or _METADATA_END.search(first):
        return 1
    joined = [_join(lines[:count], in_word=False).rstrip() for count in range(1, len(lines) + 1)]
    for count, text in enumerate(joined, 1):
        if _METADATA_END.search(text, max(0, len(text) - 400)):
            return count
    if not is_traffic:
        return 1
    for count, text in enumerate(joined, 1):
        is_whole_json = b"{" in text and text.count(b"{") <= text.count(b"}")
        if is_whole_json or (b"{" not in text and re.search(rb" id=\S+ \S", text)):
            return count
    return 1 if is_servers_own else len(lines)


def _join(lines: list[bytes], *, in_word: bool) -> bytes:
    """With `in_word`, the breaks after the longest lines are taken to be inside a word."""
    widest = max(map(len, lines))
    text = lines[0]
    for above, line in pairwise(lines):
        is_long_token = len(above) == widest and len(above.rpartition(b" ")[2]) > widest // 2
        if (in_word and len(above) == widest) or is_long_token or _OPEN_URL.search(text[-2000:]):
            text += line.lstrip(b"\t>")
        else:
            text = text.rstrip() + b" " + line.lstrip(b" \t>")
    return text


def _starts_message(line: bytes, signatures: Signatures) -> bool:
    return _score(line, signatures)[1] is not None


def _score(line: bytes, signatures: Signatures) -> tuple[tuple[int, int], Found | None]:
    """How much of a known message a line holds: the length of its known phrases, then its fields."""
    prefix = PREFIX.match(line) or UNTIMED_PREFIX.match(line)
    body = line[text_start(prefix) :] if prefix else line
    text = ConsoleLine(body[:8000].decode(errors="replace")).text
    after_tag = line[prefix.end() : prefix.end() + 8000].decode(errors="replace") if prefix else text
    found = signatures.find(text, "web") or signatures.find(text, "main") or signatures.find(after_tag, "mcp")
    if not found:
        return (0, 0), None
    signature, fields = found
    known = sum(len(phrase) for phrase in signature.phrases if phrase in text)
    closed_quotes = len(re.findall(r"""["']https?://[^\s"']+["']|^[^{]*\{.*\}$""", text))
    return (known, len(fields) + closed_quotes), found
