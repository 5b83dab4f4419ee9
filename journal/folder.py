"""The journal's folder: finding it, and reading and writing its files."""

import datetime as dt
import os
import re
import unicodedata
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..core import yamlfile
from ..core.errors import RenderJournalError, reason
from ..core.findings import causes
from ..core.storage import to_yaml, write_whole
from .config import TEMPLATE, Config
from .entries import FORMAT, Entry
from .ledger import Ledger

SUFFIX_LENGTH = 5
_SUFFIX_LETTERS = "23456789abcdefghjkmnpqrstuvwxyz"
_FILLER = frozenset({"a", "an", "the", "is", "are", "of", "to", "in", "it", "its", "and", "that"})


def make_id(day: dt.date, text: str, random_bytes: bytes) -> str:
    plain = unicodedata.normalize("NFKD", text[:200]).encode("ascii", "ignore").decode().lower()
    words = [word for word in re.findall(r"[a-z0-9]+", plain.replace("'", "")) if word not in _FILLER]
    slug = "-".join(words[:5])[:40].rstrip("-") or "entry"
    suffix = "".join(_SUFFIX_LETTERS[byte % len(_SUFFIX_LETTERS)] for byte in random_bytes)
    return f"{day.isoformat()}-{slug}-{suffix}"


if TYPE_CHECKING:
    from ..parsers.claude.signatures import Signatures

FOLDER_NAME = "render-journal"
_GITIGNORE = b"""\
# Screenshots cannot be redacted, and the state of a test names paths on this machine.
attachments/
.state/
.*.tmp
"""


class Journal:
    def __init__(self, path: Path, notify: Callable[[str], None] = lambda message: None) -> None:
        self.path = path
        self.notify = notify
        """Hears what a person should know of a write, such as a token being removed."""
        self.entries_path = path / "entries"
        self.config_path = path / "config.yaml"
        self.state_path = path / ".state"

    @classmethod
    def find(
        cls, given: str | Path | None = None, notify: Callable[[str], None] = lambda message: None
    ) -> "Journal":
        """The one given, else `$RENDERJOURNAL_DIR`, else the nearest upward, else a new one here."""
        if chosen := given or os.environ.get("RENDERJOURNAL_DIR"):
            path = Path(os.path.abspath(os.path.expanduser(chosen)))
            if os.path.exists(path) and not os.path.isdir(path):
                raise RenderJournalError(f"The journal {path} is not a folder")
            return cls(path, notify)
        here = Path.cwd()
        candidates = (folder / FOLDER_NAME for folder in (here, *here.parents))
        return cls(next(filter(os.path.isdir, candidates), here / FOLDER_NAME), notify)

    def now(self) -> dt.datetime:
        return dt.datetime.now().astimezone()

    def new_id(self, day: dt.date, text: str) -> str:
        return make_id(day, text, os.urandom(SUFFIX_LENGTH))

    def create(self) -> None:
        for path, content in ((self.path / ".gitignore", _GITIGNORE), (self.config_path, TEMPLATE)):
            if not os.path.lexists(path):
                write_whole(path, content)

    def config(self) -> Config:
        return yamlfile.load(self.config_path, Config) if os.path.exists(self.config_path) else Config()

    def log_paths(self, given: Sequence[str] | None = None) -> list[str]:
        """Those given, else those in `config.yaml`, else Claude's own."""
        from ..parsers.claude.locations import Machine

        if given:
            return [os.path.expanduser(path) for path in given]
        logs = self.config().logs
        configured = [logs] if isinstance(logs, str) else logs
        return [
            str(self.path.parent / os.path.expanduser(path)) for path in configured
        ] or Machine().log_paths()

    def signatures(self) -> "Signatures":
        from ..parsers.claude.signatures import Signatures, load_own

        path = self.path / "signatures.yaml"
        own = load_own(path) if os.path.exists(path) else []
        for signature in own:
            if signature.cause and signature.cause not in causes():
                title = f"{path}: signature {signature.id!r} names the unknown cause {signature.cause!r}"
                raise RenderJournalError(title, f"The causes are: {', '.join(causes())}.")
        return Signatures(own)

    def entry_files(self) -> list[Path]:
        try:
            names = sorted(os.listdir(self.entries_path))
        except FileNotFoundError:
            return []
        except OSError as error:
            raise RenderJournalError(f"Cannot read {self.entries_path}: {reason(error)}") from None
        return [
            self.entries_path / name for name in names if name.endswith((".yaml", ".yml")) and name[0] != "."
        ]

    def read(self) -> Ledger:
        """Every entry that can be read. The others are in the ledger's `problems`."""
        entries: dict[str, Entry] = {}
        files: dict[str, Path] = {}
        problems = []
        for path in self.entry_files():
            try:
                entry = _read_entry(path)
            except RenderJournalError as error:
                problems.append(str(error))
                continue
            if entries.setdefault(entry.id, entry) == entry:
                files.setdefault(entry.id, path)
            else:
                problems.append(
                    f"{path}:1: its id is also that of {files[entry.id].name}. Give one a new id."
                )
        return Ledger(entries.values(), problems, files)

    def write(self, entry: Entry) -> Entry:
        data = to_yaml(entry)
        path = self.entries_path / f"{entry.id}.yaml"
        if len(data) > yamlfile.MAX_BYTES:
            raise RenderJournalError(
                f"The entry would be over {yamlfile.MAX_BYTES >> 20} MB", "Choose a shorter span."
            )
        if os.path.lexists(path):
            raise RenderJournalError(f"The entry {entry.id} exists already")
        self.create()
        write_whole(path, data)
        return entry


def _read_entry(path: Path) -> Entry:
    fields = yamlfile.read(path)
    if isinstance(fields, dict):
        version = fields.get("format")
        if isinstance(version, str) and version != str(FORMAT):
            problem = f"it has format {version:.20}, and this renderjournal reads format {FORMAT}"
            raise yamlfile.YamlError(path, 1, problem, "If a newer version wrote it, upgrade renderjournal.")
        fields.setdefault("id", path.stem)
        if isinstance(fields.get("predicts"), str):
            fields["predicts"] = [fields["predicts"]]
    return yamlfile.convert(fields, Entry, path)


MAX_BYTES = 50 * 2**20


def attach(journal: Journal, entry_id: str, files: Sequence[Path]) -> list[str]:
    """Copy `files` in, and return their paths within the journal."""
    contents = [_read(file) for file in files]
    names = []
    for number, (file, content) in enumerate(zip(files, contents, strict=True), 1):
        journal.create()
        names.append(f"attachments/{entry_id}-{number}{re.sub(r'[^a-z0-9.]', '', file.suffix.lower())}")
        write_whole(journal.path / names[-1], content)
    return names


def _read(file: Path) -> bytes:
    try:
        if file.stat().st_size > MAX_BYTES or not file.is_file():
            raise RenderJournalError(f"Cannot attach {file}: it is no file of at most {MAX_BYTES >> 20} MB")
        return file.read_bytes()
    except OSError as error:
        raise RenderJournalError(f"Cannot attach {file}: {reason(error)}") from None
