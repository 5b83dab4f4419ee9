"""What a widget did, as plain data. The probe's browser and the tap's beacon both fill it in.

Every field defaults to "not known", and no rule draws a finding from what is not known. Text that comes
from the widget or its server is private: the rules decide what others may read of it.
"""

from collections.abc import Sequence
from typing import Any, Final, Literal

from msgspec import Struct, field

from ..core.events import Event, Evidence
from ..core.sharing import shared_origin
from ..core.witnesses import Witness
from ..parsers.replies import ViewFacts
from ..parsers.tap_format import PageReading
from .hosts.csp import LoadKind, load_kind, origin_of
from .page_code import PageCode

INITIALIZE: Final = "ui/initialize"
INITIALIZED: Final = "ui/notifications/initialized"
SIZE_CHANGED: Final = "ui/notifications/size-changed"
REQUIRED_PARAMS: Final = ("appInfo", "appCapabilities", "protocolVersion")
CLIPPING_SLACK: Final = 40
"""Pixels that may be cut off unnoticed: margins make many pages a little taller than any frame."""
CODE_AND_DATA: Final = frozenset({"script", "connect", "frame"})
"""Without one of these loads, exceptions and an empty picture may follow."""

Change = Literal[
    # What may cure a widget
    "late-result",
    "grant",
    "own-origin",
    "recorder",
    "fill",
    # What a harsh but real host does
    "dark",
    "narrow",
    "short-frame",
    "opaque",
    "result-at-once",
]
LoadFailure = Literal["status", "cors", "network", "offline"]
RequestOutcome = Literal["failed", "refused", "unlisted", "not-for-apps", "unsupported"]


class Handshake(Struct, kw_only=True):
    """The opening of the protocol, as far as it was seen."""

    started: bool | None = None
    """The widget sent `ui/initialize`."""
    accepted: bool | None = None
    """The host answered with a result (True) or an error (False). None if no answer was seen."""
    finished: bool | None = None
    """The widget sent `ui/notifications/initialized`."""
    invalid_params: list[str] = []
    """Those of `REQUIRED_PARAMS` that its `ui/initialize` lacks."""
    has_client_info: bool = False
    lacks_id: bool = False
    finishes_if_accepted: bool | None = None
    """After a rejection: whether the widget would have gone on."""
    early_requests: list[str] = []
    """The methods that it asked for before it finished."""

    @property
    def was_rejected(self) -> bool:
        return self.accepted is False or (self.lacks_id and not self.accepted)


class ScriptError(Struct, frozen=True):
    """An uncaught exception, or an error that the widget's script wrote to the console."""

    text: str
    line: int = 0
    after_call: bool = True
    """It came after the tool's input."""
    after_refusal: bool = False
    """It came after the host had answered a request with an error."""
    stack: str = ""
    code: Evidence | None = None
    """Where it was thrown: in the original file, if a source map tells."""


class Violation(Struct, frozen=True):
    """A load that a Content Security Policy blocked, as `securitypolicyviolation` reports it."""

    directive: str
    url: str
    """A URL, or a word such as `inline`, `eval`, `data` or `blob`."""

    @property
    def address(self) -> str:
        """Its URL, with a bare scheme written as one."""
        return f"{self.url}:" if self.url in ("data", "blob") else self.url

    @property
    def as_grant(self) -> "Violation":
        """What a policy would have to allow: the directive that a host sets, and the origin."""
        return Violation(self.directive.removesuffix("-elem").removesuffix("-attr"), origin_of(self.address))

    @property
    def matters(self) -> bool:
        """Libraries try `eval` and fall back. One that does not fall back throws, which is reported."""
        return self.url not in ("eval", "wasm-eval") and bool(shared_origin(self.address))


class FailedLoad(Struct, frozen=True):
    """A load that the policy allowed, and that failed."""

    kind: LoadKind
    url: str
    failure: LoadFailure
    reason: str = ""
    """An HTTP status or the browser's error code. It is shared."""


class FailedRequest(Struct, frozen=True):
    """A request to the host that did not get the widget its data.

    `refused` is the witness's own caution, and `unsupported` a method that its host lacks.
    """

    method: str
    outcome: RequestOutcome
    target: str = ""
    """The tool's name or the resource's URI."""
    message: str = ""
    """What the server said."""
    nearest: str = ""
    """For an unlisted tool, the listed name that is most like it."""


class Frame(Struct, kw_only=True):
    """The frame's size in CSS pixels, and whether it could be seen."""

    height: float | None = None
    content_height: float | None = None
    scrolls_sideways: bool = False
    inner_overflow: float = 0
    """The most that a box inside the page has to scroll."""
    reported_height: float | None = None
    """From the last `ui/notifications/size-changed`."""
    reports_size: bool | None = None
    painted: bool | None = None
    """The page has something to paint: text, an image, a canvas or a coloured box."""
    in_view: bool | None = None
    is_fullscreen: bool = False
    navigated_away: bool = False
    keeps_growing: bool = False
    """Its content is taller than its frame again after every resize."""

    @property
    def is_collapsed(self) -> bool:
        return any(each is not None and each < 1 for each in (self.height, self.reported_height))

    @property
    def is_far_too_low(self) -> bool:
        """Whether the widget asked for less than half of its content's height."""
        if not (self.reported_height and self.height and self.content_height):
            return False
        return self.content_height > 2 * max(self.height, self.reported_height) + CLIPPING_SLACK


class Picture(PageReading, kw_only=True):
    """What the widget shows, with what only a screenshot can tell."""

    is_blank: bool = False
    """Every pixel has the same colour."""
    text: str = ""
    error_text: str = ""
    """The text that reads like an error message."""
    contrasts: dict[str, float] = field(default_factory=dict)
    """Of each text that has a value from the call, as the ratio of its lightest pixel to its darkest."""


class MissingField(Struct, frozen=True):
    """A key that the widget read, and that the result lacks. Keys are free text."""

    holder: str
    """The path of the object, such as `orders[]`."""
    key: str
    unread: list[str] = []
    """The keys of that object which the widget never read."""
    collection: str = ""
    """The first of those that holds a list or an object. A widget that ignores one has lost its data."""
    elsewhere: str = ""
    """The path of an unread key of the same name."""
    is_in_data: bool = True
    """Otherwise it looked beside `structuredContent`."""


class Rerun(Struct):
    """The same view and call once more, with the first run's replies and with something changed."""

    changes: tuple[Change, ...]
    trace: "WidgetTrace"
    granted: Violation | None = None
    filled: MissingField | None = None


class TapRefusal(Struct, frozen=True):
    """A request that the tap did not forward."""

    load: str
    """Its kind, if a page asked."""
    allow: str
    """The start of a path, or else an origin, that would have to be allowed."""
    is_of_path: bool
    evidence: Event


class Delivery(Struct, kw_only=True):
    """How a real host handed the server's result to the widget."""

    waited: float
    """Seconds from the server's reply to the widget's last report."""
    was_cancelled: bool = False
    lost_structure: bool = False
    has_structure: bool = False
    changed_text: bool = False

    @property
    def is_whole(self) -> bool:
        return not (self.lost_structure or self.changed_text)


class WidgetTrace(Struct, kw_only=True):
    """One run of one view."""

    uri: str
    witness: Witness = "probe"
    tool: str | None = None
    view: ViewFacts | None = None
    code: PageCode = field(default_factory=PageCode)
    origin: str = ""
    """The sandbox's, against which relative URLs resolve."""
    settled: bool = False
    """The widget had time enough, so what did not happen counts. Without it, no absence is a fault."""
    handshake: Handshake = field(default_factory=Handshake)
    got_result: bool | None = None
    structured_content: Literal["sent", "absent", "withheld"] | None = None
    """`absent` from the server's result, or `withheld` by the witness as an experiment."""
    delivery: Delivery | None = None
    stale: str = ""
    """How the page differs from the one that is served now, in our own words."""
    exceptions: list[ScriptError] = []
    caught: list[ScriptError] = []
    """Errors that were thrown after the call and caught. Healthy code has those too."""
    console_errors: list[ScriptError] = []
    known_messages: Sequence[Event] = ()
    """The console lines that a signature knows."""
    violations: list[Violation] = []
    failed_loads: list[FailedLoad] = []
    local_origins: list[str] = []
    """The origins on loopback that it asked for something."""
    failed_requests: list[FailedRequest] = []
    refusals: list[TapRefusal] = []
    server_lost: bool = False
    """The server died or hung under the widget, which is a finding of its own."""
    frozen: str = ""
    """How the page stopped responding, in our own words."""
    frame: Frame = field(default_factory=Frame)
    picture: Picture | None = None
    missing_texts: list[str] = []
    """What the person expected to read, and the widget does not show."""
    missing_controls: list[str] = []
    """What the person wanted clicked, and could not be."""
    missing_fields: list[MissingField] = []
    """In the order in which they were last read. Only a rerun records them."""
    asked_anew: bool = False
    """A rerun made a request that the first run did not, and got no answer."""
    reruns: list[Rerun] = []

    @property
    def is_sound(self) -> bool:
        """Whether it drew, and threw nothing."""
        return self.drew and not self.exceptions and not self.frame.is_collapsed

    @property
    def survived(self) -> bool:
        """Whether its data can be read, whatever it was denied."""
        return self.shows_data and not self.exceptions

    @property
    def was_admitted(self) -> bool:
        """Whether the host showed its frame. A lenient one does so without the handshake."""
        return bool(self.handshake.finished or self.got_result)

    @property
    def unblocked_failures(self) -> list[FailedLoad]:
        """The failed loads that no violation explains. A beacon hears only a violation's origin."""
        blocked = {each.address for each in self.violations}
        return [each for each in self.failed_loads if not {each.url, origin_of(each.url)} & blocked]

    @property
    def lacks(self) -> set[str]:
        """The kinds of load that it asked for and did not get. A request to its host counts as a fetch."""
        blocked = () if self.survived else self.violations
        kinds: set[str] = {load_kind(each.directive) for each in blocked if each.matters}
        kinds |= {each.kind for each in self.unblocked_failures}
        if not self.shows_data:  # a stranger may have asked
            kinds |= {each.load for each in self.refusals}
        return kinds | {"connect"} if self.failed_requests else kinds

    @property
    def was_stopped(self) -> bool:
        """Whether it froze, or lacks code or data. That explains whatever else goes wrong."""
        return self.server_lost or bool(self.frozen) or bool(self.lacks & CODE_AND_DATA)

    @property
    def is_spoilt(self) -> bool:
        """Whether what it lacks may be all that it had to show."""
        return self.was_stopped or (not self.shows_data and bool(self.lacks & {"image", "media"}))

    @property
    def shows_data(self) -> bool:
        """Whether a value from the call can be read, and no error message."""
        return bool(self.picture and self.picture.shows_data and not self.picture.shows_error)

    @property
    def is_cut_off(self) -> bool:
        """Whether its frame hides what it drew."""
        picture = self.picture
        if not picture or picture.shows_data or self.frame.is_collapsed:
            return False
        return picture.data_is_cut_off or (self.frame.is_far_too_low and not picture.changed)

    @property
    def drew(self) -> bool:
        """Whether it drew something from the call, and all that the person expects."""
        picture = self.picture
        if not picture or picture.is_blank or self.missing_texts or self.missing_controls or self.is_cut_off:
            return False
        is_error = picture.shows_error or picture.result_is_error or picture.is_only_message
        return picture.shows_data or bool(picture.changed and not is_error and self.settled)


def invalid_params(params: dict[str, Any]) -> list[str]:
    """Return which of the required params of `ui/initialize` a strict host would reject."""
    info = params.get("appInfo")
    valid = {
        "appInfo": isinstance(info, dict) and all(isinstance(info.get(k), str) for k in ("name", "version")),
        "appCapabilities": isinstance(params.get("appCapabilities"), dict),
        "protocolVersion": isinstance(params.get("protocolVersion"), str),
    }
    return [name for name in REQUIRED_PARAMS if not valid[name]]
