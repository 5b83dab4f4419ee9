"""Since when it fails, and what differs between two tests, two probes or two versions of the app."""

from collections.abc import Iterator
from datetime import UTC
from typing import Any, Unpack

import pandas as pd
from msgspec.structs import asdict

from ..core.errors import RenderJournalError
from ..core.events import NO_TIME
from ..core.secrets import redact
from ..core.text import counted
from ..diagnosis.summary import group_by_cause
from ..journal import compare as comparing
from .columns import LADDER, TEXT, TIME, VERDICTS, Schema, from_rows
from .data import Book, Logs, Options, of_journal, of_logs
from .journal_frames import find_entry
from .log_frames import FINDINGS, attempts, finding_row
from .versions import versions_at

UNNAMED = "(unknown server)"
_DIFFERENCES: Schema = dict.fromkeys(("section", "aspect", "left", "right"), TEXT)
_HISTORY: Schema = {"count": "int64", "first_seen": TIME, "last_seen": TIME, "servers": TEXT}
_BY_VERSION: Schema = {
    "server": TEXT,
    "app_version": TEXT,
    **dict.fromkeys(("attempts", *VERDICTS), "int64"),
    "causes": TEXT,
}
_SHIFTS: Schema = {"server": TEXT, "aspect": TEXT, "left": TEXT, "right": TEXT, "shift": "float64"}


def causes(source: Logs = None, *, raw: bool = False, **options: Unpack[Options]) -> pd.DataFrame:
    """Each cause once, in the order of `scan`: the finding that it shows, and when it first came."""
    data = of_logs(source, **options)
    groups = group_by_cause(data.scanned.diagnosis.findings)
    rows: list[dict[str, Any]] = [
        finding_row(data, group.latest, raw=raw)
        | {
            "count": len(group.findings),
            "first_seen": group.findings[0].time,
            "last_seen": next((each.time for each in reversed(group.findings) if each.time), None),
            "servers": ", ".join(group.servers if raw else map(redact, group.servers)),
        }
        for group in groups
    ]
    firsts = [row["first_seen"].timestamp() if row["first_seen"] else NO_TIME for row in rows]
    frame = from_rows({**FINDINGS, **_HISTORY}, rows, data.scanned.scan.zone)
    return frame.assign(first_app_version=pd.Series(versions_at(data, firsts)))


def compare(source: Book, left: str, right: str) -> pd.DataFrame:
    """What differs between two tests or saved probes, each named by its label or by part of its id."""
    ledger = of_journal(source).ledger()
    differences = comparing.compare(find_entry(ledger, left), find_entry(ledger, right))
    return from_rows(_DIFFERENCES, map(asdict, differences), UTC)


def by_version(source: Logs = None, **options: Unpack[Options]) -> pd.DataFrame:
    """For each server with a widget and each app version: its attempts by verdict, and their causes."""
    rows = [
        {"server": server, "app_version": version, "attempts": len(group)}
        | {verdict: (group["verdict"] == verdict).sum() for verdict in VERDICTS}
        | {"causes": " ".join(dict.fromkeys(" ".join(group["causes"]).split()))}
        for server, of_server in leading(attempts(source, **options)).groupby("server", sort=False)
        for version, group in of_server.groupby("app_version", sort=False)
    ]
    return from_rows(_BY_VERSION, rows, UTC)


def compare_versions(source: Logs, left: str, right: str, **options: Unpack[Options]) -> pd.DataFrame:
    """How often each verdict, cause and passed stage came under two versions of the app, where that differs.

    `shift` is the change in its share of the server's attempts. Only servers called under both can tell.
    """
    data = of_logs(source, **options)
    known = (
        pd.Series(versions_at(data, [event.seconds for event in data.scanned.scan.events])).dropna().unique()
    )
    for version in (left, right):
        if version not in known:
            listing = f"They name: {', '.join(known)}." if len(known) else "They name none."
            raise RenderJournalError(f"The logs have no launch of version {version!r}", listing)
    rows: list[dict[str, Any]] = []
    for server, group in leading(attempts(data)).groupby("server", sort=False):
        before, after = (group[group["app_version"] == version] for version in (left, right))
        if len(before) and len(after):
            rows += ({"server": server} | shift for shift in _shifts(before, after))
        elif len(before) or len(after):
            calls = {"left": counted(len(before), "attempt"), "right": counted(len(after), "attempt")}
            rows.append({"server": server, "aspect": "not called under both", **calls})
    return from_rows(_SHIFTS, rows, UTC)


def leading(rows: pd.DataFrame) -> pd.DataFrame:
    """The attempts of tools that have ever shown a sign of a widget. With none, all that are not built in."""
    return named(rows[rows["widget_tool"] if rows["widget_tool"].any() else ~rows["built_in"]])


def named(rows: pd.DataFrame) -> pd.DataFrame:
    """With one spelling for each server, and a name for what has none, so that they group."""
    servers = rows["server"].fillna(UNNAMED)
    return rows.assign(server=servers.groupby(servers.str.casefold()).transform("first"))


def _shifts(before: pd.DataFrame, after: pd.DataFrame) -> Iterator[dict[str, Any]]:
    one, two = _counts(before), _counts(after)
    for aspect in one | two:
        was, now = one.get(aspect, 0), two.get(aspect, 0)
        if shift := now / len(after) - was / len(before):
            left, right = f"{was:,} of {len(before):,}", f"{now:,} of {len(after):,}"
            yield {"aspect": aspect, "left": left, "right": right, "shift": shift}


def _counts(rows: pd.DataFrame) -> dict[str, int]:
    counts = {f"verdict {verdict}": int((rows["verdict"] == verdict).sum()) for verdict in VERDICTS}
    for column in LADDER:
        counts[f"{column.replace('_', ' ')} passed"] = int((rows[column] == "passed").sum())
    met = rows["causes"].str.get_dummies(" ").sum()
    return counts | {f"cause {cause}": int(count) for cause, count in met.items()}
