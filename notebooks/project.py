"""The project that a notebook belongs to: its folder, its journal, and the data last chosen for it.

A kernel starts in the notebooks' folder, and each notebook has a kernel of its own.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from ..core.errors import RenderJournalError
from ..core.storage import write_whole
from ..core.user_folder import user_folder
from ..journal.folder import FOLDER_NAME, Journal
from .private import notebook_shell, notify

_PROJECT_MARKS = (f"{FOLDER_NAME}-notebooks", ".git", "package.json", "pyproject.toml")


class LoadArguments(Struct, kw_only=True):
    """The arguments of a notebook's `load`, with absolute paths."""

    logs: list[str] = []
    journal: str | None = None
    demo: bool | None = None
    options: dict[str, str | None] = {}


def default_journal() -> Journal:
    """Return the journal that the commands use. If there is none yet, its place is the project's folder."""
    journal = Journal.find(None, notify)
    here = Path.cwd()
    if journal.path != here / FOLDER_NAME or journal.path.is_dir():
        return journal
    for folder in (here, *here.parents):
        if folder == Path.home():
            break
        if any((folder / mark).exists() for mark in _PROJECT_MARKS):
            return Journal(folder / FOLDER_NAME, notify)
    return journal


def in_project(path: str) -> str:
    """Find a relative path. A notebook tries the project's folder first, and a script its working folder."""
    starts = [Path.cwd(), default_journal().path.parent]
    if notebook_shell():
        starts.reverse()
    for start in starts:
        if os.path.exists(found := start / os.path.expanduser(path)):
            return os.path.abspath(found)
    return path


def remember(choice: LoadArguments) -> None:
    """Keep a notebook's choice for the project's other notebooks. It names folders, so it is not in git."""
    if not notebook_shell() or choice == last_choice():
        return
    try:
        write_whole(_choice_path(), msgspec.json.encode(choice))
    except RenderJournalError as error:
        notify(f"{error.title}. The other notebooks will not know this choice of data.")


def last_choice() -> LoadArguments:
    """Return what a notebook of this project last chose. A script's result never depends on that."""
    if notebook_shell():
        with suppress(OSError, msgspec.DecodeError):
            return msgspec.json.decode(_choice_path().read_bytes(), type=LoadArguments)
    return LoadArguments()


def _choice_path() -> Path:
    project = hashlib.sha256(os.fsencode(default_journal().path)).hexdigest()[:16]
    return user_folder() / "notebooks" / f"{project}.json"
