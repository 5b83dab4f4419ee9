"""From what the SDK raised for a request, and what its transport saw, to how the request failed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.client import responses

from mcp.shared.exceptions import ConnectionClosedError, MCPError, RequestTimeoutError
from mcp.types import PARSE_ERROR
from pydantic import BaseModel, ValidationError

from ...core.errors import reason
from ...core.events import Evidence
from ...core.text import one_line
from ...diagnosis.facts import How, WireFault
from ...parsers.claude.mcp_records import last_stderr
from ...parsers.replies import CALL
from ..masking import Masks
from ..request import ProbeRequest
from ..target import Target

CONNECT = "initialize"
MAX_MESSAGE_BYTES = 32 * 2**20
_PROBLEMS_KEPT = 4
# How the official SDKs and Vite refuse a name that they do not expect, such as a tunnel's.
_HOST_REFUSED = re.compile(r"Invalid Host|This host \(.*\) is not allowed")


@dataclass
class Wire:
    """What a transport saw beneath the protocol, which is what explains a failure."""

    oversized: bool = False
    # stdio
    stderr: bytearray = field(default_factory=bytearray)
    """Its last bytes."""
    junk: list[str] = field(default_factory=list)
    """The first lines on stdout that were not JSON-RPC."""
    exit_code: int | None = None
    # HTTP, of the latest POST
    status: int | None = None
    content_type: str = ""
    refusal: str = ""
    """The server's own reason for refusing it."""
    has_challenge: bool = False
    """It has a WWW-Authenticate header."""
    endpoint: str = ""
    """Its URL, after any redirect within the origin."""
    has_session: bool = False

    @property
    def status_line(self) -> str:
        """The HTTP status with its standard phrase."""
        return f"HTTP {self.status} {responses.get(self.status or 0, '')}".strip()


class RequestFailedError(Exception):
    """A request that gave no usable reply."""

    def __init__(self, fault: WireFault, *, code: int | None = None, said: str | None = None) -> None:
        self.fault = fault
        self.code = code
        self.said = said
        """The server's own message, which is free text."""


def first_leaf(error: BaseException) -> BaseException:
    """Return the first exception inside any exception groups."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error


def null_fields(method: str, reply: BaseModel, *, is_modern: bool) -> list[WireFault]:
    """Name the standard fields that a reply sets to null. The Python SDK accepts those, but hosts do not."""
    paths = [path for path in _null_paths(reply) if not (is_modern and path == "structuredContent")]
    evidence = [Evidence.in_our_words(f"{path} is null", method) for path in paths[:_PROBLEMS_KEPT]]
    return [WireFault("null-field", method, evidence)] if evidence else []


def _null_paths(model: BaseModel, prefix: str = "") -> Iterator[str]:
    for name, declared in type(model).model_fields.items():
        if name not in model.model_fields_set:
            continue
        path, value = prefix + (declared.alias or name), getattr(model, name)
        if value is None:
            yield path
        elif isinstance(value, BaseModel):
            yield from _null_paths(value, f"{path}.")
        elif isinstance(value, list):
            for index, item in enumerate(value):
                if isinstance(item, BaseModel):
                    yield from _null_paths(item, f"{path}[{index}].")


@dataclass
class Failures:
    """Explains the failures of one connection."""

    request: ProbeRequest
    wire: Wire
    masks: Masks

    @property
    def target(self) -> Target:
        return self.request.target

    def explain(self, method: str, error: BaseException) -> RequestFailedError:
        """Say how a request failed."""
        if fault := self._lost(method, error) or self._never_connected(method, error):
            return RequestFailedError(fault)
        if isinstance(error, ValidationError):
            return RequestFailedError(_invalid(method, error))
        code = error.code if isinstance(error, MCPError) else None
        said = reason(error)
        if code == PARSE_ERROR:  # the SDK's message quotes the reply
            return RequestFailedError(
                self._fault("invalid", method, "The reply is not valid JSON-RPC"), said=said
            )
        lead = f"The reply is the error {code}" if code else "The reply is unusable"
        if (self.wire.status or 0) >= 400:
            lead = f"The reply is HTTP {self.wire.status}"
        # A tool's message is part of its result, so it stays out of the evidence.
        fault = self._fault("error-reply", method, lead, "" if method == CALL else said)
        return RequestFailedError(fault, code=code, said=said)

    def junk(self) -> list[WireFault]:
        """Report the lines on stdout that were not JSON-RPC."""
        lines = [
            Evidence(text=one_line(self.masks.for_screen(line)), file="stdout") for line in self.wire.junk
        ]
        return [WireFault("stdout-junk", "", lines)] if lines else []

    def _lost(self, method: str, error: BaseException) -> WireFault | None:
        """The failures after which the server cannot be asked."""
        wire, address = self.wire, self.target.address
        if wire.oversized:
            text = f"The reply is larger than {MAX_MESSAGE_BYTES >> 20} MB, where the probe stops reading"
            return self._fault("oversized", method, text)
        if isinstance(error, TimeoutError | RequestTimeoutError):
            text = f"No reply within {self.request.seconds_for(method):g} s"
            return self._with_stderr(self._fault("timed-out", method, text))
        if wire.status == 421 or (wire.status in (401, 403) and _HOST_REFUSED.search(wire.refusal)):
            return self._fault("host-refused", method, wire.status_line, wire.refusal, address)
        if wire.status in (401, 403):
            how: How = "unauthorised" if wire.status == 401 or wire.has_challenge else "forbidden"
            return self._fault(how, method, wire.status_line, wire.refusal)
        if not isinstance(error, ConnectionClosedError):
            return None
        if self.target.command:
            text = "It closed stdout" if wire.exit_code is None else f"It exited with code {wire.exit_code}"
            return self._with_stderr(self._fault("exited", method, text))
        how = "no-connection" if method == CONNECT else "exited"
        return self._fault(how, method, "The connection failed", reason(error.__cause__ or error), address)

    def _never_connected(self, method: str, error: BaseException) -> WireFault | None:
        wire, address = self.wire, self.target.address
        if method != CONNECT or (isinstance(error, ValidationError | MCPError) and not wire.status):
            return None
        if self.target.command and isinstance(error, OSError | ValueError):
            return self._fault("not-started", method, "It did not start", reason(error), address)
        if wire.status and wire.status >= 300:
            how: How = "old-transport" if wire.status == 405 else "no-connection"
            return self._fault(how, method, wire.status_line, reason(error), address)
        if not self.target.url or wire.content_type in ("application/json", "text/event-stream"):
            return None
        if wire.status:
            return self._fault(
                "no-connection", method, f"{wire.status_line}, of the type", wire.content_type, address
            )
        return self._fault("no-connection", method, "The connection failed", reason(error), address)

    def _fault(self, how: How, method: str, our_words: str, quote: str = "", place: str = "") -> WireFault:
        # Masked before it is cut, so that no half of a credential is left.
        text = f"{our_words}: {one_line(self.masks.for_screen(quote), 400)}" if quote else our_words
        return WireFault(how, method, [Evidence(text=text, shared=our_words, file=place or method)])

    def _with_stderr(self, fault: WireFault) -> WireFault:
        if stderr := self.masks.for_screen(last_stderr(bytes(self.wire.stderr))):
            fault.evidence.append(Evidence(text=stderr[-1900:], file="stderr"))
        return fault


def _invalid(method: str, error: ValidationError) -> WireFault:
    problems = error.errors(include_url=False, include_input=False)
    structured = [each for each in problems if "structuredContent" in each["loc"]]
    shown = (structured or problems)[:_PROBLEMS_KEPT]
    lead = "The SDK rejects the reply"
    lines = [f"{lead}:", *(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in shown)]
    evidence = [Evidence(text="\n".join(lines), shared=lead, file=method)]
    return WireFault("invalid-structure" if structured else "invalid", method, evidence)
