"""What the stdio tap adds to a server's start and to a call, and how soon a report is on the TUI's screen.

It needs `mcphawk` and `mcp-snoop` on the PATH.
"""

import base64
import json
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from benchmarks import peers
from benchmarks.terminal import Terminal
from benchmarks.timing import ENVIRONMENT, PROGRAM, print_table
from benchmarks.tui import append_gate
from renderjournal.core.events import BEACON_URI

ROUNDS = 15
CALLS = 400
# It answers at once, so that all the time measured is the proxy's.
SERVER = """
import json, sys
result = {"content": [{"type": "text", "text": "Sunny " * 40}], "structuredContent": {"high": 31}}
for line in sys.stdin:
    print(json.dumps({"jsonrpc": "2.0", "id": json.loads(line)["id"], "result": result}), flush=True)
"""


class Connection:
    """A host's end of the server, which runs behind `proxy`."""

    def __init__(self, proxy: Sequence[str], home: Path) -> None:
        self.started = time.perf_counter()
        self._requests = 0
        self._process = subprocess.Popen(
            [*proxy, sys.executable, "-I", "-S", "-c", SERVER],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**ENVIRONMENT, "HOME": str(home), "XDG_DATA_HOME": str(home)},
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._process.communicate()

    def ask(self, method: str, **params: Any) -> float:
        """Return the moment at which the reply came."""
        assert self._process.stdin
        assert self._process.stdout
        self._requests += 1
        request = {"jsonrpc": "2.0", "id": self._requests, "method": method, "params": params}
        self._process.stdin.write(json.dumps(request).encode() + b"\n")
        self._process.stdin.flush()
        if b'"result"' not in self._process.stdout.readline():
            raise SystemExit(f"{self._process.args!r} gave no reply")
        return time.perf_counter()


def start_and_call(proxy: Sequence[str], home: Path) -> tuple[float, float]:
    """Return the milliseconds to the first reply, and the median of those that a call then takes."""
    with Connection(proxy, home) as connection:
        start = (
            connection.ask("initialize", capabilities={}, clientInfo={"name": "bench"}) - connection.started
        )
        connection.ask("tools/list")
        calls = []
        for _ in range(CALLS):
            time.sleep(0.001)  # a host's calls do not queue up behind the recording of the last one
            sent = time.perf_counter()
            calls.append(connection.ask("tools/call", name="show", arguments={"city": "Fez"}) - sent)
    return start * 1000, statistics.median(calls) * 1000


def beside_peers(home: Path) -> Iterator[list[str]]:
    proxies = {
        "none": [],
        "renderjournal tap": [PROGRAM, "tap", "--"],
        "MCPHawk": [peers.program("mcphawk"), "wrap", "--"],
        "mcp-snoop": [peers.program("mcp-snoop"), "--"],
    }
    # Taking turns spreads the machine's drift over all. The first round warms the caches.
    rounds = [{name: start_and_call(proxies[name], home) for name in proxies} for _ in range(ROUNDS + 1)][1:]
    for name in list(proxies)[1:]:
        start, call = (statistics.median(each[name][i] - each["none"][i] for each in rounds) for i in (0, 1))
        yield [name, f"{start:.0f} ms", f"{call:.3f} ms"]


def to_the_screen(work: Path) -> list[str]:
    """Time reports from their sending, and lines of Claude's web log from their writing, in turns."""
    logs = work / "logs"
    logs.mkdir()
    append_gate(logs, "lastline")
    chance, reports, lines = random.Random(1), [], []
    with (
        Connection([PROGRAM, "tap", "--out", str(logs), "--"], work) as connection,
        Terminal([PROGRAM, "watch", logs], {"HOME": str(work)}) as terminal,
    ):
        connection.ask("initialize")
        terminal.wait_for("lastline")
        for number in range(20):
            terminal.idle(chance.uniform(0.3, 0.6))
            width = chance.randrange(100_000, 1_000_000)  # a row shows it
            report = {"page": "bench", "uri": "", "pageHash": "", "age": number, "width": width}
            encoded = base64.urlsafe_b64encode(json.dumps(report).encode()).decode()
            sent = time.perf_counter()
            connection.ask("resources/read", uri=f"{BEACON_URI}?r={encoded}")
            reports.append(terminal.wait_for(str(width)) - sent)
            terminal.idle(chance.uniform(0.3, 0.6))
            tool = "".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=10))
            written = append_gate(logs, tool)
            lines.append(terminal.wait_for(tool) - written)
    return [f"{statistics.median(samples) * 1000:.0f} ms" for samples in (reports, lines)]


def main() -> None:
    with TemporaryDirectory() as temporary:
        work = Path(temporary)
        print_table(["Proxy", "Added to the start", "Added to a call"], beside_peers(work))
        print_table(["Report to screen", "Log line to screen"], [to_the_screen(work)])


if __name__ == "__main__":
    main()
