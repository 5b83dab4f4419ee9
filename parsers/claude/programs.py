"""Look on this computer for what an entry of Claude's config needs in order to start."""

import os
import re
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Literal

from msgspec import Struct

from .config import ConfiguredServer, Launch
from .locations import Machine

_RELATIVE = re.compile(r"\.\.?(?:[/\\]|$)")
_SCRIPT = re.compile(r"[\w./\\-]+\.(?:[cm]?[jt]s|py|rb|php|jar|dll|sh|ps1|env)")
_INTERPRETER = re.compile(rb"#! ?\S*/env (?:-S )?([\w.-]+)")
_SETS_FOLDER = ("--directory", "--cwd", "--dir", "--prefix", "-C")
_NEEDS_FOLDER = (*_SETS_FOLDER, "--project", "--out")
_RUNS_ELSEWHERE = ("docker", "podman", "ssh", "wsl")
_RUNS_PACKAGES = ("npx", "bunx", "uvx", "pipx")
_PROTECTED_FOLDERS = ("Documents", "Desktop", "Downloads")


class MissingProgram(Struct, kw_only=True):
    """A program that Claude would not find."""

    command: str
    is_interpreter: bool = False
    """The entry's own program was found, and its first line looks for this one."""
    path_from: Literal["logs", "assumed", "system"]
    in_shell: str | None
    """Where the person's shell finds it."""


def missing_program(server: ConfiguredServer, launch: Launch, machine: Machine) -> MissingProgram | None:
    """An absolute path to npx is not enough, since its first line looks for node on the PATH."""
    command = _missing_interpreter(launch, machine) if launch.found else server.command or ""
    if server.bundled_runtime or command is None:
        return None
    in_shell = None if "\0" in command else shutil.which(command, path=machine.environ.get("PATH", ""))
    return MissingProgram(
        command=command, is_interpreter=launch.found, path_from=launch.path_from, in_shell=in_shell
    )


def _missing_interpreter(launch: Launch, machine: Machine) -> str | None:
    match = None
    with suppress(OSError), open(launch.command[0], "rb") as program:
        match = _INTERPRETER.match(program.read(200))
    if match is None or machine.platform == "win32":
        return None
    interpreter = match[1].decode()
    return None if shutil.which(interpreter, path=os.pathsep.join(launch.searched)) else interpreter


def protected_folders(commands: Iterable[Sequence[str]], machine: Machine) -> list[str]:
    """Return the folders that macOS protects, and that the commands cannot start without."""
    if machine.platform != "darwin":
        return []
    needed = []
    for program, *args in commands:
        needed.append(program)
        for previous, arg in pairwise(["", *args]):
            option, _, value = arg.rpartition("=")
            # Any other path is mostly data, such as a folder that a file server may show.
            if _SCRIPT.fullmatch(PurePosixPath(value).name) or (option or previous) in _NEEDS_FOLDER:
                needed.append(value)
    # realpath, as a link may lead there. It raises on a NUL.
    paths = [Path(os.path.realpath(path)) for path in needed if is_absolute(path) and "\0" not in path]
    home = machine.home.resolve()
    return [each for each in _PROTECTED_FOLDERS if any(path.is_relative_to(home / each) for path in paths)]


def relative_arguments(server: ConfiguredServer) -> list[int]:
    """Return the places, from 1, of the arguments that are relative paths."""
    program = PureWindowsPath(server.command or "").stem.lower()
    places, previous = [], ""
    for place, arg in enumerate(() if program in _RUNS_ELSEWHERE else server.args, 1):
        option, _, value = arg.rpartition("=")
        is_script = program not in _RUNS_PACKAGES and _SCRIPT.fullmatch(value) and not is_absolute(value)
        if _RELATIVE.match(value) or is_script:
            places.append(place)
        elif (option or previous) in _SETS_FOLDER:  # later paths start from that folder
            break
        previous = arg
    return places


def is_absolute(path: str) -> bool:
    """On any system, since a config may come from another."""
    return path.startswith("/") or PureWindowsPath(path).is_absolute()


class EntryFacts(Struct, kw_only=True):
    """What stands in the way of starting one server."""

    name: str | None
    file: str = "claude_desktop_config.json"
    skipped: str = ""
    missing: list[MissingProgram] = []
    protected_folders: list[str] = []
    has_answered: bool = False
    relative_arguments: list[int] = []
