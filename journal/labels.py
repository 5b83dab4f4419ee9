"""Short names such as H2. One that has been shown never means another entry.

An entry holds its own label. An empty file named `H2=<id>` says so again, so that the label stays taken when
the entry is broken or deleted, and so that entries that hold none get one without being rewritten.
"""

import os
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from ..core.errors import RenderJournalError, reason
from .entries import LABEL, Entry
from .vocabulary import LISTED_KINDS

_NOTE = re.compile(rf"({LABEL})(?:=(.+))?")
_TYPED = re.compile(r"(?i)([HOTDLNPC][0-9]+)(-[0-9a-f]{5})?")


class Labels:
    """Who has which label. After a merge a label can have two entries, and an entry two labels."""

    def __init__(self, notes: Iterable[str] = ()) -> None:
        """A note is `H2=<id>`, or `H2` for a label that is taken."""
        self._holders: defaultdict[str, set[str]] = defaultdict(set)
        self._held: defaultdict[str, set[str]] = defaultdict(set)
        for note in filter(None, map(_NOTE.fullmatch, notes)):
            self._add(note[1], note[2])

    def _add(self, label: str, entry_id: str | None) -> None:
        holders = self._holders[label]
        if entry_id:
            holders.add(entry_id)
            self._held[entry_id].add(label)

    def admit(self, entries: Iterable[Entry]) -> None:
        """Take each entry's own label. One that has none at all gets the lowest that is free."""
        numbers: Counter[str] = Counter()
        for entry in entries:
            if entry.label:
                self._add(entry.label, entry.id)
            while entry.kind in LISTED_KINDS and not self.has(entry.id):
                letter = _letter(entry)
                numbers[letter] += 1
                if (label := f"{letter}{numbers[letter]}") not in self._holders:
                    self._add(label, entry.id)

    def has(self, entry_id: str) -> bool:
        """Whether this entry has a label."""
        return entry_id in self._held

    def notes_of(self, entry_id: str) -> list[str]:
        """The notes that keep this entry's labels."""
        return [f"{label}={entry_id}" for label in self._held.get(entry_id, ())]

    def shown(self, entry_id: str) -> str:
        """The label that means this entry alone: H2, or H2-3fa9c if another entry has H2 as well."""
        label = min(self._held[entry_id], key=lambda each: (len(self._holders[each]), each))
        return label if len(self._holders[label]) == 1 else label + _tail(entry_id)

    def holders(self, typed: str) -> list[str] | None:
        """The ids that a label stands for, or None if `typed` has not the form of one."""
        match = _TYPED.fullmatch(typed.strip())
        if not match:
            return None
        ids = self._holders.get(match[1].upper(), ())
        return sorted(each for each in ids if not match[2] or match[2].lower() == _tail(each))

    def unused(self, entry: Entry) -> Iterator[str]:
        """The labels that a new entry could have. A gap may be a label on another branch, so it stays."""
        letter = _letter(entry)
        highest = max((int(each[1:]) for each in self._holders if each[0] == letter), default=0)
        return (f"{letter}{number}" for number in count(highest + 1))


def _letter(entry: Entry) -> str:
    return entry.kind_name[0].upper()


def _tail(entry_id: str) -> str:
    return f"-{zlib.crc32(entry_id.encode()):08x}"[:6]


def notes_in(folder: Path) -> set[str]:
    """The names of a folder's notes."""
    try:
        return set(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return set()
    except OSError as error:
        raise RenderJournalError(f"Cannot read {folder}: {reason(error)}") from None


def add_notes(folder: Path, notes: Iterable[str]) -> None:
    """Write notes. Without them the same entries give the same labels, so a failure stops nothing."""
    for note in notes:
        with suppress(OSError):
            folder.mkdir(exist_ok=True)
            (folder / note).touch()


@contextmanager
def reserved(folder: Path, labels: Iterator[str]) -> Iterator[str]:
    """The first of `labels` that no other writer has taken. It is given back if the write fails."""
    while True:
        path = folder / next(labels)
        try:
            folder.mkdir(exist_ok=True)
            path.touch(exist_ok=False)
            break
        except OSError as error:
            if not path.exists():
                raise RenderJournalError(
                    f"Cannot write {path}: {reason(error)}", "Nothing was changed."
                ) from None
    try:
        yield path.name
    except RenderJournalError:
        path.unlink()
        raise
