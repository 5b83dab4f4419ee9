"""What the plots share: a figure that needs no pyplot, a quiet style, and labels that stay text.

Plots are narrow and tall, so that their labels stay readable when a small window shrinks them.
"""

import io
import math
import textwrap
import warnings
from collections.abc import Mapping, Sequence
from datetime import date
from itertools import accumulate, pairwise
from typing import Any, Final

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ...core.text import one_line
from ..views import PALETTE

GREY: Final = PALETTE["muted"]
PALE: Final = "#DDE0E4"
INK: Final = "#24292F"
WIDTH: Final = 4.6
LETTERS_ACROSS: Final = 64
"""How much text of size 9 fits in `WIDTH`."""
_DOTS_PER_INCH = 112
_WIDEST_FIT = 1.25 * WIDTH
_DAYS_NAMED = 9
_INCHES_PER_POINT = 1.35 / 72  # of a line of text, with its spacing
_MARGIN_INCHES = 0.06


class Plot(Figure):
    """A figure that pyplot does not know, so it shows once and changes no global setting."""

    def _repr_png_(self) -> tuple[bytes, dict[str, Any]]:
        image = io.BytesIO()
        with warnings.catch_warnings():
            # The box in the picture says it already, and the warning would put a home path in the output.
            warnings.filterwarnings("ignore", "Glyph .* missing from")
            self.savefig(image, format="png", dpi=2 * _DOTS_PER_INCH, facecolor="white")
        width = self.get_figwidth()
        # Shrinking a very wide plot would make it unreadable, and Jupyter scrolls an unconfined one.
        return image.getvalue(), {
            "width": round(width * _DOTS_PER_INCH),
            "unconfined": bool(width > _WIDEST_FIT),
        }


def new_plot(
    title: str, height: float, caveats: Sequence[str], *, panels: int = 1, facts: Sequence[str] = ()
) -> tuple[Plot, list[Axes]]:
    """Return a figure and its panels. The caveats are in the picture, so that a saved copy keeps them."""
    heading: list[tuple[str, dict[str, Any]]] = [
        (label(title, 50, 3), {"size": 10, "weight": "bold", "color": INK}),
        *((label(each, 72, 4), {"size": 8, "color": PALETTE["warn"]}) for each in caveats),
        *((label(each, LETTERS_ACROSS, 4), {"size": 9, "color": INK}) for each in facts),
    ]
    heights = [len(text.splitlines()) * style["size"] * _INCHES_PER_POINT for text, style in heading]
    total = height + sum(heights) + 2 * _MARGIN_INCHES
    plot = Plot(figsize=(WIDTH, total))
    plot.set_layout_engine("constrained", rect=(0, 0, 1, height / total))
    for (text, style), top in zip(heading, accumulate(heights, initial=_MARGIN_INCHES), strict=False):
        plot.text(0.01, 1 - top / total, text, va="top", **style)
    column = list(plot.subplots(panels, sharex=True, squeeze=False)[:, 0])
    for axes in column:
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.spines["bottom"].set_color(PALE)
        axes.tick_params(length=0, labelsize=9, labelcolor=INK)
        axes.set_axisbelow(True)
    return plot, column


def empty_plot(title: str, why: str, caveats: Sequence[str]) -> Plot:
    """Return a figure that says why there is nothing to draw."""
    plot, (axes,) = new_plot(title, 0.45, caveats)
    axes.set_axis_off()
    axes.text(0, 0.5, label(why, LETTERS_ACROSS, 2), va="center", size=9, color=GREY)
    return plot


def label(text: str, width: int, lines: int = 1) -> str:
    """Wrap and cut other people's text. Two bare dollar signs would start mathtext."""
    wrapped = textwrap.wrap(one_line(text, width * lines), width)
    if len(wrapped) > lines:
        wrapped[lines - 1 :] = [one_line(" ".join(wrapped[lines - 1 :]), width)]
    return "\n".join(wrapped).replace("$", r"\$")


def caption_rows(axes: Axes, captions: Sequence[str], *, above: float, below: float) -> None:
    """Write a caption above each row, where it has the whole width. Row 0 is at the top.

    A row's drawing reaches from `above` over its centre to `below` under it, and the caption has the rest.
    """
    axes.set_yticks([])
    axes.set_ylim(len(captions) - 1 + below, below - 1)
    backing = {"facecolor": "white", "alpha": 0.85, "linewidth": 0, "pad": 1}
    for row, caption in enumerate(captions):
        place: dict[str, Any] = {"transform": axes.get_yaxis_transform(), "va": "bottom", "in_layout": False}
        axes.text(0, row - above, caption, size=9, color=INK, bbox=backing, zorder=4, **place)


def name_days(axes: Axes, first: date, last: date) -> None:
    """Label an axis that counts days as `date.toordinal` does."""
    numbers = range(first.toordinal(), last.toordinal() + 1)
    days = [date.fromordinal(number) for number in numbers[:: math.ceil(len(numbers) / _DAYS_NAMED)]]
    names = [_day_name(day, before) for before, day in pairwise([date.max, *days])]
    axes.set_xticks([day.toordinal() for day in days], names)


def _day_name(day: date, before: date) -> str:
    if day.year != before.year:
        return f"{day.day}\n{day:%b}\n{day.year}"
    return str(day.day) if day.month == before.month else f"{day.day}\n{day:%b}"


def add_legend(plot: Plot, colours: Mapping[str, str], *more: Artist, columns: int = 3) -> None:
    """Add a legend under the plot, from the colour for each of its entries."""
    handles = [*(Patch(color=colour, label=words) for words, colour in colours.items()), *more]
    spacing = {"columnspacing": 1.2, "handlelength": 1.4, "handletextpad": 0.5}
    plot.legend(
        handles=handles, loc="outside lower center", ncols=columns, frameon=False, fontsize=8.5, **spacing
    )


def tint(colour: str, strength: float) -> str:
    """Return a paler shade of a colour, for a fill."""
    return to_hex(to_rgba(colour, strength), keep_alpha=True)


def latest_of(shown: int, total: int, what: str) -> str:
    """Return the words that a title needs if the plot leaves something out."""
    return f" (the latest {shown} of {total:,} {what})" if shown < total else ""
