"""New events as lines: for `watch --plain`, `watch --json` and `test start --watch`."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from datetime import tzinfo

from renderjournal.cli.output import emit_json, say, styled, tell
from renderjournal.cli.views import when
from renderjournal.diagnosis.diagnose import diagnose
from renderjournal.journal.export import event_json, summary
from renderjournal.journal.folder import Journal
from renderjournal.journal.open_test import OpenTest, current_test
from renderjournal.journal.redact import redact
from renderjournal.parsers.clock import find_zone
from renderjournal.parsers.events import Event, by_time
from renderjournal.parsers.lines import CHUNK_BYTES
from renderjournal.parsers.reader import EventReader
from renderjournal.parsers.signatures import Signatures
from renderjournal.parsers.tail import EventTail, ticks
from renderjournal.parsers.text import one_line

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
        reader = EventReader("<stdin>", zone, tell, signatures)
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
        styled(one_line(who if raw else redact(who), 100), bold=True) if who else "",
        styled(event.cause, "red") if event.cause else "",
        one_line(event.text if raw else summary(event), 400),
    ]
    say("  ".join(filter(None, parts)))


def show_json(event: Event, zone: tzinfo, *, raw: bool = False) -> None:
    emit_json(event_json(event, raw=raw))


def watch_test(journal: Journal, test: OpenTest) -> bool:
    """Until the test is stopped elsewhere, or Ctrl-C. True if it is still open."""
    zone = find_zone(test.plan.tz)
    tail = EventTail(test.paths, test.marks, zone, journal.signatures(), tell)
    tell("Watching. Ctrl-C when Claude has answered.")
    try:
        stream_events(tail, zone, test.plan.server, show_line, lambda: current_test(journal) != test)
    except KeyboardInterrupt:
        tell("")
    return current_test(journal) == test
