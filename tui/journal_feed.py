"""The journal as the TUI last read it, reread whenever any process changes it."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from itertools import count

from ..core.errors import RenderJournalError
from ..journal.folder import Journal
from ..journal.ledger import Ledger
from ..workflows.open_test import OpenTest, current_test

_LOOK_SECONDS = 0.4
_EDITS_EVERY = 12  # an edit in place changes no folder, so now and then every file is looked at


class JournalFeed:
    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.ledger = Ledger(())
        self.open_test: OpenTest | None = None
        self._lock = threading.Lock()

    def reread(self) -> None:
        with self._lock:
            try:
                self.ledger, self.open_test = self.journal.read(), current_test(self.journal)
            except RenderJournalError as error:
                self.ledger = Ledger(self.ledger.by_id.values(), [str(error)])

    def follow(self, changed: Callable[[], object], closing: threading.Event) -> None:
        journal, seen, edits = self.journal, None, 0
        for turn in count():
            if turn % _EDITS_EVERY == 0:
                with suppress(RenderJournalError):
                    edits = max(map(_changed_at, journal.entry_files()), default=0)
            state = (
                edits,
                *map(_changed_at, (journal.entries_path, journal.state_path, journal.config_path)),
            )
            if state != seen:
                seen = state
                self.reread()
                changed()
            if closing.wait(_LOOK_SECONDS):
                return


def _changed_at(path: os.PathLike[str]) -> int:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return 0
