"""Screenshots. They cannot be redacted, so they lie in a folder that the journal's `.gitignore` covers."""

import re
from collections.abc import Sequence
from pathlib import Path

from renderjournal.journal.folder import Journal
from renderjournal.journal.storage import write_whole
from renderjournal.parsers.errors import RenderJournalError, reason

MAX_BYTES = 50 * 2**20


def attach(journal: Journal, entry_id: str, files: Sequence[Path]) -> list[str]:
    """Copy `files` in, and return their paths within the journal."""
    contents = [_read(file) for file in files]
    names = []
    for number, (file, content) in enumerate(zip(files, contents, strict=True), 1):
        journal.create()
        names.append(f"attachments/{entry_id}-{number}{re.sub(r'[^a-z0-9.]', '', file.suffix.lower())}")
        write_whole(journal.path / names[-1], content)
    return names


def _read(file: Path) -> bytes:
    try:
        if file.stat().st_size > MAX_BYTES or not file.is_file():
            raise RenderJournalError(f"Cannot attach {file}: it is no file of at most {MAX_BYTES >> 20} MB")
        return file.read_bytes()
    except OSError as error:
        raise RenderJournalError(f"Cannot attach {file}: {reason(error)}") from None
