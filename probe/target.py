"""The server to probe: a URL, a command, or an entry of Claude's config."""

import os
import re
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path, PureWindowsPath
from urllib.parse import urlsplit

from msgspec import Struct
from msgspec.structs import replace

from ..core.errors import RenderJournalError
from ..core.findings import Finding
from ..diagnosis.rules.config import config_entry
from ..parsers.claude.config import configured_server, launch_of
from ..parsers.claude.locations import Machine
from ..parsers.claude.programs import EntryFacts, missing_program

BUILD_FOLDERS = ("dist", "build", "out")
TOKEN_VARIABLE = "RENDERJOURNAL_TOKEN"
HEADERS_VARIABLE = "RENDERJOURNAL_HEADERS"


class Target(Struct, kw_only=True):
    """How to reach a server. `command`, `env` and `headers` often hold secrets: never print or store them."""

    name: str | None = None
    """The server's name in Claude's config."""
    url: str | None = None
    command: list[str] = []
    env: dict[str, str] = {}
    headers: dict[str, str] = {}
    refresh: Callable[[str], Awaitable[str | None]] | None = None
    """Gives a new token for one that was refused, if the person has signed in."""
    path: str | None = None
    """The PATH that Claude would give the command."""
    folder: str | None = None
    """The working folder that Claude would give it."""
    config_findings: list[Finding] = []
    """What is wrong with its entry in Claude's config."""

    def __repr__(self) -> str:
        return f"Target({self.label!r})"

    @property
    def address(self) -> str:
        """The URL without its login and query, or the program without its folder and arguments."""
        if self.url:
            return re.sub(r"(?<=//)[^/]*@|[?#].*", "", self.url)
        return PureWindowsPath(self.command[0]).name if self.command else ""

    @property
    def label(self) -> str:
        """The name to show and to store."""
        return self.name or self.address

    @property
    def files(self) -> list[Path]:
        """Those that its command names."""
        return [Path(word).resolve() for word in self.command[1:] if os.path.isfile(word)]

    @property
    def projects(self) -> list[Path]:
        """The folders in which its source and its build may be: those of its files, and the current one."""
        return list(dict.fromkeys([*map(_project_of, self.files), Path.cwd()]))

    def validate(self) -> None:
        """Raise an error unless it names one server, with headers that HTTP can carry."""
        if bool(self.url) == bool(self.command):
            raise RenderJournalError("Name one server to probe", "Give a URL, --server NAME or -- COMMAND.")
        if self.url and not _is_http_url(self.url):
            advice = "Give one such as http://localhost:3000/mcp, or put -- before a command."
            raise RenderJournalError(f"{self.address!r} is not an HTTP URL", advice)
        for name, value in self.headers.items():
            if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII):
                raise RenderJournalError("A header's name is not valid", "Write it as 'Name: value'.")
            if not (value.isascii() and value.isprintable()) or value != value.strip():
                raise RenderJournalError(f"The header {name} holds a character that HTTP cannot carry")


def configured_target(name: str, machine: Machine | None = None) -> Target:
    """Return the server of this name in Claude's config, with the PATH and folder that Claude gives it."""
    server = configured_server(name, "Probe a remote connector by its URL.", machine)
    entry = EntryFacts(name=name, skipped=server.skipped)
    if server.url and not server.command:
        return Target(
            name=name, url=server.url, headers=server.headers, config_findings=list(config_entry(entry))
        )
    if not server.command:
        raise RenderJournalError(f"The server {name!r} in Claude's config has neither a command nor a URL")
    launch = launch_of(name, server, machine)
    path = launch.env["PATH"]
    if missing := missing_program(server, launch, machine or Machine()):
        entry.missing = [missing]
    findings = list(config_entry(entry))
    if server.bundled_runtime or any(each.cause == "command-not-on-path" for each in findings):
        path += os.pathsep + os.environ.get("PATH", "")  # so that the other checks can still be made
    env = {key: value for key, value in launch.env.items() if key != "PATH"}
    return Target(
        name=name, command=launch.command, env=env, path=path, folder=launch.cwd, config_findings=findings
    )


def choose_target(server: str | None, url: str | None, command: Sequence[str]) -> Target:
    """Return the configured server if one is named, and otherwise the URL or the command."""
    if server:
        return configured_target(server)
    return Target(url=url, command=[os.path.expanduser(word) for word in command])


def with_headers(target: Target, lines: Sequence[str] = (), token: str | None = None) -> Target:
    """Add headers and a token. Options win over the environment, and that over Claude's config."""
    if not target.url:
        if target.command and (lines or token):
            raise RenderJournalError("--header and --token are for a URL", "A command reads its environment.")
        return target
    headers = {name.title(): value for name, value in target.headers.items()}
    inherited = os.environ.get(HEADERS_VARIABLE, "").splitlines(), os.environ.get(TOKEN_VARIABLE)
    for given, bearer in (inherited, (lines, token)):
        for line in filter(str.strip, given):
            name, colon, value = line.partition(":")
            if not colon:
                raise RenderJournalError("A header has no colon", "Write it as 'Name: value'.")
            headers[name.strip().title()] = value.strip()
        if bearer:
            headers["Authorization"] = f"Bearer {bearer.strip().removeprefix('Bearer ')}"
    return replace(target, headers=headers)


def _project_of(file: Path) -> Path:
    return next((folder for folder in file.parents[:3] if (folder / "package.json").exists()), file.parent)


def _is_http_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        plain = url.isprintable() and " " not in url
        return plain and parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
