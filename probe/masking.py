"""Replace the exact values that a probe knows to be private, wherever a server or widget repeats them.

The sharing rule keeps free text from others. This module covers the two audiences that do get free text:
nobody sees a credential, and the journal's ignored folder gets no argument or result as it was sent.
"""

import os
import re
from collections.abc import Iterator
from itertools import islice, pairwise, takewhile
from typing import Any
from urllib.parse import unquote

from ..core.secrets import is_secret_name, looks_random
from .request import ProbeRequest

_PASSWORD_IN_URL = re.compile(r"[\w+]+://[^/:]*:([^/]+)@")
# A shorter value is a word or a number that any text may hold by chance.
_SHORTEST_WORD, _SHORTEST_ANYWHERE = 4, 8
_SHORTEST_START = 12
_VALUES_KEPT = 5000
# V8 quotes a cut piece of the text that JSON.parse was given.
_JSON_EXCERPT = re.compile(r'(?s)(?:\.\.\.)?".{0,60}"(?:\.\.\.)?(?= is not valid JSON)')


class Masks:
    """The private values of one probe, each with the label that stands in for it."""

    def __init__(self, request: ProbeRequest) -> None:
        target = request.target
        self._credentials = {
            **dict(_environment_secrets({**os.environ, **target.env})),
            **dict(_command_secrets(target.command)),
            **dict(_header_values(target.headers)),
            **dict(_url_secrets(target.url or "")),
            **dict(_url_secrets(request.connector_url or "")),
        }
        self._environment = {value: f"<env {name}>" for name, value in target.env.items()}
        self._contents: dict[str, str] = {}

    def add_headers(self, headers: dict[str, str]) -> None:
        """Note headers that came after the start, such as a refreshed token."""
        self._credentials |= dict(_header_values(headers))

    def add_arguments(self, arguments: dict[str, Any]) -> None:
        """Note the arguments of a call."""
        self._contents |= dict.fromkeys(islice(leaves(arguments), _VALUES_KEPT), "<tool argument>")

    def add_result(self, result: dict[str, Any]) -> None:
        """Note the result of a call."""
        texts = [block.get("text") for block in result.get("content", ())]
        values = leaves([texts, result.get("structuredContent"), result.get("_meta")])
        self._contents = dict.fromkeys(islice(values, _VALUES_KEPT), "<tool result>") | self._contents

    def credentials(self, text: str) -> str:
        """Mask our own sentences and a server's names, where only a long secret can be out of place."""
        return _mask(text, self._credentials, _SHORTEST_ANYWHERE)

    def for_screen(self, text: str) -> str:
        """Mask free text for the person. Any `env` value of a configured server may be a secret."""
        text = _mask(text, self._credentials, _SHORTEST_WORD)
        return _mask(text, self._environment, _SHORTEST_ANYWHERE)

    def for_storage(self, text: str) -> str:
        """Mask free text for the journal's ignored folder."""
        text = _JSON_EXCERPT.sub("<text>", self.for_screen(text))
        text = _mask(text, self._environment | self._contents, _SHORTEST_WORD)
        for value, label in self._contents.items():  # an error message often quotes only a value's start
            at = text.find(value[:_SHORTEST_START]) if len(value) > _SHORTEST_START else -1
            if at >= 0:
                length = sum(takewhile(bool, map(str.__eq__, text[at:], value)))
                text = text.replace(value[:length], label)
        return text


def _mask(text: str, labels: dict[str, str], shortest: int) -> str:
    present = [value for value in labels if len(value) >= shortest and value in text]
    if not present:
        return text
    patterns = (
        re.escape(value) if len(value) >= _SHORTEST_ANYWHERE else rf"(?<!\w){re.escape(value)}(?!\w)"
        for value in sorted(present, key=len, reverse=True)
    )
    return re.sub("|".join(patterns), lambda match: labels[match[0]], text)


def _environment_secrets(environment: dict[str, str]) -> Iterator[tuple[str, str]]:
    for name, value in environment.items():
        if is_secret_name(name) and value.lower() not in ("true", "false"):
            yield value, f"<env {name}>"
        for password in _PASSWORD_IN_URL.findall(value):
            yield password, f"<env {name}>"


def _command_secrets(command: list[str]) -> Iterator[tuple[str, str]]:
    for number, (before, argument) in enumerate(pairwise(command), 1):
        # A server may echo only the value of `--key=value` or of `Authorization: Bearer value`.
        *names, value = re.split(r"=(?=[^=])|: | ", argument)
        option = before if before.startswith("-") and "=" not in before else ""
        is_named_secret = is_secret_name(" ".join([option, *names]))
        is_key = looks_random(value, 16) and not os.path.exists(argument)
        if (is_named_secret or is_key) and not value.startswith("--"):
            yield value, f"<argument {number}>"
        if "://" in argument:
            yield from _url_secrets(argument)


def _header_values(headers: dict[str, str]) -> Iterator[tuple[str, str]]:
    for name, value in headers.items():
        yield value, f"<header {name}>"
        yield value.rpartition(" ")[2], f"<header {name}>"


def _url_secrets(url: str) -> Iterator[tuple[str, str]]:
    login = re.search(r"^[^/]*//([^/?#]*)@", url)
    values = re.findall(r"=([^&#]+)", url.partition("?")[2])
    if login:
        values += login[1].split(":", 1)
    for value in values:
        yield value, "<from the URL>"
        yield unquote(value), "<from the URL>"


def leaves(value: Any) -> Iterator[str]:
    """Yield each string and number inside a JSON value, as text."""
    pending = [value]
    while pending:
        match pending.pop():
            case dict() as mapping:
                pending += reversed(mapping.values())
            case list() as items:
                pending += reversed(items)
            case bool() | None:
                pass
            case leaf:
                yield str(leaf)
