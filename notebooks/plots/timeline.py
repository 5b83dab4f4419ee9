"""The timeline of one render test, by stage."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes

from ...core.errors import RenderJournalError
from ...core.events import TAP_NOTE, Role, kind_of
from ...core.stages import STAGES, Stage
from ...core.witnesses import WITNESSES
from ...journal.entries import Entry, Excerpt
from ...journal.status import standing
from ...workflows.views.entries import EntryView, entry_view
from ...workflows.views.ladders import rungs
from ..data import JournalSource, of_journal
from ..views import PALETTE, colour
from .canvas import GREY, INK, PALE, Plot, empty_plot, label, new_plot

_OTHER = "other"
# The row for an event that is no finding's evidence, by the role of its kind. That does not pass the stage.
_ROWS: dict[Role, Stage] = {
    **dict.fromkeys(("start", "ready", "stop", "failure", "stderr", "server-error"), "server"),
    "gate": "approval",
    **dict.fromkeys(("call", "reply", "cancel"), "call"),
    **dict.fromkeys(("read", "read-reply"), "view"),
    "mount": "mount",
}
_FACTS = ("Host", "Changed", "Seen", "Experiment")
_PLAIN = PALETTE["info"]
_LETTERS_IN_A_ROW, _LETTERS_PER_LADDER = 58, 7
_REQUEST_ID = re.compile(r'\bid(?:=|":)\d+')

Point = tuple[float, str, str]
"""Where on its row, its words and its colour."""


def plot_test(source: JournalSource = None, test: str | None = None) -> Plot:
    """Draw a test's events by stage, and each witness's ladder. By default, the test is the latest."""
    data = of_journal(source)
    ledger = data.ledger()
    entry = ledger.find(test) if test else standing(ledger).last_test
    if entry is None:
        why = "No render test is recorded. See `renderjournal test`."
        return empty_plot("The timeline of a test", why, data.journal_caveats)
    if entry.test is None:
        raise RenderJournalError(f"{ledger.describe(entry)} is not a render test")
    view = entry_view(ledger, entry)
    captured = entry.capture.events if entry.capture else []
    events = [event for event in captured if event.kind != TAP_NOTE]
    places, unit = _places(events)
    marks = _marks(entry, events, places)
    rows = [*STAGES, *([_OTHER] if _OTHER in marks else [])]
    title = f"{view.label}, {entry.date}: {entry.headline}"
    caveats = [*data.journal_caveats, *view.remarks]
    plot, (axes,) = new_plot(title, 0.65 + 0.3 * len(rows), caveats, facts=_facts(view))
    axes.set_yticks(range(len(rows)), rows)
    axes.set_ylim(len(rows) - 0.5, -0.7)
    axes.grid(axis="y", color=PALE, linewidth=0.6)
    reach = max(places, default=0) or 1
    axes.set_xlim(-0.05 * reach, 1.05 * reach)
    axes.set_xlabel(unit, fontsize=8, color=GREY)
    letters = _LETTERS_IN_A_ROW - _LETTERS_PER_LADDER * len(entry.ladders)
    for row, name in enumerate(rows):
        _draw_marks(axes, row, marks[name], reach, letters)
    if not events:
        axes.set_xticks([])
    _draw_ladders(axes, entry)
    return plot


def _facts(view: EntryView) -> list[str]:
    facts = [f"{name}: {view.facts[name]}" for name in _FACTS if name in view.facts]
    attempts = view.entry.capture.attempts if view.entry.capture else []
    if len(attempts) > 1:
        facts.append(f"The ladders are for the last of {len(attempts):,} attempts.")
    return facts


def _places(events: Sequence[Excerpt]) -> tuple[list[float], str]:
    times = [event.time for event in events if event.time]
    if not events:
        return [], "This test holds no log events."
    if len(times) < len(events):
        return list(map(float, range(len(events)))), "order in the log (some lines have no time)"
    start = min(times)
    unit = f"seconds after {start:%H:%M:%S} (web log: whole seconds)"
    return [(time - start).total_seconds() for time in times], unit


def _marks(entry: Entry, events: Sequence[Excerpt], places: Sequence[float]) -> defaultdict[str, list[Point]]:
    # By text, since a test keeps only the last finding of a cause that repeats.
    blamed = {
        _REQUEST_ID.sub("", item.text): finding for finding in entry.findings for item in finding.evidence
    }
    marks: defaultdict[str, list[Point]] = defaultdict(list)
    for event, place in zip(events, places, strict=True):
        finding = blamed.get(_REQUEST_ID.sub("", event.text))
        kind = kind_of(event.kind)
        # A request is in the evidence only to explain its reply.
        if finding and kind.role not in ("call", "read"):
            marks[finding.stage].append((place, finding.cause, colour(finding.severity)))
        else:
            row = "mount" if kind.needs == "mount" else _ROWS.get(kind.role, _OTHER)
            marks[row].append((place, event.kind, _PLAIN))
    return marks


def _draw_marks(axes: Axes, row: int, marks: Sequence[Point], reach: float, letters: int) -> None:
    """Every mark gets its dot. Words go where there is room, and a finding's go first."""
    taken: list[tuple[float, float]] = []
    ordered = sorted(marks, key=lambda mark: mark[2] == _PLAIN)
    for place, words, shade in ordered:
        words = label(words, 22)
        width = reach * (len(words) + 1) / letters
        start = place if place + width <= reach else place - width
        if all(start + width < left or start > right for left, right in taken):
            taken.append((start, start + width))
            side, shift = ("left", -3) if start == place else ("right", 3)
            axes.annotate(
                words, (place, row), (shift, 6), textcoords="offset points", ha=side, size=8, color=shade
            )
    if marks:
        places, _, colours = zip(*reversed(ordered), strict=True)
        axes.scatter(places, [row] * len(places), 55, list(colours), edgecolors="white", zorder=3)


def _draw_ladders(axes: Axes, entry: Entry) -> None:
    """Draw a column at the right for each witness, with only what that witness saw."""
    beside = axes.get_yaxis_transform()
    is_waiting = bool(entry.attempt and entry.attempt.awaiting_approval)
    for column, (witness, stages) in enumerate(entry.ladders.items()):
        place: dict[str, Any] = {
            "xycoords": beside,
            "textcoords": "offset points",
            "ha": "center",
            "va": "center",
        }
        offset = (16 + 29 * column, 0)
        axes.annotate(WITNESSES[witness].name, (1, -0.7), offset, size=8, color=INK, **place)
        for row, rung in enumerate(rungs(stages, waiting=is_waiting and witness == "logs")):
            axes.annotate(rung.mark, (1, row), offset, size=12, color=PALETTE[rung.tone], **place)
