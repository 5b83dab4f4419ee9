"""Start a server's command, and end it with everything that it started."""

import os
import shutil
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from subprocess import PIPE
from typing import Any, cast
from weakref import WeakKeyDictionary

import anyio
import psutil
from anyio.abc import Process

from ...core.probe_marks import PROBE_VARIABLE
from ..target import HEADERS_VARIABLE, TOKEN_VARIABLE, Target

_GRACE_SECONDS = 1.0
# Children inherit their server's mark, so they can be found after leaving its group and outliving it.
_marks: WeakKeyDictionary[Process, str] = WeakKeyDictionary()


@asynccontextmanager
async def head_start(target: Target) -> AsyncIterator[list[Process]]:
    """Start the server while the SDK is still being imported, for `running` to take over."""
    started = []
    if target.command:
        with suppress(OSError, ValueError):  # `running` meets it again, where it becomes a finding
            started.append(await _start(target))
    try:
        yield started
    finally:
        for process in started:
            await _end(process)


@asynccontextmanager
async def running(target: Target, started: list[Process]) -> AsyncIterator[Process]:
    """Keep the target's command running for the length of the block."""
    process = started.pop() if started else await _start(target)
    try:
        yield process
    finally:
        await _end(process)


async def exit_code(process: Process) -> int | None:
    """Return the exit code, or None if the process still runs after a moment."""
    # `wait` would also wait for children that hold its pipes.
    with anyio.move_on_after(_GRACE_SECONDS):
        while process.returncode is None:  # noqa: ASYNC110
            await anyio.sleep(0.005)
    return process.returncode


def _environment(target: Target) -> dict[str, str]:
    """Claude gives a configured server few variables. A typed command gets the shell's, as usual."""
    inherited = dict(os.environ)
    if target.name:
        from mcp.client.stdio import get_default_environment

        inherited = get_default_environment()
    if target.path:
        inherited["PATH"] = target.path
    ours = (TOKEN_VARIABLE, HEADERS_VARIABLE)
    # Windows takes `Path` for `PATH`, and must not get both.
    spell = str.upper if sys.platform == "win32" else str
    return {spell(name): value for name, value in {**inherited, **target.env}.items() if name not in ours}


async def _start(target: Target) -> Process:
    command, env = target.command, await anyio.to_thread.run_sync(_environment, target)
    env[PROBE_VARIABLE] = os.urandom(8).hex()
    if sys.platform == "win32":
        from mcp.os.win32.utilities import create_windows_process

        # Windows itself would search our PATH, not the server's, and would not find `npx.cmd` for `npx`.
        program = shutil.which(command[0], path=env.get("PATH")) or command[0]
        # The SDK puts the process in a job object, which ends with all its children.
        process = await create_windows_process(program, command[1:], env, cast("Any", PIPE), target.folder)
        return cast("Process", process)
    process = await anyio.open_process(command, env=env, cwd=target.folder, start_new_session=True)
    _marks[process] = env[PROBE_VARIABLE]
    return process


async def _end(process: Process) -> None:
    descendants = _descendants(process)
    try:
        with anyio.CancelScope(shield=True):
            await _ask_to_exit(process)
    finally:
        # Synchronous, so that not even a second Ctrl-C skips it.
        _kill(process, descendants)
    with anyio.move_on_after(_GRACE_SECONDS, shield=True):
        await process.aclose()


async def _ask_to_exit(process: Process) -> None:
    assert process.stdin
    with suppress(OSError, anyio.BrokenResourceError), anyio.move_on_after(_GRACE_SECONDS):
        await process.stdin.aclose()
    if await exit_code(process) is None and sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGTERM)
        await exit_code(process)


def _descendants(process: Process) -> list[psutil.Process]:
    """These are listed while their parent lives, since some drop the mark from their environment."""
    try:
        return psutil.Process(process.pid).children(recursive=True) if process.returncode is None else []
    except psutil.Error:
        return []


def _marked(mark: str) -> list[psutil.Process]:
    found = []
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            each = psutil.Process(pid)
            if each.environ().get(PROBE_VARIABLE) == mark:
                found.append(each)
    return found


def _kill(process: Process, descendants: list[psutil.Process]) -> None:
    if sys.platform == "win32":
        from mcp.os.win32.utilities import close_process_job

        close_process_job(process)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        descendants += _marked(_marks[process])
    for each in descendants:
        with suppress(psutil.Error):
            each.kill()
