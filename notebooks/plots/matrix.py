"""The matrix of tests against hypotheses: what each test found, and the link that a person then made."""

from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgba
from matplotlib.patches import Rectangle

from ...journal.entries import Entry, RenderTest
from ...journal.ledger import Ledger
from ...journal.predictions import offered_links
from ..colours import COLOURS, GREY, INK
from ..data import Book, of_journal
from .canvas import (
    WIDTH,
    Plot,
    add_legend,
    empty_plot,
    label,
    latest_of,
    name_rows,
    new_plot,
)
from .hypotheses import NO_HYPOTHESIS, claim_label, of_kind

_TITLE = "Tests against hypotheses"
_CLAIMS, _TESTS = 20, 20
_LETTERS_ACROSS = 90
_LEAST_LETTERS, _LETTER_INCHES = 13, 0.075
_MARKS = {"held": "✓", "failed": "✗", "not-tested": "·"}
_TINT = 0.22
_FILLS = {
    "confirms": COLOURS["held"],
    "refutes": COLOURS["failed"],
    "narrows": COLOURS["narrows"],
    None: GREY,
}


def plot_matrix(source: Book = None) -> Plot:
    """A mark for each prediction, and in bold the link. An empty row is a claim that none of them has met."""
    ledger = of_journal(source).ledger()
    all_claims = of_kind(ledger, "hypothesis")
    all_tests = [(entry, entry.test) for entry in of_kind(ledger, "test") if entry.test]
    if not (all_claims and all_tests):
        return empty_plot(_TITLE, "No render test is recorded." if all_claims else NO_HYPOTHESIS)
    claims, tests, ledger = all_claims[-_CLAIMS:], all_tests[-_TESTS:], ledger
    cut = latest_of(len(tests), len(all_tests), "tests")
    cut += latest_of(len(claims), len(all_claims), "hypotheses")
    plot, (axes,) = new_plot(_TITLE + cut, 1.7 + 0.75 * len(claims))
    letters = min(30, max(_LEAST_LETTERS, _LETTERS_ACROSS // len(tests)))
    plot.set_figwidth(WIDTH + max(0, letters * len(tests) - _LETTERS_ACROSS) * _LETTER_INCHES)
    for column, (entry, test) in enumerate(tests):
        for row, claim in enumerate(claims):
            _draw_cell(axes, column, row, ledger, entry, test, claim)
        axes.text(
            column, len(claims) - 0.42, test.saw, ha="center", va="top", size=9, color=COLOURS[test.saw]
        )
    axes.text(-0.55, len(claims) - 0.42, "what you saw", ha="right", va="top", size=9, color=GREY)
    name_rows(axes, [claim_label(claim, ledger) for claim in claims])
    titles = [f"{label(entry.text, letters, 3)}\n{ledger.labels[entry.id]}" for entry, _ in tests]
    axes.set_xticks(range(len(tests)), titles)
    axes.set_xlim(-0.5, len(tests) - 0.5)
    axes.tick_params("x", labeltop=True, labelbottom=False, labelsize=8)
    axes.spines["bottom"].set_visible(False)
    words = {
        "confirms": "✓ every prediction held",
        "refutes": "✗ a prediction failed",
        "narrows": "✓ ✗ some held, some failed",
        None: "· undecided",
    }
    add_legend(plot, {words[link]: _tint(colour) for link, colour in _FILLS.items()})
    return plot


def _draw_cell(
    axes: Axes, column: int, row: int, ledger: Ledger, entry: Entry, test: RenderTest, claim: Entry
) -> None:
    results = [result for result in test.predictions if result.hypothesis == claim.id]
    relations = [edge.relation for edge in ledger.outgoing[entry.id] if edge.target.id == claim.id]
    is_met = claim.id in test.hypotheses or relations
    fill = _tint(_FILLS[offered_links(test).get(claim.id)]) if is_met else "#F6F7F8"
    axes.add_patch(Rectangle((column - 0.47, row - 0.45), 0.94, 0.9, facecolor=fill, linewidth=0))
    marks = " ".join(_MARKS[result.outcome] for result in results[:4]) + ("…" if results[4:] else "")
    apart = 0.17 if marks and relations else 0
    axes.text(column, row - apart, marks, ha="center", va="center", size=12, color=INK)
    if relations:
        axes.text(column, row + apart, relations[-1], ha="center", va="center", size=8, weight="bold")


def _tint(colour: str) -> str:
    return to_hex(to_rgba(colour, _TINT), keep_alpha=True)
