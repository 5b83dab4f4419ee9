"""The Content Security Policy that a host builds from a view's declaration."""

import re
from typing import Any
from urllib.parse import unquote, urlsplit

from ..diagnosis.hosts import Host

# For each sort of load: its directive, what that always allows, and the key that adds to it.
_DIRECTIVES = {
    "script": ("script-src", ("'self'", "'unsafe-inline'"), "resourceDomains"),
    "style": ("style-src", ("'self'", "'unsafe-inline'"), "resourceDomains"),
    "image": ("img-src", ("'self'", "data:"), "resourceDomains"),
    "media": ("media-src", ("'self'", "data:"), "resourceDomains"),
    "font": ("font-src", ("'self'",), "resourceDomains"),
    "connect": ("connect-src", (), "connectDomains"),
    "frame": ("frame-src", (), "frameDomains"),
    "base": ("base-uri", ("'self'",), "baseUriDomains"),
}
_SOURCE = re.compile(
    r"(?P<bare>[a-z][a-z0-9+.-]*):"
    r"|(?:(?P<scheme>[a-z][a-z0-9+.-]*)://)?(?P<host>\*|(?:\*\.)?[a-z0-9.-]+)(?::(?P<port>\d{1,5}|\*))?"
    r"(?P<path>/[\w.~%!$&()*+=:@/-]*)?",
    re.IGNORECASE | re.ASCII,
)
_PORTS = {"http": 80, "https": 443, "ws": 80, "wss": 443}
_UPGRADES = {("http", "https"), ("ws", "wss")}


class Policy:
    def __init__(self, csp: dict[str, Any], host: Host) -> None:
        self._host = host
        # Anything but a source is dropped, so an entry cannot add a keyword or a directive.
        self.declared = {
            key: [each for each in csp[key] if isinstance(each, str) and _SOURCE.fullmatch(each)]
            for _, _, key in _DIRECTIVES.values()
            if isinstance(csp.get(key), list)
        }

    @property
    def header(self) -> str:
        parts = (f"{name} {' '.join(self._sources(sort))}" for sort, (name, _, _) in _DIRECTIVES.items())
        return "; ".join(("default-src 'none'", *parts))

    def allows(self, sort: str, url: str) -> bool:
        """For an absolute URL."""
        sources = self._sources(sort) if sort in _DIRECTIVES else []
        return any(_matches(source, url) for source in sources)

    def _sources(self, sort: str) -> list[str]:
        _, always, key = _DIRECTIVES[sort]
        looser = self._host.script_sources if sort == "script" else ()
        return [*always, *looser, *self.declared.get(key, ())] or ["'none'"]


def _matches(source: str, url: str) -> bool:
    if not (rule := _SOURCE.fullmatch(source)):
        return False
    try:
        parts = urlsplit(url)
        port = parts.port or _PORTS.get(parts.scheme)
    except ValueError:
        return False
    if source == "*":
        return parts.scheme in _PORTS
    scheme = (rule["bare"] or rule["scheme"] or "https").lower()
    if scheme != parts.scheme and (scheme, parts.scheme) not in _UPGRADES:
        return False
    if rule["bare"]:
        return True
    host, wanted = parts.hostname or "", rule["host"].lower()
    path, prefix = unquote(parts.path) or "/", unquote(rule["path"] or "/")
    return (
        (host.endswith(wanted[1:]) if wanted.startswith("*") else host == wanted)
        and (rule["port"] == "*" or port == int(rule["port"] or _PORTS.get(parts.scheme, 0)))
        and (path.startswith(prefix) if prefix.endswith("/") else path == prefix)
    )
