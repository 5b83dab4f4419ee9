"""Events: what a witness recorded that matters, and the one table of their kinds."""

from collections.abc import Mapping
from datetime import datetime
from functools import lru_cache
from operator import attrgetter
from types import MappingProxyType
from typing import Any, Final

from msgspec import Struct

from .stages import Stage
from .witnesses import Witness

# The three signals.
DOMAIN_FAILURE: Final = "ui_domain_failure"
GATE: Final = "tool_approval_gate"
ACTIVATION: Final = "runtime_activation"
# Traffic with a server.
TOOL_CALL: Final = "tool_call"
TOOL_RESULT: Final = "tool_result"
RESOURCE_READ: Final = "resource_read"
RESOURCE_RESULT: Final = "resource_result"
SERVER_READY: Final = "server_ready"
# The life of a server and of the app.
SERVER_LAUNCH: Final = "server_launch"
SERVER_START: Final = "server_start"
SERVER_STOP: Final = "server_stop"
CANCELLED: Final = "request_cancelled"
SERVER_FAILURE: Final = "server_failure"
SERVER_ERROR: Final = "server_error"
SERVER_PATH: Final = "server_path"
STDERR: Final = "server_stderr"
APP_START: Final = "app_start"
SECOND_INSTANCE: Final = "app_second_instance"
# What else the page says.
HOST_MESSAGE: Final = "host_message"
HOST_BANNER: Final = "host_banner"
CSP_VIOLATION: Final = "csp_violation"
WIDGET_LOG: Final = "widget_log"
WIDGET_ERROR: Final = "widget_error"
PAGE_ERROR: Final = "page_error"
UNRECOGNISED: Final = "unrecognised"
NOISE: Final = "noise"

# What the tap's beacon saw inside a widget.
WIDGET_REPORT: Final = "widget_report"


class EventKind(Struct, frozen=True):
    """What all events of one kind have in common."""

    words: str
    """What to call it."""
    needs: Stage | None = None
    """How far an attempt must get before the absence of such an event says something."""
    is_traffic: bool = False
    free_text: str = "log line"
    """What to call the part of its text that is not shared."""


EVENT_KINDS: Final[dict[str, EventKind]] = {
    GATE: EventKind("approval gate", "server"),
    ACTIVATION: EventKind("mount", "approval", free_text="console line"),
    DOMAIN_FAILURE: EventKind("ui.domain failure", "domain", free_text="console line"),
    TOOL_CALL: EventKind("tools/call", "server", is_traffic=True),
    TOOL_RESULT: EventKind("reply to tools/call", "server", is_traffic=True),
    RESOURCE_READ: EventKind("resources/read", "server", is_traffic=True),
    RESOURCE_RESULT: EventKind("reply to resources/read", "server", is_traffic=True),
    SERVER_READY: EventKind("first reply", "server", is_traffic=True),
    SERVER_LAUNCH: EventKind("server launch"),
    SERVER_START: EventKind("server start"),
    SERVER_STOP: EventKind("server stop"),
    CANCELLED: EventKind("notifications/cancelled"),
    SERVER_FAILURE: EventKind("server failure", "server"),
    SERVER_ERROR: EventKind("error in a server's log", "server", free_text="error message"),
    SERVER_PATH: EventKind("the PATH that was searched"),
    STDERR: EventKind("stderr", free_text="stderr"),
    APP_START: EventKind("app start"),
    SECOND_INSTANCE: EventKind("second app instance"),
    HOST_MESSAGE: EventKind("host message", "approval", free_text="console line"),
    HOST_BANNER: EventKind("host banner", "approval", free_text="console line"),
    CSP_VIOLATION: EventKind("CSP violation", "mount", free_text="console line"),
    WIDGET_LOG: EventKind("widget log line", "mount", free_text="console line"),
    WIDGET_ERROR: EventKind("error from a widget's frame", "mount", free_text="console line"),
    PAGE_ERROR: EventKind("error from an unknown frame", free_text="console line"),
    UNRECOGNISED: EventKind("unknown host message", "approval", free_text="console line"),
    WIDGET_REPORT: EventKind("report from the widget", "mount", free_text="console line"),
}
TRAFFIC: Final = frozenset(name for name, kind in EVENT_KINDS.items() if kind.is_traffic)


def kind_of(name: str) -> EventKind:
    """A kind's row of the table. A user's signature may bring a kind of its own."""
    return EVENT_KINDS.get(name) or EventKind(name)


NO_TIME: Final = 1e12
"""Where events without a time sort: after every real one."""

TEXT_KEPT: Final = 4000
"""Characters of a record that stay in memory. The rest can be read from the file."""


by_time = attrgetter("seconds")
"""The sort key of events and records."""


class Evidence(Struct, kw_only=True, gc=False):
    """Some text, and where it was found."""

    text: str
    file: str
    line: int = 0
    """Counts from 1. Zero when the source has no lines, or they were not counted."""
    time: datetime | None = None
    shared: str | None = None
    """What others may read in place of `text`: our own words and safe values. See `sharing.py`."""

    @classmethod
    def in_our_words(cls, text: str, file: str, line: int = 0) -> "Evidence":
        """Evidence that holds no free text, so that all of it may be shared."""
        return cls(text=text, shared=text, file=file, line=line)

    @property
    def file_name(self) -> str:
        """A log without its folder. A probe's source, such as a URI, stays whole."""
        is_path = "://" not in self.file and (
            self.line or self.time or self.file[:1] in "/\\" or self.file[1:2] == ":"
        )
        return self.file.replace("\\", "/").rpartition("/")[2] if is_path else self.file

    @property
    def place(self) -> str:
        return f"{self.file_name}:{self.line}" if self.line else self.file_name


class Event(Evidence, kw_only=True, gc=False):
    """A record that matched a signature. `text` is raw: it reaches others only through `sharing.py`."""

    kind: str
    witness: Witness = "logs"
    call: str | None = None
    """Set by a witness that knows exactly which call this belongs to. Events that share it are joined."""
    seconds: float = NO_TIME
    """`time` since the epoch. All ordering and joining uses this."""
    local_time: bool = False
    """Logged in local time and whole seconds, so it happened up to a second later."""
    offset: int = 0
    server: str | None = None
    tool: str | None = None
    cause: str | None = None
    severity: str | None = None
    """Set when the signature overrides its cause's severity."""
    signature: str | None = None
    phrases: tuple[str, ...] = ()
    """The fixed words of its message, which are safe to share."""
    request_id: str | None = None
    size: int = 0
    """Bytes of a message's payload, which `text` holds only the start of."""
    fields: Mapping[str, Any] = MappingProxyType({})
    """Replaced, never changed, since events share them."""


@lru_cache(maxsize=1024)
def server_key(name: str | None) -> str:
    """Claude spells one server `My Charts` here and `my-charts` there."""
    return "".join((name or "").casefold().replace("-", " ").replace("_", " ").split())
