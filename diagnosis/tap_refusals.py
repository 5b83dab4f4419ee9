"""The tap's findings about itself: the requests that it did not forward."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from ..core.events import Event
from ..core.findings import Finding, Severity, causes, failed_stages, make_finding
from ..core.text import printable
from ..parsers.tap_format import PATH_LEFT_OUT, Refusal, Report, Request
from .tap_join import Recording

Refused = list[tuple[Event, Refusal]]

_CODE_AND_DATA = ("script", "connect", "frame")
_VALUES_SHOWN = 5


def refused_loads(recording: Recording, tap: str, start: float, end: float) -> Refused:
    """Return what pages asked one tap for in this time, and did not get."""
    refused = recording.of_type(Refusal, start, end)
    return [(event, line) for event, line in refused if line.load and line.tap == tap]


def without_refused_loads(report: Report, refused: Refused) -> Report:
    """Return a report without the failed loads that were the tap's doing."""
    # Of an image only the origin is recorded.
    starts = tuple(line.origin + path for _, line in refused for path in (line.allow, PATH_LEFT_OUT))
    return replace(
        report, failed_loads=[each for each in report.failed_loads if not each[1].startswith(starts)]
    )


def blame_tap(refused: Refused, findings: list[Finding], *, shown: bool) -> list[Finding]:
    """Return a widget's findings, with the refusal in place of those that may only follow from it."""
    if not refused:
        return findings
    loads = {line.load for _, line in refused}
    symptoms = causes()["tap-refused-load"].absorbs if loads.intersection(_CODE_AND_DATA) else ()
    others = [finding for finding in findings if finding.cause not in symptoms]
    is_fatal = failed_stages(each for each in findings if each.cause in symptoms) or (
        "script" in loads and not shown
    )
    return [_finding("tap-refused-load", refused, "error" if is_fatal else "warning"), *others]


def other_refusals(recording: Recording, told: Sequence[Finding]) -> Iterator[Finding]:
    """Name the refusals that belong to no widget. Once a client gets in, they were likely strangers'."""
    placed = {id(item) for finding in told for item in finding.evidence}
    by_tap: dict[str, Refused] = {}
    for event, line in recording.of_type(Refusal):
        if id(event) not in placed:
            by_tap.setdefault(line.tap, []).append((event, line))
    last_asked = {line.tap: event.seconds for event, line in recording.of_type(Request)}
    for tap, refused in by_tap.items():
        got_in = tap in last_asked or max(last_asked.values(), default=0) > refused[-1][0].seconds
        yield _finding("tap-refused-client", refused, "note" if got_in else "warning")


def _finding(cause: str, refused: Refused, severity: Severity) -> Finding:
    values = {printable(line.allow): "PREFIX" if line.reason == "path" else "ORIGIN" for _, line in refused}
    private = " ".join(f"{word} would be {value!r}." for value, word in list(values.items())[:_VALUES_SHOWN])
    return make_finding(cause, [event for event, _ in refused], private=private, severity=severity)
