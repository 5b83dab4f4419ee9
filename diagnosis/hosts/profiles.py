"""What each host accepts, as data."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Literal

from msgspec import Struct

from ...core import yamlfile
from ...core.errors import RenderJournalError
from ...parsers.replies import APP_MIME_TYPE, FLAT_LINK, NESTED_LINK, Json, ViewFacts, declared_links
from ..page_code import PageCode

_TEMPLATE_VARIABLE = re.compile(r"\{[^{}]*\}")


class Host(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """How a host differs from the specification, whose rules are the defaults."""

    id: str
    name: str
    link_keys: tuple[str, ...] = (NESTED_LINK, FLAT_LINK)
    """Where in a tool's `_meta` it looks for the view, in order."""
    mime_types: tuple[str, ...] = (APP_MIME_TYPE,)
    """Compared exactly. With none, it takes any."""
    domain: Literal["hash", "origin", "unchecked"] = "unchecked"
    strict_handshake: bool = True
    openai_bridge: bool = False
    """It offers `window.openai` and reads `openai/widgetCSP`."""
    size_limits: bool = False
    """Claude's limits on views and results are errors. Elsewhere they are notes."""
    starts_commands: bool = True
    desktop_launch: bool = False
    """It opens a local server with `initialize`, and runs a second copy that may get `server/discover`."""
    connects_from_page: bool = False
    """It may reach the server from a web page, which needs CORS."""
    meta_from_list_only: bool = False
    has_storage: bool = True
    restricts_frames: bool = False
    extra_sources: dict[str, tuple[str, ...]] = {}
    """What its policy allows beyond the default, by the sort of load."""
    base_uri_caveat: str = ""
    """Which builds ignore `baseUriDomains`."""
    embedded_fetch_caveat: str = ""
    """Which builds block a fetch of a `data:` or `blob:` URL."""
    exact_csp: bool = False
    """Its whole policy is known, so a blocked `data:` or `blob:` URL is certain."""
    sandbox: str | None = None
    """The frame's sandbox flags, if `--render` imitates this host."""
    user_agent: str = "renderjournal"
    notes: tuple[str, ...] = ()
    """Causes to mention for every server."""
    sources: dict[str, str] = {}
    """Where each fact above comes from."""

    def declared_link(self, tool: Json) -> object:
        """Return the link that this host reads on a tool, valid or not. None if there is none."""
        return next(iter(declared_links(tool, self.link_keys).values()), None)

    def link_of(self, tool: Json) -> str | None:
        """Return the URI of a tool's view, if this host can follow the link."""
        link = self.declared_link(tool)
        return str(link) if is_view_uri(link) else None

    def links(self, tools: Iterable[Json]) -> dict[str, str]:
        """Return those URIs by the names of their tools."""
        return {tool["name"]: link for tool in tools if (link := self.link_of(tool))}

    def needs_handshake(self, code: PageCode) -> bool:
        """A host with ChatGPT's bridge needs none from a page that uses that, or sends no messages."""
        return not (self.openai_bridge and (code.uses_openai or "missing" in code.handshake.flaws))

    def ui_of(self, view: ViewFacts) -> Json:
        """Return the `_meta.ui` that this host goes by."""
        return (view.listed_ui or {}) if self.meta_from_list_only else view.ui


def is_view_uri(uri: object) -> bool:
    """Tell whether a host can read a view at `uri`."""
    return isinstance(uri, str) and uri.startswith("ui://") and not _TEMPLATE_VARIABLE.search(uri)


@cache
def hosts() -> dict[str, Host]:
    """Return the known hosts by their ids."""
    return {host.id: host for host in yamlfile.load(Path(__file__).with_name("hosts.yaml"), list[Host])}


def host_named(name: str) -> Host:
    """Return the host with this id, or raise an error that lists the ids."""
    if name not in hosts():
        raise RenderJournalError(f"{name!r} is not a known host", f"Choose one of: {', '.join(hosts())}.")
    return hosts()[name]
