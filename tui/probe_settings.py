"""The fields above the Probe page: which server, and how far to probe it."""

import shlex
import sys
from collections.abc import Sequence

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widget import Widget
from textual.widgets import Input, Label

from ..core.errors import RenderJournalError
from ..core.text import one_line
from ..diagnosis.hosts import hosts
from ..journal.config import ProbeDefaults
from .form import Choice

_TYPED_TARGET = ("the target below", "")
_TEXT_FIELDS = ("tool", "arguments", "connector_url")


class ProbeSettings(Vertical):
    def __init__(self) -> None:
        super().__init__(id="settings")
        self._server = Choice([_TYPED_TARGET], name="server")
        self._host = Choice([(name, name) for name in hosts()], name="host")
        self._depth = Choice([("read, not run", ""), ("run in a browser", "render")], name="depth")
        hints = ("https://example.com/mcp, or a command", "Optional; it is called", "{}", "Its URL in Claude")
        self._inputs = {
            name: Input(id=name, placeholder=hint, compact=True)
            for name, hint in zip(("target", *_TEXT_FIELDS), hints, strict=True)
        }

    def compose(self) -> ComposeResult:
        def row(*parts: str | Widget) -> Horizontal:
            return Horizontal(
                *(Label(part) if isinstance(part, str) else part for part in parts), classes="field"
            )

        yield row("Server", self._server, "Host", self._host)
        yield row("Target", self._inputs["target"])
        yield row("Tool", self._inputs["tool"], "Arguments", self._inputs["arguments"])
        yield row("Connector", self._inputs["connector_url"], "Widget", self._depth)

    @property
    def in_a_browser(self) -> bool:
        return bool(self._depth.value)

    def offer(self, servers: Sequence[str], preferred: Sequence[str | None]) -> None:
        self._server.set_options([_TYPED_TARGET, *((Text(one_line(name)), name) for name in servers)])
        self._server.value = next((name for name in servers if name in preferred), "")

    def fill(self, defaults: ProbeDefaults) -> None:
        command = " ".join(f'"{word}"' if " " in word else word for word in defaults.command)
        self._inputs["target"].value = defaults.url or command
        if defaults.url or command:
            self._server.value = ""
        for name in _TEXT_FIELDS:
            self._inputs[name].value = getattr(defaults, name) or ""
        if defaults.host in hosts():
            self._host.value = defaults.host

    def chosen(self) -> ProbeDefaults:
        typed = {name: field.value.strip() or None for name, field in self._inputs.items()}
        chosen = ProbeDefaults(
            server=str(self._server.value) or None,
            host=str(self._host.value),
            tool=typed["tool"],
            arguments=typed["arguments"],
            connector_url=typed["connector_url"],
        )
        target = "" if chosen.server else typed["target"] or ""
        if not (chosen.server or target):
            raise RenderJournalError("Pick a server, or press u and type a URL or a command")
        if "://" in target.partition(" ")[0]:
            chosen.url = target
            return chosen
        try:  # POSIX rules would eat the backslashes of a Windows path
            chosen.command = [word.strip('"') for word in shlex.split(target, posix=sys.platform != "win32")]
        except ValueError as error:
            raise RenderJournalError(f"Cannot read the command: {error}") from None
        return chosen

    def on_input_changed(self, change: Input.Changed) -> None:
        if change.input.id == "target" and change.input.has_focus:
            self._server.value = ""
