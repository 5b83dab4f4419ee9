"""The journal as the TUI last read it, reread whenever any process changes it."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from itertools import count

from ...core.errors import RenderJournalError
from ...journal.entries import Entry
from ...journal.folder import Journal
from ...journal.ledger import Ledger
from ...workflows.render_tests.open_test import OpenTest, current_test

_POLL_SECONDS = 0.4
_POLLS_PER_FULL_CHECK = 12  # an edit in place changes no folder, so now and then every file is checked


class JournalFeed:
    """The entries and the open test. Both are replaced whole, so the UI thread needs no lock."""

    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.ledger = Ledger(())
        self.open_test: OpenTest | None = None
        self._lock = threading.Lock()
        self._read_at: tuple[list[int], int] = ([], 0)

    def reread(self) -> None:
        """Read the entries and the open test. If that fails, the entries stay, with the problem."""
        with self._lock:
            self._read_at = self._folder_times(), self._latest_edit()
            try:
                self.ledger = self.journal.read()
                self.open_test = current_test(self.journal)
            except RenderJournalError as error:
                problems = dict.fromkeys([*self.ledger.problems, str(error)])
                self.ledger = Ledger(self.ledger.by_id.values(), problems, given=self.ledger.given)

    def follow(self, changed: Callable[[], object], closing: threading.Event) -> None:
        """Reread after each change, until `closing` is set."""
        for poll in count(1):
            if closing.wait(_POLL_SECONDS):
                return
            folders, edit = self._read_at
            was_edited = poll % _POLLS_PER_FULL_CHECK == 0 and self._latest_edit() != edit
            if was_edited or self._folder_times() != folders:
                self.reread()
                changed()

    def pieces(self, entry: Entry) -> dict[int, str]:
        """Return an entry's withheld text. A file that cannot be read gives a warning, and no pieces."""
        try:
            return self.journal.pieces(entry)
        except RenderJournalError as error:
            self.journal.notify(str(error))
            return {}

    def _folder_times(self) -> list[int]:
        journal = self.journal
        return [_changed_at(path) for path in (journal.entries_path, journal.state_path, journal.config_path)]

    def _latest_edit(self) -> int:
        with suppress(RenderJournalError):
            return max(map(_changed_at, self.journal.entry_files()), default=0)
        return 0


def _changed_at(path: os.PathLike[str]) -> int:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return 0
