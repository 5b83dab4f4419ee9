"""Write the tap's lines to a folder of bounded size. No fault here may stop the traffic."""

import os
import re
import threading
from collections import deque
from contextlib import suppress
from datetime import UTC, datetime
from io import FileIO
from pathlib import Path
from typing import Final

import msgspec

from ..core.errors import reason
from ..parsers.tap_format import FILE_PATTERN, TapLine
from .settings import Settings

FILE_BYTES: Final = 2 * 2**20
FOLDER_BYTES: Final = 16 * 2**20
FOLDER_FILES: Final = 200
OWN_FILES: Final = 4
"""One tap keeps no more, so that a flood through it cannot push out all that others recorded."""
FILE_NAME: Final = re.compile(r"tap-(?P<opened>\d{4}-\d\d-\d\d-\d{6})-(?P<pid>\d+)-\d+\.jsonl")
TIME_IN_NAME: Final = "%Y-%m-%d-%H%M%S"
_MOST_WARNINGS = 20


class Recorder:
    """Appends to a file that no other tap writes, so that two taps need no lock."""

    def __init__(self, settings: Settings, fallback_name: str) -> None:
        self.server = settings.name or fallback_name
        self._settings = settings
        self._tap = os.urandom(4).hex()
        self._waiting: deque[TapLine] = deque()
        self._lock = threading.Lock()
        self._file: FileIO | None = None
        self._files_opened = 0
        self._own_files: deque[Path] = deque()
        self._warnings: set[str] = set()

    def add(self, line: TapLine) -> None:
        """Keep a line for the next `flush`, so that its message can be forwarded first."""
        self._waiting.append(line)

    def write(self, line: TapLine) -> None:
        """Write a line now."""
        self.add(line)
        self.flush()

    def flush(self) -> None:
        """Write the lines that wait. Those that cannot be written are lost, with one warning."""
        with self._lock:
            while self._waiting:
                line = self._waiting.popleft()
                line.tap, line.server, line.experiments = self._tap, self.server, self._settings.experiments
                try:
                    self._append(msgspec.json.encode(line) + b"\n")
                except (OSError, ValueError) as error:
                    folder = self._settings.folder
                    self.warn_once(f"Cannot record in {folder}: {reason(error)}. Traffic still passes.")

    def warn_once(self, message: str) -> None:
        """Say something on stderr, unless it has been said before."""
        if message not in self._warnings and len(self._warnings) < _MOST_WARNINGS:
            self._warnings.add(message)
            warn(message)

    def _append(self, data: bytes) -> None:
        file = self._current_file()
        written = file.write(data)
        if written < len(data):  # the disk is full, and half a line would spoil the next one
            file.truncate(file.tell() - written)
            raise OSError("The line did not fit")

    def _current_file(self) -> FileIO:
        if self._file:
            status = os.fstat(self._file.fileno())
            if status.st_nlink and status.st_size < FILE_BYTES:
                return self._file
            self._file.close()
            self._file = None
        folder = self._settings.folder
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if len(self._own_files) >= OWN_FILES:
            with suppress(OSError):
                self._own_files.popleft().unlink()
        _make_room(folder)
        self._files_opened += 1
        name = f"tap-{datetime.now(UTC):{TIME_IN_NAME}}-{os.getpid()}-{self._files_opened}.jsonl"
        self._file = FileIO(folder / name, "a")
        self._own_files.append(folder / name)
        return self._file


def warn(message: str) -> None:
    """Print a line on stderr, which may be closed, or a log on the same full disk."""
    with suppress(OSError):
        os.write(2, f"renderjournal tap: {message}\n".encode(errors="replace"))


def _make_room(folder: Path) -> None:
    """Delete the oldest files that a tap wrote, until one more fits."""
    files = []
    for path in folder.glob(FILE_PATTERN):
        with suppress(OSError):  # another tap is deleting too
            if FILE_NAME.fullmatch(path.name):
                status = path.stat()
                files.append((status.st_mtime, status.st_size, path))
    total = FILE_BYTES
    for count, (_, size, path) in enumerate(sorted(files, reverse=True), start=2):
        total += size
        if total > FOLDER_BYTES or count > FOLDER_FILES:
            with suppress(OSError):  # Windows keeps a file that another tap has open
                path.unlink()
