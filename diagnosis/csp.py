"""From a load that the sandbox blocks, to the finding with the declaration that allows it."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Final, Literal

from msgspec import Struct

from ..core.events import Evidence
from ..core.findings import Finding, Severity, make_finding
from ..core.sharing import shared_origin

LoadKind = Literal["script", "frame", "connect", "base", "style", "font", "image", "media", "resource"]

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
_BASE_IGNORED = (
    "For Claude, remove the <base> element and write absolute URLs: it was reported to ignore "
    "baseUriDomains, which other hosts honour."
)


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

    @property
    def severity(self) -> Severity:
        """A warning for a fetch, an image or a font, since widgets often survive without those."""
        return "error" if self.sort in ("script", "frame") else "warning"


class Load(Struct):
    """A URL that a page asks for, whether read in its HTML or seen in a browser."""

    sort: str
    url: str
    evidence: Evidence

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


def csp_fix(blocked: Iterable[Blocked], *, ignores_base: bool = True) -> str:
    """Return the declaration to paste. `ignores_base` is for a host that ignores `baseUriDomains`."""
    declared: dict[str, list[str]] = {}
    for key, origin in sorted({(each.key, shared_origin(each.origin) or "ITS_ORIGIN") for each in blocked}):
        declared.setdefault(key, []).append(origin)
    meta = json.dumps({"ui": {"csp": declared}}, ensure_ascii=False)
    fix = f'Declare it on the view\'s resource (the resources/read item), not on the tool:\n"_meta": {meta}'
    if ignores_base and _KEYS["base"] in declared:
        return f"{_BASE_IGNORED} {fix}"
    return fix


def describe_blocked(blocked: Iterable[Blocked]) -> str:
    """Return a sentence that lists the origins, and is safe to share."""
    names = [f"{shared_origin(each.origin) or 'a URL'} ({each.sort})" for each in sorted(set(blocked))]
    return f"Blocked: {', '.join(names)}."


def blocked_findings(loads: list[Load], *, exact_policy: bool, ignores_base: bool) -> Iterator[Finding]:
    """Yield the findings for loads that the view does not declare.

    `exact_policy` says that the host's whole policy is known, so a blocked `data:` or `blob:` URL is certain.
    """
    remote = [load for load in loads if not load.is_embedded]
    if remote:
        blocked = [load.blocked for load in remote]
        yield make_finding(
            "csp-blocked",
            load_evidence(remote),
            detail=describe_blocked(blocked),
            fix=csp_fix(blocked, ignores_base=ignores_base),
            severity=worst_severity(remote),
        )
    embedded = [load for load in loads if load.is_embedded]
    if embedded:
        doubt = "" if exact_policy else " That is by the specification's policy; the host may allow it."
        yield make_finding(
            "csp-blocked",
            load_evidence(embedded),
            detail=describe_blocked(load.blocked for load in embedded) + doubt,
            fix="Write it into the page itself, or serve it from an origin that _meta.ui.csp declares.",
            severity=worst_severity(embedded) if exact_policy else "note",
        )


def asset_findings(loads: list[Load]) -> Iterator[Finding]:
    """Yield the finding for loads that are allowed, but lead nowhere."""
    if loads:
        yield make_finding("asset-unreachable", load_evidence(loads), severity=worst_severity(loads))


def worst_severity(loads: Iterable[Load]) -> Severity:
    """Return `error` if a widget cannot do without one of the loads, else `warning`."""
    return "error" if any(load.blocked.severity == "error" for load in loads) else "warning"


def load_evidence(loads: Iterable[Load]) -> list[Evidence]:
    """Return each piece of evidence once, the worst first."""
    ordered = sorted(loads, key=lambda load: load.blocked.severity != "error")
    return list({load.evidence.text: load.evidence for load in ordered}.values())
