"""What differs between two tests or saved probes."""

from msgspec import Struct

from ..core.errors import RenderJournalError
from .entries import Entry

ABSENT = "—"
_SECTIONS = ("Test", "Stages in the host", "Stages in the probe", "Findings", "Server")


class Difference(Struct):
    section: str
    aspect: str
    left: str
    right: str


def is_comparable(entry: Entry) -> bool:
    return bool(entry.test or entry.probe)


def compare(left: Entry, right: Entry) -> list[Difference]:
    for entry in (left, right):
        if not is_comparable(entry):
            raise RenderJournalError(f"{entry.id} is neither a test nor a saved probe")
    one, two = _aspects(left), _aspects(right)
    # A side that was never probed does not lack the other's tools: it has nothing to say about them.
    shared = {section for section, _ in one} & {section for section, _ in two} | {"Findings"}
    return [
        Difference(*key, one.get(key, ABSENT), two.get(key, ABSENT))
        for key in sorted(one | two, key=lambda key: _SECTIONS.index(key[0]))
        if key[0] in shared
        and one.get(key) != two.get(key)
        and {one.get(key), two.get(key)} != {None, "unknown"}
    ]


def _aspects(entry: Entry) -> dict[tuple[str, str], str]:
    aspects: dict[tuple[str, str], str | None] = {}
    if test := entry.test:
        refreshed = None if test.refreshed is None else "yes" if test.refreshed else "no"
        told = {"saw": test.saw, "changed": test.changed, "host": test.host, "app version": test.app_version}
        aspects |= {
            ("Test", name): value for name, value in (told | {"tool list refreshed": refreshed}).items()
        }
    if attempt := entry.attempt:
        aspects |= {("Test", "tool"): attempt.name, ("Test", "verdict"): attempt.verdict}
        aspects |= {("Stages in the host", stage): state for stage, state in attempt.stages.items()}
    if probe := entry.probe:
        aspects |= {("Stages in the probe", stage): state for stage, state in probe.stages.items()}
        described = {"target": probe.target, "checked for host": probe.host, **probe.facts}
        aspects |= {("Server", name): value for name, value in described.items()}
    for finding in reversed(entry.findings):
        aspects["Findings", finding.cause] = finding.severity
    return {key: value for key, value in aspects.items() if value}
