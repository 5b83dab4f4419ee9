"""The events frame against `scan`, on a heavy user's logs: python -m benchmarks.frames

Each run is a fresh process, timed after its imports. The jobs take turns, so that drift hits them alike.
"""

import argparse
import contextlib
import io
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.logs import make_logs

LIMIT = 1.3
JOBS = {
    "command": "renderjournal scan",
    "parser": "parsers.scan alone, with no diagnosis or report",
    "frame": "notebooks.events",
}


def _prepared(job: str, logs: str) -> Callable[[], object]:
    """With everything imported, also what the command would import only as it runs."""
    if job == "frame":
        from renderjournal.notebooks import events

        return lambda: events(logs, tz="UTC")
    from renderjournal.cli import main, scan, scan_data, scan_report  # noqa: F401
    from renderjournal.core.times import find_zone
    from renderjournal.parsers.scan import scan as scan_logs

    if job == "parser":
        return lambda: scan_logs([logs], find_zone("UTC"))
    sys.argv = ["renderjournal", "scan", logs, "--tz", "UTC"]
    return main.run


def _time_here(job: str, logs: str) -> float:
    work = _prepared(job, logs)
    start = time.perf_counter()
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            work()
    except SystemExit as end:
        if end.code:
            raise
    return time.perf_counter() - start


def _time_in_process(job: str, logs: Path) -> float:
    command = [sys.executable, "-m", "benchmarks.frames", "--job", job, str(logs)]
    environment = os.environ | {"RENDERJOURNAL_DIR": str(logs.with_name("no-journal"))}
    return float(subprocess.check_output(command, env=environment, cwd=Path(__file__).parent.parent))


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=100)
    parser.add_argument("--runs", type=int, default=9)
    parser.add_argument("--job", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args(arguments or [])
    if options.job:
        print(_time_here(*options.job))
        return 0
    with tempfile.TemporaryDirectory() as folder:
        logs = Path(folder, "logs")
        make_logs(logs, options.megabytes)
        rounds = [{job: _time_in_process(job, logs) for job in JOBS} for _ in range(options.runs)]
    print(f"{options.megabytes} MB, median (and range) of {options.runs} runs, imports aside")
    for job, name in JOBS.items():
        seconds = [each[job] for each in rounds]
        print(f"  {statistics.median(seconds):.3f} s ({min(seconds):.3f} to {max(seconds):.3f})  {name}")
    ratio = statistics.median(each["frame"] / each["command"] for each in rounds)
    print(f"The events frame takes {ratio:.2f} times `renderjournal scan`. The limit is {LIMIT}.")
    return int(ratio > LIMIT)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
