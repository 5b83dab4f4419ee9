"""An entry's text: from the command line, from standard input or from the user's editor."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from renderjournal.cli.output import has_terminal, tell
from renderjournal.parsers.errors import RenderJournalError

_MOST_BYTES = 1 << 20  # well over the journal's own limit, which then names itself


@contextmanager
def long_text(given: str | None) -> Iterator[str]:
    """Text from an editor is kept in its file until the block ends without an error."""
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    if given is not None and given != "-":
        yield given
    elif given == "-" or not sys.stdin.isatty():
        yield sys.stdin.buffer.read(_MOST_BYTES).decode("utf-8-sig", errors="replace")
    elif editor or has_terminal():
        draft = _edit(editor or ("notepad" if sys.platform == "win32" else "vi"))
        text = draft.read_text("utf-8-sig", errors="replace")
        try:
            yield text
        except BaseException:
            if text.strip():
                tell(f"Your text is kept in {draft}")
            raise
        draft.unlink()
    else:
        raise RenderJournalError("No text was given")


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
