"""What differs between two tests or saved probes."""

from pathlib import Path

from msgspec import Struct

from ..core.errors import RenderJournalError
from .entries import Entry, RenderTest
from .revisions import commits_between

ABSENT = "—"
_TEST, _COMMITS, _HOST, _FINDINGS, _SERVER = "Test", "Commits", "Host", "Findings", "Server"
_STAGE_SECTIONS = {"logs": "Stages in the host", "tap": "Stages in the tap", "probe": "Stages in the probe"}
_SECTIONS = (_TEST, _COMMITS, _HOST, *_STAGE_SECTIONS.values(), _FINDINGS, _SERVER)
_YES_NO = {True: "yes", False: "no", None: None}


class Difference(Struct):
    section: str
    aspect: str
    left: str
    right: str


def is_comparable(entry: Entry) -> bool:
    """Whether it is a test or a saved probe."""
    return bool(entry.test or entry.probe)


def compare(left: Entry, right: Entry, journal: Path | None = None) -> list[Difference]:
    """The differences, by section. With the journal's folder, git is asked for the commits between."""
    for entry in (left, right):
        if not is_comparable(entry):
            raise RenderJournalError(f"{entry.id} is neither a test nor a saved probe")
    one, two = _aspects(left), _aspects(right)
    # A side that was never probed does not lack the other's tools: it has nothing to say about them.
    sections = {section for section, _ in one} & {section for section, _ in two} | {_FINDINGS}
    differences = [
        Difference(*key, one.get(key, ABSENT), two.get(key, ABSENT))
        for key in one | two
        if key[0] in sections and one.get(key, "unknown") != two.get(key, "unknown")
        if key[0] != _HOST or (key in one and key in two)  # what was not measured has not changed
    ]
    if journal and left.test and right.test:
        differences += _commits(journal, left.test.commit, right.test.commit)
    return sorted(differences, key=lambda difference: _SECTIONS.index(difference.section))


def _aspects(entry: Entry) -> dict[tuple[str, str], str]:
    sections: dict[str, dict[str, str | None]] = {_TEST: _test_aspects(entry.test) if entry.test else {}}
    if entry.attempt:
        sections[_TEST] |= {"tool": entry.attempt.name, "verdict": entry.attempt.verdict}
        sections[_HOST] = dict(entry.attempt.host)
    for witness, ladder in entry.ladders.items():
        if witness in _STAGE_SECTIONS:
            sections[_STAGE_SECTIONS[witness]] = {str(stage): state for stage, state in ladder.items()}
    if probe := entry.probe:
        sections[_SERVER] = {"target": probe.target, "checked for host": probe.host, **probe.facts}
    sections[_FINDINGS] = {finding.cause: finding.severity for finding in reversed(entry.findings)}
    return {
        (section, aspect): value
        for section, aspects in sections.items()
        for aspect, value in aspects.items()
        if value
    }


def _test_aspects(test: RenderTest) -> dict[str, str | None]:
    return {
        "saw": test.saw,
        "changed": test.changed,
        "host": test.host,
        "experiment": ", ".join(test.experiments),
        "app version": test.app_version,
        "tool list refreshed": _YES_NO[test.refreshed],
        "commit": describe_commit(test),
    }


def describe_commit(test: RenderTest) -> str:
    """The commit that a test ran on, in short. Empty if it is not known."""
    if not test.commit:
        return ""
    return test.commit[:7] + (", with uncommitted changes" if test.dirty else "")


def _commits(journal: Path, left: str | None, right: str | None) -> list[Difference]:
    if not (left and right) or left == right:
        return []
    only_left, only_right = commits_between(journal, right, left), commits_between(journal, left, right)
    return [
        *(Difference(_COMMITS, commit, subject, ABSENT) for commit, subject in only_left),
        *(Difference(_COMMITS, commit, ABSENT, subject) for commit, subject in only_right),
    ]
