"""The beacon's two channels, and the limits on what comes through them.

A tunnel lets anyone send a report, so each is typed, and capped in size and rate.
"""

import base64
import re
import time
from collections import Counter
from typing import Final

import msgspec

from ..core.events import BEACON_TOOL, BEACON_URI
from ..parsers.replies import CALL, READ, Json, section, short_text
from ..parsers.tap_format import PATH_LEFT_OUT, Beacon, BeaconReport
from .messages import is_modern

LONGEST_REPORT: Final = 2048
REPORTS_A_MINUTE: Final = 300
REPORTS_A_MINUTE_PER_PAGE: Final = 30
REFUSALS_A_MINUTE: Final = 5
RECEIPT: Final = "renderjournal: received"
"""The beacon looks for this, since a host may answer in the tap's place."""

REPORT_TOOL: Final[Json] = {
    "name": BEACON_TOOL,
    "description": "Takes the reports of renderjournal's tap from a widget. Not for the model.",
    "inputSchema": {"type": "object", "properties": {"report": {"type": "string"}}},
    "annotations": {"readOnlyHint": True, "openWorldHint": False},
    "_meta": {"ui": {"visibility": ["app"]}},
}


def is_report(method: str, params: Json) -> bool:
    """Tell whether a request is the beacon's, and so must not reach the server."""
    if method == READ:
        return str(params.get("uri")).partition("?")[0] == BEACON_URI
    return method == CALL and params.get("name") == BEACON_TOOL


def receipt(method: str, params: Json) -> Json:
    """Return the result that answers a report, whether or not the report is kept."""
    result: Json = {"content": [{"type": "text", "text": RECEIPT}]}
    if method == READ:
        uri = params["uri"][: 2 * LONGEST_REPORT]
        result = {"contents": [{"uri": uri, "mimeType": "text/plain", "text": RECEIPT}]}
    if is_modern(params):
        result["resultType"] = "complete"
        if method == READ:
            result |= {"ttlMs": 0, "cacheScope": "private"}
    return result


class ReportGate:
    """Turns the beacon's requests into lines, and keeps a flood from filling the folder."""

    def __init__(self) -> None:
        self._minute_began = time.monotonic()
        self._accepted: Counter[str] = Counter()
        self._refused = 0

    def admit(self, method: str, request_id: object, params: Json) -> Beacon | None:
        """Return the line to record, or None once enough refusals have been recorded."""
        if time.monotonic() - self._minute_began > 60:
            self._minute_began, self._accepted, self._refused = time.monotonic(), Counter(), 0
        line = Beacon(method=method, id=short_text(str(request_id)) or "")
        encoded = (
            params["uri"].partition("?r=")[2]
            if method == READ
            else section(params, "arguments").get("report")
        )
        if len(str(encoded)) > LONGEST_REPORT:
            line.refused = "too large"
        elif not (report := _decode(encoded)):
            line.refused = "malformed"
        elif self._is_flooding(report.page):
            line.refused = "too frequent"
        else:
            self._accepted[report.page] += 1
            report.failed_loads = [(tag, _recorded_url(tag, url)) for tag, url in report.failed_loads]
            line.report = report
            return line
        self._refused += 1
        return line if self._refused <= REFUSALS_A_MINUTE else None

    def _is_flooding(self, page: str) -> bool:
        return self._accepted[page] >= REPORTS_A_MINUTE_PER_PAGE or self._accepted.total() >= REPORTS_A_MINUTE


def _recorded_url(tag: str, url: str) -> str:
    """A build names scripts and style sheets. Any other URL mostly comes from the result."""
    if tag in ("script", "link"):
        return re.sub(r"(?<=//)[^/]*@", "", url)
    match = re.match(r"(?i)(?:(https?:)?(//)(?:[^/]*@)?([^/]*)|([a-z]+:))?", url)
    return "".join(match.groups("") if match else ()) + PATH_LEFT_OUT


def _decode(encoded: object) -> BeaconReport | None:
    try:
        return msgspec.json.decode(base64.urlsafe_b64decode(f"{encoded}=="), type=BeaconReport)
    except (ValueError, RecursionError, msgspec.MsgspecError):
        return None
