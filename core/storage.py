"""Write files so that a kill or a full disk leaves the old state or the new one, never half of either."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
import yaml

from .errors import RenderJournalError, reason


class _Dumper(yaml.CSafeDumper):
    """Several lines as a block, so that diffs read well. Other control characters need double quotes."""


def _represent_text(dumper: _Dumper, text: str) -> yaml.ScalarNode:
    style = None
    if not text.isprintable():
        style = "|" if text.replace("\n", "").isprintable() else '"'
        text = text.encode(errors="replace").decode()  # a command line can hold lone surrogates
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _represent_text)
_Dumper.ignore_aliases = lambda self, data: True  # type: ignore[method-assign]


def to_yaml(value: Any) -> bytes:
    builtins = msgspec.to_builtins(value)
    return yaml.dump(builtins, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1 << 20).encode()


def write_whole(path: Path, data: bytes) -> None:
    temporary = path.with_name(f".{os.urandom(6).hex()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(temporary, "xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, path)
    except OSError as error:
        raise RenderJournalError(f"Cannot write {path}: {reason(error)}", "Nothing was changed.") from None
    finally:
        with suppress(OSError):
            temporary.unlink()


def hide_from_git(folder: Path) -> None:
    """Make git ignore a folder, whatever the project's own `.gitignore` says."""
    if not os.path.lexists(folder / ".gitignore"):
        write_whole(folder / ".gitignore", b"*\n")
