"""New events as lines: for `watch --plain`, `watch --json` and `test start --watch`."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from datetime import tzinfo

from ..core.events import Event, by_time
from ..core.sharing import shared_name
from ..core.text import one_line
from ..core.times import find_zone
from ..diagnosis.diagnose import diagnose
from ..journal.folder import Journal
from ..parsers.claude.signatures import Signatures
from ..parsers.lines import CHUNK_BYTES
from ..parsers.reader import EventReader
from ..parsers.tail import EventTail, ticks
from ..workflows.render_tests.open_test import OpenTest, current_test
from ..workflows.views.export import event_json, screen_summary
from .output import echo, echo_err, emit_json, styled
from .views import when

Show = Callable[[Event, tzinfo], None]
_CONTEXT_EVENTS = 200


def stream_events(
    tail: EventTail, zone: tzinfo, server: str | None, show: Show, is_over: Callable[[], bool] = lambda: False
) -> None:
    def batches() -> Iterator[list[Event]]:
        for _ in ticks(tail.tailer, threading.Event()):
            was_over = is_over()
            yield tail.poll()
            if was_over:
                return

    _show_all(batches(), zone, server, show)


def stream_stdin(zone: tzinfo, signatures: Signatures, server: str | None, show: Show) -> None:
    def batches() -> Iterator[list[Event]]:
        reader = EventReader("<stdin>", zone, echo_err, signatures)
        while data := os.read(sys.stdin.fileno(), CHUNK_BYTES):
            yield reader.feed(data)
        yield reader.finish()

    _show_all(batches(), zone, server, show)


def _show_all(batches: Iterator[list[Event]], zone: tzinfo, server: str | None, show: Show) -> None:
    recent: deque[Event] = deque(maxlen=_CONTEXT_EVENTS)
    for events in filter(None, batches):
        chosen = events
        if server:  # a mount names no server: whose it is follows from what came before
            kept = set(map(id, diagnose(sorted([*recent, *events], key=by_time), server).events))
            recent.extend(events)
            chosen = [event for event in events if id(event) in kept]
        for event in chosen:
            show(event, zone)


def show_line(event: Event, zone: tzinfo, *, raw: bool = False) -> None:
    who = ":".join(filter(None, (event.server, event.tool)))
    parts = [
        styled(when(event.time, zone), dim=True),
        styled(event.kind, "red" if event.cause else "cyan"),
        styled(one_line(who if raw else shared_name(who) or "", 100), bold=True) if who else "",
        styled(event.cause, "red") if event.cause else "",
        one_line(event.text if raw else screen_summary(event), 400),
    ]
    echo("  ".join(filter(None, parts)))


def show_json(event: Event, zone: tzinfo, *, raw: bool = False) -> None:
    emit_json(event_json(event, raw=raw))


def watch_test(journal: Journal, test: OpenTest) -> bool:
    """Until the test is stopped elsewhere, or Ctrl-C. True if it is still open."""
    zone = find_zone(test.plan.tz)
    tail = EventTail(test.paths, test.checkpoints, zone, journal.signatures(), echo_err)
    echo_err("Watching. Ctrl-C when Claude has answered.")
    try:
        stream_events(tail, zone, test.plan.server, show_line, lambda: current_test(journal) != test)
    except KeyboardInterrupt:
        echo_err("")
    return current_test(journal) == test
