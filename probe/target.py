"""The server to probe: a URL, a command, or an entry of Claude's config."""

import os
import re
from collections.abc import Sequence
from pathlib import PureWindowsPath
from urllib.parse import urlsplit

from msgspec import Struct
from msgspec.structs import replace

from ..core.errors import RenderJournalError
from ..parsers.claude.config import configured_servers
from ..parsers.claude.locations import Machine

TOKEN_VARIABLE = "RENDERJOURNAL_TOKEN"
HEADERS_VARIABLE = "RENDERJOURNAL_HEADERS"


class Target(Struct, kw_only=True):
    """`command`, `env` and `headers` often hold secrets: never print or store them."""

    name: str | None = None
    """The server's name in Claude's config."""
    url: str | None = None
    command: list[str] = []
    env: dict[str, str] = {}
    headers: dict[str, str] = {}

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
        return self.name or self.address

    def validate(self) -> None:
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
    servers = configured_servers(machine)
    if name not in servers:
        known = f"It has: {', '.join(sorted(servers))}." if servers else "No configured server was found."
        raise RenderJournalError(
            f"Claude's config has no server named {name!r}", f"{known} Probe a remote connector by its URL."
        )
    server = servers[name]
    if server.command:
        env = {key: str(v).lower() if isinstance(v, bool) else str(v) for key, v in server.env.items()}
        return Target(name=name, command=[server.command, *map(str, server.args)], env=env)
    if not server.url:
        raise RenderJournalError(f"The server {name!r} in Claude's config has neither a command nor a URL")
    return Target(name=name, url=server.url, headers=server.headers)


def choose_target(server: str | None, url: str | None, command: Sequence[str]) -> Target:
    return (
        configured_target(server)
        if server
        else Target(url=url, command=list(map(os.path.expanduser, command)))
    )


def with_headers(target: Target, lines: Sequence[str] = (), token: str | None = None) -> Target:
    """Options win over the environment, and that over Claude's config."""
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


def _is_http_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        plain = url.isprintable() and " " not in url
        return plain and parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
