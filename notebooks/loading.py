"""A notebook's first cell: the person's logs and journal where they exist, else the demo's."""

import atexit
import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import mkdtemp
from typing import Unpack, cast

from ..core.errors import RenderJournalError
from ..core.user_folder import tap_folder
from ..demo.sample import make_sample
from ..journal.folder import Journal
from ..parsers.claude.locations import Machine
from .data import Data, Options, Place, of_logs, open_journal, path_list
from .private import notify
from .project import LoadArguments, last_choice, remember


def load(
    logs: Place | Sequence[Place] | None = None,
    journal: Journal | Place | None = None,
    *,
    demo: bool | None = None,
    as_before: bool = False,
    **options: Unpack[Options],
) -> Data:
    """Choose the data once, for any number of frames and plots. Displayed, the result says what it chose.

    `demo=True` takes the demo's logs and journal whatever exists, and `demo=False` never takes them.
    `as_before=True` takes what a notebook of this project last loaded, unless data is named here.
    The options are `tz`, `since`, `until` and `server`, as for `renderjournal scan`.
    """
    if demo and (logs or journal):
        raise RenderJournalError("The demo has its own logs and journal", "Give paths or demo=True.")
    last = last_choice()
    if as_before and logs is None and journal is None and demo is None:
        data = _open(last.logs or None, last.journal, cast(Options, last.options | options))
        for path in data.paths:  # the journal is still of use without them
            if not os.path.exists(path):
                notify(f"The logs that you last loaded are gone: {path}. Name others in `load`.")
        return _with_demo(data, last.demo)
    data = _open(logs, journal, options)
    # The logs that another notebook named are a better stand-in than made-up ones.
    if not (data.paths or demo or _has_logs(data.journal)):
        data.paths = list(filter(os.path.exists, last.logs))
        if data.paths:
            data.options.setdefault("tz", last.options.get("tz"))
    chosen_journal = str(data.journal.path) if journal else None
    chosen_options = cast(dict[str, str | None], dict(data.options))
    choice = LoadArguments(logs=data.paths, journal=chosen_journal, demo=demo, options=chosen_options)
    data = _with_demo(data, demo)
    if logs or options:  # a mistake must fail in its own cell, and not reach the other notebooks
        _ = data.scanned
    remember(choice)
    return data


def _open(logs: Place | Sequence[Place] | None, journal: Journal | Place | None, options: Options) -> Data:
    data = of_logs(open_journal(journal), **options)
    data.paths = path_list(logs)
    return data


def _with_demo(data: Data, demo: bool | None) -> Data:
    """Put the demo in for whatever is missing, or for everything."""
    if demo is False:
        return data
    data.demo_logs = demo or not (data.paths or _has_logs(data.journal))
    demo_journal = demo or not data.journal.path.is_dir()
    if not (data.demo_logs or demo_journal):
        return data
    data.demo_folder = Path(mkdtemp(prefix="renderjournal-demo-"))
    atexit.register(shutil.rmtree, data.demo_folder, ignore_errors=True)
    sample = make_sample(data.demo_folder)
    sample.journal.notify = notify
    if demo_journal:
        data.journal = sample.journal
    if data.demo_logs:
        # With a path given, the scan leaves out the person's own tap.
        data.own_journal, data.paths, data.options["tz"] = data.journal, [str(sample.logs)], sample.ZONE
    return data


def _has_logs(journal: Journal) -> bool:
    tap = tap_folder()
    if any(tap.glob("*.jsonl")):
        return True
    if journal.config().logs:
        return any(os.path.exists(path) for path in journal.log_paths() if Path(path) != tap)
    return any(folder.files for folder in Machine().log_folders())
