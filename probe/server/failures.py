"""From a request that failed, to the finding that names why."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.client import responses

from mcp.shared.exceptions import ConnectionClosedError, MCPError, RequestTimeoutError
from mcp.types import PARSE_ERROR
from msgspec.structs import replace
from pydantic import BaseModel, ValidationError

from ...core.errors import reason
from ...core.events import Evidence
from ...core.findings import Finding, make_finding
from ...core.text import one_line
from ...parsers.claude.mcp_records import last_stderr
from ..masking import Masks
from ..target import Target

CONNECT, READ, CALL = "initialize", "resources/read", "tools/call"
MAX_MESSAGE_BYTES = 32 * 2**20
_TOO_LARGE = {READ: "view-too-large", CALL: "result-too-large"}
_REFUSED = {READ: "resource-read-failed", CALL: "call-failed"}
_INVALID = {READ: "resource-read-failed", CALL: "result-invalid"}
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
    """A request that gave no usable reply, with the finding that says why."""

    def __init__(
        self, finding: Finding, *, fatal: bool = True, code: int | None = None, said: str | None = None
    ) -> None:
        self.finding = finding
        self.code = code
        self.fatal = fatal
        """There is no point in asking more."""
        self.said = said
        """The server's own message, which is free text."""


def first_leaf(error: BaseException) -> BaseException:
    """Return the first exception inside any exception groups."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error


def null_findings(method: str, reply: BaseModel, *, is_modern: bool) -> list[Finding]:
    """Name the standard fields that a reply sets to null. The Python SDK accepts those, but hosts do not."""
    paths = [path for path in _null_paths(reply) if not (is_modern and path == "structuredContent")]
    if not paths:
        return []
    return [
        make_finding(
            _INVALID.get(method, "server-reply-invalid"),
            [Evidence.in_our_words(f"{path} is null", method) for path in paths[:_PROBLEMS_KEPT]],
            detail="The official TypeScript clients reject a reply with null in an optional field.",
            fix="Leave the field out instead. With Pydantic, serialize with exclude_none=True.",
        )
    ]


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

    target: Target
    wire: Wire
    masks: Masks
    timeout: float

    def explain(self, method: str, error: BaseException) -> RequestFailedError:
        """Turn what the SDK raised for a request into a finding."""
        finding = self._lost(method, error) or self._never_connected(method, error)
        if finding:
            return RequestFailedError(finding)
        if isinstance(error, ValidationError):
            return RequestFailedError(self._invalid(method, error), fatal=False)
        code = error.code if isinstance(error, MCPError) else None
        said = reason(error)
        if code == PARSE_ERROR:  # the SDK's message quotes the reply
            cause = _INVALID.get(method, "server-reply-invalid")
            finding = self._found(cause, method, "The reply is not valid JSON-RPC")
            return RequestFailedError(finding, fatal=False, said=said)
        lead = f"The reply is the error {code}" if code else "The reply is unusable"
        if (self.wire.status or 0) >= 400:
            lead = f"The reply is HTTP {self.wire.status}"
        # A tool's message is part of its result, so it stays out of the finding.
        quote = "" if method == CALL else said
        finding = self._found(_REFUSED.get(method, "server-reply-invalid"), method, lead, quote)
        return RequestFailedError(finding, fatal=False, code=code, said=said)

    def junk(self) -> list[Finding]:
        """Report the lines on stdout that were not JSON-RPC."""
        lines = [
            Evidence(text=one_line(self.masks.for_screen(line)), file="stdout") for line in self.wire.junk
        ]
        return [make_finding("stdout-not-json", lines)] if lines else []

    def _lost(self, method: str, error: BaseException) -> Finding | None:
        """The failures after which the server cannot be asked."""
        wire = self.wire
        if wire.oversized:
            text = f"The reply is larger than {MAX_MESSAGE_BYTES >> 20} MB, where the probe stops reading"
            return self._found(_TOO_LARGE.get(method, "server-reply-invalid"), method, text)
        if isinstance(error, TimeoutError | RequestTimeoutError):
            finding = self._found("server-timeout", method, f"No reply within {self.timeout:g} s")
            return self._with_stderr(replace(finding, detail="If it is only slow, raise --timeout."))
        if wire.status in (401, 403, 421):
            return self._refused(method)
        if not isinstance(error, ConnectionClosedError):
            return None
        if self.target.command:
            text = "It closed stdout" if wire.exit_code is None else f"It exited with code {wire.exit_code}"
            finding = self._found("server-crashed", method, text)
            return self._with_stderr(replace(finding, detail=self._launch_remark(method)))
        cause = "server-unreachable" if method == CONNECT else "server-crashed"
        return self._found(
            cause, self.target.address, "The connection failed", reason(error.__cause__ or error)
        )

    def _refused(self, method: str) -> Finding:
        wire = self.wire
        if wire.status == 421 or _HOST_REFUSED.search(wire.refusal):
            return replace(
                self._found("server-unreachable", self.target.address, wire.status_line, wire.refusal),
                title="The server refuses this host name",
                detail="Its guard against DNS rebinding accepts only the names that it was given.",
                fix="Add the name in the URL to the server's allowed hosts:\n"
                'createMcpExpressApp({allowedHosts: ["localhost", "NAME"]})\n'
                'TransportSecuritySettings(allowed_hosts=["localhost:*", "NAME"])',
            )
        finding = self._found("auth-required", method, wire.status_line, wire.refusal)
        if self.target.headers:
            finding.detail = "It refused the token or headers that were sent."
        if wire.status == 403 and not wire.has_challenge:
            finding.title = "The server forbids the request"
            finding.detail += " It does not ask for a login, so read its reason in the evidence."
        return finding

    def _never_connected(self, method: str, error: BaseException) -> Finding | None:
        wire, place = self.wire, self.target.address
        if method != CONNECT or (isinstance(error, ValidationError | MCPError) and not wire.status):
            return None
        if self.target.command and isinstance(error, OSError | ValueError):
            finding = self._found("server-start-failed", place, "It did not start", reason(error))
            return replace(finding, detail=self._launch_remark(method))
        if wire.status and wire.status >= 300:
            detail = "The probe does not speak the older HTTP+SSE transport." if wire.status == 405 else ""
            finding = self._found("server-unreachable", place, wire.status_line, reason(error))
            return replace(finding, detail=detail)
        if not self.target.url or wire.content_type in ("application/json", "text/event-stream"):
            return None
        if wire.status:
            return self._found(
                "server-unreachable", place, f"{wire.status_line}, of the type", wire.content_type
            )
        return self._found("server-unreachable", place, "The connection failed", reason(error))

    def _launch_remark(self, method: str) -> str:
        if method != CONNECT or not self.target.folder:
            return ""
        return "It was started as Claude starts it: with a short PATH, and outside your project's folder."

    def _invalid(self, method: str, error: ValidationError) -> Finding:
        problems = error.errors(include_url=False, include_input=False)
        cause = _INVALID.get(method, "server-reply-invalid")
        structured = [each for each in problems if "structuredContent" in each["loc"]]
        if structured:
            cause, problems = "structured-content-invalid", structured
        lines = [f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in problems[:_PROBLEMS_KEPT]]
        lead = "The SDK rejects the reply"
        return make_finding(cause, [Evidence(text="\n".join([f"{lead}:", *lines]), shared=lead, file=method)])

    def _found(self, cause: str, place: str, our_words: str, quote: str = "") -> Finding:
        # Masked before it is cut, so that no half of a credential is left.
        text = f"{our_words}: {one_line(self.masks.for_screen(quote), 400)}" if quote else our_words
        return make_finding(cause, [Evidence(text=text, shared=our_words, file=place)])

    def _with_stderr(self, finding: Finding) -> Finding:
        stderr = self.masks.for_screen(last_stderr(bytes(self.wire.stderr)))
        if stderr:
            finding.evidence = [*finding.evidence, Evidence(text=stderr[-1900:], file="stderr")]
        return finding
