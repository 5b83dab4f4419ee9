"""What the TUI knows of the logs, and the background loops that keep it current. Nothing here draws."""

import os
import threading
import time
from collections.abc import Callable, Sequence
from datetime import tzinfo

from msgspec import Struct

from ...core.events import TAP_NOTE, Event, by_time
from ...core.witnesses import Gap
from ...journal.folder import Journal
from ...parsers.checkpoints import Checkpoint
from ...parsers.claude.locations import Machine
from ...parsers.claude.signatures import Signatures
from ...parsers.lines import Notify
from ...parsers.scan import Progress, scan
from ...parsers.tail import EventTail, ticks
from ...parsers.watched import checkpoint_ends, watched_files
from ...workflows.views.live import LiveView, live_view

EVENTS_KEPT = 20_000
_PREVIEW_FILES = 8
_PREVIEW_BYTES = 24 * 1024
_BURST_EVENTS = 10


class _Tailed(Struct, kw_only=True):
    """What a tail knows besides its events. Any change to it calls for a new diagnosis."""

    file_count: int = 0
    recognised: list[str] = []
    gaps: list[Gap] = []
    has_web_log: bool = False
    amendments: int = 0
    unfinished: list[Event] = []
    """Of last lines without a newline, as a saved console often has."""
    delay: float | None = None
    """How far our clock is ahead of the last new line's, which may be in another zone."""

    def after(self, tail: EventTail, events: list[Event]) -> "_Tailed":
        """Return the state after a poll that gave `events`."""
        # While events flow, an unfinished line is most likely still being written.
        unfinished = [] if events and not self.unfinished else tail.unfinished()
        return _Tailed(
            file_count=len(tail.tailer.files),
            recognised=[reader.file for reader in tail.tailer.readers if reader.is_recognised],
            gaps=tail.gaps,
            has_web_log=tail.has_web_log,
            amendments=tail.amendments,
            unfinished=unfinished,
            delay=time.time() - events[-1].seconds if events and events[-1].time else self.delay,
        )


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
        self._sizes = {name: status.st_size for name, status in self.files.items() if name in self._ends}
        self._is_this_machine = not set(self.paths).isdisjoint(Machine().log_paths())
        self._lock = threading.Lock()
        self._stale = threading.Event()
        self._tailed = _Tailed()
        self._history_gaps: list[Gap] | None = None
        """None until the history has been read."""
        self._live: list[Event] = []
        self._finished = self._preview()
        self.events = self._finished
        self.view = self._diagnose()
        self.listed = self._listed()
        """The events to list: those of the chosen server, without the tap's notes."""

    @property
    def last_written(self) -> float:
        """When any file last changed. Zero if all are empty."""
        return max((status.st_mtime for status in self.files.values() if status.st_size), default=0)

    def follow(self, changed: Callable[[], object], notify: Notify) -> None:
        """Take in each new event, until the session closes."""
        tail = EventTail(self.paths, self._checkpoints, self.zone, self.signatures, notify)
        for _ in ticks(tail.tailer, self.closing):
            events = tail.poll()
            self.files = tail.tailer.files
            tailed = self._tailed.after(tail, events)
            if events or tailed != self._tailed:
                with self._lock:
                    self._tailed = tailed
                    self._live = _merged(self._live, events)
                    self._set_events(_merged(self._finished, events))
                changed()
            if len(events) > _BURST_EVENTS:  # nobody can read rows that fast, and keys come first
                self.closing.wait(0.15)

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
            self._history_gaps = result.gaps
            self._set_events(_merged(self._before_the_tail(result.events[-EVENTS_KEPT:]), self._live))
        changed()

    def keep_diagnosing(self, changed: Callable[[], object]) -> None:
        """Diagnose after each change, and whenever an open call may have become stuck."""
        while True:
            self._stale.wait(self.view.seconds_valid())
            if self.closing.wait(0.04):  # the event's row is drawn first
                return
            self._stale.clear()
            started = time.thread_time()
            self.view = self._diagnose()
            if self.server:
                self.listed = self._listed()
            changed()
            self.closing.wait(0.1)
            if self._stale.is_set():  # a burst
                self.closing.wait(max(0.4, 20 * (time.thread_time() - started)))

    def close(self) -> None:
        """End the loops."""
        self.closing.set()
        self._stale.set()

    def _set_events(self, finished: list[Event]) -> None:
        self._finished = finished
        self.events = _with_unfinished(finished, self._tailed.unfinished)
        if not self.server:
            self.listed = self._listed()
        self._stale.set()

    def _listed(self) -> list[Event]:
        events = self.view.diagnosis.events if self.server else self.events  # it knows whose a mount is
        return [event for event in events if event.kind != TAP_NOTE]

    def _before_the_tail(self, events: list[Event]) -> list[Event]:
        return [event for event in events if event.offset < self._ends.get(event.file, 0)]

    def _now(self) -> float | None:
        """Up to when the logs are complete. Of a copy, which ends somewhere, that is not known."""
        if self._history_gaps is None:
            return None
        if self._is_this_machine:
            return time.time()
        delay = self._tailed.delay
        return None if delay is None else time.time() - delay

    def _gaps(self) -> list[Gap]:
        """Those of the history, unless later lines have closed them, and those of the tail."""
        tailed, earlier = self._tailed, self._history_gaps or []
        no_web_log = Gap("no-web-log")
        closed = {no_web_log, *(Gap("unrecognised", name) for name in tailed.recognised)}
        gaps = [gap for gap in (*earlier, *tailed.gaps) if gap not in closed]
        had_none = no_web_log in earlier or not self._ends
        return [*gaps, no_web_log] if self.files and had_none and not tailed.has_web_log else gaps

    def _diagnose(self) -> LiveView:
        with self._lock:
            events, gaps, now = self.events, self._gaps(), self._now()
        return live_view(self.journal, events, self.server, gaps=gaps, now=now)

    def _preview(self) -> list[Event]:
        """The ends of the freshest files, to show while the history loads."""
        fresh = sorted(self.files, key=lambda name: self.files[name].st_mtime)[-_PREVIEW_FILES:]
        fresh += [name for name in self.files if os.path.basename(name) == "claude.ai-web.log"]
        earlier = [each for each in checkpoint_ends(fresh, _PREVIEW_BYTES) if each.path in fresh]
        starts = [*self._checkpoints, *earlier]
        tail = EventTail(fresh, starts, self.zone, self.signatures, lambda notice: None, numbered=False)
        return self._before_the_tail(tail.poll())


def _with_unfinished(finished: list[Event], unfinished: list[Event]) -> list[Event]:
    if not unfinished:
        return finished
    # The offsets of UTF-16 are those of its decoded text, so its history may hold the same line.
    places = {(event.file, event.offset) for event in unfinished}
    return _merged([event for event in finished if (event.file, event.offset) not in places], unfinished)


def _merged(earlier: list[Event], new: list[Event]) -> list[Event]:
    merged = earlier + new
    if earlier and new and new[0].seconds < earlier[-1].seconds:
        merged.sort(key=by_time)
    return merged[-EVENTS_KEPT:] if len(merged) > EVENTS_KEPT else merged
