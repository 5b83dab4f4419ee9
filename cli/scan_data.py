"""A scan as JSON or CSV."""

import csv
import io
import re
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import PureWindowsPath
from typing import Any

from ..core.sharing import shared_name
from ..core.text import printable
from ..core.witnesses import Gap
from ..diagnosis.logs.launches import app_version
from ..workflows.scanning import ScanResult
from ..workflows.views.export import (
    COLUMNS,
    HOW_TO_READ_WITHHELD,
    attempt_rows,
    event_json,
    finding_json,
    flat,
)
from ..workflows.views.overview import overview_of
from .output import encode_json

_BATCH = 2000
# Where the list separator is a semicolon, a spreadsheet starts cells after those and at each line too.
_FORMULA_START = re.compile(r"(^|[;\t\n])(?=[ \t\n\"]{0,40}[=+@-])")


def _rows(result: ScanResult, table: str, raw: bool) -> Iterator[dict[str, Any]]:
    if table == "events":
        return (event_json(event, raw=raw) for event in result.diagnosis.events)
    if table == "attempts":
        return attempt_rows(result.diagnosis.attempts)
    return (finding_json(finding, raw=raw) for finding in result.diagnosis.findings)


def _file_name(path: str) -> str:
    return shared_name(PureWindowsPath(path).name) or ""


def _gap_json(gap: Gap, raw: bool) -> dict[str, str]:
    return {"reason": gap.reason, "file": gap.file if raw else _file_name(gap.file), "text": gap.describe()}


def _without_folders(files: Mapping[str, int]) -> dict[str, int]:
    """Files of one name in several folders are numbered, so that each keeps its size."""
    sizes = {}
    seen: Counter[str] = Counter()
    for path, size in files.items():
        name = _file_name(path)
        seen[name] += 1
        sizes[name if seen[name] == 1 else f"{name} ({seen[name]})"] = size
    return sizes


def write_json(result: ScanResult, *, raw: bool) -> None:
    """Print one object. It is written in batches, so that memory never holds a second copy of everything."""
    write, scan = sys.stdout.buffer.write, result.scan
    head = {
        "headline": overview_of(result.diagnosis).headline if scan.files else "No logs were read.",
        "gaps": [_gap_json(gap, raw) for gap in result.diagnosis.gaps],
        "zone": str(scan.zone),
        "zone_from": scan.zone_from,
        "app_version": app_version(scan.events),
        "files": scan.files if raw else _without_folders(scan.files),
        "withheld": None if raw else HOW_TO_READ_WITHHELD,
    }
    write(encode_json(head)[:-1])
    for table in COLUMNS:
        rows, separator = _rows(result, table, raw), b""
        write(b',\n"%b":[' % table.encode())
        while batch := list(islice(rows, _BATCH)):
            write(separator + encode_json(batch)[1:-1])
            separator = b","
        write(b"]")
    write(b"}\n")
    sys.stdout.buffer.flush()


def write_csv(result: ScanResult, table: str, *, raw: bool) -> None:
    """Print one table."""
    # Excel reads UTF-8 only after a BOM.
    stream = io.TextIOWrapper(sys.stdout.buffer, encoding="utf-8-sig", errors="replace", newline="")
    writer = csv.writer(stream)
    writer.writerow(COLUMNS[table])
    for row in map(flat, _rows(result, table, raw)):
        writer.writerow(_cell(row[column]) for column in COLUMNS[table])
    stream.detach().flush()


def _cell(value: Any) -> Any:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    if not isinstance(value, str):
        return " ".join(value) if isinstance(value, list) else value
    return _FORMULA_START.sub(r"\1'", printable(value))
