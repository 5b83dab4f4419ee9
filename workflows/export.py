"""Events, attempts and findings as plain rows, redacted, for JSON, CSV and DataFrames."""

from datetime import datetime
from typing import Any

from ..core import events as kinds
from ..core.events import Event
from ..core.findings import Finding
from ..core.secrets import redact, redact_name
from ..core.stages import STAGES
from ..diagnosis.attempts import Attempt
from ..journal.content import evidence_text, gate_fields, shareable_text
from ..journal.redact_findings import redact_finding

COLUMNS = {
    "events": ("time", "kind", "server", "tool", "cause", "file", "line", "text"),
    "attempts": (
        "time",
        "server",
        "tool",
        "verdict",
        *(f"stage_{stage}" for stage in STAGES),
        "causes",
        "widget",
        "awaiting_approval",
        "joined_by_time",
        "as_likely",
    ),
    "findings": (
        "time",
        "cause",
        "severity",
        "stage",
        "server",
        "tool",
        "title",
        "detail",
        "fix",
        "expected_domain",
        "not_seen_since",
        "evidence",
    ),
}
"""Of each table, once its rows are `flat`."""
_TRAFFIC_WORDS = {
    kinds.TOOL_CALL: "tools/call",
    kinds.TOOL_RESULT: "reply to tools/call",
    kinds.RESOURCE_READ: "resources/read",
    kinds.RESOURCE_RESULT: "reply to resources/read",
    kinds.SERVER_READY: "first reply",
}
_APPROVAL_WORDS = {True: "approval required", False: "no approval needed"}


def summary(event: Event) -> str:
    """What an event says, safe to share. Traffic and gates are told by their fields, which is also fast."""
    if event.kind == kinds.GATE:
        required = event.fields.get("approvalRequired")
        return _APPROVAL_WORDS[required] if isinstance(required, bool) else "approval unknown"
    if event.kind not in _TRAFFIC_WORDS or event.request_id is None:
        return shareable_text(event)
    request_id = event.request_id if event.request_id.isdigit() else redact(event.request_id)
    words = f"{_TRAFFIC_WORDS[event.kind]} id={request_id}"
    if uri := event.fields.get("uri"):
        words += f" {redact(uri)}"
    return f"{words}: error {redact(str(event.fields.get('code') or ''))}".rstrip() if event.cause else words


def iso(time: datetime | None) -> str | None:
    return time.isoformat() if time else None


def event_json(event: Event, *, raw: bool = False) -> dict[str, Any]:
    row: dict[str, Any] = {
        "kind": event.kind,
        "time": iso(event.time),
        "file": event.file,
        "line": event.line,
        "server": event.server if raw else redact_name(event.server),
        "tool": event.tool if raw else redact_name(event.tool),
        "cause": event.cause,
        "text": evidence_text(event) if raw else summary(event),
    }
    if raw:
        row["fields"] = dict(event.fields)
    elif event.kind == kinds.GATE:
        row["fields"] = gate_fields(event.fields)
    return row


def attempt_json(attempt: Attempt) -> dict[str, Any]:
    return {
        "time": iso(attempt.time),
        "server": redact_name(attempt.server),
        "tool": redact_name(attempt.tool),
        "verdict": attempt.verdict,
        "stages": attempt.stages,
        "causes": [finding.cause for finding in attempt.findings],
        "widget": attempt.involves_widget,
        "awaiting_approval": attempt.awaiting_approval,
        "joined_by_time": attempt.joined_by_time,
        "as_likely": redact(attempt.rival.name) if attempt.rival else None,
    }


def finding_json(finding: Finding, *, raw: bool = False) -> dict[str, Any]:
    shown = finding if raw else redact_finding(finding)
    return {
        "cause": shown.cause,
        "severity": shown.severity,
        "stage": shown.stage,
        "time": iso(shown.time),
        "server": shown.server,
        "tool": shown.tool,
        "title": shown.title,
        "explanation": shown.explanation,
        "detail": shown.detail,
        "fix": shown.fix,
        "expected_domain": shown.expected_domain,
        "not_seen_since": iso(shown.not_seen_since),
        "evidence": [
            {
                "file": original.file if original.line else item.file,
                "line": item.line,
                "time": iso(item.time),
                "text": evidence_text(item),
            }
            for original, item in zip(finding.evidence, shown.evidence, strict=False)
        ],
    }


def flat(row: dict[str, Any]) -> dict[str, Any]:
    """A row for a table: a column for each stage, and the evidence as text."""
    if "stages" in row:
        return row | {f"stage_{stage}": state for stage, state in row["stages"].items()}
    if "evidence" in row:
        return row | {"evidence": "\n".join(item["text"] for item in row["evidence"])}
    return row
