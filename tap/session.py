"""What the tap does with each message, whichever transport carries it."""

import copy
from functools import partial
from typing import Any, Final, NamedTuple

from ..parsers import tap_format as lines
from ..parsers.replies import (
    CALL,
    LIST_RESOURCES,
    LIST_TOOLS,
    READ,
    Json,
    objects,
    read_result,
    section,
    short_text,
    view_uri,
)
from ..parsers.tap_format import OPENING_METHODS
from . import messages, reports
from .questions import Questions, Route, prepare_views
from .state import Peer, Tap, linked_view, remember
from .views import change_metadata

_READ_BEFORE_FORWARDING = frozenset({*OPENING_METHODS, LIST_TOOLS, LIST_RESOURCES, READ})
_LIST_AFTER_SECONDS = 3
LONGEST_BATCH: Final = 10
"""The rest of a longer one passes unrecorded, so that one request cannot fill the folder."""


class _Pending(NamedTuple):
    line: lines.Request
    questions: Questions
    whole_uri: str
    is_first_page: bool
    is_modern: bool


class TapSession:
    """One conversation, within which request ids are unique. No fault of its own stops a message."""

    def __init__(self, tap: Tap, peer: Peer) -> None:
        self._tap = tap
        self._peer = peer
        self._recorder = tap.recorder
        self._pending: dict[str | int, _Pending] = {}

    @property
    def may_change_reply(self) -> bool:
        """Tell whether a reply must go through `from_server` before it is forwarded, not after."""
        return any(each.line.method in _READ_BEFORE_FORWARDING for each in list(self._pending.values()))

    @property
    def waiting_ids(self) -> set[str | int]:
        """Return the ids of the requests that have no reply yet."""
        return set(self._pending)

    def from_host(self, data: bytes, route: Route) -> bytes | None:
        """Note a message of the host. Return the tap's own reply, or None if it is for the server."""
        try:
            document = messages.decode(data)
            for message in objects(document)[:LONGEST_BATCH]:
                method, params = short_text(message.get("method")), section(message, "params")
                if method and message is document and reports.is_report(method, params):
                    return self._answer_report(method, message.get("id"), params, route)
                if method == "notifications/cancelled":
                    self._note_cancel(params.get("requestId"))
                elif method and isinstance(message.get("id"), str | int):
                    self._note_request(method, message["id"], params, len(data), route)
        except Exception as error:
            self._tap.note_fault(error)
        return None

    def from_server(self, data: bytes, status: int | None = None) -> bytes:
        """Note a message of the server, and return what the host gets: mostly `data` itself."""
        if not self._pending:
            return data
        try:
            document = messages.decode(data)
            changed = [self._note_reply(message, len(data), status) for message in objects(document)]
            if any(changed):
                return messages.encode(document) + data[len(data.rstrip()) :]
        except Exception as error:
            self._tap.note_fault(error)
        return data

    def refused(self, request_id: str | int, status: int) -> None:
        """Note that a request got an HTTP error in place of a reply."""
        self._note_reply({"id": request_id, "error": {}}, 0, status)

    def hung_up(self, request_id: str | int) -> None:
        """Note that the host closed a request's stream. Only in the 2026 era does that cancel it."""
        pending = self._pending.get(request_id)
        if pending and pending.is_modern:
            self._note_cancel(request_id)

    # ---- From the host

    def _note_request(
        self, method: str, request_id: str | int, params: Json, size: int, route: Route
    ) -> None:
        peer, number = self._peer, next(self._tap.numbers)
        peer.client = messages.client_of(method, params) or peer.client
        line = lines.Request(method=method, id=short_text(str(request_id)) or "", number=number, size=size)
        line.time = route.began or line.time
        if method in OPENING_METHODS:
            line.client = peer.client
        elif method == LIST_TOOLS:
            peer.listed_tools = True
        elif method == READ:
            line.uri = view_uri(params.get("uri"))
            remember(peer.views_read, line.uri or "", None)
        elif method == CALL:
            line.client, line.tool = peer.client, short_text(params.get("name"))
            line.listing = peer.tools.get(line.tool or "")
            line.server_has_views, line.host_listed_tools = bool(peer.linked_views), peer.listed_tools
            line.view = linked_view(line.listing or {})
            line.view_was_read = line.view in peer.views_read
        whole_uri = params["uri"] if line.uri else ""
        questions = Questions(self._tap, route, params)
        pending = _Pending(line, questions, whole_uri, not params.get("cursor"), messages.is_modern(params))
        remember(self._pending, request_id, pending)
        self._recorder.add(line)

    def _note_cancel(self, request_id: object) -> None:
        if pending := self._take(request_id):
            self._recorder.add(lines.Cancel(id=pending.line.id, number=pending.line.number))

    def _answer_report(self, method: str, request_id: Any, params: Json, route: Route) -> bytes:
        if line := self._tap.gate.admit(method, request_id, params):
            if line.report:
                self._follow_up(line.report, Questions(self._tap, route, params))
            else:
                self._recorder.warn_once(f"Ignored a widget's report that was {line.refused}.")
            self._recorder.add(line)
        if request_id is None:
            return b""
        return messages.encode(
            {"jsonrpc": "2.0", "id": request_id, "result": reports.receipt(method, params)}
        )

    def _follow_up(self, report: lines.BeaconReport, questions: Questions) -> None:
        """After a page's first report, find out whether it is what the server serves now."""
        whole_uri, report.uri = report.uri, view_uri(report.uri) or ""
        if report.uri and report.page not in self._tap.compared_pages:
            remember(self._tap.compared_pages, report.page, None)
            remember(self._peer.views_read, report.uri, None)
            compare = partial(questions.compare_view, report.page, whole_uri, report.page_hash)
            self._tap.later(0, (READ, report.page), compare)

    # ---- From the server

    def _take(self, request_id: object) -> _Pending | None:
        return self._pending.pop(request_id, None) if isinstance(request_id, str | int) else None

    def _note_reply(self, message: Json, size: int, status: int | None) -> bool:
        """Return whether `message` was changed."""
        is_reply = "result" in message or "error" in message
        pending = self._take(message.get("id")) if is_reply else None
        if not pending:
            return False
        request, result, code = (
            pending.line,
            section(message, "result"),
            section(message, "error").get("code"),
        )
        reply = lines.Reply(
            method=request.method,
            id=request.id,
            number=request.number,
            size=size,
            uri=request.uri,
            tool=request.tool,
            status=status,
            failed=message.get("error") is not None,
            code=code if isinstance(code, int) and abs(code) < 2**31 else None,
            keys=messages.result_keys(result),
        )
        if not self._tap.settings.name:
            self._recorder.server = messages.server_name(result) or self._recorder.server
        try:
            is_changed = not reply.failed and self._inspect_result(result, reply, pending)
            if is_changed and "ttlMs" in result:  # the change must not outlive the tap in a cache
                result["ttlMs"] = 0
            return is_changed
        finally:
            self._recorder.add(reply)

    def _inspect_result(self, result: Json, reply: lines.Reply, pending: _Pending) -> bool:
        if reply.method == CALL:
            reply.result_hash = messages.result_hash(result)
            if pending.line.view or not pending.line.server_has_views:  # no rule asks about an ordinary tool
                reply.result = read_result(result)
            self._watch_for_read(pending)
        elif reply.method == READ and reply.uri:
            before = copy.deepcopy(result)
            reply.view = prepare_views(self._tap, pending.questions.route, pending.whole_uri, result)
            return result != before
        elif reply.method == LIST_RESOURCES:
            before = copy.deepcopy(result)
            self._note_resources(result)
            return result != before
        elif reply.method == LIST_TOOLS and isinstance(result.get("tools"), list):
            if line := self._peer.learn_tools(result, is_first_page=pending.is_first_page):
                self._recorder.add(line)
            return pending.is_first_page and self._add_report_tool(result["tools"])
        return False

    def _note_resources(self, result: Json) -> None:
        for entry in objects(result.get("resources")):
            uri = view_uri(entry.get("uri"))
            if uri and (uri in self._peer.linked_views or "html" in str(entry.get("mimeType", "html"))):
                change_metadata(entry, self._tap.settings)
                remember(self._tap.listed_views, uri, {"_meta": section(entry, "_meta")})

    def _add_report_tool(self, tools: list[Any]) -> bool:
        # A client that does not know MCP Apps would show an app-only tool to the model.
        client = self._peer.client
        if not (self._tap.settings.beacon and client and client.supports_apps):
            return False
        tools.append(reports.REPORT_TOOL)
        return True

    def _watch_for_read(self, pending: _Pending) -> None:
        """Leave the lines that will show it, if the host never reads the called tool's view."""
        request, tap = pending.line, self._tap
        if request.client and not (self._peer.tools or self._peer.listed_tools):
            tap.later(_LIST_AFTER_SECONDS, LIST_TOOLS, partial(pending.questions.list_tools, self._peer))
        if (request.view or request.listing is None) and not request.view_was_read:
            tap.later(
                lines.PATIENCE_SECONDS + 0.1, (CALL, request.tool), lambda: tap.recorder.write(lines.Tick())
            )
