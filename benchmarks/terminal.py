"""A program in a pseudo-terminal, and when it writes what."""

import fcntl
import os
import re
import select
import struct
import subprocess
import termios
import time
from collections.abc import Mapping
from typing import Self

import psutil

from benchmarks.timing import ENVIRONMENT, Command

_STYLE = re.compile(rb"\x1b\[[0-9;:]*m")


class Terminal:
    def __init__(self, command: Command, environment: Mapping[str, str] | None = None) -> None:
        self._screen, program_side = os.openpty()
        fcntl.ioctl(program_side, termios.TIOCSWINSZ, struct.pack("HHHH", 50, 200, 0, 0))
        self.started = time.perf_counter()
        self._child = subprocess.Popen(
            command,
            stdin=program_side,
            stdout=program_side,
            stderr=program_side,
            env={**ENVIRONMENT, "TERM": "xterm-256color", "LANG": "C.UTF-8", **(environment or {})},
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(program_side)
        self.process = psutil.Process(self._child.pid)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._child.kill()
        self._child.wait()
        os.close(self._screen)

    def press(self, keys: str) -> None:
        os.write(self._screen, keys.encode())

    def wait_for(self, text: str, seconds: float = 60) -> float:
        """The moment at which `text` was written."""
        seen, deadline = b"", time.perf_counter() + seconds
        while text.encode() not in _STYLE.sub(b"", seen):
            if time.perf_counter() > deadline:
                raise TimeoutError(f"{text!r} did not appear")
            seen = seen[-2000:] + self._read(0.1)
        return time.perf_counter()

    def idle(self, seconds: float) -> None:
        deadline = time.perf_counter() + seconds
        while (left := deadline - time.perf_counter()) > 0:
            self._read(left)

    def _read(self, seconds: float) -> bytes:
        data = os.read(self._screen, 1 << 16) if select.select([self._screen], [], [], seconds)[0] else b""
        if b"\x1b[6n" in data:  # some programs wait for a terminal's answers before they draw
            self.press("\x1b[1;1R")
        if b"\x1b[c" in data:
            self.press("\x1b[?62;22c")
        return data
