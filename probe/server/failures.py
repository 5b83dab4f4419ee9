"""From a request that failed, to the finding that names why."""

from dataclasses import dataclass
from http.client import responses

from mcp.shared.exceptions import ConnectionClosedError, MCPError, RequestTimeoutError
from mcp.types import PARSE_ERROR
from pydantic import ValidationError

from ...core.errors import reason
from ...core.events import Evidence
from ...core.findings import Finding, make_finding
from ...core.text import one_line
from ...parsers.claude.mcp_records import last_stderr
from ..masking import Masks
from ..target import Target
from .wire import MAX_MESSAGE_BYTES, Wire

CONNECT, READ, CALL = "initialize", "resources/read", "tools/call"
_TOO_LARGE = {READ: "view-too-large", CALL: "result-too-large"}
_REFUSED = {READ: "resource-read-failed", CALL: "call-failed"}
_INVALID = {READ: "resource-read-failed", CALL: "result-invalid"}


class RequestFailedError(Exception):
    def __init__(
        self, finding: Finding, *, fatal: bool = True, code: int | None = None, said: str | None = None
    ) -> None:
        self.finding = finding
        self.code = code
        self.fatal = fatal
        """There is no point in asking more."""
        self.said = said
        """A tool's own words, which stay out of the finding."""


def first_leaf(error: BaseException) -> BaseException:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error


@dataclass
class Failures:
    target: Target
    wire: Wire
    masks: Masks
    timeout: float

    def explain(self, method: str, error: BaseException) -> RequestFailedError:
        if finding := self._lost(method, error):
            return RequestFailedError(finding)
        if isinstance(error, ValidationError):
            return RequestFailedError(self._invalid(method, error), fatal=False)
        code = error.code if isinstance(error, MCPError) else None
        cause = (_INVALID if code == PARSE_ERROR else _REFUSED).get(method, "server-reply-invalid")
        lead = f"The reply is the error {code}" if code else "The reply is unusable"
        if (self.wire.status or 0) >= 400:
            lead = f"The reply is HTTP {self.wire.status}"
        if method == CALL or code == PARSE_ERROR:  # the SDK's message quotes the reply
            text = "The reply is not valid JSON-RPC" if code == PARSE_ERROR else lead
            said = reason(error)
            return RequestFailedError(self._found(cause, method, text), fatal=False, said=said)
        return RequestFailedError(
            self._found(cause, method, f"{lead}: {self._quote(error)}"),
            fatal=False,
            code=code,
            said=reason(error),
        )

    def junk(self) -> list[Finding]:
        lines = [Evidence(text=one_line(self.masks.echoes(line)), file="stdout") for line in self.wire.junk]
        return [make_finding("stdout-not-json", lines)] if lines else []

    def _lost(self, method: str, error: BaseException) -> Finding | None:
        """The failures after which the server cannot be asked."""
        wire = self.wire
        status = f"HTTP {wire.status} {responses.get(wire.status or 0, '')}".strip()
        if wire.oversized:
            text = f"The reply is larger than {MAX_MESSAGE_BYTES >> 20} MB, where the probe stops reading"
            return self._found(_TOO_LARGE.get(method, "server-reply-invalid"), method, text)
        if isinstance(error, TimeoutError | RequestTimeoutError):
            detail = "If it is only slow, raise --timeout."
            text = f"No reply within {self.timeout:g} s"
            return self._found("server-timeout", method, text, detail, with_stderr=True)
        if wire.status in (401, 403):
            detail = "It refused the headers that were sent." if self.target.headers else ""
            return self._found("auth-required", method, status, detail)
        if isinstance(error, ConnectionClosedError) and self.target.command:
            text = "It closed stdout" if wire.exit_code is None else f"It exited with code {wire.exit_code}"
            return self._found("server-crashed", method, text, with_stderr=True)
        if isinstance(error, ConnectionClosedError):
            cause = "server-unreachable" if method == CONNECT else "server-crashed"
            return self._found(cause, self.target.address, self._quote(error.__cause__ or error))
        if method != CONNECT or (isinstance(error, ValidationError | MCPError) and not wire.status):
            return None
        if self.target.command and isinstance(error, OSError | ValueError):
            return self._found("server-start-failed", self.target.address, self._quote(error))
        if wire.status and wire.status >= 300:
            detail = "The probe does not speak the older HTTP+SSE transport." if wire.status == 405 else ""
            text = f"{status}: {self._quote(error)}"
            return self._found("server-unreachable", self.target.address, text, detail)
        if self.target.url and wire.content_type not in ("application/json", "text/event-stream"):
            text = f"{status}, of the type {wire.content_type!r}" if wire.status else self._quote(error)
            return self._found("server-unreachable", self.target.address, text)
        return None

    def _invalid(self, method: str, error: ValidationError) -> Finding:
        problems = error.errors(include_url=False, include_input=False)
        cause = _INVALID.get(method, "server-reply-invalid")
        if structured := [each for each in problems if "structuredContent" in each["loc"]]:
            cause, problems = "structured-content-invalid", structured
        lines = [f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in problems[:4]]
        return self._found(
            cause, method, self.masks.echoes("\n".join(["The SDK rejects the reply:", *lines]))
        )

    def _quote(self, error: BaseException) -> str:
        return one_line(self.masks.echoes(reason(error)), 400)

    def _found(
        self, cause: str, place: str, text: str, detail: str = "", *, with_stderr: bool = False
    ) -> Finding:
        evidence = [Evidence(text=text, file=place)]
        if with_stderr and (stderr := self.masks.echoes(last_stderr(bytes(self.wire.stderr)))):
            evidence.append(Evidence(text=stderr[-1900:], file="stderr"))
        return make_finding(cause, evidence, detail=detail)
