"""A live stream of events: the tailer, the reader and the merger put together."""

import os
import queue
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import tzinfo
from typing import Any

from ..core.events import Event
from ..core.witnesses import Gap
from .checkpoints import Checkpoint
from .claude.prefix import Layout
from .claude.signatures import Signatures
from .lines import Notify
from .merge import Merger
from .reader import EventReader
from .tailer import Tailer

POLL_SECONDS = 0.06
LISTING_SECONDS = 1.0
NO_FILE_EVENTS = "RENDERJOURNAL_NO_FILE_EVENTS"


class EventTail:
    """The events written after `checkpoints`, each given once."""

    def __init__(
        self,
        paths: Sequence[str],
        checkpoints: Sequence[Checkpoint],
        zone: tzinfo,
        signatures: Signatures,
        notify: Notify,
        *,
        numbered: bool = True,
    ) -> None:
        self.amendments = 0
        """Goes up when a late line changes an event that was already given."""
        self._merger = Merger()
        self.tailer = Tailer(
            paths,
            checkpoints,
            lambda file: EventReader(file, zone, notify, signatures, self._count_amendment),
            notify,
            numbered=numbered,
        )

    @property
    def gaps(self) -> list[Gap]:
        """Everything since the checkpoints that could not be read."""
        return self.tailer.gaps

    @property
    def has_web_log(self) -> bool:
        """Whether a watched file has the web log's name, or has grown by lines of one or of a console."""
        named = (Layout.for_name(name).named == "web" for name in self.tailer.files)
        return any(named) or any(reader.has_page_text for reader in self.tailer.readers)

    def unfinished(self) -> list[Event]:
        """Return the events of last lines that have no newline yet. A later poll gives them again."""
        return Merger().merge(self.tailer.unfinished())

    def poll(self) -> list[Event]:
        """Return the events that are new since the last call."""
        return self._merger.merge(self.tailer.poll())

    def drain(self) -> list[Event]:
        """Return all events that are left, also those of unfinished last lines."""
        return self._merger.merge(self.tailer.drain())

    def _count_amendment(self) -> None:
        self.amendments += 1


def ticks(tailer: Tailer[Any], stop: threading.Event) -> Iterator[None]:
    """Yield whenever `tailer` is worth polling, until `stop` is set.

    macOS sends no file event while a writer holds a file open, and Windows sends it late.
    So we poll, and file events only end the wait early.
    """
    yield
    woken = threading.Event()
    with _file_events([] if os.environ.get(NO_FILE_EVENTS) else tailer.paths, woken):
        listed = time.monotonic()
        while not stop.is_set():
            signalled = tailer.behind or woken.wait(POLL_SECONDS)
            if signalled or time.monotonic() - listed > LISTING_SECONDS or tailer.has_news():
                woken.clear()
                listed = time.monotonic()
                yield
                time.sleep(0.005)  # in a burst, let lines gather and other threads run


@contextmanager
def _file_events(paths: Sequence[str], woken: threading.Event) -> Iterator[None]:
    from watchdog import events
    from watchdog.observers import Observer

    class Waker(events.FileSystemEventHandler):
        def on_any_event(self, event: events.FileSystemEvent) -> None:
            woken.set()

    # Not opens and closes: our own reads would wake us for ever.
    changes: list[type[events.FileSystemEvent]] = [
        events.FileCreatedEvent,
        events.FileModifiedEvent,
        events.FileMovedEvent,
    ]
    observer = Observer()
    observer.start()
    for folder in {path if os.path.isdir(path) else os.path.dirname(path) or "." for path in paths}:
        # Polling finds the files of a folder that comes later, or of one that cannot be watched.
        if os.path.isdir(folder):
            with suppress(OSError, queue.Empty):  # on Windows, watchdog fails with the second
                observer.schedule(Waker(), folder, event_filter=changes)
    try:
        yield
    finally:
        observer.stop()
        observer.join()
