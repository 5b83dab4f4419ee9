"""The logs and the journal that frames are made from. The logs are scanned once, when first needed."""

import os
from collections.abc import Sequence
from datetime import tzinfo
from functools import cached_property
from pathlib import Path
from typing import TypedDict, Unpack

from ..core.errors import RenderJournalError
from ..core.text import counted
from ..core.times import find_zone
from ..demo.sample import SAMPLE_NOTICE
from ..journal.folder import Journal
from ..journal.ledger import Ledger
from ..parsers.claude.records import Record
from ..workflows.scanning import ScanResult, scan_logs
from .private import notify, short_names, without_home

Place = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """Those of `renderjournal scan`."""

    tz: str | None
    since: str | None
    until: str | None
    server: str | None


class Data:
    """What `load` returns. Every function takes it in place of a path."""

    def __init__(self, journal: Journal, paths: Sequence[str] = (), **options: Unpack[Options]) -> None:
        self.own_journal = journal
        """It need not exist yet. Its settings and signatures are the ones that read the logs."""
        self.journal = journal
        """The one that is shown: the person's own, or the demo's."""
        self.paths = list(paths)
        self.options = options
        self.demo_logs = False
        self.demo_folder: Path | None = None
        self.records_shown: dict[tuple[str, int, int], Record] = {}
        """Kept for `add_entry`, since a log can rotate between selecting a row and adding it."""

    @cached_property
    def scanned(self) -> ScanResult:
        result = scan_logs(self.own_journal, self.paths, **self.options)
        if result.scan.unreadable:
            raise RenderJournalError(without_home(" ".join(result.scan.unreadable)).rstrip("."))
        for notice in result.scan.notices:
            notify(notice)
        if not result.scan.files:
            notify(f"No logs were found. Looked in: {', '.join(result.paths)}")
        return result

    @cached_property
    def file_names(self) -> dict[str, str]:
        return short_names(self.scanned.scan.files)

    @property
    def journal_zone(self) -> tzinfo:
        """Not the logs' zone, which would cost a scan."""
        return find_zone(self.options.get("tz"))

    def is_demo(self, journal: Journal) -> bool:
        return bool(self.demo_folder and journal.path.is_relative_to(self.demo_folder))

    def ledger(self) -> Ledger:
        """Read anew each time, so that an entry added meanwhile shows."""
        ledger = self.journal.read()
        for problem in ledger.problems:
            notify(f"Left out: {problem}")
        return ledger

    def __repr__(self) -> str:
        places = ", ".join(self.own_journal.log_paths(self.paths))
        logs = "the demo's" if self.demo_logs else f"yours, in {without_home(places)}"
        chosen = "".join(f", {name}={value}" for name, value in self.options.items() if value)
        demo_journal = self.is_demo(self.journal)
        size = counted(len(self.journal.read().entries), "entry", "entries")
        journal = "the demo's" if demo_journal else f"yours, in {without_home(str(self.journal.path))}"
        lines = [f"Logs:    {logs}{without_home(chosen)}", f"Journal: {journal}, {size}"]
        if self.demo_logs or demo_journal:
            lines.append(SAMPLE_NOTICE)
        return "\n".join(lines)


Logs = Data | Journal | Place | Sequence[Place] | None
"""What `load` returned; a journal, for the logs that it names; paths; or nothing, for Claude's own."""
Book = Data | Journal | Place | None
"""What `load` returned; a journal or its folder; or nothing, for the one that the commands would use."""


def path_list(paths: Place | Sequence[Place] | None) -> list[str]:
    if paths is None:
        return []
    listed = [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    if not listed:  # a glob that matched nothing must not turn into Claude's own logs
        raise RenderJournalError("The list of paths is empty", "To read Claude's own logs, give None.")
    return listed


def open_journal(place: Journal | Place | None) -> Journal:
    if isinstance(place, Journal):
        return place
    journal = Journal.find(os.fspath(place) if place else None, notify)
    if place and not journal.path.is_dir():
        raise RenderJournalError(f"There is no journal at {without_home(str(journal.path))}")
    return journal


def of_logs(source: Logs, **options: Unpack[Options]) -> Data:
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"Unknown option {min(unknown)!r}. There are: {', '.join(Options.__annotations__)}.")
    if isinstance(source, Data):
        if options:
            raise RenderJournalError(
                f"Loaded data takes no {' or '.join(options)}", "Give that to `load`, or filter the frame."
            )
        return source
    if isinstance(source, Journal):
        return Data(source, **options)
    return Data(open_journal(None), path_list(source), **options)


def of_journal(source: Book) -> Data:
    return source if isinstance(source, Data) else Data(open_journal(source))
