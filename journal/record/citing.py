"""How one part of the record refers to an entry."""

from collections import Counter

from ...core.text import one_line
from ..entries import Entry
from ..ledger import PASSIVE, Edge, Ledger
from ..status import SIGHT_WORDS
from . import markdown as md


def kind_name(entry: Entry) -> str:
    is_probe = entry.probe and not entry.test
    return "Probe" if is_probe else entry.kind.replace("-", " ").capitalize()


class Citer:
    """Numbers entries by kind, as H1 or T2. With `linked` off it gives ids, for text that stands alone."""

    def __init__(self, ledger: Ledger, *, linked: bool = True) -> None:
        self.ledger = ledger
        self.linked = linked
        self.labels: dict[str, str] = {}
        counts: Counter[str] = Counter()
        for entry in ledger.entries:
            letter = kind_name(entry)[0]
            counts[letter] += 1
            self.labels[entry.id] = f"{letter}{counts[letter]}"

    def cite(self, entry: Entry) -> str:
        if self.linked and entry.id in self.labels:
            return f"[{self.labels[entry.id]}](#{entry.id})"
        return f"`{entry.id.rpartition('-')[2] if len(entry.id) > 16 else entry.id}`"

    def cite_id(self, entry_id: str) -> str:
        entry = self.ledger.by_id.get(entry_id)
        return self.cite(entry) if entry else md.code(entry_id)

    def note(self, edge: Edge) -> str:
        """What `edge` did to its target: by what, when and why."""
        amends = edge.relation in ("narrows", "corrects")
        words = edge.source.text if amends else one_line(edge.source.text, 160)
        if test := edge.source.test:
            words = f"in “{words}”, {SIGHT_WORDS[test.saw]}"
        said = md.text(md.sentence(words))
        because = f" Reason: {md.text(md.sentence(edge.because))}" if edge.because else ""
        deed = f"**{PASSIVE[edge.relation]}** on {md.day(edge.date)} by {self.cite(edge.source)}"
        note = f"{deed}: {said}{because}"
        for amendment in self.ledger.amendments(edge.source):
            later = md.text(md.sentence(one_line(amendment.source.text, 160)))
            note += (
                f" (That entry was {PASSIVE[amendment.relation].lower()} "
                f"by {self.cite(amendment.source)}: {later})"
            )
        if edge.relation != "confirms" and (fall := self.ledger.overturned_by(edge.source)):
            note += (
                f" That entry was itself {PASSIVE[fall.relation].lower()} by {self.cite(fall.source)},"
                " which does not undo this: the claim may deserve another look."
            )
        return note
