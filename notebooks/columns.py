"""Typed columns. A type never depends on the rows, so an empty frame has the same ones."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime, time, tzinfo
from typing import Any, Final, get_args

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from ..core.errors import RenderJournalError
from ..core.events import NO_TIME
from ..core.findings import causes
from ..core.stages import STAGES, Ladder, State, ladder
from ..core.text import printable
from ..core.witnesses import WITNESSES, Witness
from ..diagnosis.attempts import Verdict

# pandas escapes HTML, but would let MathJax typeset whatever stands between two dollar signs.
pd.set_option("display.html.use_mathjax", False)

TEXT: Final = "string"
TIME: Final = "time"
VERDICTS: Final[tuple[Verdict, ...]] = get_args(Verdict)
STATES: Final[tuple[State, ...]] = get_args(State)

ColumnType = str | pd.CategoricalDtype
Schema = Mapping[str, ColumnType]


def one_of(names: Iterable[str], *, ordered: bool = False) -> pd.CategoricalDtype:
    """Return the type of a column that holds one of some names."""
    return pd.CategoricalDtype(list(names), ordered=ordered)


CAUSE: Final = one_of(sorted(causes()))
LADDER: Final[Schema] = {f"stage_{stage}": one_of(STATES) for stage in STAGES}
WITNESS: Final = one_of(WITNESSES)


def ladder_columns(*witnesses: Witness) -> Schema:
    """Return a column for each witness and stage, such as `tap_handshake`."""
    return {f"{witness}_{stage}": one_of(STATES) for witness in witnesses for stage in STAGES}


def ladder_cells(ladders: Mapping[Witness, Ladder]) -> dict[str, State]:
    """Return a row's values for `ladder_columns`. Those of a witness that was not there stay missing."""
    unknown = ladder((), ())
    return {
        f"{witness}_{stage}": state
        for witness, stages in ladders.items()
        for stage, state in (unknown | stages).items()
    }


def ladder_prefixes(rows: pd.DataFrame) -> dict[str, str]:
    """Return each witness's column prefix, by its name. Rows without any have one nameless ladder."""
    present = {
        info.name: str(witness)
        for witness, info in WITNESSES.items()
        if ladder_columns(witness).keys() <= set(rows.columns)
    }
    return present or {"": "stage"}


def with_caveats(frame: pd.DataFrame, caveats: Sequence[str]) -> pd.DataFrame:
    """Attach sentences that views and plots repeat. pandas keeps them when rows are selected."""
    if caveats:
        frame.attrs["caveats"] = list(caveats)
    return frame


def from_rows(schema: Schema, rows: Iterable[Mapping[str, Any]], zone: tzinfo) -> pd.DataFrame:
    """Build a frame from rows. A key that a row lacks is a missing value."""
    listed = list(rows)
    return from_columns(schema, {name: [row.get(name) for row in listed] for name in schema}, zone)


def from_columns(schema: Schema, columns: Mapping[str, Any], zone: tzinfo) -> pd.DataFrame:
    """Build a frame from columns, which is faster for many rows."""
    return pd.DataFrame({name: _typed(columns[name], kind, zone) for name, kind in schema.items()})


def times(seconds: Sequence[float], zone: tzinfo) -> ExtensionArray:
    """Turn seconds since the epoch into a column of times."""
    since_epoch = np.array(seconds, dtype=float)
    moments = (since_epoch * 1e6).round().astype("int64").astype("datetime64[us]")
    moments[since_epoch >= NO_TIME] = np.datetime64("NaT", "us")
    return pd.DatetimeIndex(moments).tz_localize("UTC").tz_convert(zone).array


def require(rows: pd.DataFrame, names: Iterable[str], purpose: str) -> None:
    """Refuse what is not a DataFrame with these columns."""
    if not isinstance(rows, pd.DataFrame):
        raise RenderJournalError(
            f"{purpose} needs a DataFrame, and this is a {type(rows).__name__}",
            "For one row, write frame.iloc[[0]] or frame.tail(1).",
        )
    if missing := [name for name in names if name not in rows]:
        raise RenderJournalError(
            f"{purpose} needs the columns {', '.join(missing)}", "Select rows, and keep their columns."
        )


def row_places(rows: pd.DataFrame) -> list[tuple[str, int]]:
    """Return each row's file and line, or nothing for rows without those columns."""
    return list(zip(rows["file"], rows["line"], strict=True)) if {"file", "line"} <= set(rows) else []


def plain_rows(rows: pd.DataFrame) -> list[dict[Any, Any]]:
    """Return the rows as dicts, with None for every kind of missing value."""
    return rows.astype(object).where(rows.notna(), None).to_dict("records")


def _typed(values: Any, kind: ColumnType, zone: tzinfo) -> ExtensionArray:
    if isinstance(values, ExtensionArray):
        return values
    if isinstance(kind, pd.CategoricalDtype):
        # A journal from another version may hold a name that we do not know, and it must not go missing.
        unknown = sorted(set(values) - {None, *kind.categories})
        return pd.Categorical(values, [*kind.categories, *unknown], ordered=bool(kind.ordered))
    if kind == TIME:
        return times([_seconds(value, zone) for value in values], zone)
    if kind == TEXT:
        values = [value and printable(value) for value in values]
    return pd.array(values, dtype=pd.api.types.pandas_dtype(kind))


def _seconds(value: date | None, zone: tzinfo) -> float:
    """A day stands for its first instant."""
    if value is None:
        return NO_TIME
    return (value if isinstance(value, datetime) else datetime.combine(value, time.min, zone)).timestamp()
