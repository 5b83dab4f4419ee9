"""Claude's local servers: its config and extensions, read as Claude reads them, and how it starts each."""

import codecs
import json
import os
import re
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Final, Literal

import msgspec
from msgspec import Struct

from ...core.errors import RenderJournalError, reason
from ...core.events import SERVER_PATH, Event
from .locations import Machine

ASSUMED_PATH: Final = ("/usr/local/bin", "/opt/homebrew/bin", "/usr/bin", "/bin", "/usr/sbin", "/sbin")
"""What Claude has been seen to search on macOS."""
_VARIABLE = re.compile(r"\$\{([^}]+)\}")
_OUR_PROGRAM = re.compile(r"(?i)(?:^|[\\/])renderjournal(?:\.exe|\.cli|[@=\[].*)?$")
_TAP_OPTIONS_WITH_VALUE = ("--name", "--out", "--try")


class ConfiguredServer(Struct, kw_only=True):
    """One entry. `args`, `env` and `headers` often hold secrets: never print or store them."""

    command: str | None = None
    args: list[str] = []
    env: dict[str, str] = {}
    url: str | None = None
    headers: dict[str, str] = {}
    skipped: str = ""
    """Why Claude skips it, in our own words. Empty if it does not."""
    bundled_runtime: bool = False
    """An extension that runs on Claude's own Node.js or uv, whatever is on the PATH."""
    tap: list[str] = []
    """The words that start the tap in front of it. `command` and `args` are the server's own."""


class ConfigFile(Struct, kw_only=True):
    """A `claude_desktop_config.json`, or an extension's `manifest.json`."""

    path: Path
    servers: dict[str, ConfiguredServer] = {}
    problem: str = ""
    """Why Claude loads no server from it, in our own words."""
    line: int = 0
    is_extension: bool = False
    is_disabled: bool = False
    shadowed_by: Path | None = None
    """The copy that a Store install reads instead."""


class Launch(Struct, kw_only=True):
    """How Claude starts a server. `command` and `env` often hold secrets."""

    command: list[str]
    """The program, as an absolute path if it was found, then its arguments."""
    env: dict[str, str]
    """The entry's own variables, and the PATH that the server gets."""
    cwd: str
    found: bool
    searched: list[str]
    path_from: Literal["logs", "assumed", "system"]
    """How we know where Claude searches. On Windows it has the user's own PATH."""


# ---- Reading


def config_files(machine: Machine | None = None) -> list[ConfigFile]:
    """Return every config, the most recently changed first, and then every extension."""
    machine = machine or Machine()
    configs = [read_config(path) for path in machine.config_files()]
    for config in configs:
        config.shadowed_by = machine.store_copy_of(config.path)
    return configs + [_read_extension(path, machine) for path in machine.extension_manifests()]


def configured_servers(machine: Machine | None = None) -> dict[str, ConfiguredServer]:
    """Return all servers by name, also those that Claude skips. Of two with one name, Claude's own wins."""
    configs = sorted(config_files(machine), key=lambda config: config.shadowed_by is not None)
    servers: dict[str, ConfiguredServer] = {}
    for config in reversed(configs):
        servers |= config.servers
    broken = [config for config in configs if config.problem and not config.is_extension]
    if broken and not servers:
        place = f"{broken[0].path}:{broken[0].line}" if broken[0].line else broken[0].path
        raise RenderJournalError(f"{place}: {broken[0].problem}")
    return servers


def configured_server(name: str, for_a_url: str, machine: Machine | None = None) -> ConfiguredServer:
    """Return the server of this name. `for_a_url` is the advice for one that no config names."""
    servers = configured_servers(machine)
    if name not in servers:
        known = f"It has: {', '.join(sorted(servers))}." if servers else "No configured server was found."
        raise RenderJournalError(f"Claude's config has no server named {name!r}", f"{known} {for_a_url}")
    return servers[name]


def read_config(path: Path) -> ConfigFile:
    """Read one config. A fault in the file or in an entry is noted, not raised, so that it hides no other."""
    config = ConfigFile(path=path)
    entries = _read_object(config).get("mcpServers") or {}
    if isinstance(entries, dict):
        config.servers = {name: _server_from(entry) for name, entry in entries.items()}
    else:
        config.problem = '"mcpServers" is not an object of names and entries'
    return config


def _read_object(config: ConfigFile) -> dict[str, Any]:
    try:
        data = config.path.read_bytes()
        if data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            config.problem = "starts with a byte order mark (BOM)"
        content = json.loads(data, parse_constant=_refuse_constant)
    except json.JSONDecodeError as error:
        config.problem, config.line = f"not valid JSON: {error.msg}", error.lineno
    except (ValueError, RecursionError):
        config.problem = "not valid JSON in UTF-8"
    except OSError as error:
        config.problem = f"cannot be read: {reason(error)}"
    else:
        if isinstance(content, dict):
            return content
        config.problem = "not a JSON object"
    return {}


def _refuse_constant(name: str) -> None:
    raise ValueError(name)  # Python accepts NaN and Infinity, which are not JSON


def _server_from(entry: Any) -> ConfiguredServer:
    if not isinstance(entry, dict):
        return ConfiguredServer(skipped="it is not an object")
    command, url, args = entry.get("command"), entry.get("url"), entry.get("args")
    server = ConfiguredServer(
        command=command if isinstance(command, str) else None,
        args=[_as_text(each) for each in args] if isinstance(args, list) else [],
        env=_as_texts(entry.get("env")),
        url=url if isinstance(url, str) else None,
        headers=_as_texts(entry.get("headers")),
        skipped=_why_skipped(entry),
    )
    words = [server.command or "", *server.args]
    while (start := _start_of_tapped_command(words)) < len(words):
        server.tap, words = server.tap + words[:start], words[start:]
        server.command, *server.args = words
    return server


def _start_of_tapped_command(words: Sequence[str]) -> int:
    """Return where the server's own command begins behind `renderjournal tap`, or else the end."""
    after_tap = (
        at + 1 for at in range(1, len(words)) if words[at] == "tap" and _OUR_PROGRAM.search(words[at - 1])
    )
    start = next(after_tap, len(words))
    while start < len(words) and words[start].startswith("-"):
        if words[start] == "--":
            return start + 1
        start += 2 if words[start] in _TAP_OPTIONS_WITH_VALUE else 1
    return start


def _why_skipped(entry: Mapping[str, Any]) -> str:
    command = entry.get("command")
    if "url" in entry:
        return 'it has a "url"'
    if not command:
        return 'it has no "command"'
    if not isinstance(command, str):
        return 'its "command" is not a string'
    if not isinstance(entry.get("args", []), list):
        return 'its "args" is not a list'
    if not isinstance(entry.get("env", {}), dict):
        return 'its "env" is not an object'
    return ""


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _as_texts(values: Any) -> dict[str, str]:
    return {key: _as_text(value) for key, value in values.items()} if isinstance(values, dict) else {}


# ---- Extensions


class _ManifestServer(Struct):
    type: str = ""
    mcp_config: dict[str, Any] = {}


class _Manifest(Struct):
    name: str
    server: _ManifestServer
    display_name: str | None = None
    user_config: dict[str, dict[str, Any]] = {}


class _Settings(Struct, rename="camel"):
    is_enabled: bool = True
    user_config: dict[str, Any] = {}


def _read_extension(path: Path, machine: Machine) -> ConfigFile:
    config = ConfigFile(path=path, is_extension=True)
    try:
        manifest = msgspec.convert(_read_object(config), _Manifest)
    except msgspec.ValidationError:
        config.problem = config.problem or 'not a manifest with a "name" and a "server"'
        return config
    settings = _Settings()
    with suppress(OSError, msgspec.MsgspecError):
        saved = path.parents[2] / "Claude Extensions Settings" / f"{path.parent.name}.json"
        settings = msgspec.json.decode(saved.read_bytes(), type=_Settings)
    entry = manifest.server.mcp_config
    with suppress(KeyError, TypeError):
        entry = entry | entry["platform_overrides"][machine.platform]
    chosen = {key: each["default"] for key, each in manifest.user_config.items() if "default" in each}
    values = {f"user_config.{key}": value for key, value in (chosen | settings.user_config).items()}
    values |= {"__dirname": str(path.parent), "HOME": str(machine.home), "/": os.sep, "pathSeparator": os.sep}
    values |= {name.upper(): str(machine.home / name) for name in ("Desktop", "Documents", "Downloads")}
    server = _with_values(_server_from(entry), values)
    if manifest.server.type == "uv":  # Claude then ignores the manifest's command
        server.command, server.skipped = "uv", ""
    server.bundled_runtime = manifest.server.type in ("node", "uv") and server.command == manifest.server.type
    config.servers = {manifest.display_name or manifest.name: server}
    config.is_disabled = not settings.is_enabled
    return config


def _with_values(server: ConfiguredServer, values: Mapping[str, Any]) -> ConfiguredServer:
    """Fill in a manifest's `${variables}`. An argument that is one list becomes several."""

    def fill(text: str) -> str:
        for _ in range(2):  # a setting's default may itself hold one, such as ${HOME}
            text = _VARIABLE.sub(lambda match: _as_text(values.get(match[1], match[0])), text)
        return text

    args = []
    for arg in server.args:
        value = values.get(arg.removeprefix("${").removesuffix("}")) if _VARIABLE.fullmatch(arg) else None
        args += [fill(_as_text(each)) for each in value] if isinstance(value, list) else [fill(arg)]
    server.args, server.command = args, server.command and fill(server.command)
    server.env = {key: fill(value) for key, value in server.env.items()}
    return server


# ---- Starting


def launch_of(
    name: str, server: ConfiguredServer, machine: Machine | None = None, events: Sequence[Event] | None = None
) -> Launch:
    """Return how Claude would start a server: with its own PATH, and not in the shell's working folder.

    The PATH is taken from the launches in `events`, which by default are read from the server's own log.
    """
    machine = machine or Machine()
    claudes_path, path_from = _claudes_path(
        name, machine, _own_log(name, machine) if events is None else events
    )
    env = {key: value for key, value in server.env.items() if not _is_path(key, machine)}
    own_path = [value for key, value in server.env.items() if _is_path(key, machine)]
    env["PATH"] = own_path[0] if own_path else os.pathsep.join(claudes_path)
    searched = list(dict.fromkeys(filter(None, [*env["PATH"].split(os.pathsep), *claudes_path])))
    cwd, command = machine.working_folder(), server.command or ""
    if server.bundled_runtime:  # the shell's is the nearest thing to Claude's own
        searched += machine.environ.get("PATH", "").split(os.pathsep)
    wanted = os.path.join(cwd, command) if os.path.dirname(command) else command
    program = shutil.which(wanted, path=os.pathsep.join(searched)) if "\0" not in wanted else None
    return Launch(
        command=[program or command, *server.args],
        env=env,
        cwd=cwd,
        found=program is not None,
        searched=searched,
        path_from=path_from,
    )


def _is_path(variable: str, machine: Machine) -> bool:
    return (variable.upper() if machine.platform == "win32" else variable) == "PATH"


def _claudes_path(
    name: str, machine: Machine, events: Sequence[Event]
) -> tuple[list[str], Literal["logs", "assumed", "system"]]:
    launches = [event for event in events if event.kind == SERVER_PATH and event.fields.get("paths")]
    launches = [event for event in launches if event.server == name] or launches
    if launches:
        return list(launches[-1].fields["paths"]), "logs"
    if machine.platform == "win32":
        return machine.environ.get("PATH", "").split(os.pathsep), "system"
    return list(ASSUMED_PATH), "assumed"


def _own_log(name: str, machine: Machine) -> Sequence[Event]:
    """The events of this server's log. One that never ran has none, and the latest other's will do."""
    from ..scan import scan

    folder = machine.log_folders()[0].path
    with suppress(OSError, RenderJournalError):
        logs = sorted(folder.glob("mcp-server-*.log"), key=os.path.getmtime)
        own = [log for log in logs if log.name == f"mcp-server-{name}.log"]
        if logs:
            return scan([(own or logs)[-1]]).events
    return ()
