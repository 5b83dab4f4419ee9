"""Claude's rule for `_meta.ui.domain`, and the near misses that break it."""

import hashlib
import re
from collections.abc import Iterator
from itertools import product
from urllib.parse import urlsplit

from msgspec import Struct

from ..core.errors import RenderJournalError

SUFFIX = ".claudemcpcontent.com"
_WELL_FORMED = re.compile(r"[0-9a-f]{32}" + re.escape(SUFFIX))
_DEV_PORTS = ("", ":3000", ":3001", ":4000", ":5000", ":5173", ":8000", ":8080", ":8787")


class DomainCheck(Struct, frozen=True):
    url: str
    expected_domain: str
    declared: str | None = None
    matches: bool | None = None
    hashed_url: str | None = None
    """The near miss that gives the declared value, if one does."""

    def explain(self) -> str:
        if self.declared is None or self.matches:
            return ""
        if self.hashed_url is not None:
            return f"The declared value is the hash of {self.hashed_url!r}, not of {self.url!r}."
        if self.expected_domain.removesuffix(SUFFIX) in self.declared.lower():
            return "The hash is right, but the value must be exactly <32 lowercase hex digits>" + SUFFIX + "."
        if is_well_formed(self.declared):
            return "The declared value is the hash of none of the usual near misses of this URL."
        return f"The declared value {self.declared!r} is not of the form <32 hex digits>{SUFFIX}."


def expected_domain(url: str) -> str:
    """Of the URL exactly as Claude quotes it. Nothing is normalised."""
    return hashlib.sha256(url.encode(errors="replace")).hexdigest()[:32] + SUFFIX


def is_well_formed(declared: str) -> bool:
    return bool(_WELL_FORMED.fullmatch(declared))


def check_domain(url: str, declared: str | None = None) -> DomainCheck:
    expected = expected_domain(url)
    if declared is None or declared == expected:
        return DomainCheck(url, expected, declared, None if declared is None else True)
    digest = re.search(r"[0-9a-f]{32}", declared.lower())
    wanted = digest[0] + SUFFIX if digest else expected
    misses = _near_misses(url) if wanted != expected else ()
    return DomainCheck(
        url, expected, declared, False, next((m for m in misses if expected_domain(m) == wanted), None)
    )


def require_connector_url(url: str) -> None:
    if not re.fullmatch(r"(?i)https?://[^\s/]\S*", url):
        advice = (
            "Give the connector's URL exactly as it is entered in Claude, such as https://example.com/mcp."
        )
        raise RenderJournalError(f"{url!r} is not a URL", advice)


def domain_fix(url: str) -> str:
    return (
        "Remove _meta.ui.domain from the view: it is optional. If the app needs a stable origin, "
        f'declare the hash of "{url}":\n'
        f'"_meta": {{"ui": {{"domain": "{expected_domain(url)}"}}}}'
    )


def _near_misses(url: str) -> Iterator[str]:
    try:
        parts = urlsplit(url)
    except ValueError:
        return
    host = re.sub(r":\d+$", "", parts.netloc)
    port = parts.netloc.removeprefix(host)
    path = parts.path.rstrip("/")
    base = re.sub(r"/(mcp|sse)$", "", path)
    twin = host.removeprefix("www.") if host.startswith("www.") else f"www.{host}"
    hosts = [
        *product((host, host.lower(), twin), (port, ":443", ":80", *_DEV_PORTS)),
        *product(("localhost", "127.0.0.1", "0.0.0.0", "[::1]"), (port, *_DEV_PORTS)),
    ]
    paths = dict.fromkeys((path, base, f"{base}/mcp", f"{base}/sse", "", "/mcp", "/sse"))
    queries = dict.fromkeys((f"?{parts.query}" if parts.query else "", ""))
    for (name, number), scheme, *rest in product(
        hosts, ("https://", "http://", ""), paths, ("", "/"), queries
    ):
        for newline in ("", "\n", "\r\n"):
            yield "".join((scheme, name, number, *rest, newline))
