"""Cell outputs get committed, so messages, file names and tracebacks must not name the person."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from types import TracebackType
from typing import Any

from ..core.errors import RenderJournalError
from ..core.sharing import shared_notice, without_home
from ..core.storage import hide_from_git
from ..core.text import printable


def notebook_shell() -> Any:
    """Return the IPython shell if this runs in a notebook's kernel, and otherwise None."""
    ipython = sys.modules.get("IPython")
    shell = ipython.get_ipython() if ipython else None
    return shell if hasattr(shell, "kernel") else None


def notify(message: str) -> None:
    """Print a notice under the cell. `warnings.warn` would add the path of the calling file."""
    print(printable(shared_notice(message)), file=sys.stderr)


def short_names(files: Iterable[str]) -> dict[str, str]:
    """Return each log's name, with only as many of its folders as tell it from the others."""
    parts = {file: Path(os.path.abspath(file)).parts for file in files}
    depth = 1
    while len({each[-depth:] for each in parts.values()}) < len(set(parts.values())):
        depth += 1
    # Masked whole and cut afterwards, since a user name is known by the folder above it.
    masked = {file: Path(shared_notice(str(Path(*each)))) for file, each in parts.items()}
    return {file: printable("/".join(path.parts[-depth:])) for file, path in masked.items()}


def keep_notebook_private() -> None:
    """In a notebook, keep its checkpoints from git, and write `~` for the home folder in its errors."""
    shell = notebook_shell()
    if not shell:
        return
    # A checkpoint keeps raw outputs after they are cleared. Where we cannot write, neither can Jupyter.
    with suppress(RenderJournalError):
        hide_from_git(Path(shell.starting_dir, ".ipynb_checkpoints"))
    if not shell.custom_exceptions:  # or something else handles them
        shell.set_custom_exc((Exception,), _show_error)


class _ShownError(Exception):
    """Stands in for an error in a cell's output, which holds both its message and its traceback."""

    def __init__(self, message: str, lines: list[str]) -> None:
        super().__init__(message)
        self._lines = lines

    def _render_traceback_(self) -> list[str]:
        return self._lines


def _show_error(
    shell: Any,
    kind: type[Exception],
    error: Exception,
    traceback: TracebackType,
    tb_offset: int | None = None,
) -> None:
    from IPython.core.error import UsageError

    if isinstance(error, SyntaxError | UsageError):  # these have no frames, and name only the cell
        shell.showtraceback((kind, error, traceback))
        return
    if isinstance(error, RenderJournalError):
        message = printable(shared_notice(str(error)))
        lines = [message]
    else:
        message = without_home(str(error))
        lines = list(map(without_home, shell.InteractiveTB.structured_traceback(kind, error, traceback)))
    shell.showtraceback((kind, _ShownError(message, lines).with_traceback(traceback), traceback))
