"""Findings about Claude's config: what Claude will not read, will skip, or will fail to start."""

import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path, PurePosixPath, PureWindowsPath

from ..core.events import SERVER_READY, Event, Evidence
from ..core.findings import Finding, causes, make_finding
from ..core.sharing import shared_program
from ..parsers.claude.config import ConfigFile, ConfiguredServer, Launch, launch_of
from ..parsers.claude.locations import Machine

_CONFIG = "claude_desktop_config.json"
_RELATIVE = re.compile(r"\.\.?(?:[/\\]|$)")
_SCRIPT = re.compile(r"[\w./\\-]+\.(?:[cm]?[jt]s|py|rb|php|jar|dll|sh|ps1|env)")
_INTERPRETER = re.compile(rb"#! ?\S*/env (?:-S )?([\w.-]+)")
_SETS_FOLDER = ("--directory", "--cwd", "--dir", "--prefix", "-C")
_NEEDS_FOLDER = (*_SETS_FOLDER, "--project", "--out")
_RUNS_ELSEWHERE = ("docker", "podman", "ssh", "wsl")
_RUNS_PACKAGES = ("npx", "bunx", "uvx", "pipx")
_PROTECTED_FOLDERS = ("Documents", "Desktop", "Downloads")
_OWN_PATH = '"env": {"PATH": "FOLDER:/usr/bin:/bin"}'
_SEARCHED = {
    "logs": "that Claude's log says it searches",
    "assumed": "that Claude is assumed to search, since it has logged none",
    "system": "of your PATH",
}


def check_configs(configs: Sequence[ConfigFile], machine: Machine, events: Sequence[Event]) -> list[Finding]:
    """Return the faults of every file and entry. `events` say which PATH Claude has searched."""
    by_path = {config.path: config for config in configs}
    findings = []
    for config in configs:
        if config.shadowed_by:
            findings.append(_shadowed(config, by_path[config.shadowed_by]))
        elif not config.is_disabled:
            findings += _check_file(config, machine, events)
    return findings


def _shadowed(config: ConfigFile, read_instead: ConfigFile) -> Finding:
    differs = config.servers != read_instead.servers or config.problem != read_instead.problem
    detail = "Their servers differ." if differs else "Their servers are the same for now."
    return make_finding(
        "config-shadowed",
        [Evidence.in_our_words("Claude does not read this copy", str(config.path))],
        detail=detail,
        private=f"Claude reads {read_instead.path}, not {config.path}.",
        severity="warning" if differs else "note",
    )


def _check_file(config: ConfigFile, machine: Machine, events: Sequence[Event]) -> Iterator[Finding]:
    file = str(config.path)
    if config.problem:
        evidence = [Evidence.in_our_words(config.problem, file, config.line)]
        yield make_finding("extension-unreadable" if config.is_extension else "config-unreadable", evidence)
    for name, server in config.servers.items():
        if server.skipped:
            evidence = [Evidence.in_our_words(f"the entry is skipped: {server.skipped}", file)]
            yield make_finding("config-entry-invalid", evidence, server=name)
            continue
        commands = [server]
        if server.tap:  # Claude starts the tap, and the tap the server
            commands.append(ConfiguredServer(command=server.tap[0], args=server.tap[1:], env=server.env))
        launches = [launch_of(name, each, machine, events) for each in commands]
        for command, launch in zip(commands, launches, strict=True):
            if finding := command_finding(name, command, launch, machine, file):
                yield finding
        if finding := protected_finding(name, [each.command for each in launches], machine, file):
            if any(event.kind == SERVER_READY and event.server == name for event in events):
                finding.severity, finding.detail = "note", f"{finding.detail} The server has answered before."
            yield finding
        if not config.is_extension:  # an extension is started in its own folder
            yield from _relative_paths(name, server, file)


def command_finding(
    name: str, server: ConfiguredServer, launch: Launch, machine: Machine | None = None, file: str = _CONFIG
) -> Finding | None:
    """Return why Claude would not find the server's program, or the interpreter that the program names."""
    if server.bundled_runtime:
        return None
    machine, command = machine or Machine(), server.command or ""
    if launch.found:
        return _missing_interpreter(name, launch, machine, file)
    program = shared_program(command)
    evidence = [Evidence.in_our_words(f"the command {program or 'of this entry'} was not found", file)]
    if re.search(r"[/\\]", command) or " " in command:
        fix = causes()["command-not-on-path"].fix
        return make_finding(
            "server-start-failed", evidence, detail=_why_no_program(command), fix=fix, server=name
        )
    finding = make_finding(
        "command-not-on-path",
        evidence,
        detail=f"It is in none of the folders {_SEARCHED[launch.path_from]}.",
        severity="error" if launch.path_from == "logs" else "warning",
        server=name,
    )
    if in_shell := shutil.which(command, path=machine.environ.get("PATH", "")):
        finding.private = (
            f'Your shell has it, so write: "command": {json.dumps(in_shell, ensure_ascii=False)}'
        )
    else:
        finding.detail += " Your shell does not have it either, so install it first."
    return finding


def _why_no_program(command: str) -> str:
    if command.startswith(("~", "$", "%")):
        return "Claude does not expand ~ or variables in a command."
    if _is_absolute(command):
        return "There is no program that can be run at that path."
    if " " in command:
        return 'The command holds a space. Give only the program, and put its arguments in "args".'
    return "The command is a relative path, and Claude does not start servers in your project's folder."


def _missing_interpreter(name: str, launch: Launch, machine: Machine, file: str) -> Finding | None:
    """An absolute path to npx is not enough, since its first line looks for node on the PATH."""
    match = None
    with suppress(OSError), open(launch.command[0], "rb") as program:
        match = _INTERPRETER.match(program.read(200))
    if match is None or machine.platform == "win32":
        return None
    interpreter = match[1].decode()
    if shutil.which(interpreter, path=os.pathsep.join(launch.searched)):
        return None
    finding = make_finding(
        "command-not-on-path",
        [Evidence.in_our_words(f"the command needs {interpreter}, which was not found", file)],
        detail=f"{interpreter} is in none of the folders {_SEARCHED[launch.path_from]}.",
        fix=f"Put the folder that holds {interpreter} on the entry's own PATH:\n{_OWN_PATH}",
        severity="error" if launch.path_from == "logs" else "warning",
        server=name,
    )
    if in_shell := shutil.which(interpreter, path=machine.environ.get("PATH", "")):
        finding.private = f"Your shell has it in {PurePosixPath(in_shell).parent}."
    return finding


def protected_finding(
    name: str | None, commands: Iterable[Sequence[str]], machine: Machine, file: str = _CONFIG
) -> Finding | None:
    """Name the folders that macOS protects, if the commands cannot start without them."""
    if machine.platform != "darwin":
        return None
    needed = []
    for program, *args in commands:
        needed.append(program)
        for previous, arg in pairwise(["", *args]):
            option, _, value = arg.rpartition("=")
            # Any other path is mostly data, such as a folder that a file server may show.
            if _SCRIPT.fullmatch(PurePosixPath(value).name) or (option or previous) in _NEEDS_FOLDER:
                needed.append(value)
    # realpath, as a link may lead there. It raises on a NUL.
    paths = [Path(os.path.realpath(path)) for path in needed if _is_absolute(path) and "\0" not in path]
    home = machine.home.resolve()
    folders = [each for each in _PROTECTED_FOLDERS if any(path.is_relative_to(home / each) for path in paths)]
    if not folders:
        return None
    evidence = [Evidence.in_our_words("the entry needs a file in a protected folder", file)]
    detail = f"It is in {' and '.join(folders)}."
    return make_finding("config-folder-protected", evidence, detail=detail, server=name)


def _relative_paths(name: str, server: ConfiguredServer, file: str) -> Iterator[Finding]:
    program = PureWindowsPath(server.command or "").stem.lower()
    if program in _RUNS_ELSEWHERE:
        return
    numbers, previous = [], ""
    for number, arg in enumerate(server.args, 1):
        option, _, value = arg.rpartition("=")
        is_script = program not in _RUNS_PACKAGES and _SCRIPT.fullmatch(value) and not _is_absolute(value)
        if _RELATIVE.match(value) or is_script:
            numbers.append(str(number))
        elif (option or previous) in _SETS_FOLDER:  # later paths start from that folder
            break
        previous = arg
    if numbers:
        evidence = [Evidence.in_our_words(f'"args" has a relative path at place {", ".join(numbers)}', file)]
        yield make_finding("config-path-relative", evidence, server=name)


def _is_absolute(path: str) -> bool:
    return path.startswith("/") or PureWindowsPath(path).is_absolute()
