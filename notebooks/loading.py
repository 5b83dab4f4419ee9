"""A notebook's first cell: the person's logs and journal where they exist, else the demo's."""

import atexit
import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import mkdtemp
from typing import Unpack

from ..core.errors import RenderJournalError
from ..demo.sample import make_sample
from ..journal.folder import Journal
from ..parsers.claude.locations import Machine
from .data import Data, Options, Place, of_logs, open_journal, path_list
from .private import notify


def load(
    logs: Place | Sequence[Place] | None = None,
    journal: Journal | Place | None = None,
    *,
    demo: bool | None = None,
    **options: Unpack[Options],
) -> Data:
    """Choose the data once, for any number of frames and plots. Displayed, the result says what it chose.

    `demo=True` takes the demo's logs and journal whatever exists, and `demo=False` never takes them.
    The options are `tz`, `since`, `until` and `server`, as for `renderjournal scan`.
    """
    if demo and (logs or journal):
        raise RenderJournalError("The demo has its own logs and journal", "Give paths or demo=True.")
    data = of_logs(open_journal(journal), **options)
    data.paths = path_list(logs)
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
        data.own_journal, data.paths, data.options["tz"] = data.journal, [str(sample.logs)], sample.ZONE
    return data


def _has_logs(journal: Journal) -> bool:
    if journal.config().logs:
        return any(map(os.path.exists, journal.log_paths()))
    return any(folder.files for folder in Machine().log_folders())
