"""Events: what a witness recorded that matters, and the one table of their kinds."""

import re
from collections.abc import Mapping
from datetime import datetime
from functools import lru_cache
from operator import attrgetter
from types import MappingProxyType
from typing import Any, Final, Literal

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
APP_ERROR: Final = "app_error"
# What else the page says.
HOST_MESSAGE: Final = "host_message"
HOST_BANNER: Final = "host_banner"
CSP_VIOLATION: Final = "csp_violation"
WIDGET_LOG: Final = "widget_log"
WIDGET_ERROR: Final = "widget_error"
PAGE_ERROR: Final = "page_error"
UNRECOGNISED: Final = "unrecognised"
NOISE: Final = "noise"
# What only the tap sees: a request of its beacon, and all else that it records.
WIDGET_REPORT: Final = "widget_report"
TAP_NOTE: Final = "tap_note"

BEACON_TOOL: Final = "renderjournal_report"
BEACON_URI: Final = "ui://renderjournal/report"
"""The beacon reports by calling that tool, or by reading a URI that starts like this."""

Role = Literal[
    # These name their server, and `diagnosis/logs/calls.py` joins them.
    "gate",
    "call",
    "reply",
    "cancel",
    "read",
    "read-reply",
    "start",
    "ready",
    "stop",
    "failure",
    "stderr",
    # These name no call, and `diagnosis/logs/widgets.py` joins them by time.
    "mount",
    "message",  # joins the nearest attempt, or starts one
    "banner",  # has common words, so it counts only near a gate or a mount
    "remark",  # joins the nearest attempt, and neither starts one nor keeps it open
    # These may have nothing to do with a widget, and `diagnosis/logs/stray_errors.py` weighs them.
    "violation",
    "server-error",
    "page-error",
    # This joins only through `Event.call`.
    "context",
]


class EventKind(Struct, frozen=True):
    """What all events of one kind have in common."""

    words: str
    """What to call it."""
    role: Role = "context"
    """How it joins an attempt, unless `Event.call` says exactly."""
    needs: Stage | None = None
    """How far an attempt must get before the absence of such an event says something."""
    passes: tuple[Stage, ...] = ()
    """The stages that it proves. One that has a cause does not prove the last of them."""
    is_traffic: bool = False
    of_widget: bool = False
    """It shows that its attempt involves a widget."""
    free_text: str = "log line"
    """What to call the part of its text that is not shared."""


def _traffic(words: str, role: Role, *passes: Stage, of_widget: bool = False) -> EventKind:
    return EventKind(words, role, "server", passes, is_traffic=True, of_widget=of_widget)


def _widget(words: str, role: Role, needs: Stage, *passes: Stage) -> EventKind:
    return EventKind(words, role, needs, passes, of_widget=True, free_text="console line")


EVENT_KINDS: Final[dict[str, EventKind]] = {
    GATE: EventKind("approval gate", "gate", "server"),
    ACTIVATION: _widget("mount", "mount", "approval", "mount"),
    DOMAIN_FAILURE: _widget("ui.domain failure", "message", "domain"),
    TOOL_CALL: _traffic("tools/call", "call", "approval"),
    TOOL_RESULT: _traffic("reply to tools/call", "reply", "server", "call"),
    RESOURCE_READ: _traffic("resources/read", "read", of_widget=True),
    RESOURCE_RESULT: _traffic("reply to resources/read", "read-reply", "server", "view"),
    SERVER_READY: _traffic("first reply", "ready", "server"),
    SERVER_LAUNCH: EventKind("server launch"),
    SERVER_START: EventKind("server start", "start"),
    SERVER_STOP: EventKind("server stop", "stop"),
    CANCELLED: EventKind("notifications/cancelled", "cancel"),
    SERVER_FAILURE: EventKind("server failure", "failure", "server"),
    SERVER_ERROR: EventKind("error in a server's log", "server-error", "server", free_text="error message"),
    SERVER_PATH: EventKind("the PATH that was searched"),
    STDERR: EventKind("stderr", "stderr", free_text="stderr"),
    APP_START: EventKind("app start"),
    SECOND_INSTANCE: EventKind("second app instance"),
    APP_ERROR: EventKind("error of the app about MCP", "server-error", free_text="error message"),
    HOST_MESSAGE: _widget("host message", "message", "approval"),
    HOST_BANNER: _widget("host banner", "banner", "approval"),
    CSP_VIOLATION: _widget("CSP violation", "violation", "mount"),
    WIDGET_LOG: _widget("widget log line", "remark", "mount", "mount"),
    WIDGET_ERROR: _widget("error from a widget's frame", "message", "mount"),
    PAGE_ERROR: EventKind("error from an unknown frame", "page-error", free_text="console line"),
    UNRECOGNISED: _widget("unknown host message", "remark", "approval"),
    WIDGET_REPORT: _widget("report from the widget", "context", "mount"),
    TAP_NOTE: EventKind("note of the tap"),
}
TRAFFIC: Final = frozenset(name for name, kind in EVENT_KINDS.items() if kind.is_traffic)


def kind_of(name: str) -> EventKind:
    """Return a kind's row of the table. A user's signature may bring a kind of its own."""
    return EVENT_KINDS.get(name) or EventKind(name, "remark")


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
    log: str = ""
    """Which log holds it, to tell a twin from a repeat. Rotations share one, and a paste may hold several."""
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


def looks_like_name(words: str) -> bool:
    """Tell a server's name from prose: it is one word, or a few that each start with a capital or a digit."""
    if re.fullmatch(r"[\w.-]+(?::[\w.-]+)+", words):  # such as plugin:reports:charts
        return True
    parts = words.split()
    if not 1 <= len(parts) <= 4 or not re.fullmatch(r"[\w@./()&+ -]+", words):
        return False
    return len(parts) == 1 or not any(part[0].islower() for part in parts)


@lru_cache(maxsize=1024)
def server_key(name: str | None) -> str:
    """Return a name without case and separators: the host spells `my-charts` as `My Charts`."""
    return "".join((name or "").casefold().replace("-", " ").replace("_", " ").split())
