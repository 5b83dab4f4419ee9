"""The latest raw records, merged by time and filtered, kept current off the UI thread."""

import shlex
import threading
from collections.abc import Callable, Iterator

from ...core.events import by_time
from ...parsers.claude.records import Record, RecordReader, last_that_fit, latest_records
from ...parsers.lines import MAX_RECORD_BYTES
from ...parsers.tail import ticks
from ...parsers.tailer import Tailer
from ...parsers.watched import checkpoint_ends
from .session import Session

RECORDS_KEPT = 50_000
_CHARACTERS_KEPT = 50_000_000
_FIELDS: dict[str, Callable[[Record], str]] = {
    "text": lambda record: record.text,
    "server": lambda record: record.server or "",
    "file": lambda record: record.file_name,
    "level": lambda record: record.level,
}


def filtered(records: list[Record], query: str) -> list[Record]:
    """Every word must match and no `-word` may. Several values of one `field:` are alternatives."""
    alternatives: dict[str, list[str]] = {}
    for is_excluded, name, value in _terms(query):
        if is_excluded or name == "text":
            records = [each for each in records if (value in _FIELDS[name](each).lower()) != is_excluded]
        else:
            alternatives.setdefault(name, []).append(value)
    for name, values in alternatives.items():
        records = [each for each in records if any(value in _FIELDS[name](each).lower() for value in values)]
    return records


def _terms(query: str) -> Iterator[tuple[bool, str, str]]:
    """Whether each term has a minus, its field and its value. An open quote counts as closed."""
    lexer = shlex.shlex(query.lower() + '"' * (query.count('"') % 2), posix=True)
    lexer.whitespace_split, lexer.quotes, lexer.escape, lexer.commenters = True, '"', "", ""
    for term in lexer:
        name, colon, value = term.removeprefix("-").partition(":")
        if not (colon and name in _FIELDS):
            name, value = "text", term.removeprefix("-")
        if value:
            yield term.startswith("-"), name, value


class LogFeed:
    """Records are kept whole, so that a filter and a search miss nothing."""

    def __init__(self, session: Session, changed: Callable[[], object]) -> None:
        self._session, self._changed = session, changed
        self._lock = threading.Lock()
        self.query = ""
        self.loaded = False
        self.records: list[Record] = []
        self.shown: list[Record] = []

    def follow(self) -> None:
        """Read the latest records and then each new one, until the session closes."""
        paths, zone, closing = self._session.paths, self._session.zone, self._session.closing
        ends = checkpoint_ends(paths)
        tailer = Tailer(
            paths, ends, lambda file: RecordReader(file, zone, _ignore, MAX_RECORD_BYTES), _ignore
        )
        finished = latest_records(
            ends, zone, RECORDS_KEPT, text_kept=MAX_RECORD_BYTES, max_characters=_CHARACTERS_KEPT
        )
        unfinished: list[Record] = []
        for _ in ticks(tailer, closing):
            new, before = tailer.poll(), unfinished
            unfinished = tailer.unfinished()
            if new or unfinished != before or not self.loaded:
                finished = last_that_fit(
                    sorted(finished + new, key=by_time)[-RECORDS_KEPT:], _CHARACTERS_KEPT
                )
                self.records = sorted(finished + unfinished, key=by_time) if unfinished else finished
                self.loaded = True
                self.refilter()
                closing.wait(0.05 if len(new) < 100 else 0.3)  # in a burst, keys come first

    def refilter(self) -> None:
        """Apply `query` to the records."""
        with self._lock:
            self.shown = filtered(self.records, self.query)
        self._changed()


def _ignore(notice: str) -> None:
    """The event tail reads the same files, and has said it already."""
