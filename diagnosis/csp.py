"""From something that a Content Security Policy blocked, to the declaration that allows it."""

import json
import re
from collections.abc import Iterable

from msgspec import Struct

from ..core.findings import Severity

_KEYS = {"connect": "connectDomains", "frame": "frameDomains", "base": "baseUriDomains"}
# The action comes first: the directive may be `default-src`, which says nothing of what was blocked.
_SORTS = (
    ("script", "script"),
    ("onnect", "connect"),
    ("Fetch", "connect"),
    ("ram", "frame"),
    ("base", "base"),
    ("style", "style"),
    ("font", "font"),
    ("im", "image"),
    ("media", "media"),
)


class Blocked(Struct, frozen=True, order=True):
    sort: str
    """script, frame, connect, base, style, font, image, media or resource."""
    origin: str

    @classmethod
    def from_violation(cls, url: str, action: str = "", directive: str = "") -> "Blocked":
        found = (sort for words in (action, directive) for clue, sort in _SORTS if clue in words)
        return cls(next(found, "resource"), origin_of(url))

    @property
    def key(self) -> str:
        return _KEYS.get(self.sort, "resourceDomains")

    @property
    def severity(self) -> Severity:
        """Widgets often survive a blocked fetch, image or font."""
        return "error" if self.sort in ("script", "frame") else "warning"


def origin_of(url: str) -> str:
    match = re.match(r"(?i)([a-z][a-z0-9+.-]*:)(?://(?:[^/?#]*@)?([^/?#]*))?", url)
    if not match:
        return url
    return match[1].lower() + (f"//{match[2].lower()}" if match[2] else "")


def csp_fix(blocked: Iterable[Blocked]) -> str:
    declared: dict[str, list[str]] = {}
    for key, origin in sorted({(each.key, each.origin) for each in blocked}):
        declared.setdefault(key, []).append(origin)
    meta = json.dumps({"ui": {"csp": declared}}, ensure_ascii=False)
    return f'Declare it on the view\'s resource (the resources/read item), not on the tool:\n"_meta": {meta}'


def describe_blocked(blocked: Iterable[Blocked]) -> str:
    return "Blocked: " + ", ".join(f"{each.origin} ({each.sort})" for each in sorted(set(blocked))) + "."
