"""Rows and the record, for reading in Jupyter. Log text stays text: no HTML, Markdown or TeX in it acts."""

from datetime import datetime
from functools import cache
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from ..core.stages import MARKS, STAGES
from ..core.text import printable
from ..diagnosis.attempts import VERDICT_MEANINGS
from ..journal.ledger import STATUS_MARKS
from ..workflows.record import documents
from ..workflows.views import LADDER_LEGEND
from .colours import COLOURS
from .columns import LADDER, plain_rows, require
from .data import Book, of_journal

# Each view, and the columns that it needs. Rows that lack some are shown as a plain table.
_VIEWS = {
    "attempts": {"time", "server", "tool", "verdict", "causes", "awaiting_approval", "as_likely", *LADDER},
    "tests": {"label", "date", "title", "changed", "saw", "causes", "status", "amendments", *LADDER},
    "findings": {"time", "cause", "severity", "server", "title", "explanation", "detail", "fix", "evidence"},
    "entries": {"label", "date", "kind", "status", "text", "predicts", "amendments", "overturned", "id"},
}


class HtmlView:
    def __init__(self, formats: dict[str, str]) -> None:
        self.formats = formats

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return self.formats

    def __repr__(self) -> str:
        return self.formats["text/plain"]


def show(rows: pd.DataFrame, *, most: int = 30) -> HtmlView:
    """Attempts and tests as ladders, findings and entries as cards, any other rows with their text whole."""
    require(rows, (), "`show`")
    if any(rows.index.names):  # the keys of a groupby
        rows = rows.reset_index()
    shown = rows.head(most)
    view = next((name for name, needs in _VIEWS.items() if needs <= set(rows.columns)), "table")
    html = (
        _templates()
        .get_template("views.html")
        .render(view=view, rows=plain_rows(shown), columns=list(rows.columns), total=len(rows))
    )
    return HtmlView({"text/html": html, "text/plain": printable(repr(shown))})


def record(source: Book = None, *, brief: bool = False) -> HtmlView:
    """The forensic record, or with `brief` only where the investigation stands."""
    journal = of_journal(source).journal
    text = (documents.brief if brief else documents.full_record)(journal.read(), journal.config().title)
    # Jupyter runs MathJax after Markdown, when an escaped dollar sign is a plain one again.
    markdown = f'<div class="tex2jax_ignore mathjax_ignore">\n\n{text}\n</div>\n'
    return HtmlView({"text/markdown": markdown, "text/plain": text})


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("renderjournal.notebooks", "."),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_cell,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {
        "COLOURS": COLOURS,
        "LEGEND": LADDER_LEGEND,
        "MARKS": MARKS,
        "STAGES": STAGES,
        "STATUS_MARKS": STATUS_MARKS,
        "VERDICT_MEANINGS": VERDICT_MEANINGS,
    }
    return templates


def _cell(value: Any) -> Any:
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M:%S %Z}".strip()
    if isinstance(value, float):
        return f"{value:,.2f}"
    return "" if value is None else printable(value) if type(value) is str else value
