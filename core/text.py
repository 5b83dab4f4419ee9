"""Small helpers for text, such as keeping other people's text from acting on a terminal."""

import re

_COLOUR = re.compile(r"\x1b\[[0-9;]{0,40}m")
# C0 and C1 controls, line separators, the overrides that reorder text, and lone surrogates.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def decode_text(data: bytes) -> str:
    """Text as editors and shells save it: UTF-8, or UTF-16 as PowerShell writes it, with or without a BOM."""
    from json import detect_encoding

    return data.decode(detect_encoding(data))


def without_colours(text: str) -> str:
    return _COLOUR.sub("", text) if "\x1b" in text else text


def printable(text: str) -> str:
    """`text` without colour codes, and with every other control character spelt out."""
    if text.isprintable():
        return text
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], without_colours(text).replace("\r\n", "\n"))


def shorten(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def one_line(text: str, width: int = 200) -> str:
    """The start of `text` as a single printable line."""
    return shorten(printable(" ".join(text[: width * 8].split())), width)


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def ago(seconds: float) -> str:
    for size, unit in ((86_400, "day"), (3600, "hour"), (60, "minute")):
        if seconds >= size:
            return f"{counted(int(seconds // size), unit)} ago"
    return "just now"
