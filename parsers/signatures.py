"""Signatures: the host messages that we know, as data, and the search for them."""

import re
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Literal

from ahocorasick_rs import BytesAhoCorasick, MatchKind
from msgspec import Meta, Struct

from renderjournal.parsers import yamlfile
from renderjournal.parsers.errors import RenderJournalError
from renderjournal.parsers.events import HOST_BANNER, HOST_MESSAGE, NOISE
from renderjournal.parsers.traffic import TRACKED_METHODS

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
