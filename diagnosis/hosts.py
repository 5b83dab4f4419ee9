"""What each host accepts, as data."""

from functools import cache
from pathlib import Path
from typing import Literal

from msgspec import Struct

from ..core import yamlfile
from ..core.errors import RenderJournalError

APP_MIME_TYPE = "text/html;profile=mcp-app"
NESTED_LINK, FLAT_LINK, OPENAI_LINK = "ui.resourceUri", "ui/resourceUri", "openai/outputTemplate"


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


@cache
def hosts() -> dict[str, Host]:
    """Return the known hosts by their ids."""
    return {host.id: host for host in yamlfile.load(Path(__file__).with_name("hosts.yaml"), list[Host])}


def host_named(name: str) -> Host:
    """Return the host with this id, or raise an error that lists the ids."""
    if name not in hosts():
        raise RenderJournalError(f"{name!r} is not a known host", f"Choose one of: {', '.join(hosts())}.")
    return hosts()[name]
