"""Pick entries by kind, status, day and words."""

import datetime as dt
from collections.abc import Collection

import msgspec

from renderjournal.journal.entries import Entry
from renderjournal.journal.ledger import STATUSES, Ledger
from renderjournal.journal.vocabulary import TYPED_KINDS
from renderjournal.parsers.errors import RenderJournalError


def select(
    ledger: Ledger,
    *,
    kinds: Collection[str] = (),
    statuses: Collection[str] = (),
    since: dt.date | None = None,
    until: dt.date | None = None,
    words: str = "",
) -> list[Entry]:
    """Each of `words` must be somewhere in the entry, its evidence included."""
    for given, known in ((kinds, (*TYPED_KINDS, "test")), (statuses, STATUSES)):
        if unknown := [word for word in given if word not in known]:
            raise RenderJournalError(f"{unknown[0]!r} is none of: {', '.join(known)}")
    wanted = words.casefold().split()
    return [
        entry
        for entry in ledger.entries
        if (not kinds or entry.kind in kinds)
        and (not statuses or ledger.status(entry) in statuses)
        and (since or dt.date.min) <= entry.date <= (until or dt.date.max)
        and (not wanted or all(map(_text_in(msgspec.to_builtins(entry)).casefold().__contains__, wanted)))
    ]


def _text_in(value: object) -> str:
    if isinstance(value, dict):
        # Every ladder names every stage, and a link's target is another entry's words.
        value = [
            inner
            for key, inner in value.items()
            if key not in ("stages", "target", "hypothesis", "hypotheses")
        ]
    return "\n".join(map(_text_in, value)) if isinstance(value, list | tuple) else str(value)
