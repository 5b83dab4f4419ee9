"""Save a probe in the journal, and remember how to repeat it."""

import os
import re
from pathlib import Path

from msgspec.structs import replace

from ..core.secrets import SECRET_WORDS, redact
from ..core.snapshot import Snapshot
from ..core.storage import to_yaml, write_whole
from ..journal.config import ProbeDefaults
from ..journal.entries import Entry
from ..journal.folder import Journal
from ..journal.writing import add_probe

_PROBE_BLOCK = re.compile(rb"(?m)^probe:.*\n?(?:\s*^[ \t]+\S.*\n?)*")
# An option, a word, a port, a file's name or a package with its version: nothing that could be a key.
_PLAIN_ARGUMENT = re.compile(r"[a-z@/_.-]{1,80}(?:(?:@|==)[\d.]+)?|\d{1,5}|127\.0\.0\.1")


def save_probe(
    journal: Journal, snapshot: Snapshot, defaults: ProbeDefaults, screenshot: Path | None = None
) -> Entry:
    entry = add_probe(journal, snapshot, [screenshot] if screenshot else [])
    _remember(journal, defaults)
    return entry


def _remember(journal: Journal, defaults: ProbeDefaults) -> None:
    """Only the `probe` block is replaced, so the rest of `config.yaml` keeps its comments."""
    kept = replace(defaults, command=[_portable(word) for word in defaults.command])
    unsafe = [
        key
        for key in ("url", "connector_url", "arguments")
        if (text := getattr(kept, key)) and redact(text) != text
    ]
    if not all(map(_is_plain, kept.command[1:])) or any(redact(word) != word for word in kept.command[:1]):
        unsafe.append("command")
    for key in unsafe:
        setattr(kept, key, [] if key == "command" else None)
        journal.notify(
            f"The probe's {key.replace('_', ' ')} may hold a secret, so config.yaml does not keep it."
        )
    rest = _PROBE_BLOCK.sub(b"", journal.config_path.read_bytes().removeprefix(b"\xef\xbb\xbf")).rstrip()
    write_whole(journal.config_path, rest + b"\n" + to_yaml({"probe": kept}))


def _portable(word: str) -> str:
    home = str(Path.home()) + os.sep
    return "~/" + word.removeprefix(home) if word.startswith(home) else word


def _is_plain(argument: str) -> bool:
    if os.path.exists(os.path.expanduser(argument)):
        return not re.search(r"(?i)[\\/](?:users|home)[\\/]", argument)
    return bool(_PLAIN_ARGUMENT.fullmatch(argument)) and not re.search(rf"(?:{SECRET_WORDS})$|^-p$", argument)
