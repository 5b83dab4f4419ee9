"""Where an investigation stands, computed from its entries and links."""

from msgspec import Struct

from .entries import Entry
from .ledger import OVERTURNED, Ledger

SIGHT_WORDS = {
    "rendered": "the widget rendered",
    "blank": "the frame stayed blank",
    "text-only": "only text appeared",
    "error": "an error appeared",
}


class Standing(Struct):
    sections: dict[str, list[Entry]]
    """By heading, in the order to show them. None is empty."""
    last_test: Entry | None
    last_change: Entry | None
    render_since_change: Entry | None

    def render_sentence(self) -> tuple[str, Entry | None]:
        """Whether a render has been seen since the last change, and the test to cite for it."""
        last = self.last_test
        if last is None or last.test is None:
            return "No render test has been recorded, so no render has been seen.", None
        since = " since the last change" if self.last_change else ""
        seen = self.render_since_change
        if seen is None or seen.test is None:
            return f"No render has been seen{since}. In the last test, {SIGHT_WORDS[last.test.saw]}.", last
        if last.test.saw == "rendered":
            return f"A render has been seen{since}, in {last.test.host_name}.", last
        words = f"{SIGHT_WORDS[last.test.saw]} in {last.test.host_name}"
        return f"A render has been seen{since} in {seen.test.host_name}, but in the last test {words}.", last


def standing(ledger: Ledger) -> Standing:
    def having(kinds: tuple[str, ...], *statuses: str) -> list[Entry]:
        return [entry for entry in ledger.entries if entry.kind in kinds and ledger.status(entry) in statuses]

    stands = ("open", "confirmed", "partly-superseded")
    claims = ("hypothesis",)
    narrowed = having(claims, "partly-superseded")
    # A narrowed claim holds only if something also confirmed it.
    upheld = {e.id for e in narrowed if any(edge.relation == "confirms" for edge in ledger.incoming[e.id])}
    holding = {entry.id for entry in having((*claims, "observation"), "confirmed")} | upheld
    sections = {
        "Claims that hold": [entry for entry in ledger.entries if entry.id in holding],
        "Open questions": [
            entry for entry in having(claims, "open", "partly-superseded") if entry.id not in upheld
        ],
        "Ruled out": having(claims, *OVERTURNED),
        "Decisions": having(("decision",), *stands),
        "Lessons": having(("lesson",), *stands),
        "Next step": list(filter(ledger.stands, having(("next-step",), *stands, *OVERTURNED)[-1:])),
    }
    tests = [(entry, entry.test) for entry in having(("test",), *stands) if entry.test]
    changed = max((at for at, (_, test) in enumerate(tests) if test.changed), default=None)
    renders = [entry for entry, test in tests[changed or 0 :] if test.saw == "rendered"]
    return Standing(
        {heading: entries for heading, entries in sections.items() if entries},
        tests[-1][0] if tests else None,
        None if changed is None else tests[changed][0],
        renders[-1] if renders else None,
    )
