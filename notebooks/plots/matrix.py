"""The matrix of tests against hypotheses: what each test found, and the link that a person then made."""

from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from ...core.text import one_line
from ...journal.entries import Entry, RenderTest
from ...journal.ledger import Ledger
from ...journal.predictions import offered_links
from ..data import JournalSource, of_journal
from ..journal_frames import unretracted
from ..views import colour
from .canvas import INK, WIDTH, Plot, add_legend, caption_rows, empty_plot, latest_of, new_plot, tint
from .hypotheses import NO_HYPOTHESIS, claim_caption

_TITLE = "Tests against hypotheses"
_CLAIMS, _TESTS = 20, 20
_COLUMN_INCHES = 0.57
_MARKS = {"held": "✓", "failed": "✗", "not-tested": "·"}
_TINT = 0.22
_UNTESTED = "#F6F7F8"
# By the link that a test's results suggest.
_LEGEND = {
    "confirms": "✓ every prediction held",
    "refutes": "✗ a prediction failed",
    "narrows": "✓ ✗ some held, some failed",
    "unknown": "· undecided",
}


def plot_matrix(source: JournalSource = None) -> Plot:
    """Draw a mark for each prediction, and in bold the link. An empty row is a claim that no test has met."""
    data = of_journal(source)
    ledger = data.ledger()
    all_claims = unretracted(ledger, "hypothesis")
    all_tests = [(entry, entry.test) for entry in unretracted(ledger, "test") if entry.test]
    if not (all_claims and all_tests):
        why = "No render test is recorded." if all_claims else NO_HYPOTHESIS
        return empty_plot(_TITLE, why, data.journal_caveats)
    claims, tests = all_claims[-_CLAIMS:], all_tests[-_TESTS:]
    cut = latest_of(len(tests), len(all_tests), "tests") + latest_of(
        len(claims), len(all_claims), "hypotheses"
    )
    key = [_describe_test(ledger.label(entry), entry, test) for entry, test in tests]
    plot, (axes,) = new_plot(_TITLE + cut, 1.1 + 0.82 * len(claims), data.journal_caveats, facts=key)
    plot.set_figwidth(max(WIDTH, _COLUMN_INCHES * len(tests)))
    for column, (entry, test) in enumerate(tests):
        for row, claim in enumerate(claims):
            _draw_cell(axes, column, row, ledger, entry, test, claim)
        _draw_sight(axes, column, len(claims) - 0.68, test)
    caption_rows(axes, [claim_caption(claim, ledger) for claim in claims], above=0.27, below=0.28)
    axes.set_xticks(range(len(tests)), [ledger.label(entry) for entry, _ in tests], weight="bold")
    axes.set_xlim(-0.5, len(tests) - 0.5)
    axes.tick_params("x", labeltop=True, labelbottom=False)
    axes.spines["bottom"].set_visible(False)
    add_legend(plot, {words: _fill(link) for link, words in _LEGEND.items()}, columns=2)
    return plot


def _draw_cell(
    axes: Axes, column: int, row: int, ledger: Ledger, entry: Entry, test: RenderTest, claim: Entry
) -> None:
    results = [result for result in test.predictions if result.hypothesis == claim.id]
    relations = [edge.relation for edge in ledger.outgoing[entry.id] if edge.target.id == claim.id]
    is_met = claim.id in test.hypotheses or relations
    fill = _fill(offered_links(test).get(claim.id, "unknown")) if is_met else _UNTESTED
    axes.add_patch(Rectangle((column - 0.47, row - 0.24), 0.94, 0.48, facecolor=fill, linewidth=0))
    marks = " ".join(_MARKS[result.outcome] for result in results[:3]) + ("…" if results[3:] else "")
    apart = 0.11 if marks and relations else 0
    axes.text(column, row - apart, marks, ha="center", va="center", size=11, color=INK)
    if relations:
        axes.text(column, row + apart, relations[-1], ha="center", va="center", size=8, weight="bold")


def _describe_test(name: str, entry: Entry, test: RenderTest) -> str:
    where = f"{test.host_name}, as an experiment" if test.experiments else test.host_name
    return f"{name} {one_line(entry.headline, 80)} ({where})"


def _draw_sight(axes: Axes, column: int, top: float, test: RenderTest) -> None:
    """Say what the person saw, and never without saying that it was an experiment."""
    seen = f"{test.saw}\n(experiment)" if test.experiments else test.saw
    axes.text(
        column, top, seen, ha="center", va="top", size=8, color=colour(test.saw, bool(test.experiments))
    )


def _fill(link: str) -> str:
    return tint(colour(link), _TINT)
