"""Events, attempts and findings as DataFrames: the rows of `scan`, typed."""

from collections.abc import Sequence
from typing import Any, Unpack

import pandas as pd
from pandas.api.extensions import ExtensionArray

from ..core.events import NO_TIME, NOISE, TRAFFIC, Evidence
from ..core.findings import SEVERITIES, Finding
from ..core.secrets import redact
from ..core.sharing import full_text
from ..core.stages import STAGES
from ..core.text import printable
from ..diagnosis.attempts import Attempt
from ..workflows.export import attempt_json, finding_json, flat, summary
from .columns import (
    CAUSE,
    LADDER,
    TEXT,
    TIME,
    VERDICTS,
    Schema,
    from_columns,
    from_rows,
    one_of,
    times,
)
from .data import Data, Logs, Options, of_logs
from .versions import versions_at

PLACE: Schema = {"file": TEXT, "line": "int64"}
"""Where a row's first record stands. `add_entry` finds the real text by it."""
_WHO: Schema = {"server": TEXT, "tool": TEXT}
_ATTEMPTS: Schema = {
    "time": TIME,
    **_WHO,
    "verdict": one_of(VERDICTS),
    "causes": TEXT,
    **LADDER,
    **dict.fromkeys(("widget", "widget_tool", "built_in", "awaiting_approval", "joined_by_time"), "bool"),
    "as_likely": TEXT,
    **PLACE,
}
FINDINGS: Schema = {
    "time": TIME,
    "cause": CAUSE,
    "severity": one_of(SEVERITIES),
    "stage": one_of(STAGES, ordered=True),
    **_WHO,
    **dict.fromkeys(("title", "explanation", "detail", "fix", "expected_domain"), TEXT),
    "not_seen_since": TIME,
    "evidence": TEXT,
    **PLACE,
}


def events(source: Logs = None, *, raw: bool = False, **options: Unpack[Options]) -> pd.DataFrame:
    """A row for each record that matched a signature, in time order. `raw` leaves the text as logged."""
    data = of_logs(source, **options)
    found, zone = data.scanned.diagnosis.events, data.scanned.scan.zone
    kinds = {signature.kind for signature in data.own_journal.signatures().all} - {NOISE} | TRAFFIC
    schema = {"time": TIME, "kind": one_of(sorted(kinds)), **_WHO, "cause": CAUSE, "text": TEXT, **PLACE}
    seconds = [event.seconds for event in found]
    # Column by column: a dict for each of a heavy user's events would cost a good part of a scan.
    columns = {
        "time": times(seconds, zone),
        "kind": [event.kind for event in found],
        "server": names([event.server for event in found], raw),
        "tool": names([event.tool for event in found], raw),
        "cause": [event.cause for event in found],
        "text": map(full_text if raw else summary, found),
        **places(data, found),
    }
    return from_columns(schema, columns, zone).assign(app_version=pd.Series(versions_at(data, seconds)))


def attempts(source: Logs = None, *, raw: bool = False, **options: Unpack[Options]) -> pd.DataFrame:
    """A row for each tool call, with its verdict and a column for each stage."""
    data = of_logs(source, **options)
    diagnosis = data.scanned.diagnosis
    widget_tools = {_tool_key(attempt) for attempt in diagnosis.widget_attempts()}

    def row(attempt: Attempt) -> dict[str, Any]:
        shown = flat(attempt_json(attempt))
        return shown | {
            "time": attempt.time,
            "causes": " ".join(shown["causes"]),
            "widget_tool": _tool_key(attempt) in widget_tools,
            "built_in": attempt.built_in,
            **place(data, attempt.events[0]),
            **({"server": attempt.server, "tool": attempt.tool} if raw else {}),
        }

    return _with_versions(data, _ATTEMPTS, list(map(row, diagnosis.attempts)))


def findings(source: Logs = None, *, raw: bool = False, **options: Unpack[Options]) -> pd.DataFrame:
    """A row for each time that a cause was met, with its evidence and its fix."""
    data = of_logs(source, **options)
    rows = [finding_row(data, finding, raw=raw) for finding in data.scanned.diagnosis.findings]
    return _with_versions(data, FINDINGS, rows)


def finding_row(data: Data, finding: Finding, *, raw: bool) -> dict[str, Any]:
    moments = {"time": finding.time, "not_seen_since": finding.not_seen_since}
    return flat(finding_json(finding, raw=raw)) | moments | place(data, finding.evidence[0])


def place(data: Data, item: Evidence) -> dict[str, Any]:
    return {"file": data.file_names[item.file], "line": item.line}


def places(data: Data, items: Sequence[Evidence]) -> dict[str, Any]:
    short = data.file_names
    files = pd.array([short[item.file] for item in items], dtype=TEXT)
    return {"file": files, "line": [item.line for item in items]}


def names(values: Sequence[str | None], raw: bool) -> ExtensionArray:
    """There are few distinct ones, so each is redacted once."""
    shown = {name: name and printable(name if raw else redact(name)) for name in set(values)}
    return pd.array([shown[name] for name in values], dtype=TEXT)


def _with_versions(data: Data, schema: Schema, rows: Sequence[dict[str, Any]]) -> pd.DataFrame:
    versions = versions_at(data, [row["time"].timestamp() if row["time"] else NO_TIME for row in rows])
    return from_rows(schema, rows, data.scanned.scan.zone).assign(app_version=pd.Series(versions))


def _tool_key(attempt: Attempt) -> str:
    return attempt.name.casefold()
