"""Loads: their kinds, their origins, and which key of a view's CSP allows each."""

import re
from typing import Final, Literal

from msgspec import Struct

from ...core.events import Evidence

LoadKind = Literal["script", "frame", "connect", "base", "style", "font", "image", "media", "resource"]

SANDBOX: Final = "https://sandbox.invalid"
"""Stands for the host's own origin, against which a relative URL resolves."""

_KEYS: Final = {"connect": "connectDomains", "frame": "frameDomains", "base": "baseUriDomains"}
# By the first word of a directive, such as `script-src-elem`. `default-src` says nothing of the load.
_KIND_BY_DIRECTIVE: Final[dict[str, LoadKind]] = {
    "script": "script",
    "worker": "script",
    "connect": "connect",
    "frame": "frame",
    "child": "frame",
    "base": "base",
    "style": "style",
    "font": "font",
    "img": "image",
    "media": "media",
}
# By the word that a browser's console message has for the load.
_KIND_BY_WORD: Final[dict[str, LoadKind]] = {
    **_KIND_BY_DIRECTIVE,
    "connecting": "connect",
    "fetch": "connect",
    "framing": "frame",
    "stylesheet": "style",
    "image": "image",
}


class Blocked(Struct, frozen=True, order=True):
    """One origin that was blocked for one kind of load."""

    sort: str
    """A `LoadKind`."""
    origin: str

    @classmethod
    def from_violation(cls, url: str, action: str = "", directive: str = "") -> "Blocked":
        """Read a violation. `action` is the browser's phrase for it, such as "Loading the script"."""
        return cls(load_kind(directive, action), origin_of(url))

    @property
    def key(self) -> str:
        """The key of `_meta.ui.csp` that allows it."""
        return _KEYS.get(self.sort, "resourceDomains")


class Load(Struct):
    """A URL that a page asks for, whether read in its HTML or seen in a browser."""

    sort: str
    url: str
    evidence: Evidence
    is_certain: bool = True
    """A `url()` in a style sheet is loaded only if its rule applies to something."""

    @property
    def blocked(self) -> Blocked:
        """What a declaration would have to allow."""
        return Blocked(self.sort, origin_of(self.url))

    @property
    def is_embedded(self) -> bool:
        """Whether the page makes the content itself, so that no origin can be declared for it."""
        return self.url.startswith(("data:", "blob:"))


def load_kind(directive: str, action: str = "") -> LoadKind:
    """Return what kind of load a violation is about."""
    for word in re.findall(r"[a-z]+", action.lower()):
        if word in _KIND_BY_WORD:
            return _KIND_BY_WORD[word]
    return _KIND_BY_DIRECTIVE.get(directive.partition("-")[0], "resource")


def origin_of(url: str) -> str:
    """Return a URL's scheme, host and port. Text that is not a URL comes back as it is."""
    match = re.match(r"(?i)([a-z][a-z0-9+.-]*:)(?://(?:[^/?#]*@)?([^/?#]*))?", url)
    if not match:
        return url
    return match[1].lower() + (f"//{match[2].lower()}" if match[2] else "")


def is_loopback(url: str) -> bool:
    """Tell whether a URL names this computer."""
    import ipaddress  # most scans meet no URL

    host = origin_of(url).partition("//")[2]
    host = re.sub(r":[\d*]*$", "", host).strip("[]")
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified
