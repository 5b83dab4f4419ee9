"""Which commit of the project a test ran on, and the commits between two tests."""

import datetime as dt
from pathlib import Path

from msgspec import Struct

from ..core.secrets import redact

_GIT_SECONDS = 10
MAX_COMMITS = 100


class Revision(Struct):
    commit: str
    committed: dt.datetime
    dirty: bool
    """A tracked file outside the journal has changes that are not committed."""


def current_revision(journal: Path) -> Revision | None:
    """The state of the repository that holds the journal. None without git, a repository or a commit."""
    head = _git(journal, "log", "-1", "--no-show-signature", "--format=%H %cI").split()
    if len(head) != 2:
        return None
    not_the_journal = f":(exclude,literal){journal.name}"
    changes = _git(journal, "status", "--porcelain", "--untracked-files=no", "--", ":/", not_the_journal)
    return Revision(head[0], dt.datetime.fromisoformat(head[1]), dirty=bool(changes))


def commits_between(journal: Path, old: str, new: str) -> list[tuple[str, str]]:
    """The short id and masked subject of each commit that `new` has and `old` lacks, oldest first."""
    options = ("--no-show-signature", "--reverse", f"--max-count={MAX_COMMITS}", "--format=%h %s")
    lines = _git(journal, "log", *options, f"{old}..{new}", "--").split("\n")
    return [
        (commit, redact(subject)) for commit, _, subject in (line.partition(" ") for line in lines if line)
    ]


def versions_with(file: Path, pattern: str) -> list[str]:
    """A file as it is in the commits, on any branch or stash, that add or remove a line with `pattern`."""
    options = ("--all", "--reflog", "--full-history", "-m", "-s", "--no-show-signature", "--format=%H")
    commits = _git(file, "log", *options, f"-G{pattern}", "--", f":(literal){file.name}").split()
    return [_git(file, "cat-file", "blob", f"{commit}:./{file.name}") for commit in dict.fromkeys(commits)]


def _git(beside: Path, *words: str) -> str:
    """What git prints, or nothing if it cannot answer: a journal does not need git."""
    import subprocess  # most commands never ask git

    command = ["git", "--no-optional-locks", "-C", str(beside.parent), *words]
    try:
        run = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_GIT_SECONDS, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return run.stdout.decode(errors="replace")
