"""The part of an entry that came from logs or from a probe: ladders, findings and folded evidence."""

import datetime as dt
from collections.abc import Iterator, Sequence

from ...core.events import Evidence
from ...core.findings import Finding
from ...core.stages import MARKS, STAGES, Ladder
from ...core.text import counted
from ..entries import Entry
from . import markdown as md

LEGEND = "✓ passed, ✗ failed, · unknown"
_ATTEMPTS_SHOWN = 8


def evidence_blocks(entry: Entry) -> Iterator[str]:
    capture, probe = entry.capture, entry.probe
    attempts = capture.attempts if capture else []
    rows = [
        _row(f"{md.text(each.name)} ({each.verdict})", each.stages) for each in attempts[-_ATTEMPTS_SHOWN:]
    ]
    if probe:
        rows.append(_row("probe, with browser" if probe.rendered else "probe", probe.stages))
    if rows:
        yield md.table(["Attempt", *STAGES], rows, centred_from=1)
    if len(attempts) > _ATTEMPTS_SHOWN:
        yield f"These are the last {_ATTEMPTS_SHOWN} of {len(attempts)} attempts."
    yield from dict.fromkeys(md.text(each.note) for each in attempts[-_ATTEMPTS_SHOWN:] if each.note)
    for finding in entry.findings:
        yield from _finding(finding)
    events: Sequence[Evidence] = capture.events if capture else []
    others = [*(probe.findings if probe else ()), *(capture.findings if capture and not events else ())]
    lines = [*events, *(item for finding in others for item in finding.evidence)]
    if lines:
        omitted = f", after {capture.omitted:,} that were left out" if capture and capture.omitted else ""
        summary = f"Evidence: {counted(len(lines), 'record')}{omitted}"
        listing = md.fenced("\n".join(map(_evidence_lines, lines)))
        yield listing if entry.kind == "hypothesis" else md.folded(summary, listing)
    if probe and probe.facts:
        facts = md.fenced("\n".join(f"{name} = {value}" for name, value in probe.facts.items()))
        yield md.folded("What the server declares", facts)
    if entry.attachments:
        yield f"Attached, and kept out of git: {', '.join(map(md.code, entry.attachments))}."


def _row(name: str, stages: Ladder) -> list[str]:
    return [name, *(MARKS[stages.get(stage, "unknown")] for stage in STAGES)]


def _finding(finding: Finding) -> Iterator[str]:
    prose, _, pasted = finding.fix.partition("\n")
    found = md.text(f"{finding.title}. {finding.detail}")
    yield f"**{finding.severity.capitalize()}** {md.code(finding.cause)}: {found} *Fix:* {md.text(prose)}"
    if pasted:
        yield md.fenced(pasted)


def clock(time: dt.datetime | None) -> str:
    return time.isoformat(" ", "seconds") if time else ""


def _evidence_lines(item: Evidence) -> str:
    body = item.text.replace("\n", "\n    ")
    return f"{clock(item.time)} {item.place}".strip() + f"\n    {body}"
