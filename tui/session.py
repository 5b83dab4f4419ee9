"""What the TUI knows, and the background loops that keep it current. Nothing here touches a widget."""

import os
import threading
from collections.abc import Callable, Sequence
from datetime import tzinfo

from msgspec import Struct

from ..core.errors import RenderJournalError
from ..core.events import GATE, TOOL_CALL, Event, by_time
from ..diagnosis.attempts import Attempt
from ..diagnosis.diagnose import Diagnosis, diagnose
from ..journal.folder import Journal
from ..parsers.checkpoints import Checkpoint
from ..parsers.claude.signatures import Signatures
from ..parsers.lines import Notify
from ..parsers.scan import Progress, scan
from ..parsers.tail import EventTail, ticks
from ..parsers.watched import checkpoint_ends, watched_files
from ..workflows.next_step import next_step_after

EVENTS_KEPT = 20_000
_DIAGNOSED = 3000
_PREVIEW_FILES = 8
_PREVIEW_BYTES = 64 * 1024


class Picture(Struct):
    """The diagnosis of the recent window."""

    diagnosis: Diagnosis
    attempts: list[Attempt]
    next_step: str
    """After the latest attempt."""
    other_servers: list[str]
    """Those that have calls, when the chosen one has none: its name may be mistyped."""


class Session:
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
        self._marks = checkpoints
        self._ends = {checkpoint.path: checkpoint.offset for checkpoint in checkpoints}
        # A paste often lacks its last newline. History shows that line, until the tail gives it whole.
        self._sizes = {name: status.st_size for name, status in self.files.items() if name in self._ends}
        self._unfinished: list[Event] = []
        self._lock = threading.Lock()
        self._stale = threading.Event()
        self._live: list[Event] = []
        self.events = self._preview()
        """Replaced, never changed, so that the UI thread can read it without a lock."""
        self.picture = self._diagnosed()

    @property
    def last_written(self) -> float | None:
        return max((status.st_mtime for status in self.files.values() if status.st_size), default=None)

    def follow(self, changed: Callable[[], object], notify: Notify) -> None:
        tail = EventTail(self.paths, self._marks, self.zone, self.signatures, notify)
        amendments = 0
        for _ in ticks(tail.tailer, self.closing):
            events = tail.poll()
            self.files = tail.tailer.files
            if events or tail.amendments != amendments:
                amendments = tail.amendments
                with self._lock:
                    self._live = _merged(self._live, events)
                    self.events = _merged(self._without_finished(self.events, events), events)
                changed()
                self._stale.set()

    def load_history(self, changed: Callable[[], object], progress: Progress, notify: Notify) -> None:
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
            self.events = _merged(self._without_finished(history, self._live), self._live)
        changed()
        self._stale.set()

    def keep_diagnosing(self, changed: Callable[[], object]) -> None:
        while self._stale.wait() and not self.closing.wait(0.04):  # the event's row is drawn first
            self._stale.clear()
            self.picture = self._diagnosed()
            changed()
            self.closing.wait(0.1)
            if self._stale.is_set():  # a burst: nobody can read a ladder that fast, and keys come first
                self.closing.wait(0.4)

    def close(self) -> None:
        self.closing.set()
        self._stale.set()

    def _without_finished(self, events: list[Event], live: list[Event]) -> list[Event]:
        places = {(event.file, event.offset) for event in live} if self._unfinished else ()
        stale = {id(event) for event in self._unfinished if (event.file, event.offset) in places}
        return [event for event in events if id(event) not in stale] if stale else events

    def _diagnosed(self) -> Picture:
        diagnosis = diagnose(self.events[-_DIAGNOSED:], self.server)
        attempts = diagnosis.live_attempts()
        try:
            step = next_step_after(self.journal, attempts[-1] if attempts else None)
        except RenderJournalError as error:
            step = str(error)
        called = (
            event.server for event in reversed(self.events[-_DIAGNOSED:]) if event.kind in (GATE, TOOL_CALL)
        )
        others = [] if attempts or not self.server else list(dict.fromkeys(filter(None, called)))[:8]
        return Picture(diagnosis, attempts, step, others)

    def _preview(self) -> list[Event]:
        """The ends of the freshest files, to show while the history loads."""
        fresh = sorted(self.files, key=lambda name: self.files[name].st_mtime)[-_PREVIEW_FILES:]
        fresh += [name for name in self.files if os.path.basename(name) == "claude.ai-web.log"]
        starts = [
            *self._marks,
            *(
                checkpoint
                for checkpoint in checkpoint_ends(fresh, _PREVIEW_BYTES)
                if checkpoint.path in fresh
            ),
        ]
        tail = EventTail(fresh, starts, self.zone, self.signatures, lambda notice: None, numbered=False)
        return [event for event in tail.poll() if event.offset < self._ends.get(event.file, 0)]


def _merged(earlier: list[Event], new: list[Event]) -> list[Event]:
    merged = earlier + new
    if earlier and new and new[0].seconds < earlier[-1].seconds:
        merged.sort(key=by_time)
    return merged[-EVENTS_KEPT:] if len(merged) > EVENTS_KEPT else merged
