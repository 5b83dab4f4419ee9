"""Findings and ladders as terminal text, for every command that shows them."""

import textwrap
from collections.abc import Sequence
from datetime import datetime, tzinfo

from ..core.events import Evidence
from ..core.findings import Finding
from ..core.text import one_line, printable
from ..workflows.views.ladders import TONES, Rung
from .output import echo, styled

_TONE_COLOURS = {"good": "green", "bad": "red", "warn": "yellow", "info": "cyan", "past": "magenta"}
COLOURS = {word: _TONE_COLOURS[tone] for word, tone in TONES.items()} | _TONE_COLOURS
"""By tone, and by each word that has one, such as a verdict."""
_EVIDENCE_SHOWN = 4


def when(time: datetime | None, zone: tzinfo | None = None) -> str:
    return time.astimezone(zone or time.tzinfo).strftime("%Y-%m-%d %H:%M:%S") if time else "no time"


def wrapped(text: str, indent: str = "  ") -> str:
    import shutil  # it brings the compression libraries, and a list of entries needs no width

    width = min(shutil.get_terminal_size().columns, 110)
    return textwrap.fill(
        printable(text),
        width,
        initial_indent=indent,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )


def show_advice(label: str, advice: str, indent: str = "  ") -> None:
    """The first line is prose. The rest is to be pasted, so it is never wrapped."""
    prose, *code = advice.split("\n")
    echo(wrapped(f"{label}: {prose}", indent).replace(f"{label}:", styled(f"{label}:", bold=True), 1))
    for line in code:
        echo(f"{indent}  {styled(line, 'green')}")


def rungs_line(ladder: Sequence[Rung]) -> str:
    """A ladder on one line."""
    return "  ".join(
        styled(f"{each.mark} {each.stage}", COLOURS.get(each.tone), dim=each.tone == "muted")
        for each in ladder
    )


def show_evidence(item: Evidence) -> None:
    first, *rest = item.text.split("\n")
    echo(f"    {styled(item.place, dim=True)}  {one_line(first, 400)}")
    for line in rest[-15:]:
        echo(f"      {one_line(line, 400)}")


def show_finding(finding: Finding, context: str = "") -> None:
    """`context` says how often, when and where."""
    heading = styled(f"{finding.severity.upper()} {finding.cause}", COLOURS.get(finding.severity), bold=True)
    echo(f"{heading}  {styled(finding.title, bold=True)}")
    if context:
        echo("  " + styled(context, dim=True))
    echo(wrapped(f"{finding.explanation} {finding.detail} {finding.private}"))
    for item in finding.evidence[:_EVIDENCE_SHOWN]:
        show_evidence(item)
    show_advice("Fix", finding.fix)
    echo()
