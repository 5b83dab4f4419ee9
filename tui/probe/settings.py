"""The fields above the Probe page: which server, and how far to probe it."""

import shlex
import subprocess
import sys
from collections.abc import Sequence

from msgspec.structs import replace
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widget import Widget
from textual.widgets import Input, Label

from ...core.errors import RenderJournalError
from ...core.text import one_line
from ...diagnosis.hosts.profiles import hosts
from ...workflows.probes.options import SEEN, ProbeOptions
from ..parts.form import Choice, OneLineInput

_TYPED_TARGET = ("the target below", "")
_DEPTHS = (("read, not run", ""), ("run in a browser", "render"), ("run all checks", "all"))
_TEXT_FIELDS = ("tool", "arguments", "connector_url")


class ProbeSettings(Vertical):
    """The fields, which turn into `ProbeOptions` and back."""

    def __init__(self) -> None:
        super().__init__(id="settings")
        self._server = Choice([_TYPED_TARGET], name="server")
        self._host = Choice([(name, name) for name in (*hosts(), SEEN)], name="host")
        self._depth = Choice(_DEPTHS, name="depth")
        self._filled = ProbeOptions()
        self._servers: Sequence[str] = ()
        hints = ("https://example.com/mcp, or a command", "Optional; it is called", "{}", "Its URL in Claude")
        self._inputs = {
            name: OneLineInput(id=name, placeholder=hint, compact=True)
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

    def offer(self, servers: Sequence[str], preferred: str | None) -> None:
        """List the servers of Claude's config, and select the preferred one."""
        self._servers = servers
        self._server.set_options([_TYPED_TARGET, *((Text(one_line(name)), name) for name in servers)])
        self._server.value = preferred if preferred and preferred in servers else ""

    def fill(self, options: ProbeOptions) -> None:
        """Show these options. Those without a field still apply while the server and the tool stay."""
        self._filled = options
        for name, text in _texts(options).items():
            self._inputs[name].value = text
        if options.url or options.command:
            self._server.value = ""
        if options.host in (*hosts(), SEEN):
            self._host.value = options.host
        self._depth.value = "render" if options.renders else ""
        if options.all_checks:
            self._depth.value = "all"

    def choose_all_checks(self, configured: ProbeOptions) -> None:
        """Select the checks of `config.yaml`, and its server too unless the person has chosen another."""
        is_untouched = self.shows_filled_target and not self._server.value
        if configured.names_server and (is_untouched or self._server.value == self._filled.server):
            self.fill(configured)
            if configured.server and configured.server in self._servers:
                self._server.value = configured.server
        self._depth.value = "all"

    @property
    def shows_filled_target(self) -> bool:
        """Whether the target is the one that was filled in. Its words then need no parsing."""
        target = self._inputs["target"].value.strip()
        return bool(target) and target == _texts(self._filled)["target"]

    def chosen(self) -> ProbeOptions:
        """Return the options that the fields now stand for."""
        typed = {name: field.value.strip() for name, field in self._inputs.items()}
        filled, depth = self._filled, self._depth.value
        server = filled
        if self._server.value or not self.shows_filled_target:
            server = _server_options(str(self._server.value), typed["target"])
        options = replace(filled, server=server.server, url=server.url, command=server.command)
        is_same_call = all(typed[name] == _texts(filled)[name] for name in ("tool", "arguments"))
        if depth == "all":
            options = replace(options.without_checks(), all_checks=True)
        elif not (depth and is_same_call and server.has_same_server(filled) and not filled.all_checks):
            tools = filled.tools if is_same_call else [typed["tool"]]
            arguments = filled.arguments if is_same_call else [typed["arguments"]]
            options = options.without_checks()
            options.tools, options.arguments = list(filter(None, tools)), list(filter(None, arguments))
        return replace(
            options,
            host=str(self._host.value),
            connector_url=typed["connector_url"] or None,
            render=bool(depth),
            screenshot=options.screenshot if depth else None,
        )

    def on_input_changed(self, change: Input.Changed) -> None:
        if change.input.id == "target" and change.input.has_focus:
            self._server.value = ""


def _texts(options: ProbeOptions) -> dict[str, str]:
    command = (subprocess.list2cmdline if sys.platform == "win32" else shlex.join)(options.command)
    return {
        "target": options.url or command,
        "tool": ", ".join(options.tools),
        "arguments": ", ".join(options.arguments),
        "connector_url": options.connector_url or "",
    }


def _server_options(configured: str, target: str) -> ProbeOptions:
    if configured:
        return ProbeOptions(server=configured)
    if not target:
        raise RenderJournalError("Pick a server, or press u and type a URL or a command")
    if "://" in target.partition(" ")[0]:
        return ProbeOptions(url=target)
    try:  # POSIX rules would eat the backslashes of a Windows path
        words = shlex.split(target, posix=sys.platform != "win32")
    except ValueError as error:
        raise RenderJournalError(f"Cannot read the command: {error}") from None
    return ProbeOptions(command=[word.strip('"') for word in words])
