"""Events, attempts, findings and entries as plain rows, redacted, for JSON, CSV and DataFrames."""

from datetime import datetime
from typing import Any

from renderjournal.diagnosis.attempts import Attempt
from renderjournal.diagnosis.findings import Finding
from renderjournal.journal.content import evidence_text, gate_fields, shareable_text
from renderjournal.journal.entries import Entry
from renderjournal.journal.ledger import Ledger
from renderjournal.journal.redact import redact, redact_name
from renderjournal.journal.redact_findings import redact_finding
from renderjournal.parsers import events as kinds
from renderjournal.parsers.events import Event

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
    row = {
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
        row["fields"] = event.fields
    elif event.kind == kinds.GATE:
        row["fields"] = gate_fields(event.fields) | {
            "toolName": redact_name(str(event.fields.get("toolName", "")))
        }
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


def entry_json(entry: Entry, ledger: Ledger) -> dict[str, Any]:
    return {
        "id": entry.id,
        "kind": entry.kind,
        "date": entry.date.isoformat(),
        "text": entry.text,
        "status": ledger.status(entry),
        "predicts": entry.predicts,
        "saw": entry.test.saw if entry.test else None,
        "links": [
            {"relation": edge.relation, "target": edge.target.id, "because": edge.because}
            for edge in ledger.outgoing.get(entry.id, ())
        ],
        "amendments": [
            {"relation": edge.relation, "by": edge.source.id, "text": edge.source.text}
            for edge in ledger.amendments(entry)
        ],
    }
