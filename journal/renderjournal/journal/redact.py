"""Remove secrets and personal details from text that came from a log or a server.

What diagnosis needs stays: hosts, plain URL paths, tool names and domain hashes.
Every pattern starts at a word's edge or is bounded, so that time grows in step with the text.
"""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import pairwise

from renderjournal.journal.tokens import REMOVED, without_tokens
from renderjournal.parsers.text import without_colours

SECRET_WORDS = (
    r"pass(?:word|wd|phrase)|pwd|secret|token(?!s)|credentials?|api[ _-]?key|access[_-]?key|private[_-]?key"
    r"|[_-](?:key|pass|pin|auth|dsn|sig)|session[_-]?id|signature"
)
_QUOTED = r"""\\{1,7}"[^"\n]*"?|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?"""
_VALUE = rf"(?P<value>{_QUOTED}|\[redacted\]|[^\s,;&\"'\[{{][^\s\"']*(?<![,;)}}\]]))"
_IS = r"""\\{0,7}["']? ?(?:=>|[:=]) {0,4}"""
_SIGN_IN = re.compile(
    r"(?i)magic|log-?in|sign-?in|verif|reset|invit|confirm|activat|token|otp|secret|hooks?$|^(?:s|k|keys?|auth)$"
)
_KEPT_WORDS = re.compile(r"toolu_\w+|mcp__.*")


def _mask_value(match: re.Match[str]) -> str:
    value = match["value"]
    quote = '\\"' if value.startswith('\\"') else value[0] if value[0] in "\"'" else ""
    return f"{match[0][: match.start('value') - match.start()]}{quote}{REMOVED}{quote}"


def _looks_random(word: str, shortest: int) -> bool:
    """Names are words and numbers. A key changes between letters, digits and cases all the time."""
    if len(word) < shortest:
        return False
    for part in re.split(r"[-_.]", word):
        classes = ["0" if c.isdigit() else "A" if c.isupper() else "a" for c in part]
        changes = sum(one != two and one + two != "Aa" for one, two in pairwise(classes))
        if len(part) >= 20 and classes.count("0") >= 5:
            return True
        if len(part) >= min(shortest, 12) and changes * (4 if "0" in classes else 3) >= len(part):
            return True
    return False


def _mask_word(match: re.Match[str]) -> str:
    is_domain_hash = match.string.startswith(".claudemcpcontent", match.end())
    return (
        REMOVED
        if not is_domain_hash and not _KEPT_WORDS.fullmatch(match[0]) and _looks_random(match[0], 20)
        else match[0]
    )


def _mask_url(match: re.Match[str]) -> str:
    scheme, authority, path, rest = match.groups()
    if "@" in authority:
        authority = f"{REMOVED}@{authority.rpartition('@')[2]}"
    segments = path.split("/")
    for at, segment in enumerate(segments):
        is_code = (
            at and _SIGN_IN.search(segments[at - 1]) and len(segment) >= 6 and not _SIGN_IN.search(segment)
        )
        is_long = (
            len(segment) >= 20
            and sum(map(str.isdigit, segment)) >= 3
            and not re.search(r"\.[a-z]\w{1,4}\b", segment)
        )
        if scheme not in ("ui://", "file://") and (is_code or is_long or _looks_random(segment, 10)):
            segments[at] = REMOVED
    rest = re.sub(r"([?&#][\w.%\[\]-]{1,40}=|[?&#])[^&#]+", rf"\1{REMOVED}", rest)
    return scheme + authority + "/".join(segments) + rest


@cache
def _rules() -> list[tuple[tuple[str, ...], str, str | Callable[[re.Match[str]], str]]]:
    """In order: clues that must be in the lowered text, a pattern, and what replaces its matches."""
    url_part = r"""[^\s"'<>`\\"""
    name_end = r"""[^\\/\s"':]+"""
    return [
        (
            ("://",),
            rf"(?i)\b([a-z][a-z0-9+.-]{{0,20}}://)({url_part}/?#]*)({url_part}?#]*)({url_part}]*)",
            _mask_url,
        ),
        (("?",), r"(?<=\w)(\?[\w.-]{1,40}=)[^\s\"']+(?<!\[redacted\])", rf"\1{REMOVED}"),
        (
            ("authorization", "cookie"),
            rf"(?i)\b(?:authorization|cookie){_IS}(?P<value>{_QUOTED}|[^\n\"']+)",
            _mask_value,
        ),
        (("bearer ",), r"(?i)\bbearer (?P<value>(?!tokens?\b)[\w.~+/=-]{6,})", _mask_value),
        (("basic ",), r"\bBasic (?P<value>(?=[a-z]*[A-Z0-9]\w*[A-Z0-9=])[\w+/=]{8,})", _mask_value),
        (
            ("arg", "env", "headers"),
            rf"(?i)\b((?:spawn)?arg[sv]|env(?:ironment)?|headers)({_IS})(?:[\[(](?:{_QUOTED}|[^\])\"'])*[\])]?|\{{(?:{_QUOTED}|[^}}\"'])*\}}?)",
            rf"\1\2{REMOVED}",
        ),
        (
            ("command", "running:"),
            rf"(?i)\b((?:command(?: failed| line)?|running): (?:{_QUOTED}|\S+)) (?!with args)[^\n]+",
            rf"\1 {REMOVED}",
        ),
        (
            ("spawn ",),
            r"\b(spawn \S+) (?![^\n]{0,100}[\\/][^\s\\/]+ ENOENT)[^\n]{1,300}? (ENOENT)",
            rf"\1 {REMOVED} \2",
        ),
        (("=", ":"), rf"(?i)(?:{SECRET_WORDS}|\b(?:key|pass|auth)(?=[\"'=\\])){_IS}{_VALUE}", _mask_value),
        (("pass",), rf"(?i)\bpassword (?:is |was )?(?=[\"']|[a-z]*[^a-z\s.,:]){_VALUE}", _mask_value),
        (("=",), rf"\b[A-Z][A-Z0-9_]{{2,60}}={_VALUE}", _mask_value),
        (
            ("_",),
            rf"""\b[A-Z][A-Z0-9]{{0,30}}_[A-Z0-9_]{{1,60}}\\?["']?: ?(?P<value>{_QUOTED})""",
            _mask_value,
        ),
        (("--",), rf"(?<![\w-])--[A-Za-z][\w-]{{0,40}}(?:=| (?!-)){_VALUE}", _mask_value),
        (
            ("@", "%40"),
            r"(?<![\w.+-])[\w.+-]{1,64}(?:@|%40)[\w-]{1,63}(?:\.[\w-]{1,63}){0,6}\.[A-Za-z]{2,24}\b",
            "[email]",
        ),
        (("-",), r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", "[uuid]"),
        (
            ("users", "home"),
            rf"""((?:(?<![\w.-])|(?<=/mnt/\w)|(?<=/Data)|(?<=/var))[\\/]{{1,4}}(?:[Uu]sers|USERS|home)[\\/]{{1,4}})"""
            rf"(?:{name_end}(?: {name_end}){{1,2}}(?=[\\/\"'])|{name_end})",
            r"\1[user]",
        ),
        (("",), r"(?<![\w+-])[\w+-]{20,}={0,2}", _mask_word),
    ]


@lru_cache(maxsize=4096)
def redact(text: str) -> str:
    """Hash a URL before it comes here: the hash of a redacted URL is of no use."""
    text = without_tokens(without_colours(text))
    lowered = text.lower()
    for clues, pattern, replacement in _rules():
        if any(clue in lowered for clue in clues):
            text = re.sub(pattern, replacement, text)
    return text


def redact_name(name: str | None) -> str | None:
    return name and redact(name)
