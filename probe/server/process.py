"""Start a server's command, and end it with everything that it started."""

import os
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from subprocess import PIPE
from typing import Any, cast

import anyio
import psutil
from anyio.abc import Process

from ..target import HEADERS_VARIABLE, TOKEN_VARIABLE, Target

if sys.platform == "win32":
    from mcp.os.win32 import utilities as windows

_GRACE_SECONDS = 1.0


@asynccontextmanager
async def head_start(target: Target) -> AsyncIterator[list[Process]]:
    """The server, started while the SDK is still being imported, for `running` to take over."""
    started = []
    with suppress(OSError, ValueError):  # `running` meets it again, where it becomes a finding
        started += [await _start(target)] if target.command else []
    try:
        yield started
    finally:
        for process in started:
            await _end(process)


@asynccontextmanager
async def running(target: Target, started: list[Process]) -> AsyncIterator[Process]:
    process = started.pop() if started else await _start(target)
    try:
        yield process
    finally:
        await _end(process)


async def exit_code(process: Process) -> int | None:
    """None if it still runs after a moment. `wait` would also wait for children that hold its pipes."""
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
    ours = (TOKEN_VARIABLE, HEADERS_VARIABLE)
    # Windows takes `Path` for `PATH`, and must not get both.
    spell = str.upper if sys.platform == "win32" else str
    return {spell(name): value for name, value in {**inherited, **target.env}.items() if name not in ours}


async def _start(target: Target) -> Process:
    command, env = target.command, await anyio.to_thread.run_sync(_environment, target)
    if sys.platform == "win32":
        # The SDK finds `npx.cmd` for `npx`, and puts the process in a job object that ends with us.
        program = windows.get_windows_executable_command(command[0])
        return cast(
            "Process", await windows.create_windows_process(program, command[1:], env, cast("Any", PIPE))
        )
    return await anyio.open_process(command, env=env, start_new_session=True)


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
    """Listed while their parent lives, since some leave its process group."""
    try:
        return psutil.Process(process.pid).children(recursive=True) if process.returncode is None else []
    except psutil.Error:
        return []


def _kill(process: Process, descendants: list[psutil.Process]) -> None:
    if sys.platform == "win32":
        windows.close_process_job(process)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    for each in descendants:
        with suppress(psutil.Error):
            each.kill()
