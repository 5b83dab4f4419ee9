"""Data goes to stdout, messages and progress to stderr, and other people's text stays text."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import click

from ..core.text import printable


def echo(text: str = "") -> None:
    """Text for stdout that `styled` or `printable` has already made safe."""
    click.echo(text, color=False if os.environ.get("NO_COLOR") else None)


def echo_err(message: str) -> None:
    click.echo(printable(message), err=True)


def styled(text: str, colour: str | None = None, *, bold: bool = False, dim: bool = False) -> str:
    return click.style(printable(text), fg=colour, bold=bold or None, dim=dim or None)


def encode_json(value: Any) -> bytes:
    """ASCII only, so that it reads the same in any code page and no character can act on a terminal."""
    import msgspec

    with suppress(UnicodeEncodeError):  # a file name that is not UTF-8
        if (encoded := msgspec.json.encode(value)).isascii():
            return encoded
    import json

    return json.dumps(msgspec.to_builtins(value), separators=(",", ":")).encode()


def emit_json(value: Any) -> None:
    sys.stdout.buffer.write(encode_json(value) + b"\n")
    sys.stdout.buffer.flush()


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


@contextmanager
def progress_line(label: str) -> Iterator[Callable[[int, int], None]]:
    """Shows a percentage on a terminal, once the work has taken long enough to need it."""
    due = time.monotonic() + 0.3 if sys.stderr.isatty() else float("inf")
    shown = False

    def report(done: int, total: int) -> None:
        nonlocal due, shown
        if time.monotonic() >= due:
            due, shown = time.monotonic() + 0.1, True
            click.echo(f"\r{label} {done / max(total, 1):4.0%}", err=True, nl=False)

    try:
        yield report
    finally:
        if shown:
            click.echo("\r" + " " * (len(label) + 5) + "\r", err=True, nl=False)
