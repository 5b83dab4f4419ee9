"""Time whole processes in turns, so that a drifting machine slows every side alike."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

PROGRAM = str(Path(sys.executable).with_name("renderjournal"))
# Users have compiled bytecode and buffered pipes.
ENVIRONMENT = {
    k: v for k, v in os.environ.items() if k not in ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED")
} | {"TZ": "UTC"}
Command = Sequence[str | Path]


@dataclass
class Timing:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def run_once(command: Command, environment: Mapping[str, str] = ENVIRONMENT) -> Timing:
    quiet = subprocess.DEVNULL
    start = time.perf_counter()
    process = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Timing(seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))


def side_by_side(
    commands: Mapping[str, Command], rounds: int = 5, environment: Mapping[str, str] = ENVIRONMENT
) -> dict[str, Timing]:
    """The median time and the peak memory of each, after one round that warms the file cache."""
    runs = [
        {name: run_once(command, environment) for name, command in commands.items()}
        for _ in range(rounds + 1)
    ][1:]
    return {
        name: Timing(
            statistics.median(run[name].seconds for run in runs), max(run[name].megabytes for run in runs)
        )
        for name in commands
    }


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
