"""The latest raw records, merged by time and filtered, kept current off the UI thread."""

import shlex
import threading
from collections.abc import Callable

from ..core.events import by_time
from ..parsers.claude.records import Record, RecordReader, latest_records
from ..parsers.tail import ticks
from ..parsers.tailer import Tailer
from ..parsers.watched import checkpoint_ends
from .session import Session

RECORDS_KEPT = 50_000
_FIELDS: dict[str, Callable[[Record], str]] = {
    "text": lambda record: record.text,
    "server": lambda record: record.server or "",
    "file": lambda record: record.file_name,
    "level": lambda record: record.level,
}


def filtered(records: list[Record], query: str) -> list[Record]:
    """Every word must match and no `-word` may. Several values of one `field:` are alternatives."""
    lexer = shlex.shlex(query.lower() + '"' * (query.count('"') % 2), posix=True)
    lexer.whitespace_split, lexer.quotes, lexer.escape, lexer.commenters = True, '"', "", ""
    choices: dict[str, list[str]] = {}
    for term in lexer:
        name, _, value = term.removeprefix("-").partition(":")
        name, value = (name, value) if name in _FIELDS and ":" in term else ("text", term.removeprefix("-"))
        field = _FIELDS[name]
        if value and term.startswith("-"):
            records = [record for record in records if value not in field(record).lower()]
        elif value and name == "text":
            records = [record for record in records if value in record.text.lower()]
        elif value:
            choices.setdefault(name, []).append(value)
    for name, values in choices.items():
        records = [
            record for record in records if any(map(_FIELDS[name](record).lower().__contains__, values))
        ]
    return records


class LogFeed:
    def __init__(self, session: Session, changed: Callable[[], object]) -> None:
        self._session, self._changed = session, changed
        self._lock = threading.Lock()
        self.query = ""
        self.loaded = False
        self.records: list[Record] = []
        self.shown: list[Record] = []

    def follow(self) -> None:
        session = self._session
        checkpoints = checkpoint_ends(session.paths)
        tailer = Tailer(
            session.paths, checkpoints, lambda file: RecordReader(file, session.zone, _ignore), _ignore
        )
        self.records, self.loaded = latest_records(checkpoints, session.zone, RECORDS_KEPT), True
        self.refilter()
        for _ in ticks(tailer, session.closing):
            if new := tailer.poll():
                self.records = sorted(self.records + new, key=by_time)[-RECORDS_KEPT:]
                self.refilter()
                session.closing.wait(0.05 if len(new) < 100 else 0.25)  # in a burst, keys come first

    def refilter(self) -> None:
        with self._lock:
            self.shown = filtered(self.records, self.query)
        self._changed()


def _ignore(notice: str) -> None:
    """The event tail reads the same files, and has said it already."""
