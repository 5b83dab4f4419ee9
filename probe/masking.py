"""Keep what the probe was given, and what a tool returned, out of what it reports."""

import os
import re
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import Any
from urllib.parse import unquote

from .request import ProbeRequest
from .target import Target

_SECRET_NAME = re.compile(r"(?i)token|secret|passw|credential|cookie|auth(?!or)|key(?![a-z])|dsn|database_ur")
# A shorter value is a word or a number that any text may hold by chance.
_SHORTEST, _SHORTEST_ANYWHERE = 4, 8
_SHORTEST_START = 12
_VALUES_KEPT = 5000
# V8 quotes a cut piece of the text that JSON.parse was given.
_JSON_EXCERPT = re.compile(r'(?s)(?:\.\.\.)?".{0,60}"(?:\.\.\.)?(?= is not valid JSON)')


class Masks:
    def __init__(self, request: ProbeRequest) -> None:
        target = request.target
        self._credentials = dict(_credentials(target, request.connector_url))
        self._environment = {value: f"<env {name}>" for name, value in target.env.items()}
        self._inputs = {
            **dict.fromkeys(_leaves([check.arguments for check in request.checks]), "<tool argument>"),
            **self._environment,
            **dict(_command_arguments(target.command)),
            **self._credentials,
        }

    def add_arguments(self, arguments: dict[str, Any]) -> None:
        self._inputs = dict.fromkeys(_leaves(arguments), "<tool argument>") | self._inputs

    def add_result(self, result: dict[str, Any]) -> None:
        texts = [block.get("text") for block in result.get("content", ())]
        values = _leaves([texts, result.get("structuredContent"), result.get("_meta")])
        self._inputs = dict.fromkeys(islice(values, _VALUES_KEPT), "<tool result>") | self._inputs

    def credentials(self, text: str) -> str:
        """For the probe's own sentences and a server's metadata, where only a secret is out of place."""
        return _mask(text, self._credentials, _SHORTEST_ANYWHERE)

    def quotes(self, text: str) -> str:
        """For a piece of the view's HTML, into which a server may have written its settings."""
        return _mask(text, self._environment | self._credentials, _SHORTEST_ANYWHERE)

    def echoes(self, text: str) -> str:
        """For what a server or a widget printed, which may repeat anything that it was given."""
        text = _mask(_JSON_EXCERPT.sub("<text>", text), self._inputs, _SHORTEST)
        for value, label in self._inputs.items():  # an error message often quotes only a value's start
            if (
                label.startswith("<tool")
                and len(value) > _SHORTEST_START
                and (at := text.find(value[:_SHORTEST_START])) >= 0
            ):
                shared = sum(takewhile(bool, map(str.__eq__, text[at:], value)))
                text = text[:at] + label + text[at + shared :]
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


def _credentials(target: Target, connector_url: str | None) -> Iterator[tuple[str, str]]:
    for name, value in {**os.environ, **target.env}.items():
        if _SECRET_NAME.search(name):
            yield value, f"<env {name}>"
        if login := re.match(r"[\w+]+://[^/:]*:([^/]+)@", value):
            yield login[1], f"<env {name}>"
    for name, value in target.headers.items():
        yield value, f"<header {name}>"
        yield value.rpartition(" ")[2], f"<header {name}>"
    for url in filter(None, (target.url, connector_url)):
        login = re.search(r"^[^/]*//([^/?#]*)@", url)
        query = re.findall(r"=([^&#]+)", url.partition("?")[2])
        for value in (*(login[1].split(":", 1) if login else ()), *query):
            yield value, "<from the URL>"
            yield unquote(value), "<from the URL>"


def _command_arguments(command: list[str]) -> Iterator[tuple[str, str]]:
    for number, argument in enumerate(command[1:], 1):
        if not re.fullmatch(r"--?[a-z-]+", argument):
            # A server may echo only the value of `--key=value` or of `Authorization: Bearer value`.
            for value in (argument, argument.partition("=")[2], argument.rpartition(" ")[2]):
                yield value, f"<argument {number}>"


def _leaves(value: Any) -> Iterator[str]:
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
