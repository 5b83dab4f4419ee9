"""The Content Security Policy that a host builds from a view's declaration."""

import re
from contextlib import suppress
from typing import Any, Literal
from urllib.parse import unquote, urlsplit

from ...core.sharing import shared_origin
from ...parsers.replies import CSP_KEYS, ViewFacts, section
from .csp import Load, is_loopback
from .profiles import Host

Drop = Literal["key", "no-tls", "no-scheme"]
"""The host ignores that key of `_meta.ui.csp`, or an origin that is written so."""

_OPENAI_PATHS = {
    "connectDomains": "_meta.openai/widgetCSP.connect_domains",
    "resourceDomains": "_meta.openai/widgetCSP.resource_domains",
    "frameDomains": "_meta.openai/widgetCSP.frame_domains",
}
_DIRECTIVES = {
    "script": "script-src",
    "style": "style-src",
    "image": "img-src",
    "media": "media-src",
    "font": "font-src",
    "connect": "connect-src",
    "frame": "frame-src",
    "base": "base-uri",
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
    """What a view may load in one host."""

    def __init__(self, csp: dict[str, Any], host: Host) -> None:
        self._host = host
        self.declared = {
            key: [source for entry in csp[key] for source in _sources_in(entry)]
            for key in CSP_KEYS
            if isinstance(csp.get(key), list)
        }

    @classmethod
    def of(cls, view: ViewFacts, host: Host) -> "Policy":
        """Return the policy that `host` gives a view."""
        csp = section(view.ui, "csp")
        if host.openai_bridge and not csp:
            csp = {key: view.stray_csp.get(path) for key, path in _OPENAI_PATHS.items()}
        return cls(csp, host)

    @property
    def origins(self) -> list[str]:
        """The origins that the view declares, each once."""
        declared = (shared_origin(source) for sources in self.declared.values() for source in sources)
        return list(dict.fromkeys(filter(None, declared)))

    @property
    def header(self) -> str:
        """The value of the Content-Security-Policy header."""
        return "; ".join(f"{name} {' '.join(self._sources(name))}" for name in self._host.csp)

    def allows(self, sort: str, url: str) -> bool:
        """Tell whether the view may load an absolute URL as a script, an image or another sort."""
        sources = self._sources(_DIRECTIVES[sort]) if sort in _DIRECTIVES else []
        return any(_matches(source, url) for source in sources)

    def why_dropped(self, load: Load) -> Drop | None:
        """Say why the host blocks a load although the view declares it, if its profile knows."""
        key = load.blocked.key
        sources = [source for source in self.declared.get(key, ()) if _matches(source, load.url)]
        if not sources or self.allows(load.sort, load.url):
            return None
        if key not in self._host.csp.get(_DIRECTIVES.get(load.sort, ""), ""):
            return "key"
        return "no-tls" if "://" in sources[0] else "no-scheme"

    def declares(self, key: str, source: str) -> bool:
        """Tell whether the view's own declaration under `key` covers `source`."""
        return any(own == source or _matches(own, source) for own in self.declared.get(key, ()))

    def _sources(self, directive: str) -> list[str]:
        words = self._host.csp.get(directive, self._host.csp.get("default-src", "*")).split()
        sources = [word for word in words if word not in CSP_KEYS]
        sources += (each for key in words for each in self.declared.get(key, ()) if self._is_honoured(each))
        return sources or ["'none'"]

    def _is_honoured(self, source: str) -> bool:
        """Claude Desktop has been seen to reach loopback, which has a cause of its own."""
        is_secure = source.lower().startswith(("https:", "wss:", "data:", "blob:"))
        return is_secure or not self._host.secure_origins_only or is_loopback(source)


def is_source(word: str) -> bool:
    """Tell whether a word is a scheme or an origin that a policy can hold."""
    return bool(_SOURCE.fullmatch(word))


def _sources_in(entry: object) -> list[str]:
    """An entry with anything but sources is dropped, so that it cannot add a keyword or a directive."""
    if not isinstance(entry, str):
        return []
    # A browser ignores the query and the fragment of a source's path.
    words = [
        re.sub(r"(?<![/:])(/(?!/)[^?#]*)[?#].*", r"\1", word) for word in _in_ascii(entry).split(" ") if word
    ]
    return words if all(_SOURCE.fullmatch(word) for word in words) else []


def _matches(source: str, url: str) -> bool:
    rule = _SOURCE.fullmatch(source)
    if not rule:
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
    return (
        _host_matches(rule["host"].lower(), parts.hostname or "")
        and _port_matches(rule["port"], port, parts.scheme, is_upgrade=scheme != parts.scheme)
        and _path_matches(unquote(rule["path"] or "/"), unquote(parts.path) or "/")
    )


def _host_matches(wanted: str, host: str) -> bool:
    host = _in_ascii(host)
    return host.endswith(wanted[1:]) if wanted.startswith("*") else host == wanted


def _in_ascii(text: str) -> str:
    """Spell each label of an international host name as Punycode."""
    if text.isascii():
        return text
    with suppress(UnicodeError):
        return re.sub(r"[\w-]+", lambda label: label[0].encode("idna").decode(), text)
    return text


def _port_matches(wanted: str | None, port: int | None, scheme: str, *, is_upgrade: bool) -> bool:
    if wanted is None:
        return port == _PORTS.get(scheme)
    return wanted == "*" or int(wanted) == port or (is_upgrade and (wanted, port) == ("80", 443))


def _path_matches(wanted: str, path: str) -> bool:
    return path.startswith(wanted) if wanted.endswith("/") else path == wanted
