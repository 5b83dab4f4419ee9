"""A journal as read: its entries in order, the status that their links give them, and searching them."""

import datetime as dt
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any, Literal, get_args

import msgspec
from msgspec import Struct

from ..core.errors import RenderJournalError
from ..core.text import one_line
from .entries import Entry
from .labels import Labels
from .vocabulary import LISTED_KINDS, Relation

Status = Literal["open", "confirmed", "partly-superseded", "superseded", "refuted", "retracted"]
STATUSES: tuple[Status, ...] = get_args(Status)
OVERTURNED: frozenset[Status] = frozenset({"superseded", "refuted"})
STATUS_MARKS: dict[Status, str] = dict(zip(STATUSES, "○✓◐⊘✗⌫", strict=True))
PASSIVE: dict[Relation, str] = {
    "supersedes": "Superseded",
    "narrows": "Narrowed",
    "refutes": "Refuted",
    "confirms": "Confirmed",
    "corrects": "Corrected",
}


class Edge(Struct, gc=False):
    """A link between two entries that exist."""

    source: Entry
    relation: Relation
    target: Entry
    because: str
    holder: Entry
    """The entry that it is stored in: `source`, or a `link` entry."""

    @property
    def date(self) -> dt.date:
        return self.holder.date


class Ledger:
    def __init__(
        self,
        entries: Iterable[Entry],
        problems: Iterable[str] = (),
        files: Mapping[str, Path] | None = None,
        given: Labels | None = None,
    ) -> None:
        self.by_id = {entry.id: entry for entry in sorted(entries, key=lambda entry: entry.order)}
        self.entries = [entry for entry in self.by_id.values() if entry.kind in LISTED_KINDS]
        """Links, retractions and publications show in place, so they are not among these."""
        self.problems = list(problems)
        """What could not be read or placed. A record made now would leave it out."""
        self.retractions: dict[str, Entry] = {}
        self.edges: list[Edge] = []
        self.incoming: defaultdict[str, list[Edge]] = defaultdict(list)
        self.outgoing: defaultdict[str, list[Edge]] = defaultdict(list)
        self.withdrawn: defaultdict[str, list[Edge]] = defaultdict(list)
        """By target: the links whose own `link` entry was retracted."""
        self.published: defaultdict[str, dict[int, str]] = defaultdict(dict)
        """By entry: the withheld pieces that a person has published."""
        self.given = given or Labels()
        """All labels that were ever given, also to entries that are gone."""
        if not given:
            self.given.admit(self.entries)
        self._files = files or {}
        self._status: dict[str, Status] = {}
        self._apply_retractions()
        self._apply_links()
        self._apply_publications()
        for entry in self.entries:
            if entry.conclusion:
                self._named(entry, entry.conclusion.verified_by)

    @cached_property
    def labels(self) -> dict[str, str]:
        """By id: each entry's short name, such as H2."""
        return {entry.id: self.given.shown(entry.id) for entry in self.entries}

    def label(self, entry: Entry) -> str:
        """The name that the record and the commands use. A link or a retraction has only its id."""
        return self.labels.get(entry.id, entry.id)

    def describe(self, entry: Entry) -> str:
        """Enough to see that it is the entry that was meant."""
        if not entry.headline:
            return self.label(entry)
        return f"{self.label(entry)} ({one_line(entry.headline, 80)})"

    def status(self, entry: Entry) -> Status:
        """What the links and retractions so far make of an entry."""
        return "retracted" if entry.id in self.retractions else self._status.get(entry.id, "open")

    def stands(self, entry: Entry) -> bool:
        """Whether it is neither overturned nor retracted."""
        return self.status(entry) in ("open", "confirmed", "partly-superseded")

    def amendments(self, entry: Entry) -> list[Edge]:
        """The links that narrow or correct an entry. They are shown wherever it is."""
        return [edge for edge in self.incoming.get(entry.id, ()) if edge.relation in ("narrows", "corrects")]

    def overturned_by(self, entry: Entry) -> Edge | None:
        """The link that superseded or refuted an entry, unless a later one confirmed it."""
        if self.status(entry) not in OVERTURNED:
            return None
        return next(e for e in reversed(self.incoming[entry.id]) if e.relation in ("supersedes", "refutes"))

    def as_row(self, entry: Entry) -> dict[str, Any]:
        """An entry without its evidence, for JSON and DataFrames."""
        return {
            "id": entry.id,
            "label": self.label(entry),
            "kind": entry.kind,
            "date": entry.date.isoformat(),
            "text": entry.text,
            "status": self.status(entry),
            "predicts": entry.predicts,
            "saw": entry.test.saw if entry.test else None,
            "links": [
                {"relation": edge.relation, "target": edge.target.id, "because": edge.because}
                for edge in self.outgoing.get(entry.id, ())
            ],
            "amendments": [
                {"relation": edge.relation, "by": edge.source.id, "text": edge.source.text}
                for edge in self.amendments(entry)
            ],
        }

    def find(self, name: str) -> Entry:
        """The entry with this id or label, else the only one with it in its id or in its headline."""
        # A label that no entry has is a typo, and must not select whichever id happens to hold it.
        holders = self.given.holders(name)
        if name in self.by_id:  # a file may be named like another entry's label
            holders = sorted({name, *(holders or ())})
        if holders is None:
            wanted = name.strip().casefold()
            holders = [entry.id for entry in self._matching(wanted)] if wanted else []
        if len(holders) == 1 and holders[0] in self.by_id:
            return self.by_id[holders[0]]
        unread = "".join(f"\n{problem}" for problem in self.problems)
        if len(holders) == 1:
            raise RenderJournalError(
                f"{name} is {holders[0]}, which is missing or cannot be read",
                f"Restore its file. No other entry gets its label.{unread}",
            )
        if holders:
            listing = "".join(
                f"\n  {self.describe(self.by_id[each]) if each in self.by_id else '(missing)'}  {each}"
                for each in holders[-20:]
            )
            raise RenderJournalError(
                f"{name!r} matches {len(holders)} entries", f"Give the label of one:{listing}"
            )
        raise RenderJournalError(
            f"No entry matches {name!r}", f"`renderjournal list` shows them all.{unread}"
        )

    def _matching(self, wanted: str) -> list[Entry]:
        if by_id := [entry for entry in self.by_id.values() if wanted in entry.id.casefold()]:
            return by_id
        words = wanted.split()
        matches = [each for each in self.entries if all(word in each.headline.casefold() for word in words)]
        # A conclusion repeats the words of its hypothesis, and a retracted entry is seldom the one meant.
        return [
            each for each in matches if not each.conclusion and each.id not in self.retractions
        ] or matches

    def cycle(self, *extra: tuple[str, str]) -> list[str]:
        """The ids around a cycle of links, if there is one, or would be with `extra`."""
        graph: TopologicalSorter[str] = TopologicalSorter()
        for source, target in (*((edge.source.id, edge.target.id) for edge in self.edges), *extra):
            graph.add(target, source)
        try:
            graph.prepare()
        except CycleError as error:
            return list(error.args[1])
        return []

    def faults(self) -> list[str]:
        """Everything that `check` reports."""
        backwards = [
            f"{self.place(edge.holder, edge.target.id)}: it links to the later entry {edge.target.id}."
            for edge in self.edges
            if edge.target.date > edge.source.date
        ]
        faults = self.problems + backwards
        if cycle := self.cycle():
            place = self.place(self.by_id[cycle[0]], cycle[1])
            faults.append(f"{place}: a cycle of links: {' -> '.join(cycle)}.")
        return faults

    def _apply_retractions(self) -> None:
        # Newest first, since a retraction can itself be retracted.
        for entry in reversed(self.by_id.values()):
            if entry.retracts and entry.id not in self.retractions and self._named(entry, entry.retracts):
                self.retractions[entry.retracts] = entry

    def _apply_links(self) -> None:
        for holder in self.by_id.values():
            for link in holder.links:
                source, target = (
                    self._named(holder, holder.source or holder.id),
                    self._named(holder, link.target),
                )
                if not source or not target or source.id in self.retractions or target.id in self.retractions:
                    continue
                edge = Edge(source, link.relation, target, link.because, holder)
                if holder.id in self.retractions:
                    self.withdrawn[target.id].append(edge)
                    continue
                self.edges.append(edge)
                self.incoming[target.id].append(edge)
                self.outgoing[source.id].append(edge)
                self._status[target.id] = _after(self.status(target), link.relation)

    def _apply_publications(self) -> None:
        for holder in self.by_id.values():
            if (
                holder.publishes
                and holder.id not in self.retractions
                and self._named(holder, holder.publishes.entry)
            ):
                self.published[holder.publishes.entry] |= holder.publishes.pieces

    def _named(self, holder: Entry, entry_id: str) -> Entry | None:
        entry = self.by_id.get(entry_id)
        if entry is None and holder.id not in self.retractions:
            self.problems.append(
                f"{self.place(holder, entry_id)}: it names {entry_id!r}, which is not the id of any entry."
            )
        return entry

    def place(self, entry: Entry, words: str) -> str:
        """The file and line where an entry last says `words`."""
        path = self._files.get(entry.id)
        if path is None:
            return entry.id
        before, found, _ = path.read_bytes().rpartition(words.encode())
        return f"{path}:{len(before.splitlines()) if found else 1}"


def _after(status: Status, relation: Relation) -> Status:
    match relation:
        case "supersedes":
            return "superseded"
        case "refutes":
            return "refuted"
        case "narrows":
            return status if status in OVERTURNED else "partly-superseded"
        case "confirms":
            return status if status == "partly-superseded" else "confirmed"
        case "corrects":
            return status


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
    for given, known in ((kinds, LISTED_KINDS), (statuses, STATUSES)):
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
            if key not in ("label", "stages", "ladders", "witness", "target", "hypothesis", "hypotheses")
        ]
    return "\n".join(map(_text_in, value)) if isinstance(value, list | tuple) else str(value)
