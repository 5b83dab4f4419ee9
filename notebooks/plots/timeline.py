"""The timeline of one render test, by stage."""

import re
from collections import defaultdict
from collections.abc import Sequence

from matplotlib.axes import Axes

from ...core import events as kinds
from ...core.errors import RenderJournalError
from ...core.stages import MARKS, STAGES, Ladder
from ...journal.entries import Entry, Excerpt, RenderTest
from ...journal.status import describe_sight, standing
from ..colours import BLUE, COLOURS, GREY, INK, PALE
from ..data import Book, of_journal
from ..journal_frames import find_entry
from .canvas import Plot, empty_plot, label, name_rows, new_plot

_OTHER = "other"
# The row for an event that is no finding's evidence. Being on it does not pass the stage.
_ROWS = {
    **dict.fromkeys((kinds.SERVER_LAUNCH, kinds.SERVER_START, kinds.SERVER_READY), "server"),
    **dict.fromkeys((kinds.SERVER_STOP, kinds.SERVER_FAILURE), "server"),
    kinds.GATE: "approval",
    **dict.fromkeys((kinds.TOOL_CALL, kinds.TOOL_RESULT), "call"),
    **dict.fromkeys((kinds.RESOURCE_READ, kinds.RESOURCE_RESULT), "view"),
    kinds.DOMAIN_FAILURE: "domain",
    kinds.ACTIVATION: "mount",
}
_LETTERS_ACROSS = 115
_REQUEST_ID = re.compile(r'\bid(?:=|":)\d+')

Point = tuple[float, str, str]
"""Where on its row, its words and its colour."""


def plot_test(source: Book = None, test: str | None = None) -> Plot:
    """`test` is a label such as T2, or part of an id. By default, the latest."""
    ledger = of_journal(source).ledger()
    entry = find_entry(ledger, test) if test else standing(ledger).last_test
    if entry is None:
        return empty_plot("The timeline of a test", "No render test is recorded. See `renderjournal test`.")
    if entry.test is None:
        raise RenderJournalError(f"{entry.id} is no render test")
    events = entry.capture.events if entry.capture else []
    places, unit = _places(events)
    marks = _marks(entry, events, places)
    rows = [*STAGES, *([_OTHER] if _OTHER in marks else [])]
    title = f"{ledger.labels[entry.id]}, {entry.date}: {label(entry.text, 70)}"
    plot, (axes,) = new_plot(title, 1.3 + 0.36 * len(rows))
    changed = f"Changed: {label(entry.test.changed, 95)}" if entry.test.changed else "No change was noted."
    tries = len(entry.capture.attempts) if entry.capture else 0
    last = f" The marks under “logs” are for the last of {tries:,} attempts." if tries > 1 else ""
    axes.set_title(f"{changed}\nSeen: {describe_sight(entry.test)}.{last}", loc="left", fontsize=9, color=INK)
    name_rows(axes, rows)
    axes.grid(axis="y", color=PALE, linewidth=0.6)
    reach = max(places, default=0) or 1
    axes.set_xlim(-0.04 * reach, 1.25 * reach)
    axes.set_xlabel(unit, fontsize=9, color=GREY)
    for row, name in enumerate(rows):
        _draw_marks(axes, row, marks[name], 1.29 * reach / _LETTERS_ACROSS)
    if not events:
        axes.set_xticks([])
    _draw_ladders(axes, entry, entry.test)
    return plot


def _places(events: Sequence[Excerpt]) -> tuple[list[float], str]:
    times = [event.time for event in events if event.time]
    if not events:
        return [], "This test holds no log events."
    if len(times) < len(events):
        return list(map(float, range(len(events)))), "order in the log, since some lines have no time"
    start = min(times)
    unit = f"seconds after {start:%H:%M:%S} (the main and web logs have whole seconds only)"
    return [(time - start).total_seconds() for time in times], unit


def _marks(entry: Entry, events: Sequence[Excerpt], places: Sequence[float]) -> defaultdict[str, list[Point]]:
    # By text, since a test keeps only the last finding of a cause that repeats.
    blamed = {
        _REQUEST_ID.sub("", item.text): finding for finding in entry.findings for item in finding.evidence
    }
    marks: defaultdict[str, list[Point]] = defaultdict(list)
    for event, place in zip(events, places, strict=True):
        finding = blamed.get(_REQUEST_ID.sub("", event.text))
        if finding and event.kind not in (kinds.TOOL_CALL, kinds.RESOURCE_READ):
            marks[finding.stage].append((place, finding.cause, COLOURS[finding.severity]))
        else:
            marks[_ROWS.get(event.kind, _OTHER)].append((place, event.kind, BLUE))
    return marks


def _draw_marks(axes: Axes, row: int, marks: Sequence[Point], letter: float) -> None:
    """Every mark gets its dot. Words go where there is room, and a finding's go first."""
    taken: list[tuple[float, float]] = []
    ordered = sorted(marks, key=lambda mark: mark[2] == BLUE)
    for place, words, colour in ordered:
        words = label(words, 28)
        end = place + letter * (len(words) + 1)
        if all(end < left or place > right for left, right in taken):
            taken.append((place, end))
            axes.annotate(words, (place, row), (-3, 7), textcoords="offset points", fontsize=8, color=colour)
    if marks:
        places, _, colours = zip(*reversed(ordered), strict=True)
        axes.scatter(places, [row] * len(places), 55, list(colours), edgecolors="white", zorder=3)


def _draw_ladders(axes: Axes, entry: Entry, test: RenderTest) -> None:
    """To the right, each witness apart: the logs' last attempt, the probe, and the person."""
    ladders: dict[str, Ladder] = {"logs": entry.attempt.stages if entry.attempt else {}}
    if entry.probe:
        ladders["probe"] = entry.probe.stages
    ladders["you"] = {"visible": "passed" if test.saw == "rendered" else "failed"}
    beside = axes.get_yaxis_transform()
    for column, (witness, ladder) in enumerate(ladders.items()):
        x = 1.04 + 0.06 * column
        axes.text(x, -0.6, witness, transform=beside, ha="center", fontsize=9, color=INK)
        for row, stage in enumerate(STAGES):
            state = ladder.get(stage, "unknown")
            axes.text(
                x,
                row,
                MARKS[state],
                transform=beside,
                ha="center",
                va="center",
                size=13,
                color=COLOURS[state],
            )
