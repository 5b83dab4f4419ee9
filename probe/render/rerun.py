"""What a run's conditions are, and the first run's replies, which a rerun gets in place of the server's."""

import asyncio
import json
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Generic, Literal, TypeVar

from msgspec import Struct
from playwright.async_api import Error, Request, Response, Route

from ...diagnosis.hosts.profiles import Host
from ...diagnosis.trace import MissingField, WidgetTrace
from ...parsers.replies import Json

_T = TypeVar("_T")
_Key = tuple[str, str]
"""What is asked, such as a tool's name, and with which arguments."""
SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
_OF_ONE_REPLY = ("content-encoding", "content-length", "transfer-encoding")


class Replies(Generic[_T]):
    """The replies of one kind, in their order."""

    def __init__(self) -> None:
        self._replies: list[tuple[_Key, _T]] = []

    def add(self, target: str, arguments: object, reply: _T) -> None:
        self._replies.append(((target, json.dumps(arguments, sort_keys=True)), reply))

    def take(self, target: str, arguments: object, taken: Counter[_Key]) -> _T | None:
        """Arguments may hold the time or the width, so failing those, the same target will do."""
        key = target, json.dumps(arguments, sort_keys=True)
        fitting = [reply for each, reply in self._replies if each == key]
        if not fitting:
            key, fitting = (target, ""), [reply for each, reply in self._replies if each[0] == target]
        taken[key] += 1
        return fitting[min(taken[key], len(fitting)) - 1] if fitting else None


@dataclass
class FirstRun:
    """What the first run was told by the server, and by any API that it asked to change something."""

    of_server: Replies[Json] = field(default_factory=Replies)
    of_apis: Replies[tuple[Response, "asyncio.Task[bytes]"]] = field(default_factory=Replies)

    async def answer(self, route: Route, request: Request, trace: WidgetTrace, taken: Counter[_Key]) -> None:
        """Let a rerun's request through only if repeating it is safe."""
        with suppress(Error):
            if request.method in SAFE_METHODS:
                await route.continue_()
            elif earlier := self.of_apis.take(f"{request.method} {request.url}", body_of(request), taken):
                response, body = earlier
                headers = {k: v for k, v in response.headers.items() if k not in _OF_ONE_REPLY}
                headers["access-control-allow-origin"] = request.headers.get("origin", "*")
                await asyncio.wait([body])
                content = b"" if body.cancelled() else body.result()
                await route.fulfill(status=response.status, headers=headers, body=content)
            else:
                trace.asked_anew = True
                await route.abort("aborted")


def body_of(request: Request) -> str:
    return (request.post_data_buffer or b"").decode("latin-1")


class Conditions(Struct, frozen=True):
    """How one run goes."""

    host: Host
    first: FirstRun
    is_rerun: bool = False
    delivery: Literal["prompt", "at-once", "late", "never"] = "prompt"
    records_fields: bool = False
    fill: MissingField | None = None
    finds_caught_errors: bool = False
    needs_data: bool = True
    """Otherwise it is over as soon as the page is at rest."""
