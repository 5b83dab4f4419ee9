"""Which paths beside the endpoint the tap forwards: those that the server itself points to."""

import hashlib
import html
import re
import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Final
from urllib.parse import parse_qs, unquote, urljoin, urlsplit

import msgspec

from ..core.errors import RenderJournalError
from ..core.storage import write_whole
from ..parsers.replies import objects, short_text
from . import messages
from .exchange import Exchange
from .state import Tap, remember

WELL_KNOWN: Final = "/.well-known/"
_DEFAULT_LOGIN_PATHS = ("/authorize", "/token", "/register")
_USUAL_LOGIN_PAGES = ("/login", "/login/callback", "/consent", "/auth/callback")
_LONGEST_PATH = 400
_AMBIGUOUS = re.compile(r"/\.\.|[\\%]")
"""The server might read such a path as another."""
_LINK = re.compile(r"""(?i)<(form|script|link)\b[^<>]*?\s(?:action|src|href)=["']?([^\s"'<>]+)""")
_BUILD_FOLDER = re.compile(r".*?/(?:assets|static)(?=/)")
_CODE_FIELD = re.compile(r"""(?i)type=["']?hidden["']? name=["']?(?:code|error)\b""")


class _Named(msgspec.Struct):
    files: dict[str, None] = {}
    """Prefixes, for GET and HEAD."""
    login: dict[str, None] = {}
    """Whole paths, for any method."""


class Paths:
    """What it learns is kept in a file, as a host's cached view and its login outlive the tap."""

    def __init__(self, tap: Tap, server_url: str) -> None:
        self._tap = tap
        name = hashlib.sha256(server_url.encode()).hexdigest()[:16]
        self._file = tap.settings.folder / f".paths-{name}.json"
        self._named = _Named()
        self._lock = threading.Lock()
        with suppress(OSError, msgspec.MsgspecError):
            self._named = msgspec.json.decode(self._file.read_bytes(), type=_Named)

    def allows(self, method: str, path: str) -> bool:
        """Tell whether a request for this decoded path may be forwarded."""
        if _AMBIGUOUS.search(path):
            return False
        if self.is_login(path) or _is_under(path, self._tap.settings.forwarded):
            return True
        return method in ("GET", "HEAD") and _is_under(path, list(self._named.files))

    def is_login(self, path: str) -> bool:
        """Tell whether a path is a part of the server's sign-in."""
        return path.startswith(WELL_KNOWN) or path in _DEFAULT_LOGIN_PATHS or path in self._named.login

    def learn_from_view(self, own_host: str, page: bytes) -> None:
        """Let through the folder of each file that a view names on the tap's origin."""
        text = page.decode(errors="replace").replace("\\/", "/")
        paths = (
            re.findall(rf"""(?i)//{re.escape(own_host)}(/[^\s"'`<>()\\?#&$]*)""", text) if own_host else []
        )
        self._keep(files=[_folder_of(unquote(path)) for path in paths])

    def learn_from_login(self, exchange: Exchange, location: str, body: bytes) -> bytes:
        """Let through what a response of the sign-in points to, and return its body unchanged."""
        if exchange.path.startswith(WELL_KNOWN):
            self._keep(login=_endpoints_in(body))
            return body
        page = body.decode(errors="replace")
        links = [(tag.lower(), html.unescape(url)) for tag, url in _LINK.findall(page)]
        files = _own_paths(exchange, [url for tag, url in links if tag != "form"])
        # What carries a code or an error goes to the client, at an address that any client may choose.
        steps = [] if _CODE_FIELD.search(page) else [url for tag, url in links if tag == "form"]
        query = parse_qs(re.sub(r"^[^?#]*.?", "", location).replace("#", "&"))
        if location and not query.keys() & {"code", "error"}:
            steps += [location, *query.get("redirect_uri", [])]
        self._keep(files=[_folder_of(path) for path in files], login=_own_paths(exchange, steps))
        return body

    def _keep(self, files: Sequence[str] = (), login: Sequence[str] = ()) -> None:
        with self._lock:
            before = msgspec.json.encode(self._named)
            for table, paths in ((self._named.files, files), (self._named.login, login)):
                for path in paths:
                    if path.strip("/") and path not in table and len(path) <= _LONGEST_PATH:
                        remember(table, path, None)
            if (after := msgspec.json.encode(self._named)) == before:
                return
            try:
                self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                write_whole(self._file, after)
            except (OSError, RenderJournalError):
                self._tap.recorder.warn_once(f"Cannot write {self._file}, so a restart forgets those paths.")


def _is_under(path: str, prefixes: Iterable[str]) -> bool:
    return any(f"{path}/".startswith(f"{prefix.rstrip('/')}/") for prefix in prefixes)


def _folder_of(path: str) -> str:
    """A script loads all of its build. A file at the top stands for itself: its folder is the whole site."""
    build = _BUILD_FOLDER.match(path)
    return build[0] if build else path.rpartition("/")[0] or path


def _endpoints_in(metadata: bytes) -> list[str]:
    paths: list[str] = []
    for document in objects(messages.decode(metadata)):
        if "authorization_endpoint" in document:
            paths += _USUAL_LOGIN_PAGES
        for key, url in document.items():
            if key.endswith(("_endpoint", "jwks_uri")):
                with suppress(ValueError):
                    paths.append(unquote(urlsplit(short_text(url) or "").path))
    return paths


def _own_paths(exchange: Exchange, urls: Iterable[str]) -> list[str]:
    """The paths on the tap's origin, without those that the request itself put into the server's mouth."""
    asked = unquote(unquote((exchange.query + b" " + exchange.body).decode(errors="replace")))
    elsewhere = rf"""https?://(?!{re.escape(exchange.public_host)})[^\s&"]*"""
    asked = re.sub(elsewhere, "", asked.replace("\\/", "/"))
    paths = []
    for url in urls:
        with suppress(ValueError):
            parts = urlsplit(urljoin(exchange.public_url, url))
            if parts.netloc == exchange.public_host and unquote(parts.path) not in asked:
                paths.append(unquote(parts.path))
    return paths
