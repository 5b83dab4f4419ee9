"""The lines of a tap's file. The tap writes these types, and `parsers/tap.py` reads them.

A line holds shapes, and copies nothing from arguments or results. Its only free text is in a report's
`errors`, `warnings` and `failed_loads`, and a refusal's `allow`. Each line makes sense without the lines
before it, since a long session goes on in a new file, and old files are deleted.
"""

from datetime import UTC, datetime
from typing import Annotated, Final, Literal

from msgspec import Meta, Struct, field

from .replies import Json, ResultFacts, ViewFacts

FILE_PATTERN: Final = "tap-*.jsonl"
OPENING_METHODS: Final = ("initialize", "server/discover")
PATH_LEFT_OUT: Final = "/…"
PATIENCE_SECONDS: Final = 30
"""How long a host may take to read the view of a tool that it called."""

Experiment = Literal["control", "handshake", "mime", "no-domain"]
RefusalReason = Literal["path", "origin", "host"]
Load = Literal["script", "connect", "frame", "style", "font", "image", "media"]

_Token = Annotated[str, Meta(pattern=r"^[0-9a-z]{0,16}\Z")]
_Name = Annotated[str, Meta(max_length=128)]
_Text = Annotated[str, Meta(max_length=400)]
_Param = Literal["appInfo", "appCapabilities", "protocolVersion"]
_Count = Annotated[int, Meta(ge=0, le=2**31)]
_Pixels = Annotated[int, Meta(ge=0, le=10_000)]


class PageReading(Struct, kw_only=True, omit_defaults=True, rename="camel"):
    """What `look.js` reads in a page. It is only yes or no, and a count, so it may leave a real host."""

    changed: bool | None = None
    """It shows something that it would not show without the call. Spinners and clocks do not count."""
    shows_data: bool = False
    """A value from the call can be read in it."""
    data_is_cut_off: bool = False
    """The result's values are there, but only below the frame's edge."""
    data_is_unreadable: bool = False
    """They are there, but only in the colour of their background."""
    data_has_no_room: bool = False
    """They are there, but only in a box that has no size or cuts them off."""
    data_is_clipped: bool = False
    """The frame's side cuts some off, or a box's side cuts off all, and nothing scrolls to them."""
    clipped_texts: _Count = 0
    """How many of them any side cuts off. A carousel does that on purpose."""
    is_only_message: bool = False
    """All that is new is a short text with no value from the call, as an error in any language would be."""
    is_waiting: bool = False
    """It shows a text such as "Loading"."""
    shows_error: bool = False
    """A text that came with the call reads like an error message."""
    result_is_error: bool = False
    """The result reports a failure as data, such as `{"error": "..."}`, so a change may be an error icon."""
    has_controls: bool = False
    has_own_data: bool = False
    """Even without the call it fetches data, or shows values that the result also has."""
    text_length: _Count = 0


class HostReading(Struct, kw_only=True, omit_defaults=True, rename="camel"):
    """What a host gave a page: its answer to `ui/initialize`, if there was one, and the frame."""

    name: _Name = ""
    version: _Name = ""
    platform: Literal["web", "desktop", "mobile"] | None = None
    capabilities: Annotated[list[_Name], Meta(max_length=16)] = []
    display_modes: Annotated[list[_Name], Meta(max_length=4)] = []
    theme: Literal["light", "dark"] | None = None
    has_styles: bool = False
    tells_layout: bool = False
    tells_tool: bool = False
    max_height: _Pixels = 0

    browser: Literal["Chromium", "WebKit", "Firefox"] | None = None
    is_opaque: bool = False
    width: _Pixels = 0
    first_height: _Pixels = 0
    csp: Annotated[dict[_Name, _Text], Meta(max_length=20)] = {}
    """Empty unless the browser revealed it. A key of `_meta.ui.csp` stands for the view's own origins."""
    declared: Annotated[list[_Name], Meta(max_length=4)] = []
    """The keys under which the view declares an origin."""


class BeaconReport(Struct, kw_only=True, omit_defaults=True, rename="camel"):
    """All that the beacon has seen since its page began to run. Anyone can send one, so all is bounded."""

    page: _Token
    """Names one run of a page."""
    uri: _Text
    page_hash: _Token
    """Of the HTML that the beacon was put in."""
    age: _Count
    """Milliseconds since the page began to run."""
    origin: _Text = ""
    """What the page's relative URLs resolve against."""
    experiments: Annotated[list[Experiment], Meta(max_length=4)] = []
    settled: bool = False
    """The page has loaded and had time, so what has not happened yet counts as missing."""

    host: HostReading | None = None
    """Unlike the rest, it is sent only when it has changed, as it is large."""

    asked: bool = False
    invalid_params: Annotated[list[_Param], Meta(max_length=3)] = []
    has_client_info: bool = False
    lacks_id: bool = False
    answer: Literal["accepted", "rejected"] | None = None
    confirmed: bool = False
    early_requests: Annotated[list[_Name], Meta(max_length=3)] = []

    result_hash: _Token | None = None
    """Of the text of the tool's result. None until a result arrives."""
    structured: bool = False
    cancelled: bool = False
    tool_calls: Annotated[dict[_Name, _Count], Meta(max_length=8)] = {}
    """How often the widget itself called each tool."""

    picture: PageReading | None = None
    """None until the result arrives."""
    has_content: bool = False
    never_painted: bool = False
    """It has text, and the browser has drawn none of it."""
    in_view: bool = False
    width: _Count = 0
    height: _Count = 0
    content_height: _Count | None = None
    reported_height: _Count | None = None

    errors: Annotated[list[tuple[_Text, _Count]], Meta(max_length=5)] = []
    """Message and line."""
    warnings: Annotated[list[_Text], Meta(max_length=2)] = []
    """The start of each one that the official SDK wrote to the console."""
    violations: Annotated[list[tuple[_Name, _Text]], Meta(max_length=8)] = []
    """Directive and origin."""
    failed_loads: Annotated[list[tuple[_Name, _Text]], Meta(max_length=5)] = []
    """Tag and URL. Only the URL of a script or a style sheet is recorded with its path."""


class Client(Struct, frozen=True, kw_only=True):
    """What a host says of itself."""

    name: str | None = None
    version: str | None = None
    capabilities: tuple[str, ...] = ()
    supports_apps: bool = False


class TapLine(Struct, kw_only=True, omit_defaults=True, tag_field="type", tag=str.lower):
    """What every line has. The recorder fills these in."""

    time: datetime = field(default_factory=lambda: datetime.now(UTC))
    tap: str = ""
    """Names one run of the tap."""
    server: str | None = None
    experiments: tuple[Experiment, ...] = ()


class Start(TapLine, kw_only=True):
    """The tap began to listen."""

    transport: Literal["stdio", "http"]


class Stop(TapLine, kw_only=True):
    """The session ended."""

    exit_code: int | None = None


class Failure(TapLine, kw_only=True):
    """The server could not be started or reached, or it exited unasked."""

    cause: Literal["server-start-failed", "server-crashed", "server-unreachable"]
    exit_code: int | None = None


class Request(TapLine, kw_only=True):
    """A request of the host."""

    method: str
    id: str
    number: int
    """Counts the requests of this tap, as ids repeat between clients."""
    size: int = 0
    client: Client | None = None
    uri: str | None = None
    tool: str | None = None
    listing: Json | None = None
    """The called tool as `read_tool` gives it, if the tap has seen a list with it."""
    view: str | None = None
    """The URI that the called tool links."""
    server_has_views: bool = False
    host_listed_tools: bool = False
    view_was_read: bool = False


class Reply(TapLine, kw_only=True):
    """The server's answer to the request with the same number."""

    method: str
    id: str
    number: int
    size: int = 0
    uri: str | None = None
    tool: str | None = None
    status: int | None = None
    """Of HTTP."""
    failed: bool = False
    code: int | None = None
    keys: list[str] = []
    """The standard keys that the result has. `isError` is among them only if it is true."""
    result_hash: str | None = None
    result: ResultFacts | None = None
    view: ViewFacts | None = None


class Cancel(TapLine, kw_only=True):
    """The host gave up on a request."""

    id: str
    number: int


class Tools(TapLine, kw_only=True):
    """The server's tools, as `read_tool` gives them."""

    tools: list[Json]
    client: Client | None = None

    @property
    def named_tools(self) -> list[Json]:
        return [tool for tool in self.tools if isinstance(tool.get("name"), str)]


class Beacon(TapLine, kw_only=True):
    """A request of the beacon, which the tap answered itself."""

    method: str
    id: str
    report: BeaconReport | None = None
    refused: Literal["malformed", "too large", "too frequent"] | None = None


class Comparison(TapLine, kw_only=True):
    """The view as the tap itself read it, after a page of it had reported."""

    page: str
    view: ViewFacts
    varies: bool = False
    """Two reads gave different HTML, so a copy cannot be called old."""


class Refusal(TapLine, kw_only=True):
    """A request that the HTTP tap did not forward. Anyone may have sent it, so its text is never shared."""

    reason: RefusalReason
    allow: str
    """The first part of its path, or the origin, that would have to be allowed."""
    load: Load | None = None
    """What it was for, if a page of another site asked."""
    origin: str = ""
    """The tap's own, as that page named it."""


class Tick(TapLine, kw_only=True):
    """Time has passed. It shows that the tap was still listening while the host did nothing."""


AnyLine = Start | Stop | Failure | Request | Reply | Cancel | Tools | Beacon | Comparison | Refusal | Tick
