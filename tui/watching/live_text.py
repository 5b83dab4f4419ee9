"""The texts of the Live page: the latest attempt, any attempt in full, and everything that was found."""

from collections.abc import Iterator, Sequence
from datetime import tzinfo

from textual.content import Content

from ...core.events import Evidence
from ...core.findings import Finding
from ...core.stages import HOW_TO_FIND_OUT
from ...core.text import one_line
from ...diagnosis.attempts import Attempt
from ...diagnosis.summary import CauseGroup
from ...workflows.views.attempts import AttemptView, attempt_view
from ...workflows.views.live import LiveView
from ...workflows.views.overview import EARLIER_TITLE, Overview, occurrences
from ..parts import prose
from ..parts.prose import clock, lines, sections, words

_NO_LOGS = (
    "Start Claude Desktop, and its logs appear here. Or name a folder or a saved DevTools console: "
    "renderjournal watch PATH. Without logs, put a tap in front of your server: renderjournal tap --help. "
    "To look around first: renderjournal demo."
)
_EVIDENCE_SHOWN = 40


def no_logs_text(paths: Sequence[str]) -> Content:
    """Say where we looked, and what else to try."""
    return lines(
        words("No logs were found.", "warn"),
        words(_NO_LOGS),
        words(f"Looked in: {', '.join(paths)}", "muted"),
    )


def latest_text(view: LiveView, zone: tzinfo) -> Content:
    """Return the latest attempt, then all that is wrong or in doubt, then what to do."""
    opening = _latest_attempt(attempt_view(view.attempt), zone) if view.attempt else _no_attempt(view)
    return lines(*opening, *_alarms(view), _what_to_do(view))


def _latest_attempt(attempt: AttemptView, zone: tzinfo) -> Iterator[Content]:
    yield _heading(attempt, zone)
    for ladder in attempt.ladders:
        yield words(f"{ladder.witness:<5}", "muted") + prose.rungs_line(ladder.rungs)
    if attempt.verdict != "failed":
        yield words(_sentence(attempt.meaning))


def _no_attempt(view: LiveView) -> Iterator[Content]:
    if view.other_servers:
        others = ", ".join(view.other_servers)
        yield words(f"No call to {view.diagnosis.server} is logged. These have calls: {others}.", "warn")
    elif not view.to_fix:
        yield words("Send a prompt that uses your tool.", "strong")


def _alarms(view: LiveView) -> Iterator[Content]:
    yield from map(prose.finding_title, view.findings)
    if view.overview.tone != "muted":
        yield _headline(view.overview)
    for place, text in view.quotations:
        yield prose.quotation(place, one_line(text))


def _what_to_do(view: LiveView) -> Content:
    if view.to_fix:
        return prose.advice(f"Fix for {view.to_fix.cause}", view.to_fix.fix)
    return prose.advice("Next", view.next_step)


def _headline(overview: Overview) -> Content:
    return words(overview.headline, overview.tone)


def _heading(attempt: AttemptView, zone: tzinfo) -> Content:
    parts = [
        words(attempt.verdict.upper(), attempt.tone).stylize("bold"),
        words(one_line(attempt.name, 60), "strong"),
        words(clock(attempt.time, zone), "muted"),
        words(attempt.experiments and f"under {one_line(attempt.experiments)}", "warn"),
    ]
    return Content("  ").join(filter(None, parts))


def _sentence(clause: str) -> str:
    return f"{clause[:1].upper()}{clause[1:]}."


def attempt_text(attempt: Attempt, zone: tzinfo) -> Content:
    """Return an attempt in full."""
    view = attempt_view(attempt)
    unknown = [
        words(f"· {rung.stage}: {HOW_TO_FIND_OUT[rung.stage]}", "muted")
        for rung in view.rungs
        if rung.state == "unknown"
    ]
    return sections(
        lines(_heading(view, zone), words(f"{_sentence(view.meaning)} {attempt.join_note()}")),
        prose.ladder_table(view.ladders),
        *(prose.finding_text(each, with_evidence=True) for each in attempt.findings),
        _quoted("Errors near it, which may not be its own", attempt.unplaced_errors),
        _titled("Unknown, which is not a failure", unknown),
        _quoted("Events", attempt.events),
    )


def overview_text(overview: Overview, zone: tzinfo) -> Content:
    """Return every cause with its evidence and its fix, and every line that nothing explains."""
    earlier = [lines(prose.finding_title(group.latest), _context(group, zone)) for group in overview.earlier]
    return sections(
        _headline(overview).stylize("bold"),
        *(_cause_text(group, zone) for group in overview.current),
        *(_quoted(title, events) for title, events in overview.unexplained.items()),
        _titled("What could not be read", [words(gap, "warn") for gap in overview.gaps]),
        _titled(EARLIER_TITLE, earlier),
    )


def _cause_text(group: CauseGroup, zone: tzinfo) -> Content:
    return lines(
        prose.finding_text(group.latest, with_evidence=True),
        _context(group, zone),
        *(_also(other, group.latest) for other in group.others[:_EVIDENCE_SHOWN]),
    )


def _context(group: CauseGroup, zone: tzinfo) -> Content:
    return words(occurrences(group, lambda time: clock(time, zone)), "muted")


def _also(other: Finding, latest: Finding) -> Content:
    return lines(
        prose.fact(f"Also on {one_line(other.server)}" if other.server else "Also", other.detail),
        prose.evidence_list(other.evidence[:1]),
        prose.advice("Fix", other.fix) if other.fix != latest.fix else None,
    )


def _quoted(title: str, items: Sequence[Evidence]) -> Content | None:
    if not items:
        return None
    if len(items) > _EVIDENCE_SHOWN:
        title += f" (the last {_EVIDENCE_SHOWN} of {len(items):,})"
    return _titled(title, [prose.evidence_list(items[-_EVIDENCE_SHOWN:])])


def _titled(title: str, parts: Sequence[Content]) -> Content | None:
    return lines(words(title, "strong"), *parts) if parts else None
