"""Events: the log records that matter, with their fields."""

from collections.abc import Mapping
from datetime import datetime
from functools import lru_cache
from operator import attrgetter
from types import MappingProxyType
from typing import Any, Final

from msgspec import Struct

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
TRAFFIC: Final = frozenset({TOOL_CALL, TOOL_RESULT, RESOURCE_READ, RESOURCE_RESULT, SERVER_READY})
# The life of a server and of the app.
SERVER_LAUNCH: Final = "server_launch"
SERVER_START: Final = "server_start"
SERVER_STOP: Final = "server_stop"
CANCELLED: Final = "request_cancelled"
SERVER_FAILURE: Final = "server_failure"
APP_START: Final = "app_start"
SECOND_INSTANCE: Final = "app_second_instance"
# What else the page says.
HOST_MESSAGE: Final = "host_message"
HOST_BANNER: Final = "host_banner"
CSP_VIOLATION: Final = "csp_violation"
WIDGET_LOG: Final = "widget_log"
UNRECOGNISED: Final = "unrecognised"
NOISE: Final = "noise"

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
    """A record that matched a signature. `text` is raw: redact it before it is stored or shared."""

    kind: str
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
    request_id: str | None = None
    size: int = 0
    """Bytes of a message's payload, which `text` holds only the start of."""
    fields: Mapping[str, Any] = MappingProxyType({})
    """Replaced, never changed, since events share them."""


@lru_cache(maxsize=1024)
def server_key(name: str | None) -> str:
    """Claude spells one server `My Charts` here and `my-charts` there."""
    return "".join((name or "").casefold().replace("-", " ").replace("_", " ").split())
