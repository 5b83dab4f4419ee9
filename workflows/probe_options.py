"""From what a person asked for, in any face, to the request that the probe runs."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict, replace

from ..core.errors import RenderJournalError
from ..journal.config import ConfiguredCheck, read_checks
from ..journal.folder import Journal
from ..probe.request import DEFAULT_TIMEOUT, ProbeRequest, ToolCheck, parse_arguments
from ..probe.target import choose_target, with_headers

FailOn = Literal["error", "warning", "unknown"]
_OF_ONE_TOOL = ("arguments", "expect_text", "click")
_CHECKS_EXAMPLE = (
    "Add some:\nchecks:\n  - tool: show_sales\n    args: {year: 2026}\n    expect_text: [Revenue]"
)


class ProbeOptions(Struct, kw_only=True, omit_defaults=True):
    """The options of one probe, without its headers and token. An empty value means "not given"."""

    url: str | None = None
    server: str | None = None
    command: list[str] = []
    connector_url: str | None = None
    host: str | None = None
    tools: list[str] = []
    arguments: list[str] = []
    """JSON text for each of the tools."""
    expect_text: list[str] = []
    click: list[str] = []
    allow_tools: list[str] = []
    all_checks: bool = False
    render: bool | None = None
    screenshot: str | None = None
    theme: Literal["light", "dark"] | None = None
    width: int | None = None
    without_structured_content: bool = False
    show: bool = False
    timeout: float | None = None
    fail_on: FailOn | None = None

    @property
    def names_server(self) -> bool:
        """Whether a server is given, in any of the three ways."""
        return bool(self.url or self.server or self.command)

    @property
    def renders(self) -> bool:
        """Whether the widget is run. Every option that needs the browser implies that."""
        if self.render is not None:
            return self.render
        of_check = self.all_checks or self.expect_text or self.click or self.allow_tools
        of_browser = self.screenshot or self.theme or self.width or self.show
        return bool(of_check or of_browser or self.without_structured_content)

    def has_same_server(self, other: "ProbeOptions") -> bool:
        """Tell whether both name the same server in the same way."""
        commands = [[os.path.expanduser(word) for word in each.command] for each in (self, other)]
        return (self.url, self.server) == (other.url, other.server) and commands[0] == commands[1]

    def without_checks(self) -> "ProbeOptions":
        """Return these options without the tools, and without all that belongs to them."""
        return replace(
            self, tools=[], arguments=[], expect_text=[], click=[], allow_tools=[], all_checks=False
        )


def configured_options(journal: Journal) -> ProbeOptions:
    """Return the options under `probe` in `config.yaml`."""
    fields = asdict(journal.config().probe)
    tool, arguments = fields.pop("tool"), fields.pop("arguments")
    return ProbeOptions(**fields, tools=[tool] if tool else [], arguments=[arguments] if arguments else [])


def with_saved(given: ProbeOptions, saved: ProbeOptions) -> ProbeOptions:
    """Fill in what is not given from a saved probe. Another server gets nothing of it."""
    if given.names_server:
        # Another server's connector URL would raise a false alarm.
        if given.has_same_server(saved) or not saved.names_server:
            return replace(given, connector_url=given.connector_url or saved.connector_url)
        return given
    if given.all_checks or (given.tools and given.tools != saved.tools):
        saved = saved.without_checks()
    if given.render is False:
        saved = replace(saved, expect_text=[], click=[], screenshot=None)
    elif given.renders:
        saved = replace(saved, render=None)
    not_given = ProbeOptions()
    return replace(
        saved, **{name: value for name, value in asdict(given).items() if value != getattr(not_given, name)}
    )


def build_request(
    journal: Journal, options: ProbeOptions, headers: Sequence[str] = (), token: str | None = None
) -> ProbeRequest:
    """Resolve the server and the checks that `options` name."""
    checks = _configured_checks(journal, options) if options.all_checks else _given_checks(options)
    if not options.renders and any(check.expect_text or check.click for check in checks):
        raise RenderJournalError("Expected text and clicks need the browser", "Leave out --no-render.")
    return ProbeRequest(
        with_headers(choose_target(options.server, options.url, options.command), headers, token),
        host=options.host or "claude",
        connector_url=options.connector_url,
        checks=checks,
        all_checks=options.all_checks,
        render=options.renders,
        screenshot=Path(options.screenshot) if options.screenshot else None,
        theme=options.theme or "light",
        width=options.width,
        without_structured_content=options.without_structured_content,
        show=options.show,
        timeout=DEFAULT_TIMEOUT if options.timeout is None else options.timeout,
        signatures=journal.signatures() if options.renders else None,
    )


def _given_checks(options: ProbeOptions) -> list[ToolCheck]:
    tools = options.tools
    if not tools and options.arguments:
        raise RenderJournalError("There are arguments but no tool", "Name it with --tool.")
    if not tools and (options.expect_text or options.click or options.allow_tools):
        raise RenderJournalError(
            "--expect-text, --click and --allow-tool need a tool", "Name it with --tool."
        )
    if len(options.arguments) not in (0, len(tools)):
        advice = "Give one --args for each --tool, in the same order. '{}' means none."
        raise RenderJournalError("It is unclear which tool each --args is for", advice)
    if len(tools) > 1 and (options.expect_text or options.click):
        advice = "Write them as `checks` in config.yaml, and run those with --all."
        raise RenderJournalError("It is unclear which tool --expect-text and --click are for", advice)
    return [
        ToolCheck(tool, parse_arguments(text), options.expect_text, options.allow_tools, options.click)
        for tool, text in zip(tools, options.arguments or ["{}"] * len(tools), strict=True)
    ]


def _configured_checks(journal: Journal, options: ProbeOptions) -> list[ToolCheck]:
    """With --tool, only that tool's checks are run."""
    if any(getattr(options, name) for name in _OF_ONE_TOOL):
        advice = "Write them into the checks in config.yaml."
        raise RenderJournalError("--args, --expect-text and --click do not go with --all", advice)
    checks = read_checks(journal.config_path)
    if not checks:
        raise RenderJournalError(f"{journal.config_path} has no checks", _CHECKS_EXAMPLE)
    for tool in options.tools:
        if all(check.tool != tool for check in checks):
            raise RenderJournalError(f"{journal.config_path} has no check of the tool {tool!r}")
    chosen = [check for check in checks if not options.tools or check.tool in options.tools]
    return [_tool_check(check, options.allow_tools) for check in chosen]


def _tool_check(check: ConfiguredCheck, also_allowed: list[str]) -> ToolCheck:
    return ToolCheck(
        check.tool,
        parse_arguments(check.args) if isinstance(check.args, str) else check.args,
        expect_text=_as_list(check.expect_text),
        allow_tools=[*_as_list(check.allow_tools), *also_allowed],
        click=_as_list(check.click),
    )


def _as_list(value: list[str] | str) -> list[str]:
    return [value] if isinstance(value, str) else value
