"""Ten minutes of steady writes and rotations: is anything lost, and do memory and handles stay level?"""

import json
import random
import subprocess
import sys
import time
from collections import Counter
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.logs import log_lines
from benchmarks.timing import ENVIRONMENT, PROGRAM, print_table

_ROTATION_BYTES = 200_000


def _append(logs: Path, name: str, line: str) -> bool:
    """Rotates as Claude does, keeping four archives. True if it did."""
    paths = [logs / f"{name}{age or ''}.log" for age in range(5)]
    with open(paths[0], "a") as file:
        file.write(line + "\n")
        if file.tell() < _ROTATION_BYTES:
            return False
    for age in reversed(range(4)):
        if paths[age].exists():
            paths[age].replace(paths[age + 1])
    return True


def main(seconds: int = 600) -> None:
    with TemporaryDirectory() as temporary, open(Path(temporary, "events"), "w+") as output:
        logs = Path(temporary, "logs")
        logs.mkdir()
        watcher = psutil.Popen(
            [PROGRAM, "watch", "--json", logs], stdout=output, stderr=subprocess.DEVNULL, env=ENVIRONMENT
        )
        time.sleep(2)
        lines, start = log_lines(random.Random(3), call_share=0.3), time.monotonic()
        written: Counter[str] = Counter()
        rotations, levels = 0, []
        while (elapsed := time.monotonic() - start) < seconds:
            for name, line in islice(lines, 50):
                rotations += _append(logs, name, line)
                written["tool_approval_gate"] += "tool_approval_gate" in line
                written["tool_call"] += name == "mcp" and "tools/call" in line
            if elapsed >= (len(levels) + 0.9) * seconds / 5:
                levels.append(f"{watcher.memory_info().rss / 1e6:.0f} MB, {watcher.num_fds()}")
            time.sleep(0.05)
        time.sleep(2)
        watcher.terminate()
        watcher.wait()
        output.seek(0)
        seen = Counter(json.loads(line)["kind"] for line in output)
    counts = [f"{seen[kind]:,} of {number:,}" for kind, number in written.items()]
    print_table(
        ["Rotations", "Gates seen", "Calls seen", "Memory and handles, at each fifth"],
        [[rotations, *counts, "; ".join(levels)]],
    )
    if any(seen[kind] != number for kind, number in written.items()):
        sys.exit("Events were lost or repeated.")


if __name__ == "__main__":
    main()
