"""Styled text for the panes. It is built from pieces and never from markup, so log text stays text."""

from collections.abc import Iterable, Sequence
from datetime import datetime, tzinfo

from textual.content import Content

from ...core.events import Evidence
from ...core.findings import Finding
from ...core.sharing import full_text, telling_evidence
from ...core.stages import STAGES
from ...core.text import printable, shorten
from ...workflows.views.ladders import LadderView, Rung, tone

STYLES = {
    "good": "$text-success",
    "bad": "$text-error",
    "warn": "$text-warning",
    "info": "$text-primary",
    "past": "$text-secondary",
    "muted": "$foreground 68%",
    "plain": "",
    "strong": "bold",
    "match": "bold reverse",
}
"""How each tone of the view models looks, and three more kinds of emphasis."""

_EVIDENCE_CHARACTERS = 1500
_WITNESS_WIDTH = 7


def words(text: str, style: str = "plain") -> Content:
    """Return text that cannot act on the terminal, in one of `STYLES`."""
    return Content.styled(printable(text).expandtabs(4), STYLES[style])


def lines(*parts: Content | None) -> Content:
    """Put the parts on lines of their own."""
    return Content("\n").join(part for part in parts if part is not None)


def sections(*parts: Content | None) -> Content:
    """Put a blank line between the parts that are not empty."""
    return Content("\n\n").join(part for part in parts if part)


def clock(time: datetime | None, zone: tzinfo) -> str:
    """Return a time with its day, unless that is today."""
    if time is None:
        return "--:--:--"
    local = time.astimezone(zone)
    return f"{local:%H:%M:%S}" if local.date() == datetime.now(zone).date() else f"{local:%m-%d %H:%M:%S}"


def rungs_line(ladder: Iterable[Rung]) -> Content:
    """Return each stage's mark and name."""
    return Content(" ").join(words(f"{each.mark} {each.stage}", each.tone) for each in ladder)


def ladder_table(ladders: Sequence[LadderView]) -> Content:
    """Return a row of marks for each witness under the stages' names, which fits a narrow pane."""
    rows = (
        words(each.witness.ljust(_WITNESS_WIDTH), "muted")
        + Content(" ").join(words(rung.mark.center(len(rung.stage)), rung.tone) for rung in each.rungs)
        for each in ladders
    )
    return lines(words(" " * _WITNESS_WIDTH + " ".join(STAGES), "muted"), *rows)


def fact(name: str, value: str) -> Content:
    """Return a value after its name."""
    return words(f"{name}: ", "strong") + words(value)


def advice(name: str, text: str) -> Content:
    """Return a fix or a step: a line of prose, and then what to paste."""
    prose, _, pasted = text.partition("\n")
    return lines(fact(name, prose), words(pasted, "good") if pasted else None)


def to_paste(text: str) -> str:
    """Return the part of a fix that is code, or all of it if none is."""
    return text.partition("\n")[2] or text


def finding_title(finding: Finding) -> Content:
    """Return a finding on one line."""
    cause = words(f"{finding.severity} {finding.cause}  ", tone(finding.severity))
    return cause + words(finding.title, "strong")


def finding_text(finding: Finding, *, with_evidence: bool = False) -> Content:
    """Return a finding in full, for the person's own screen."""
    evidence = list(telling_evidence(finding))[:3] if with_evidence else []
    return lines(
        finding_title(finding),
        words(" ".join(filter(None, (finding.explanation, finding.detail, finding.private)))),
        evidence_list(evidence) if evidence else None,
        advice("Fix", finding.fix),
    )


def evidence_list(items: Iterable[Evidence]) -> Content:
    """Return the start of each piece of evidence, after its place."""
    return lines(*(quotation(item.place, full_text(item)) for item in items))


def quotation(place: str, text: str) -> Content:
    """Return the start of a text, after its place."""
    return words(f"{place}  ", "muted") + words(shorten(text, _EVIDENCE_CHARACTERS))
