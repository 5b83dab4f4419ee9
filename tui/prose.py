"""The longer texts of the panes. Built from pieces and never from markup, so log text stays text."""

from collections.abc import Iterable, Mapping
from datetime import tzinfo

from textual.content import Content

from ..core.events import Evidence
from ..core.findings import Finding
from ..core.sharing import full_text
from ..core.stages import HOW_TO_FIND_OUT, Stage, State
from ..core.text import one_line, printable, shorten
from ..diagnosis.attempts import VERDICT_MEANINGS, Attempt
from ..workflows.views import EntryView, Rung, rungs
from .cells import clock, tone

_STYLES = {
    "plain": "",
    "muted": "$foreground 68%",
    "strong": "bold",
    "good": "$text-success",
    "bad": "$text-error",
    "warn": "$text-warning",
    "info": "$text-primary",
}
_SHOWN_CHARACTERS = 12_000
_EVIDENCE_SHOWN = 40


def words(text: str, manner: str = "plain") -> Content:
    return Content.styled(printable(text).expandtabs(4), _STYLES[manner])


def lines(*parts: Content | None) -> Content:
    return Content("\n").join(part for part in parts if part is not None)


def sections(*parts: Content | None) -> Content:
    return Content("\n\n").join(part for part in parts if part)


def ladder(stages: Mapping[Stage, State], *, waiting: bool = False) -> Content:
    return _rungs(rungs(stages, waiting=waiting))


def _rungs(ladder: Iterable[Rung]) -> Content:
    return Content(" ").join(words(f"{each.mark} {each.stage}", each.tone) for each in ladder)


def advice(label: str, text: str) -> Content:
    prose, _, pasted = text.partition("\n")
    return lines(words(f"{label}: ", "strong") + words(prose), words(pasted, "good") if pasted else None)


def to_paste(text: str) -> str:
    """The part of a fix that is code, or all of it if none is."""
    return text.partition("\n")[2] or text


def finding_title(finding: Finding) -> Content:
    return words(f"{finding.severity} {finding.cause}  ", tone(finding.severity)) + words(
        finding.title, "strong"
    )


def finding_text(finding: Finding, *, with_evidence: bool = False) -> Content:
    evidence = evidence_list(finding.evidence[:3]) if with_evidence and finding.evidence else None
    return lines(
        finding_title(finding),
        words(f"{finding.explanation} {finding.detail}"),
        evidence,
        advice("Fix", finding.fix),
    )


def evidence_list(items: Iterable[Evidence]) -> Content:
    return lines(
        *(words(f"{item.place}  ", "muted") + words(shorten(full_text(item), 1500)) for item in items)
    )


def record_text(item: Evidence, around: tuple[list[str], str, list[str]] | None) -> Content:
    """The whole record, between the lines around it if its file still has them."""
    before, whole, after = around or ([], item.text, [])
    cut = len(whole) - _SHOWN_CHARACTERS
    stderr = full_text(item).removeprefix(item.text).strip()
    return lines(
        words(item.place, "strong"),
        *(words(one_line(line, 240), "muted") for line in before),
        words(whole[:_SHOWN_CHARACTERS]),
        words(f"… and {cut:,} more characters, which a copy includes.", "warn") if cut > 0 else None,
        *(words(one_line(line, 240), "muted") for line in after),
        words(stderr, "warn") if stderr else None,
    )


def attempt_heading(attempt: Attempt, zone: tzinfo) -> Content:
    verdict = "waiting" if attempt.awaiting_approval else attempt.verdict
    name = words(f"{one_line(attempt.name, 60)}  ", "strong")
    return (
        words(f"{verdict.upper()}  ", tone(verdict)).stylize("bold")
        + name
        + words(clock(attempt.time, zone), "muted")
    )


def attempt_text(attempt: Attempt, zone: tzinfo) -> Content:
    unknown = [
        f"· {stage}: {HOW_TO_FIND_OUT[stage]}"
        for stage, state in attempt.stages.items()
        if state == "unknown"
    ]
    return sections(
        lines(
            attempt_heading(attempt, zone),
            words(f"{VERDICT_MEANINGS[attempt.verdict].capitalize()}. {attempt.join_note()}"),
        ),
        *map(finding_text, attempt.findings),
        lines(words("Unknown, which is no failure", "strong"), words("\n".join(unknown), "muted")),
        lines(words("Events", "strong"), evidence_list(attempt.events[:_EVIDENCE_SHOWN])),
    )


def entry_text(view: EntryView) -> Content:
    entry = view.entry
    heading = words(f"{view.label} · {entry.kind_name} · {entry.date}", "strong")
    if view.status:
        heading += words(f" · {view.mark} {view.status}", tone(view.status))
    predictions = (
        words(f"Prediction {each.prediction}: ") + words(each.outcome, tone(each.outcome))
        for each in view.predictions
    )
    links = (
        lines(
            advice(f"{link.words} {link.label} on {link.date}", one_line(link.headline, 400)),
            words(f"Reason: {link.because}", "muted") if link.because else None,
        )
        for link in (*view.links_out, *view.links_in)
    )
    attempts = (
        lines(
            words(one_line(attempt.name), "strong"),
            *(words(f"{each.witness:<7}", "muted") + _rungs(each.rungs) for each in attempt.ladders),
        )
        for attempt in view.attempts
    )
    evidence = [
        words(f"{item.excerpt.place}  ", "muted") + words(shorten(item.text, 1500))
        for item in view.evidence[-_EVIDENCE_SHOWN:]
    ]
    return sections(
        lines(heading, words(entry.id, "muted")),
        words(shorten(entry.text, _SHOWN_CHARACTERS)),
        lines(*(advice(name, one_line(value, 2000)) for name, value in view.facts.items())),
        lines(*predictions),
        *links,
        *attempts,
        *map(finding_text, view.findings),
        lines(words("Evidence", "strong"), *evidence) if evidence else None,
    )
