"""Find and read the files in `entries/`, however people have named and sorted them."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from ..core import yamlfile
from ..core.errors import RenderJournalError, reason
from .entries import FORMAT, Entry
from .migrations import MIGRATIONS

_ENDING = re.compile(r"(?i)\.ya?ml(?:\.txt)?$")  # Notepad and TextEdit add .txt


class Contents(Struct):
    """What some files hold."""

    entries: dict[str, Entry] = {}
    files: dict[str, Path] = {}
    problems: list[str] = []


def files_below(folder: str) -> Iterator[os.DirEntry[str]]:
    """Every file that is not hidden, those of subfolders last."""
    try:
        found = sorted((each for each in os.scandir(folder) if each.name[0] != "."), key=lambda e: e.name)
        folders = [each for each in found if each.is_dir() and not has_entry_name(each.name)]
    except FileNotFoundError:
        return
    except OSError as error:
        raise RenderJournalError(f"Cannot read {folder}: {reason(error)}") from None
    yield from (each for each in found if each not in folders)
    for each in folders:
        yield from files_below(each.path)


def has_entry_name(name: str) -> bool:
    """Whether a file of this name is read as an entry."""
    return bool(_ENDING.search(name))


def default_id(name: str) -> str:
    """The id of an entry that gives none: its file's name without the ending."""
    return _ENDING.sub("", name)


def read_entries(files: Iterable[os.DirEntry[str]]) -> Contents:
    """Every entry that can be read, and a problem for each that cannot."""
    found = Contents()
    for file in sorted(files, key=lambda each: not has_entry_name(each.name)):
        path = Path(file.path)
        if not has_entry_name(file.name):
            with suppress(RenderJournalError):  # a README, or what a file manager leaves
                # An editor's backup has the id of its original.
                if _read_entry(path, re.split(r"(?i)\.ya?ml", path.name)[0]).id not in found.entries:
                    found.problems.append(f"{path}:1: it holds an entry. End its name in .yaml.")
            continue
        try:
            entry = _read_entry(path, default_id(file.name))
        except RenderJournalError as error:
            found.problems.append(str(error))
            continue
        if found.entries.setdefault(entry.id, entry) == entry:
            found.files.setdefault(entry.id, path)
        else:
            other = found.files[entry.id].name
            found.problems.append(f"{path}:1: its id is also that of {other}. Give one a new id.")
    return found


def _read_entry(path: Path, entry_id: str) -> Entry:
    fields = yamlfile.read(path)
    if isinstance(fields, dict):
        version = fields.get("format")
        if isinstance(version, str) and version != str(FORMAT):
            if version not in MIGRATIONS:
                problem = f"it has format {version:.20}, and this renderjournal reads formats 1 to {FORMAT}"
                raise yamlfile.YamlError(
                    path, 1, problem, "If a newer version wrote it, upgrade renderjournal."
                )
            MIGRATIONS[version](fields)
        fields.setdefault("id", entry_id)
        if isinstance(fields.get("predicts"), str):
            fields["predicts"] = [fields["predicts"]]
    return yamlfile.convert(fields, Entry, path)
