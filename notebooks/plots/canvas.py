"""What the plots share: a figure that needs no pyplot, a quiet style, and labels that stay text."""

import io
import math
import textwrap
import warnings
from collections.abc import Mapping, Sequence
from datetime import date
from itertools import pairwise

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ...core.text import one_line
from ..colours import GREY, INK, PALE

WIDTH = 10
_DOTS_PER_INCH = 90
_DAYS_NAMED = 19


class Plot(Figure):
    """Unknown to pyplot, so it shows once, where it is a cell's value, and changes no global setting."""

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        image = io.BytesIO()
        with warnings.catch_warnings():
            # The box in the picture says it already, and the warning would put a home path in the output.
            warnings.filterwarnings("ignore", "Glyph .* missing from")
            self.savefig(image, format="png", dpi=2 * _DOTS_PER_INCH, facecolor="white")
        return image.getvalue(), {"width": round(self.get_figwidth() * _DOTS_PER_INCH)}


def new_plot(title: str, height: float, panels: int = 1) -> tuple[Plot, list[Axes]]:
    plot = Plot(figsize=(WIDTH, height), layout="constrained")
    plot.suptitle(title, x=0.01, ha="left", fontsize=12, fontweight="bold", color=INK)
    column = list(plot.subplots(panels, sharex=True, squeeze=False)[:, 0])
    for axes in column:
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.spines["bottom"].set_color(PALE)
        axes.tick_params(length=0, labelsize=9, labelcolor=INK)
        axes.set_axisbelow(True)
    return plot, column


def empty_plot(title: str, why: str) -> Plot:
    plot, (axes,) = new_plot(title, 0.8)
    axes.set_axis_off()
    axes.text(0, 0.5, why, va="center", color=GREY)
    return plot


def label(text: str, width: int, lines: int = 1) -> str:
    """Other people's text, wrapped and cut. Two bare dollar signs would start mathtext."""
    wrapped = textwrap.wrap(one_line(text, width * lines), width)
    if len(wrapped) > lines:
        wrapped[lines - 1 :] = [one_line(" ".join(wrapped[lines - 1 :]), width)]
    return "\n".join(wrapped).replace("$", r"\$")


def name_rows(axes: Axes, names: Sequence[str]) -> None:
    """Row 0 is at the top."""
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.5)


def name_days(axes: Axes, first: date, last: date) -> None:
    """The axis counts days as `date.toordinal` does."""
    numbers = range(first.toordinal(), last.toordinal() + 1)
    days = [date.fromordinal(number) for number in numbers[:: math.ceil(len(numbers) / _DAYS_NAMED)]]
    names = [_day_name(day, before) for before, day in pairwise([date.max, *days])]
    axes.set_xticks([day.toordinal() for day in days], names)


def _day_name(day: date, before: date) -> str:
    if day.year != before.year:
        return f"{day.day}\n{day:%b %Y}"
    return str(day.day) if day.month == before.month else f"{day.day}\n{day:%b}"


def add_legend(plot: Plot, colours: Mapping[str, str], *more: Artist) -> None:
    handles = [*(Patch(color=colour, label=words) for words, colour in colours.items()), *more]
    plot.legend(handles=handles, loc="outside lower center", ncols=len(handles), frameon=False, fontsize=9)


def latest_of(shown: int, total: int, what: str) -> str:
    """For a title, so that a plot never leaves something out unsaid."""
    return f" (the latest {shown} of {total:,} {what})" if shown < total else ""
