"""An entry's text: from the command line, from standard input or from the user's editor."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..core.errors import RenderJournalError
from .output import echo_err

_MOST_BYTES = 1 << 20  # well over the journal's own limit, which then names itself


@contextmanager
def long_text(given: str | None) -> Iterator[str]:
    """Text from an editor is kept in its file until the block ends without an error."""
    if given is not None and given != "-":
        yield given
        return
    piped = sys.stdin.buffer.read(_MOST_BYTES) if given == "-" or not sys.stdin.isatty() else b""
    default = ("notepad" if sys.platform == "win32" else "vi") if sys.stdin.isatty() else None
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or default
    if piped or given == "-" or not editor:
        yield piped.decode("utf-8-sig", errors="replace")
        return
    draft = _edit(editor)
    text = draft.read_text("utf-8-sig", errors="replace")
    try:
        yield text
    except BaseException:
        if text.strip():
            echo_err(f"Your text is kept in {draft}")
        raise
    draft.unlink()


def _edit(editor: str) -> Path:
    import shlex
    import subprocess
    import tempfile

    handle, name = tempfile.mkstemp(prefix="renderjournal-", suffix=".txt")
    os.close(handle)
    # $EDITOR is a command line, such as `code --wait`. Our stdout may be captured for the id.
    quoted = f'"{name}"' if sys.platform == "win32" else shlex.quote(name)
    if status := subprocess.call(f"{editor} {quoted}", shell=True, stdout=sys.stderr):
        raise RenderJournalError(
            f"The editor {editor!r} ended with status {status}", f"Any text is in {name}"
        )
    return Path(name)
