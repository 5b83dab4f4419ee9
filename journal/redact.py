"""Remove secrets and personal details from text that came from a log or a server.

What diagnosis needs stays: hosts, plain URL paths, tool names and domain hashes.
Every pattern starts at a word's edge or is bounded, so that time grows in step with the text.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from renderjournal.journal.redact_urls import URL, mask_url
from renderjournal.journal.tokens import REMOVED, looks_random, without_tokens
from renderjournal.parsers.text import without_colours

_PASSWORD_WORDS = r"pass(?:word|wd|phrase)|pwd|\bpw\b"
SECRET_WORDS = (
    rf"(?:{_PASSWORD_WORDS}|secret|credential|(?:api|access|private)[ "
    rf"_-]?key)\w{{0,20}}|(?<!unexpected )token"
    r"|[_-](?:key|pass|pin|auth|dsn|sig)|(?-i:[a-z]Key)|session[_-]?id|signature|(?:access|refresh)_tokens"
)
_SECRET_CLUES = (
    "pass",
    "pw",
    "secret",
    "credential",
    "key",
    "token",
    "pin",
    "auth",
    "dsn",
    "sig",
    "session",
)
_QUOTED = r"""\\{1,7}"[^"\n]*"?|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?"""
_GROUP = rf"""[\[(](?:{_QUOTED}|[^\])"'])*[\])]?|\{{(?:{_QUOTED}|[^}}"'])*\}}?"""
_WORD = r"""[^\s,;&"'\[{][^\s"']*(?:(?<![,;)}\]])|(?<=\[redacted\]))"""
_IS = r"""\\{0,7}["']?[ \t]{0,12}(?:=>|[:=])[ \t]{0,12}"""
_IN_A_PAIR = r"""["'], b?(?=["'])"""
_SLASH = r"(?:[\\/]{1,4}|%2F|%5C)"
_NAME = r"""(?:(?!%2F|%5C)[^\\/\s"':]|'(?=\w))+"""


class _Rule(NamedTuple):
    clues: tuple[str, ...]
    """One of these is in any lowered text that matches. Most text has none, and costs no search."""
    pattern: str
    replace: str | Callable[[re.Match[str]], str]


def _value_after(clues: tuple[str, ...], lead: str, value: str = rf"{_QUOTED}|\[redacted\]|{_WORD}") -> _Rule:
    def mask(match: re.Match[str]) -> str:
        found = match["value"]
        quote = '\\"' if found.startswith('\\"') else found[0] if found[0] in "\"'" else ""
        return f"{match[0].removesuffix(found)}{quote}{REMOVED}{quote}"

    return _Rule(clues, f"{lead}(?P<value>{value})", mask)


def _mask_home(match: re.Match[str]) -> str:
    is_host = re.search(r"\w\w://\w+/$", match.string[max(0, match.start() - 3) : match.end(1)])  # ui://home/
    return match[0] if is_host else f"{match[1]}[user]"


def _mask_word(match: re.Match[str]) -> str:
    before = match.string[max(0, match.start() - 100) : match.start()]
    is_kept = (
        match[0].startswith(("toolu_", "mcp__"))
        or match.string.startswith(".claudemcpcontent", match.end())
        or re.search(r'(?:://[\w.-]*|\.com", got ")$', before)  # a host, or a faulty ui.domain
    )
    return REMOVED if not is_kept and looks_random(match[0], 20) else match[0]


_RULES = (
    _Rule(("://",), URL, mask_url),
    _value_after(("?",), r"(?<=\w)\?[\w.-]{1,40}=", r"""(?!\[redacted\])[^\s"']+"""),
    # Headers.
    _value_after(
        ("authorization", "cookie"),
        rf"(?i)\b(?:authorization|cookie)(?:{_IS}|{_IN_A_PAIR})",
        rf"""{_QUOTED}|[^\n"']+""",
    ),
    _value_after(("bearer ",), r"(?i)\bbearer (?!tokens?\b)", r"[\w.~+/=-]{6,}"),
    _value_after(("basic ",), r"\bBasic (?=[a-z]*[A-Z0-9]\w*[A-Z0-9=])", r"[\w+/=]{8,}"),
    # Command arguments and the environment.
    _value_after(
        ("arg", "env", "headers"),
        rf"(?i)\b(?:(?:spawn)?arg[sv]|env(?:iron(?:ment)?)?|headers)(?:{_IS}|\()",
        _GROUP,
    ),
    _value_after(("argv ", "headers: "), r"""(?i)\b(?:argv (?=")|custom headers: )""", r"[^\n]+"),
    _value_after(
        ("command", "running:"),
        rf"(?i)\b(?:command(?: failed| line)?|running): (?:{_QUOTED}|\S+) (?!with args)",
        r"[^\n]+",
    ),
    _value_after(
        ("spawn ",), r"\bspawn \S+ (?![^\n]{0,100}[\\/][^\s\\/]+ ENOENT)", r"[^\n]{1,300}?(?= ENOENT)"
    ),
    _value_after(("--",), r"(?<![\w-])--[A-Za-z][\w-]{0,40}(?:=| (?!-))"),
    _value_after(("=",), r"\b[A-Z][A-Z0-9_]{2,60}="),
    _value_after(("_",), r"""\b[A-Z][A-Z0-9]{0,30}_[A-Z0-9_]{1,60}\\?["']?: ?""", _QUOTED),
    # Whatever is called a secret.
    _value_after(("pass", "pw"), rf"(?i)(?:{_PASSWORD_WORDS}){_IS}", r"""[^\s"'\\{(][^\n,;&"']*"""),
    _value_after(
        _SECRET_CLUES, rf"(?i)(?:{SECRET_WORDS})(?:{_IS}|{_IN_A_PAIR})", rf"{_QUOTED}|{_GROUP}|{_WORD}"
    ),
    _value_after(
        ("key", "pass", "auth", "tokens"),
        rf"(?i)\b(?:keys?|pass|auth|tokens){_IS}",
        rf"{_QUOTED}|{_GROUP}|(?<==)(?!\d+\b){_WORD}",
    ),
    _value_after(
        ("key", "token", "secret", "pass"),
        r"(?i)(?:key|token|secret|password)(?: provided| is| was)?:? ",
        r"(?=[\w+/-]{0,40}\d)(?!\d+\b)[\w+/=-]{8,}",
    ),
    _value_after(("password ",), r"(?i)\bpassword (?:is |was )?", _QUOTED),
    _value_after(("@tcp(",), r"(?<![\w.-])", r"[\w.-]{1,64}:\S{1,200}(?=@tcp\()"),
    # People.
    _Rule(
        ("@", "%40"),
        r"(?<![\w.+-])[\w.+-]{1,64}(?:@|%40)(?!\dx\.)[\w-]{1,63}(?:\.[\w-]{1,63}){0,6}\.[A-Za-z]{2,24}\b",
        "[email]",
    ),
    _Rule(("-",), r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", "[uuid]"),
    _Rule(
        ("users", "home"),
        # Not in the middle of a URL's path, where /users/ is no home folder.
        rf"((?:(?<![\w.-])|(?=\\|%)|(?<=/mnt/\w)|(?<=/Data)|(?<=/var)|(?<=/usr)){_SLASH}(?i:users|home){_SLASH})"
        rf"""(?:{_NAME}(?: {_NAME}){{1,4}}(?=[\\/"'])|{_NAME})""",
        _mask_home,
    ),
    _Rule(("",), r"(?<![\w+-])[\w+-]{20,}={0,2}", _mask_word),
)


@lru_cache(maxsize=4096)
def redact(text: str) -> str:
    """Hash a URL before it comes here: the hash of a redacted URL is of no use."""
    text = without_tokens(without_colours(text))
    lowered = text.lower()
    for rule in _RULES:
        if any(clue in lowered for clue in rule.clues):
            text = re.sub(rule.pattern, rule.replace, text)
    return text


@lru_cache(maxsize=1024)
def redact_name(name: str | None) -> str | None:
    return name and redact(name)
