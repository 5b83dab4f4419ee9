"""What the TUI knows of the logs, and the background loops that keep it current. Nothing here draws."""

import os
import threading
import time
from bisect import bisect_left
from collections.abc import Callable, Sequence
from datetime import tzinfo

from ..core.events import TAP_NOTE, Event, by_time
from ..diagnosis.attempts import APPROVAL_SECONDS
from ..diagnosis.diagnose import diagnose
from ..journal.folder import Journal
from ..parsers.checkpoints import Checkpoint
from ..parsers.claude.locations import Machine
from ..parsers.claude.signatures import Signatures
from ..parsers.lines import Notify
from ..parsers.scan import Progress, scan
from ..parsers.tail import EventTail, ticks
from ..parsers.watched import checkpoint_ends, watched_files
from ..workflows.live import LiveView, live_view

EVENTS_KEPT = 20_000
_LEAST_DIAGNOSED = 3000
_PREVIEW_FILES = 8
_PREVIEW_BYTES = 64 * 1024
_RECHECK_SECONDS = 2


class Session:
    """Its public values are replaced and never changed, so the UI thread reads them without a lock."""

    def __init__(
        self,
        journal: Journal,
        paths: Sequence[str],
        checkpoints: Sequence[Checkpoint],
        zone: tzinfo,
        signatures: Signatures,
        server: str | None = None,
        tz: str | None = None,
    ) -> None:
        self.journal, self.paths, self.zone, self.signatures = journal, list(paths), zone, signatures
        self.server, self.tz = server, tz
        self.closing = threading.Event()
        self.files = watched_files(self.paths)
        self._checkpoints = checkpoints
        self._ends = {checkpoint.path: checkpoint.offset for checkpoint in checkpoints}
        # A paste often lacks its last newline. History shows that line, until the tail gives it whole.
        self._sizes = {name: status.st_size for name, status in self.files.items() if name in self._ends}
        self._unfinished: list[Event] = []
        self._lock = threading.Lock()
        self._stale = threading.Event()
        self._live: list[Event] = []
        self._has_history = False
        self._is_this_machine = not set(self.paths).isdisjoint(Machine().log_paths())
        self._last_arrival: tuple[float, float] | None = None
        """The time in the last line that was written while we watched, and our own time then."""
        self.events = self._preview()
        self.view = self._diagnose()
        self.listed = self._listed()
        """The events to list: those of the chosen server, without the tap's notes."""

    @property
    def last_written(self) -> float | None:
        return max((status.st_mtime for status in self.files.values() if status.st_size), default=None)

    def follow(self, changed: Callable[[], object], notify: Notify) -> None:
        """Take in each new event, until the session closes."""
        tail = EventTail(self.paths, self._checkpoints, self.zone, self.signatures, notify)
        amendments = 0
        for _ in ticks(tail.tailer, self.closing):
            events = tail.poll()
            if self.files.keys() != tail.tailer.files.keys():
                self._stale.set()
            self.files = tail.tailer.files
            if events and events[-1].time:
                self._last_arrival = events[-1].seconds, time.time()
            if events or tail.amendments != amendments:
                amendments = tail.amendments
                with self._lock:
                    self._live = _merged(self._live, events)
                    self._set_events(_merged(self._without_finished(self.events, events), events))
                changed()

    def load_history(self, changed: Callable[[], object], progress: Progress, notify: Notify) -> None:
        """Replace the preview with the events of all that was written before the start."""

        def report(done: int, total: int) -> None:
            if self.closing.is_set():
                raise SystemExit  # ends only this thread
            progress(done, total)

        result = scan(list(self._ends), self.zone, self.signatures, progress=report, ends=self._sizes)
        for message in (*result.unreadable, *result.notices):
            notify(message)
        with self._lock:
            history = result.events[-EVENTS_KEPT:]
            self._unfinished = [event for event in history if event.offset >= self._ends[event.file]]
            self._has_history = True
            self._set_events(_merged(self._without_finished(history, self._live), self._live))
        changed()

    def keep_diagnosing(self, changed: Callable[[], object]) -> None:
        """Diagnose after each change, and now and then while a call may yet turn out to be stuck."""
        while True:
            now = self._now()
            self._stale.wait(_RECHECK_SECONDS if now and self.view.changes_with_time(now) else None)
            if self.closing.wait(0.04):  # the event's row is drawn first
                return
            self._stale.clear()
            started = time.thread_time()
            self.view = self._diagnose()
            if self.server:
                self.listed = self._listed()
            changed()
            self.closing.wait(0.1)
            if self._stale.is_set():  # a burst: nobody can read a ladder that fast, and keys come first
                self.closing.wait(max(0.4, 20 * (time.thread_time() - started)))

    def close(self) -> None:
        """End the loops."""
        self.closing.set()
        self._stale.set()

    def _set_events(self, events: list[Event]) -> None:
        self.events = events
        if not self.server:
            self.listed = self._listed()
        self._stale.set()

    def _listed(self) -> list[Event]:
        # Only a diagnosis knows whose a mount is.
        events = self.view.diagnosis.events if self.server else self.events
        return [event for event in events if event.kind != TAP_NOTE]

    def _without_finished(self, events: list[Event], live: list[Event]) -> list[Event]:
        places = {(event.file, event.offset) for event in live} if self._unfinished else ()
        stale = {id(event) for event in self._unfinished if (event.file, event.offset) in places}
        return [event for event in events if id(event) not in stale] if stale else events

    def _now(self) -> float | None:
        """Up to when the logs are complete. Of a copy, which stopped at some time, that is not known."""
        if not self._has_history:
            return None
        if self._is_this_machine:
            return time.time()
        if self._last_arrival:
            logged, arrived = self._last_arrival
            return logged + time.time() - arrived
        return None

    def _diagnose(self) -> LiveView:
        now, events = self._now(), self.events
        recent = _recent(events)
        since = recent[0].time if len(recent) < len(events) or len(recent) == EVENTS_KEPT else None
        return live_view(self.journal, diagnose(recent, self.server, now=now), recent, since)

    def _preview(self) -> list[Event]:
        """The ends of the freshest files, to show while the history loads."""
        fresh = sorted(self.files, key=lambda name: self.files[name].st_mtime)[-_PREVIEW_FILES:]
        fresh += [name for name in self.files if os.path.basename(name) == "claude.ai-web.log"]
        earlier = [each for each in checkpoint_ends(fresh, _PREVIEW_BYTES) if each.path in fresh]
        starts = [*self._checkpoints, *earlier]
        tail = EventTail(fresh, starts, self.zone, self.signatures, lambda notice: None, numbered=False)
        return [event for event in tail.poll() if event.offset < self._ends.get(event.file, 0)]


def _recent(events: list[Event]) -> list[Event]:
    """The latest events, and more if a chatty server would push out a call that may still be open."""
    if len(events) <= _LEAST_DIAGNOSED:
        return events
    start = bisect_left(events, events[-1].seconds - APPROVAL_SECONDS, key=by_time)
    return events[min(start, len(events) - _LEAST_DIAGNOSED) :]


def _merged(earlier: list[Event], new: list[Event]) -> list[Event]:
    merged = earlier + new
    if earlier and new and new[0].seconds < earlier[-1].seconds:
        merged.sort(key=by_time)
    return merged[-EVENTS_KEPT:] if len(merged) > EVENTS_KEPT else merged
