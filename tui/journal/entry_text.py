"""A journal entry in full, and Markdown as a terminal shows it."""

import io
from collections.abc import Iterator

from rich.console import Console
from rich.markdown import Markdown
from rich.segment import Segment
from rich.text import Text
from rich.theme import Theme
from textual.content import Content

from ...core.text import one_line, printable
from ...workflows.record.notes import safe_markdown
from ...workflows.views.attempts import AttemptView
from ...workflows.views.entries import EntryView, EvidenceView, LinkView, PredictionView
from ..parts import prose
from ..parts.prose import fact, lines, sections, words

_EVIDENCE_SHOWN = 40
_ACCESS_NOTES = {
    "private": "Piece {piece} is only on this computer. On the Journal page, w shows it whole to publish.",
    "published": "Piece {piece} is published.",
}
# No backgrounds and no fixed colours, so that it reads in a light theme as in a dark one.
_MARKDOWN_THEME = Theme(
    {
        "markdown.code": "cyan",
        "markdown.block_quote": "none",
        "markdown.h2": "bold underline",
        "markdown.h3": "bold blue",
        "markdown.link_url": "blue",
    }
)


def markdown_lines(markdown: str, width: int, *, hyperlinks: bool) -> list[list[Segment]]:
    """Render Markdown. Without `hyperlinks`, a link shows where it leads."""
    console = Console(
        width=width, file=io.StringIO(), theme=_MARKDOWN_THEME, markup=False, emoji=False, highlight=False
    )
    document = Markdown(printable(markdown), code_theme="ansi_light", hyperlinks=hyperlinks)
    return console.render_lines(document, pad=False)


def entry_text(view: EntryView, width: int) -> Content:
    """Return an entry for a pane of this width."""
    entry = view.entry
    heading = words(f"{view.label} · {entry.kind_name} · {entry.date}", "strong")
    if view.status:
        heading += words(f" · {view.mark} {view.status}", view.tone)
    return sections(
        lines(heading, words(entry.id, "muted")),
        words(entry.text, "strong"),
        _notes(entry.notes, width) if entry.notes else None,
        lines(*(fact(name, value) for name, value in view.facts.items())),
        lines(*map(prediction_text, view.predictions)),
        *map(_link, (*view.links_out, *view.links_in)),
        *map(_attempt, view.attempts),
        lines(*(words(remark, "warn") for remark in view.remarks)),
        *map(prose.finding_text, view.findings),
        lines(*_evidence(view.evidence, view.label)),
    )


def prediction_text(view: PredictionView) -> Content:
    """Return a prediction with its outcome."""
    return words(f"{view.label} predicts {view.prediction}: ") + words(view.outcome, view.tone)


def _notes(notes: str, width: int) -> Content:
    rendered = []
    for segments in markdown_lines(safe_markdown(notes), width, hyperlinks=False):
        text = Text.assemble(*((printable(each.text), each.style or "") for each in segments))
        text.rstrip()
        rendered.append(Content.from_rich_text(text))
    return lines(*rendered)


def _link(link: LinkView) -> Content:
    return lines(
        fact(f"{link.words} {link.label}", one_line(link.headline, 400)) + words(f"  {link.date}", "muted"),
        words(f"Because: {link.because}", "muted") if link.because else None,
    )


def _attempt(attempt: AttemptView) -> Content:
    return lines(
        words(f"{one_line(attempt.name)}  ", "strong") + words(attempt.verdict, attempt.tone),
        prose.ladder_table(attempt.ladders),
        *(words(remark, "muted") for remark in attempt.remarks),
    )


def _evidence(items: list[EvidenceView], label: str) -> Iterator[Content]:
    if len(items) > _EVIDENCE_SHOWN:
        rest = f"the last {_EVIDENCE_SHOWN} of {len(items):,}. `renderjournal show {label}` has all."
        yield fact("Evidence", rest)
    elif items:
        yield words("Evidence", "strong")
    for item in items[-_EVIDENCE_SHOWN:]:
        yield prose.quotation(item.excerpt.place, item.text)
        if note := _ACCESS_NOTES.get(item.access):
            yield words(
                note.format(piece=item.excerpt.piece), "warn" if item.access == "private" else "muted"
            )
