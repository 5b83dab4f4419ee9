"""Cell outputs get committed, so paths and messages must not name the person who ran the notebook."""

import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path

from ..core.secrets import redact
from ..core.text import printable


def without_home(text: str) -> str:
    """`redact` knows the usual home folders. This machine's may be elsewhere."""
    home = rf"(?<![\w.-]){re.escape(str(Path.home()))}(?![\w.-])"
    return printable(redact(re.sub(home, "~", text)))


def notify(message: str) -> None:
    # Not `warnings.warn`, which prints the path of the calling file.
    print(without_home(message), file=sys.stderr)


def short_names(files: Iterable[str]) -> dict[str, str]:
    """Each log's name, with only as many of its folders as tell it from the others."""
    parts = {file: Path(os.path.abspath(file)).parts for file in files}
    depth = 1
    while len({each[-depth:] for each in parts.values()}) < len(set(parts.values())):
        depth += 1
    # Masked whole and cut afterwards, since a user name is known by the folder above it.
    return {
        file: "/".join(Path(without_home(str(Path(*each)))).parts[-depth:]) for file, each in parts.items()
    }
