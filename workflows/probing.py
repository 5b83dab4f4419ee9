"""Run a probe for any face, save it in the journal, and remember how to repeat it."""

import hashlib
import os
import re
import shlex
import sys
import tempfile
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ..core.errors import RenderJournalError, reason
from ..core.secrets import redact
from ..core.storage import write_whole
from ..core.user_folder import user_folder
from ..diagnosis.names import same_name
from ..journal.entries import Entry
from ..journal.folder import Journal
from ..journal.writing import add_probe
from ..parsers.claude.config import configured_servers
from .probe_options import ProbeOptions, configured_options, with_saved

if TYPE_CHECKING:
    from ..probe.report import CheckResult, Report
    from ..probe.request import ProbeRequest

# These may hold credentials, or a tool's arguments or results, which no folder of the journal may have.
_PRIVATE_OPTIONS = ("url", "command", "connector_url", "arguments", "expect_text", "click")


class _LastProbe(Struct):
    """The file `.state/last-probe.json`."""

    options: ProbeOptions
    """Without the private ones, which are in the user's own folder."""
    server_name: str = ""
    """What the server called itself."""
    config_hash: str = ""
    """Of `probe` in `config.yaml` at the time. If the person has changed that since, it wins."""


async def run_probe(
    request: "ProbeRequest", on_check: "Callable[[CheckResult], None] | None" = None
) -> "Report":
    """Run a probe. Screenshots that were not asked for by name go to a temporary folder."""
    from ..probe.run import probe

    if not request.render or request.screenshot:
        return await probe(request, on_check)
    folder = tempfile.mkdtemp(prefix="renderjournal-")
    try:
        return await probe(replace(request, screenshot=Path(folder, "widget.png")), on_check)
    finally:
        with suppress(OSError):  # it stays if it holds a picture
            os.rmdir(folder)


def save_probe(journal: Journal, report: "Report", options: ProbeOptions) -> Entry:
    """Add a probe to the journal, and remember its options for a bare `probe`."""
    # A screenshot shows the tool's result, so only one that was asked for goes into the journal.
    entry = add_probe(journal, report.storable, report.screenshots if options.screenshot else [])
    name_and_version = report.snapshot.facts.get("server: name", "")
    _remember(journal, options, name_and_version.rsplit(" ", 1)[0])
    return entry


def complete_options(journal: Journal, given: ProbeOptions) -> ProbeOptions:
    """Fill in what is not given from the last saved probe, or else from `config.yaml`."""
    configured = configured_options(journal)
    # The checks in config.yaml were written for the server that it names.
    if given.all_checks and configured.names_server:
        return with_saved(given, configured)
    last = _recall(journal)
    return with_saved(given, last.options if last else configured)


def probe_command(journal: Journal, server: str | None, tool: str | None) -> str:
    """Return the command that probes `server`. It names a saved target only if that is this server."""
    words = [*_target_words(journal, server, tool), *(["--tool", tool] if tool else [])]
    return " ".join(["renderjournal probe", *map(_quoted, words)])


def _target_words(journal: Journal, server: str | None, tool: str | None) -> list[str]:
    try:
        configured: Collection[str] = configured_servers()
    except RenderJournalError:
        configured = ()  # `doctor` reports a broken config; advice must not fail on it
    for name in configured:
        if same_name(name, server):
            return ["--server", name]
    last = _recall(journal) or _LastProbe(configured_options(journal))
    saved = last.options
    if not saved.names_server or not _is_that_server(last, server, tool):
        return ["CONNECTOR_URL"]
    words = [saved.url or "", *(["--connector-url", saved.connector_url] if saved.connector_url else [])]
    # With no server named, `probe` takes the saved one.
    return words if saved.url and all(redact(word) == word for word in words) else []


def _is_that_server(last: _LastProbe, server: str | None, tool: str | None) -> bool:
    """Two servers may have a tool of the same name, so the tool decides only when no server is named."""
    if server:
        return same_name(last.server_name, server)
    return tool is None or tool in last.options.tools


def _quoted(word: str) -> str:
    if not word.isprintable() or redact(word) != word:
        return "NAME"
    if sys.platform != "win32" or re.fullmatch(r"[\w./:-]+", word):
        return shlex.quote(word)
    # No quoting is safe in both cmd and PowerShell for these characters.
    return "NAME" if re.search('["$`%!\u201c-\u201e]', word) else f'"{word}"'


def _remember(journal: Journal, options: ProbeOptions, server_name: str) -> None:
    private = {name: getattr(options, name) for name in _PRIVATE_OPTIONS}
    public = replace(options, **{name: getattr(ProbeOptions(), name) for name in _PRIVATE_OPTIONS})
    path = _private_path(journal)
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_whole(path, msgspec.json.encode(private))
        path.chmod(0o600)
    except (OSError, UnicodeError, RenderJournalError) as error:
        journal.notify(f"The probe is saved, but a bare `probe` cannot repeat it: {reason(error)}")
        _state_path(journal).unlink(missing_ok=True)
        return
    last = _LastProbe(public, server_name, _config_hash(journal))
    write_whole(_state_path(journal), msgspec.json.encode(last))


def _recall(journal: Journal) -> _LastProbe | None:
    try:
        last = msgspec.json.decode(_state_path(journal).read_bytes(), type=_LastProbe)
        private = msgspec.json.decode(_private_path(journal).read_bytes(), type=ProbeOptions)
    except (OSError, msgspec.MsgspecError):
        return None
    last.options = replace(last.options, **{name: getattr(private, name) for name in _PRIVATE_OPTIONS})
    return last if last.config_hash == _config_hash(journal) else None


def _state_path(journal: Journal) -> Path:
    return journal.state_path / "last-probe.json"


def _private_path(journal: Journal) -> Path:
    return user_folder() / "probes" / f"{_short_hash(os.fsencode(journal.path.resolve()))}.json"


def _config_hash(journal: Journal) -> str:
    return _short_hash(msgspec.json.encode(journal.config().probe))


def _short_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
