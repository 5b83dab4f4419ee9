"""What a widget did, as plain data. The probe's browser and the tap's beacon both fill it in.

Every field defaults to "not known", and the judge draws no finding from what is not known. Text that comes
from the widget or its server is private: the judge decides what others may read of it.
"""

from typing import Any, Final, Literal

from msgspec import Struct, field

from .csp import LoadKind

INITIALIZE: Final = "ui/initialize"
INITIALIZED: Final = "ui/notifications/initialized"
SIZE_CHANGED: Final = "ui/notifications/size-changed"
REQUIRED_PARAMS: Final = ("appInfo", "appCapabilities", "protocolVersion")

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


class ScriptError(Struct, frozen=True):
    """An uncaught exception, or an error that the widget's script wrote to the console."""

    text: str
    line: int = 0
    after_call: bool = True
    """It came after the tool's input."""
    after_refusal: bool = False
    """It came after the host had answered a request with an error."""


class Violation(Struct, frozen=True):
    """A load that a Content Security Policy blocked, as `securitypolicyviolation` reports it."""

    directive: str
    url: str
    """A URL, or a word such as `inline`, `eval`, `data` or `blob`."""
    is_declared: bool = False
    """The view's declaration allows it, so some other policy blocked it."""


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
    reported_height: float | None = None
    """From the last `ui/notifications/size-changed`."""
    reports_size: bool | None = None
    painted: bool | None = None
    """The page has painted text, an image or a canvas."""
    in_view: bool | None = None
    navigated_away: bool = False
    keeps_growing: bool = False
    """Its content is taller than its frame again after every resize."""


class Picture(Struct, kw_only=True):
    """What a witness with screenshots made of the settled widget."""

    is_blank: bool
    changed: bool | None
    """It shows something that it would not show without the call. Spinners and clocks do not count."""
    shows_data: bool = False
    """A value from the call can be read in it."""
    data_is_cut_off: bool = False
    """The result's values are there, but only below the height that the widget asked for."""
    is_waiting: bool = False
    """It shows a text such as "Loading"."""
    error_text: str = ""
    """A text that came with the call and reads like an error message."""
    result_is_error: bool = False
    """The result reports a failure as data, such as `{"error": "..."}`, so a change may be an error icon."""
    has_controls: bool = False
    has_own_data: bool = False
    """Even without the call it fetches data, or shows values that the result also has."""
    text_length: int = 0


class WidgetTrace(Struct, kw_only=True):
    """One run of one view."""

    uri: str
    origin: str = ""
    """The sandbox's, against which relative URLs resolve."""
    settled: bool = False
    """The widget had time enough, so what did not happen counts. Without it, no absence is a fault."""
    handshake: Handshake = field(default_factory=Handshake)
    got_result: bool | None = None
    structured_content: Literal["sent", "absent", "withheld"] | None = None
    """`absent` from the server's result, or `withheld` by the witness as an experiment."""
    result_keys: list[str] = []
    """The top-level keys of `structuredContent`."""
    reads_structured_content: bool | None = None
    exceptions: list[ScriptError] = []
    caught: list[ScriptError] = []
    """Errors that were thrown after the call and caught. Healthy code has those too."""
    console_errors: list[ScriptError] = []
    violations: list[Violation] = []
    exact_policy: bool = True
    """The policy was the real host's, and not an imitation of what is known of it."""
    ignores_base: bool = True
    """The host ignores `baseUriDomains`."""
    failed_loads: list[FailedLoad] = []
    failed_requests: list[FailedRequest] = []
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


def invalid_params(params: dict[str, Any]) -> list[str]:
    """Return which of the required params of `ui/initialize` a strict host would reject."""
    info = params.get("appInfo")
    valid = {
        "appInfo": isinstance(info, dict) and all(isinstance(info.get(k), str) for k in ("name", "version")),
        "appCapabilities": isinstance(params.get("appCapabilities"), dict),
        "protocolVersion": isinstance(params.get("protocolVersion"), str),
    }
    return [name for name in REQUIRED_PARAMS if not valid[name]]


def describe_params(missing: list[str], *, has_client_info: bool) -> str:
    """Say what is wrong with the params of `ui/initialize`."""
    names = " and ".join(name for name in REQUIRED_PARAMS if name in missing)
    instead = " It sends clientInfo instead." if has_client_info and "appInfo" in missing else ""
    return f"Its params lack a valid {names}.{instead}"
