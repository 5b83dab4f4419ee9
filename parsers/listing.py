"""Which files of a folder are logs, and the order in which rotation wrote them."""

import os
import re
from collections.abc import Iterator
from functools import lru_cache

MAX_FOLDER_DEPTH = 3
TAR_ARCHIVES = (".tar", ".tar.gz", ".tgz")
ARCHIVES = (".gz", ".zip", *TAR_ARCHIVES)
_LOG_NAME = re.compile(r"(?i)(?:\.log|\.txt|^tap-.*\.jsonl)(?:\.\d+)?(?:\.gz)?$")
_ROTATED = re.compile(r"(?is)(.*?)(\d{0,4})(\.log)(?:\.(\d{1,3}))?(?:\.gz)?")


def is_tap_name(file: str) -> bool:
    """Tell whether a path has the name that the tap gives its files."""
    name = base_name(file).lower()
    return name.startswith("tap-") and ".jsonl" in name


def base_name(file: str) -> str:
    """Return a path without its folder, whichever system it comes from."""
    return file.replace("\\", "/").rpartition("/")[2]


def is_log_name(name: str) -> bool:
    """Tell whether a file of this name is read when it is found in a folder or an archive."""
    return not name.startswith(".") and bool(_LOG_NAME.search(name))


def logs_in(folder: str, depth: int = MAX_FOLDER_DEPTH) -> Iterator[str]:
    """Yield the logs and archives below `folder`. Links to folders are not followed, so no loop can form."""
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    for entry in entries:
        if entry.is_dir(follow_symlinks=False):
            readable = os.access(entry.path, os.R_OK | os.X_OK)
            if depth > 1 and readable and not entry.name.startswith(".") and entry.name != "node_modules":
                yield from logs_in(entry.path, depth - 1)
        elif is_log_name(entry.name) or entry.name.lower().endswith((".zip", *TAR_ARCHIVES)):
            yield entry.path


@lru_cache(maxsize=4096)
def rotation_order(file: str) -> tuple[str, int]:
    """Return the key that sorts `main2.log`, `main1.log`, `main.log`. Its first item names that family.

    A server's name may end in a digit too, so a family can hold the logs of several servers.
    """
    match = _ROTATED.fullmatch(file)
    return (match[1] + match[3], -int(match[4] or match[2] or 0)) if match else (file, 0)


def family_of(file: str) -> str:
    """Return the name that a file shares with its rotations."""
    return rotation_order(file)[0]
