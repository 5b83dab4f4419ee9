"""What a witness knows of a server. The probe and the tap both fill this in, and the rules read nothing else.

What a witness could not see is None or empty, and no rule draws a finding from that. `parsers/replies.py` has
the facts of one tool, view or result, and `trace.py` those of a widget's run.
"""

from typing import Literal, get_args

from msgspec import Struct

from ..core.events import Evidence
from ..core.witnesses import Witness
from ..parsers.replies import Json, ResultFacts, ViewFacts, view_uri
from .hosts.profiles import Host
from .page_code import PageCode
from .trace import TapRefusal, WidgetTrace

_Fatal = Literal[
    "not-started",
    "no-connection",
    "old-transport",
    "host-refused",
    "unauthorised",
    "forbidden",
    "exited",
    "timed-out",
    "oversized",
]
How = Literal[
    _Fatal,
    # One reply is of no use.
    "error-reply",
    "invalid",
    "invalid-structure",
    "null-field",
    "endless-list",
    # It goes on working for this client.
    "stdout-junk",
    "refused-initialize",
    "no-preflight",
    "unknown-session-400",
    "second-copy-exited",
    "exited-on-discover",
    "refused-ping",
    "era-fails",
    "era-refused",
    "old-view-gone",
]


class WireFault(Struct, frozen=True):
    """Something that went wrong between the probe and the server."""

    how: How
    method: str
    evidence: list[Evidence]
    tool: str | None = None

    @property
    def is_fatal(self) -> bool:
        """Whether there is no point in asking more."""
        return self.how in get_args(_Fatal)


class CallFacts(Struct, frozen=True):
    """A call that got a result."""

    tool: str
    result: ResultFacts
    misfits: list[str] = []
    """Where its `structuredContent` breaks the tool's `outputSchema`. This is free text."""


class UnreadView(Struct, frozen=True, kw_only=True):
    """A view that the host should have read by now, and has not."""

    uri: str
    host_listed_tools: bool


class PublicView(Struct, frozen=True):
    """A view of a server on this computer, as it is served to a request under a public name."""

    url: str
    domain: object
    names_local_origin: bool
    """It still names the origin that was really dialled."""


class ServerFacts(Struct, kw_only=True):
    """One witness's knowledge of one server, or of one attempt with it."""

    witness: Witness

    # How it was reached
    address: str = ""
    """Its URL without the query, or its program. Empty until it has answered."""
    dialled_url: str | None = None
    connector_url: str | None = None
    """The URL as it is entered in the host, if the person gave it."""
    is_configured: bool = False
    """It is an entry of Claude's config."""
    started_as_claude: bool = False
    timeout: float | None = None
    """The person's own limit for a reply, in place of the host's."""
    sent_headers: bool = False
    is_for_the_widget: bool = False
    """The person asked how the widget runs, so a command stands in for whatever the host would reach."""
    faults: list[WireFault] = []

    # Who asked
    client_name: str | None = None
    client_supports_apps: bool | None = None
    seen_host: Host | None = None
    """As a beacon measured it."""
    client_got_in: bool = False
    refused_clients: list[TapRefusal] = []
    refused_loads: list[TapRefusal] = []
    """For a view that then never reported."""

    # Its tools, as `read_tool` gives them
    tools: list[Json] | None = None
    has_other_views: bool = False
    """`tools` is only a part of the list, and the list links views."""
    expected_tools: list[str] = []
    """Those that should show a view."""
    tools_by_client: tuple[list[Json], list[Json]] | None = None
    """The lists for a client that advertises MCP Apps, and for one that does not."""

    # Its views and results
    listed_views: list[str] = []
    views: list[ViewFacts] = []
    public_views: dict[str, PublicView] = {}
    """By the view's URI."""
    unread_view: UnreadView | None = None
    host_mounted: bool = False
    """A real host ran the views, whatever is wrong with them."""
    code: dict[str, PageCode] = {}
    """By the view's URI."""
    calls: list[CallFacts] = []
    runs: list[WidgetTrace] = []
    views_to_run: list[str] = []
    """For these, the run replaces the reading of their code."""

    @property
    def pages(self) -> list[ViewFacts]:
        """The views that hold a page."""
        return [view for view in self.views if view.is_page]

    def tool(self, name: str) -> Json:
        """Return the listing of a tool, which is empty if it was not seen."""
        return next((each for each in self.tools or () if each["name"] == name), {})

    def view_of(self, tool: Json, host: Host) -> ViewFacts | None:
        """Return the page that a tool links. The tap knows a view only by its URI without the query."""
        link, by_uri = host.link_of(tool), {view.uri: view for view in self.pages}
        return by_uri.get(link or "") or by_uri.get(view_uri(link) or "")
