"""An entry's words: from the command line, a file, standard input or the user's editor."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ..core.errors import RenderJournalError, reason
from ..core.text import decode_text
from .output import echo_err

_MOST_BYTES = 1 << 20


@contextmanager
def text_and_notes(text: str | None, notes_file: str | None) -> Iterator[tuple[str, str]]:
    """An entry's text and its notes. What was typed in an editor is kept until the block has succeeded."""
    if notes_file == "-" and text in (None, "-"):
        raise RenderJournalError("Standard input can hold the text or the notes, but not both", "Give TEXT.")
    notes = read_notes(notes_file)
    if text is None and not sys.stdin.isatty():
        text = _read(sys.stdin.buffer, "standard input") or None
    elif text == "-":
        text = _read(sys.stdin.buffer, "standard input")
    editor = _editor()
    if text is not None or editor is None:
        yield text or "", notes
        return
    draft = _edit(editor)
    try:
        # As in a commit message: a headline, and then the body.
        headline, _, body = read_notes(str(draft)).strip().partition("\n")
        yield headline, "\n\n".join(filter(None, (body, notes)))
    except BaseException:
        if draft.stat().st_size:
            echo_err(f"Your text is kept in {draft}")
        raise
    draft.unlink()


def read_notes(name: str | None) -> str:
    """The text of a file, or of standard input for `-`."""
    if name is None:
        return ""
    if name == "-":
        return _read(sys.stdin.buffer, "standard input")
    try:
        with open(os.path.expanduser(name), "rb") as file:
            return _read(file, name)
    except OSError as error:
        advice = "--notes takes a Markdown file, or - for standard input."
        raise RenderJournalError(f"Cannot read {name}: {reason(error)}", advice) from None


def _read(file: BinaryIO, name: str) -> str:
    data = file.read(_MOST_BYTES + 1)
    if len(data) > _MOST_BYTES:
        raise RenderJournalError(f"The text in {name} is over the limit of 100,000 characters")
    try:
        return decode_text(data)
    except UnicodeDecodeError:
        raise RenderJournalError(
            f"The text in {name} is not UTF-8", "Save it as UTF-8. Nothing was written."
        ) from None


def _editor() -> str | None:
    if chosen := os.environ.get("VISUAL") or os.environ.get("EDITOR"):
        return chosen
    if not sys.stdin.isatty():
        return None
    return "notepad" if sys.platform == "win32" else "vi"


def _edit(editor: str) -> Path:
    import shlex
    import subprocess
    import tempfile

    handle, name = tempfile.mkstemp(prefix="renderjournal-", suffix=".md")
    os.close(handle)
    # $EDITOR is a command line, such as `code --wait`. Our stdout may be captured for the id.
    quoted = f'"{name}"' if sys.platform == "win32" else shlex.quote(name)
    if status := subprocess.call(f"{editor} {quoted}", shell=True, stdout=sys.stderr):
        raise RenderJournalError(
            f"The editor {editor!r} ended with status {status}", f"Any text is in {name}"
        )
    return Path(name)
