"""Read a view's HTML into the facts that the rules need."""

from ...core.events import Evidence
from ...diagnosis.page_code import PageCode
from .document import Document
from .handshake import read_handshake
from .loads import page_loads

_STRUCTURED = r"structuredContent\b"


def read_code(uri: str, html: bytes, declared_origins: list[str]) -> PageCode:
    """Parse a page and its scripts, which takes a while."""
    page = Document(uri, html.decode(errors="replace"))
    own = [script for script in page.scripts if not script.is_bundle]
    handshake = read_handshake(page)
    popups = _popups(page)
    return PageCode(
        handshake=handshake,
        loads=list(page_loads(page)),
        named_origins=[origin for origin in declared_origins if origin.encode() in html],
        uses_openai=any(page.code(r"openai\b")),
        popups=[] if popups and _asks_host_to_open(page) else popups,
        uses_open_external=page.mentions("openExternal"),
        storage=[
            script.evidence(node.parent or node)
            for script in own
            for node in script.code(r"localStorage|sessionStorage|indexedDB")
        ],
        reads_structured_content=_reads_structured_content(page),
        reads_text_content=any(any(script.code(r"\bcontent\b")) for script in own),
        is_whole=not page.is_partly_read,  # last, since any search may give up
    )


def _reads_structured_content(page: Document) -> bool | None:
    readers = [script for script in page.scripts if any(script.code(_STRUCTURED))]
    if any(not script.is_bundle for script in readers):
        return True
    return None if readers or page.has_external_code else False


def _popups(page: Document) -> list[Evidence]:
    evidence = [
        page.evidence(link, f'<{link.tag} target="_blank" href="{link.get("href")}">')
        for link in page.tagged("a", "area", "base")
        if link.get("target").lower() == "_blank"
    ]
    for script in page.scripts:
        if not script.is_bundle:
            calls = [*script.code(r"window\.open\s*\("), *script.find(r"target\s*[=:]\s*\\?[\"']?_blank")]
            evidence += [script.evidence(node) for node in calls]
    return evidence


def _asks_host_to_open(page: Document) -> bool:
    if page.has_external_code or any(page.code(r"\.(?:send)?[oO]penLink\s*(?:\?\.)?\(|\.openLink\.bind")):
        return True
    # A bundled SDK always holds the method's name, so there only a call counts.
    return any(
        not script.is_bundle or not any(script.code(r"openLink\b"))
        for script, _ in page.literals("ui/open-link")
    )
