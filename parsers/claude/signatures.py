"""Signatures: the host messages that we know, the search for them, and the fields that they give."""

import re
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from ahocorasick_rs import BytesAhoCorasick, MatchKind
from msgspec import Meta, Struct

from ...core import yamlfile
from ...core.errors import RenderJournalError
from ...core.events import DOMAIN_FAILURE, GATE, HOST_BANNER, HOST_MESSAGE, NOISE, TEXT_KEPT, Event
from .traffic import TRACKED_METHODS

Log = Literal["web", "main", "mcp", "traffic"]
Words = Annotated[str, Meta(min_length=4)]

# A pattern sees only this much around its words, which bounds its time on a record of any length.
_BEFORE, _AFTER = 400, 3000
_ERROR_LEAD = re.compile(r"(?:Uncaught (?:\(in promise\) )?)?(?:\w*Error: )?")
PAGE_TAGS = ("[MCP] tool_approval_gate", "[MCP App", "[mcp-ext-apps-host]", "[ext-apps]")


class Signature(Struct, kw_only=True, forbid_unknown_fields=True, dict=True):
    id: str
    contains: Words | Annotated[list[Words], Meta(min_length=1)]
    """Exact words, one of which is in every record that matches."""
    pattern: str = ""
    """A regular expression that must match too. Its named groups become the event's fields."""
    fixed: list[str] = []
    """More of the message's own words. They and `contains` are all of its wording that is shared."""
    log: Log = "web"
    kind: str = HOST_MESSAGE
    cause: str | None = None
    severity: Literal["error", "warning", "note"] | None = None
    wording: Literal["seen", "fragment", "bundle", "inferred"] = "seen"
    source: str = ""
    matches: list[str] = []
    rejects: list[str] = []

    @cached_property
    def words(self) -> list[str]:
        return [self.contains] if isinstance(self.contains, str) else self.contains

    @cached_property
    def phrases(self) -> tuple[str, ...]:
        return (*self.words, *self.fixed)

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self.pattern)

    def fields_in(self, text: str) -> dict[str, str] | None:
        """The named groups, if `text` matches."""
        for words in self.words:
            # Only a record's first line can make it noise: an event is out before the rest arrives.
            at = (text.partition("\n")[0] if self.kind == NOISE else text).find(words)
            if at < 0:
                continue
            if not self.pattern:
                return {}
            if match := self.regex.search(text, max(0, at - _BEFORE), at + _AFTER):
                groups = match.groupdict() if match.lastindex else {}
                return groups and {name: value for name, value in groups.items() if value is not None}
        return None


class Signatures:
    """The user's signatures, then the built-in ones. The first that matches a record wins."""

    def __init__(self, own: Sequence[Signature] = ()) -> None:
        self.all = [*own, *built_in()]
        self._by_log: dict[str, list[tuple[str, Signature]]] = {}
        for signature in self.all:
            self._by_log.setdefault(signature.log, []).extend((words, signature) for words in signature.words)
        literals = {words for each in self.all if each.kind != NOISE for words in each.words} | {
            *TRACKED_METHODS
        }
        # Words that hold other words find nothing more, and a short list keeps the search on its SIMD path.
        needed = sorted(long for long in literals if not any(short in long for short in literals - {long}))
        self.finder = BytesAhoCorasick([words.encode() for words in needed], MatchKind.LeftmostFirst)

    def match(self, text: str, log: Log) -> tuple[Signature, dict[str, str]] | None:
        for words, signature in self._by_log.get(log, ()):
            if words in text and (fields := signature.fields_in(text)) is not None:
                return None if signature.kind == NOISE else (signature, fields)
        return None

    def match_unquoted(self, text: str) -> tuple[Signature, dict[str, str]] | None:
        """A message of the page in a file that is no web log: it must open its record, or it is a quote."""
        found = self.match(text, "web")
        if not found or found[0].kind == HOST_BANNER:
            return None
        lead = _ERROR_LEAD.match(text)
        opening = text[lead.end() if lead else 0 :]
        return found if opening.startswith((*PAGE_TAGS, *found[0].words)) else None


@cache
def built_in() -> list[Signature]:
    return yamlfile.load(Path(__file__).with_name("signatures.yaml"), list[Signature])


def load_own(path: Path) -> list[Signature]:
    """A user's signatures, each checked against its own samples."""
    signatures = yamlfile.convert(yamlfile.read(path) or [], list[Signature], path)
    for signature in signatures:
        if problem := sample_problem(signature):
            raise RenderJournalError(f"{path}: signature {signature.id!r} {problem}")
    return signatures


def sample_problem(signature: Signature) -> str | None:
    try:
        signature.regex  # noqa: B018 - compiles it
    except (re.error, RecursionError, OverflowError) as error:
        return f"has a pattern that does not compile: {error}"
    for sample in signature.matches:
        if signature.fields_in(sample) is None:
            return f"does not match its sample {sample!r}"
    for sample in signature.rejects:
        if signature.fields_in(sample) is not None:
            return f"matches {sample!r}, which it should reject"
    return None


_decode_object = msgspec.json.Decoder(dict[str, Any]).decode
_WHOLE_PAIR = re.compile(r"""(\w{1,40})"?: ?("(?:[^"\\]|\\.){0,400}"|'[^']{0,400}'|true|false)""")
_CONNECTOR = re.compile(r"""for connector \\?"(https?://[^"\n]*?)\\?"|\.update\(\\?'([^'\n]*?)\\?'\)""")


def fill_from_signature(event: Event, signature: Signature, fields: dict[str, str], text: str) -> None:
    event.kind, event.signature = signature.kind, signature.id
    event.cause, event.severity = signature.cause, signature.severity
    event.text, event.phrases = text[:TEXT_KEPT], signature.phrases
    if event.kind == GATE:
        event.fields = _gate_fields(text)
        if isinstance(name := event.fields.get("toolName"), str):
            event.server, event.tool = _server_and_tool(name)
        return
    event.server = fields.pop("server", event.server)
    event.tool, event.request_id = fields.pop("tool", None), fields.pop("request_id", None)
    # The URL exactly as Claude quotes it: in the message, or in the one-liner that it suggests.
    if event.kind == DOMAIN_FAILURE and (connector := _CONNECTOR.search(text, 0, 20_000)):
        fields.setdefault("url", connector[1] or connector[2])
    if fields or event.fields:
        event.fields = fields


@lru_cache(maxsize=1024)
def _server_and_tool(name: str) -> tuple[str | None, str]:
    server, _, tool = name.rpartition(":")
    return server or None, tool


def _gate_fields(text: str) -> dict[str, Any]:
    body = text.partition("tool_approval_gate")[2].partition("\n")[0]
    try:
        return _decode_object(body)
    except (msgspec.MsgspecError, RecursionError):
        # Cut short, or printed by DevTools as an object: keep the pairs that are whole.
        return {key: _value(value) for key, value in reversed(_WHOLE_PAIR.findall(body[:2000]))}


def _value(literal: str) -> Any:
    try:
        return msgspec.json.decode(literal)
    except msgspec.DecodeError:
        return literal[1:-1]
