"""Join the lines of a message that a terminal, a mail program or a person wrapped.

A break is closed only on evidence: a straight right edge, an unfinished MCP record, or a known message
that is more whole when the lines are joined.
"""

import re
from itertools import pairwise, takewhile

from ...core.events import Event
from .app_records import ConsoleLine
from .pastes import UNTIMED_PREFIX
from .prefix import PREFIX, SERVER_PREFIX, text_start
from .signatures import Signatures, fill_from_signature

_MOST_LINES = 8
_MOST_TRAFFIC_LINES = 200
_LONGEST_MESSAGE = 4000
_TERMINAL_WIDTHS = range(40, 300)
_ALWAYS_OPENS = re.compile(rb"[ \t>]{0,40}(?:```|~~~|#|Message from (?:client|server): |$)")
_OPEN_WORD = re.compile(rb"""["']\w{2,5}://[^\s"']*$|\w-$""")  # a quoted URL, or a word up to its hyphen
_METADATA_END = re.compile(rb"metadata: (?:undefined|\{.*\}) \}$")
_WHOLE_SUMMARY = re.compile(rb"Message from \w+: [^{]*(?: params| result|result\(.*\)|error\(.*\))$")


def unwrapped(lines: list[bytes], signatures: Signatures) -> dict[int, bytes]:
    """Return the lines by their index, with each wrapped message on the line where it starts."""
    whole_lines = _without_terminal_cuts(lines)
    indexes, texts = list(whole_lines), list(whole_lines.values())
    joined, start = {}, 0
    while start < len(texts):
        is_alone = start + 1 == len(texts) or PREFIX.match(texts[start + 1])
        candidates = texts[start : start + (1 if is_alone else _MOST_TRAFFIC_LINES)]
        count, joined[indexes[start]] = _mcp_record(candidates) or _known_message(candidates, signatures)
        start += count
    return joined


def _without_terminal_cuts(lines: list[bytes]) -> dict[int, bytes]:
    width = _terminal_width(lines)
    pieces: dict[int, list[bytes]] = {}
    first = 0
    for index, line in enumerate(lines):
        is_rest = width and index and _width_of(lines[index - 1]) == width and not _opens_log_record(line)
        if not is_rest:
            first = index
        pieces.setdefault(first, []).append(line)
    return {index: b"".join(each) for index, each in pieces.items()}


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


def _opens_log_record(line: bytes) -> bool:
    return bool(
        PREFIX.match(line)
        or _ALWAYS_OPENS.match(line)
        or UNTIMED_PREFIX.match(line)
        or SERVER_PREFIX.search(line)
    )


def _opens_record(line: bytes) -> bool:
    if _opens_log_record(line):
        return True
    text = line[:_LONGEST_MESSAGE].decode(errors="replace")
    console = ConsoleLine(text)
    return console.is_marked and text.lstrip(" \t>").startswith(console.source)


def _mcp_record(lines: list[bytes]) -> tuple[int, bytes] | None:
    """How many lines an MCP record takes, and that record on one line, if it shows where it ends."""
    first = lines[0].rstrip()
    prefix = PREFIX.match(first) or UNTIMED_PREFIX.match(first)
    has_stderr_below = bool(prefix and prefix["server"] is not None)
    is_traffic = b"Message from" in first
    if not (has_stderr_below or is_traffic) or first.endswith(b" {"):
        return None
    own = [first, *takewhile(lambda line: not _opens_log_record(line), lines[1:])]
    widest = max(map(len, own))
    text, whole_traffic = b"", None
    for count, (above, line) in enumerate(pairwise([b"", *own]), 1):
        opens_metadata = line.split()[:1] == [b"{"]
        text = _join(
            text,
            line.rstrip(),
            in_word=not text or (_ends_in_long_word(above, widest) and not opens_metadata),
        )
        if _METADATA_END.search(text, max(0, len(text) - 400)):
            return count, text
        is_whole_json = text.endswith(b"}") and text.count(b"{") <= text.count(b"}")
        if is_traffic and not whole_traffic and (is_whole_json or _WHOLE_SUMMARY.search(text[:400])):
            whole_traffic = count, text
    if is_traffic and not whole_traffic and text.endswith(b"}") and not has_stderr_below:
        return len(own), text  # a payload that Claude cut in the middle
    return whole_traffic


def _known_message(lines: list[bytes], signatures: Signatures) -> tuple[int, bytes]:
    """How many lines the first one's message takes, and that message on one line."""
    best = 1, lines[0]
    near = lines[:_MOST_LINES]
    with_spaces = b" ".join(line.strip(b" \t>") for line in near)
    if not lines[0].strip() or not signatures.has_known_words(with_spaces + b"".join(near)):
        return best
    more = list(takewhile(lambda line: not _opens_record(line), near[1:]))
    if not more:
        return best
    best_score = _score(lines[0], signatures)
    for count, last in enumerate(more, 2):
        if best_score[0] and _score(last, signatures)[0]:  # another message starts here
            break
        for in_words in (False, True):
            text = _join_all(lines[:count], in_words=in_words)
            score = _score(text, signatures)
            if score > best_score and score > _score(
                _join_all(lines[1:count], in_words=in_words), signatures
            ):
                best, best_score = (count, text), score
    return best


def _join_all(lines: list[bytes], *, in_words: bool) -> bytes:
    """With `in_words`, the breaks after the longest lines are taken to be inside a word."""
    widest = max(map(len, lines))
    text = lines[0]
    for above, line in pairwise(lines):
        is_in_word = (in_words and len(above) == widest) or _ends_in_json(above, widest)
        text = _join(text, line, in_word=is_in_word)
    return text


def _ends_in_long_word(line: bytes, widest: int) -> bool:
    return _ends_in_json(line, widest) or (
        len(line) == widest and len(line.rpartition(b" ")[2]) > widest // 2
    )


def _ends_in_json(line: bytes, widest: int) -> bool:
    """Compact JSON is one long word, which even a wrap at words has to break."""
    last_word = line.rpartition(b" ")[2]
    return len(line) == widest and (b'":' in last_word or last_word.startswith(b"{"))


def _join(text: bytes, line: bytes, *, in_word: bool) -> bytes:
    if in_word or _OPEN_WORD.search(text[-_LONGEST_MESSAGE:]):
        return text + line
    return text.rstrip() + b" " + line.lstrip(b" \t>")


def _score(line: bytes, signatures: Signatures) -> tuple[int, int]:
    """How much of a known message a line holds: the length of its known phrases, then its values."""
    prefix = PREFIX.match(line) or UNTIMED_PREFIX.match(line)
    start, after_tag = (text_start(prefix), prefix.end()) if prefix else (0, 0)
    text = ConsoleLine(line[start:_LONGEST_MESSAGE].decode(errors="replace")).text
    mcp_text = line[after_tag:_LONGEST_MESSAGE].decode(errors="replace")
    found = signatures.find(text, "web") or signatures.find(text, "main") or signatures.find(mcp_text, "mcp")
    if not found:
        return 0, 0
    event = Event(kind="", text="", file="")
    fill_from_signature(event, *found, text)
    known = sum(len(phrase) for phrase in event.phrases if phrase in text)
    return known, len(event.fields) + bool(event.server) + bool(event.tool)
