"""Claude's rule for `_meta.ui.domain`, and the near misses that break it."""

import re
from collections.abc import Iterator
from itertools import product
from urllib.parse import urlsplit

from msgspec import Struct

from ...core.errors import RenderJournalError
from ...core.sharing import shared_connector_url, shared_domain, withheld
from .csp import is_loopback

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

    def explain(self, *, quote: bool = True) -> str:
        """Say why the declared value is wrong, with only values that are safe to share."""
        if self.declared is None or self.matches:
            return ""
        if self.hashed_url is not None:
            hashed, url = shared_url(self.hashed_url), shared_url(self.url)
            return f"The declared value is the hash of {hashed!r}, not of {url!r}."
        if self.expected_domain.removesuffix(SUFFIX) in self.declared.lower():
            return "The hash is right, but the value must be exactly <32 lowercase hex digits>" + SUFFIX + "."
        if is_well_formed(self.declared):
            return "The declared value is the hash of none of the usual near misses of this URL."
        quoted = f" {self.declared!r}" if shared_domain(self.declared) == self.declared else ""
        if quoted and not quote:
            quoted = " in the evidence"
        return f"The declared value{quoted} is not of the form <32 hex digits>{SUFFIX}."

    def private(self) -> str:
        """Quote a declared value that `explain` must leave out."""
        if self.declared is None or shared_domain(self.declared) == self.declared:
            return ""
        return f"It declares {self.declared!r}."


def shared_url(url: str) -> str:
    """A near miss may lack its scheme or end in a newline, and that is what the person needs to see."""
    bare = url.rstrip()
    scheme = "" if "://" in bare else "https://"
    shared = shared_connector_url(scheme + bare)
    if shared is None:
        return withheld(url, "URL")
    return shared.removeprefix(scheme) + url[len(bare) :]


def is_hashable(url: str) -> bool:
    """Return whether a URL is whole. One with bytes that did not decode would give a wrong hash."""
    return not re.search("[\ufffd\ud800-\udfff]", url)


def expected_domain(url: str) -> str:
    """Return the domain for a URL exactly as Claude quotes it. Nothing is normalised."""
    import hashlib  # it loads OpenSSL, which most scans never need

    return hashlib.sha256(url.encode(errors="replace")).hexdigest()[:32] + SUFFIX


def is_well_formed(declared: str) -> bool:
    """Return whether a declared domain has Claude's format."""
    return bool(_WELL_FORMED.fullmatch(declared))


def check_domain(url: str, declared: str | None = None) -> DomainCheck:
    """Compare a declared domain with the expected one, and look for the URL that was hashed instead."""
    expected = expected_domain(url)
    if declared is None:
        return DomainCheck(url, expected)
    hashed = None
    digest = re.search(r"[0-9a-f]{32}", declared.lower())
    if digest and digest[0] + SUFFIX != expected:
        wanted = digest[0] + SUFFIX
        hashed = next((miss for miss in _near_misses(url) if expected_domain(miss) == wanted), None)
    return DomainCheck(url, expected, declared, declared == expected, hashed)


def require_connector_url(url: str) -> None:
    """Raise an error unless `url` can be a connector's."""
    if not is_hashable(url):
        raise RenderJournalError("The URL has characters that did not decode", "Copy it from Claude again.")
    if not re.fullmatch(r"(?i)https?://[^\s/]\S*", url):
        advice = (
            "Give the connector's URL exactly as it is entered in Claude, such as https://example.com/mcp."
        )
        raise RenderJournalError(f"{url!r} is not a URL", advice)


def hashed_url(connector_url: str | None, dialled_url: str | None) -> str | None:
    """Return the URL whose hash Claude expects. A loopback address cannot be a connector's."""
    if connector_url or not dialled_url or is_loopback(dialled_url):
        return connector_url
    return dialled_url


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
