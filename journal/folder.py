"""The journal's folder: finding it, and reading and writing its files."""

import datetime as dt
import os
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..core import yamlfile
from ..core.errors import RenderJournalError, reason
from ..core.findings import causes
from ..core.storage import to_yaml, write_whole
from ..core.user_folder import tap_folder
from .config import TEMPLATE, Config
from .entries import FORMAT, Entry
from .ledger import Ledger
from .migrations import MIGRATIONS

SUFFIX_LENGTH = 5
_SUFFIX_LETTERS = "23456789abcdefghjkmnpqrstuvwxyz"
_FILLER = frozenset({"a", "an", "the", "is", "are", "of", "to", "in", "it", "its", "and", "that"})


def make_id(day: dt.date, text: str, random_bytes: bytes) -> str:
    """An entry's day, a few of its words, and a random suffix so that two branches merge cleanly."""
    plain = unicodedata.normalize("NFKD", text[:200]).encode("ascii", "ignore").decode().lower()
    words = [word for word in re.findall(r"[a-z0-9]+", plain.replace("'", "")) if word not in _FILLER]
    slug = "-".join(words[:5])[:40].rstrip("-") or "entry"
    suffix = "".join(_SUFFIX_LETTERS[byte % len(_SUFFIX_LETTERS)] for byte in random_bytes)
    return f"{day.isoformat()}-{slug}-{suffix}"


if TYPE_CHECKING:
    from ..parsers.claude.signatures import Signatures
    from .revisions import Revision

FOLDER_NAME = "render-journal"
WITHHELD_FOLDER = "withheld"
MAX_ATTACHMENT_BYTES = 50 * 2**20
_GITIGNORE = b"""\
# These stay on this computer: screenshots, the free text of logs, and the state of tests and probes.
attachments/
withheld/
.state/
.*.tmp
"""


class Journal:
    def __init__(self, path: Path, notify: Callable[[str], None] = lambda message: None) -> None:
        self.path = path
        self.notify = notify
        """Called with what a person should know about a write, such as a token being removed."""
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
        """Those given, else those in `config.yaml`, else Claude's own. The last two add the tap's."""
        from ..parsers.claude.locations import Machine

        if given:
            return [os.path.expanduser(path) for path in given]
        logs = self.config().logs
        configured = [logs] if isinstance(logs, str) else logs
        logs = [str(self.path.parent / os.path.expanduser(path)) for path in configured]
        return [*(logs or Machine().log_paths()), str(tap_folder())]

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

    def write(self, entry: Entry, pieces: Mapping[int, str] | None = None) -> Entry:
        """Store a new entry, and on this computer only, the free text that it withholds."""
        data = to_yaml(entry)
        path = self.entries_path / f"{entry.id}.yaml"
        if len(data) > yamlfile.MAX_BYTES:
            raise RenderJournalError(
                f"The entry would be over {yamlfile.MAX_BYTES >> 20} MB", "Choose a shorter span."
            )
        if os.path.lexists(path):
            raise RenderJournalError(f"The entry {entry.id} exists already")
        self.create()
        if pieces:
            write_whole(self.local_folder(WITHHELD_FOLDER) / f"{entry.id}.yaml", to_yaml(pieces))
        write_whole(path, data)
        return entry

    def pieces(self, entry: Entry) -> dict[int, str]:
        """The free text that an entry withholds. Empty on any computer but the one that stored it."""
        path = self.path / WITHHELD_FOLDER / f"{entry.id}.yaml"
        return yamlfile.load(path, dict[int, str]) if os.path.exists(path) else {}

    def local_folder(self, name: str) -> Path:
        """A folder that git ignores, whatever the journal's own `.gitignore` says."""
        self.create()
        if not os.path.lexists(self.path / name / ".gitignore"):
            write_whole(self.path / name / ".gitignore", b"*\n")
        return self.path / name

    def attach(self, entry_id: str, files: Sequence[Path]) -> list[str]:
        """Copy screenshots in, and return their paths within the journal. They stay out of git."""
        contents = [_read_attachment(file) for file in files]
        names = []
        for number, (file, content) in enumerate(zip(files, contents, strict=True), 1):
            name = f"{entry_id}-{number}{re.sub(r'[^a-z0-9.]', '', file.suffix.lower())}"
            write_whole(self.local_folder("attachments") / name, content)
            names.append(f"attachments/{name}")
        return names

    def revision(self) -> "Revision | None":
        """The commit that the project is at, if it is in git."""
        from .revisions import current_revision

        return current_revision(self.path)


def _read_entry(path: Path) -> Entry:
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
        fields.setdefault("id", path.stem)
        if isinstance(fields.get("predicts"), str):
            fields["predicts"] = [fields["predicts"]]
    return yamlfile.convert(fields, Entry, path)


def _read_attachment(file: Path) -> bytes:
    try:
        if not file.exists():
            raise RenderJournalError(f"{file} does not exist")
        if not file.is_file():
            raise RenderJournalError(f"{file} is not a file")
        if (size := file.stat().st_size) > MAX_ATTACHMENT_BYTES:
            raise RenderJournalError(
                f"{file} is {size >> 20} MB; the limit is {MAX_ATTACHMENT_BYTES >> 20} MB"
            )
        return file.read_bytes()
    except OSError as error:
        raise RenderJournalError(f"Cannot attach {file}: {reason(error)}") from None
