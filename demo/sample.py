"""The sample's folder: its logs and its journal."""

import os
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

from ..core.errors import RenderJournalError
from ..core.storage import write_whole
from ..journal.folder import FOLDER_NAME, Journal
from .history import write_history
from .log_writer import Ending, LogWriter, TapRun
from .story import LOGS_FOLDER, write_story

SAMPLE_NOTICE = (
    "Sample data: a made-up investigation. Its log lines are reconstructions of Claude's messages."
)
SERVER_COMMAND = (sys.executable, "-m", "renderjournal.demo.server")
_CONFIG = b"""\
title: Why the tide widget stayed blank (made-up sample data)
logs: [sample-logs]
"""


class Sample:
    ZONE = "UTC"
    THIRD_TEST_DAY = "2026-09-14"

    def __init__(self, folder: Path) -> None:
        self.logs = folder / LOGS_FOLDER
        self.journal = Journal(folder / FOLDER_NAME)
        self.writer = LogWriter(self.logs)
        self._replayed = datetime.fromtimestamp(0, UTC)

    def replay(self, ending: Ending, tap: TapRun | None = None) -> None:
        """Append one attempt of the tide widget, as if its prompt had just been sent."""
        self._replayed = max(datetime.now(UTC), self._replayed + timedelta(seconds=3))  # never two at once
        self.writer.attempt(self._replayed, "Tides", "show_tides", ending)
        if tap:
            self.writer.tap(self._replayed, tap)
            self._replayed += timedelta(seconds=9)  # its widget goes on reporting


def make_sample(folder: Path) -> Sample:
    if os.path.lexists(folder / FOLDER_NAME) or os.path.lexists(folder / LOGS_FOLDER):
        raise RenderJournalError(f"{folder} already holds a journal or sample logs", "Choose a new folder.")
    sample = Sample(folder.absolute())
    write_history(sample.writer)
    write_whole(sample.journal.config_path, _CONFIG)
    write_story(sample.journal.path)
    return sample
