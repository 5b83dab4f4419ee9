"""What the tap adds to a start and to a call, how soon a report is on screen, and its memory over an hour.

It needs `mcphawk` and `mcp-snoop` on the PATH. With `--soak` it measures only the memory, and needs neither.
"""

import argparse
import base64
import json
import random
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self
from urllib.parse import urlsplit

import psutil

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
SOAK_SECONDS = 3600
CALLS_A_SECOND = 10
REPORTS_A_SECOND = 4
SESSION_SECONDS = 10
VIEW = "ui://bench/view"
# One result serves as the reply to every method.
SOAK_RESULT = {
    "tools": [{"name": "show", "_meta": {"ui": {"resourceUri": VIEW}}}],
    "content": [{"type": "text", "text": "Sunny " * 40}],
    "contents": [{"uri": VIEW, "mimeType": "text/html;profile=mcp-app", "text": "<p>Sunny</p>" * 500}],
}
SOAK_SERVER = f"""
import json, sys
for line in sys.stdin:
    print(json.dumps(dict(jsonrpc="2.0", id=json.loads(line)["id"], result={SOAK_RESULT!r})), flush=True)
"""


class Connection:
    """A host's end of the server, which runs behind `proxy`."""

    def __init__(self, proxy: Sequence[str], home: Path, server: str = SERVER) -> None:
        self.started = time.perf_counter()
        self._requests = 0
        self._process = subprocess.Popen(
            [*proxy, sys.executable, "-I", "-S", "-c", server],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**ENVIRONMENT, "HOME": str(home), "XDG_DATA_HOME": str(home)},
        )
        self.pid = self._process.pid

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


def report_uri(**fields: Any) -> str:
    encoded = base64.urlsafe_b64encode(json.dumps({"pageHash": "", **fields}).encode()).decode()
    return f"{BEACON_URI}?r={encoded}"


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
            uri = report_uri(page="bench", uri="", age=number, width=width)
            sent = time.perf_counter()
            connection.ask("resources/read", uri=uri)
            reports.append(terminal.wait_for(str(width)) - sent)
            terminal.idle(chance.uniform(0.3, 0.6))
            tool = "".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=10))
            written = append_gate(logs, tool)
            lines.append(terminal.wait_for(tool) - written)
    return [f"{statistics.median(samples) * 1000:.0f} ms" for samples in (reports, lines)]


def soak(ask: Callable[..., object], pid: int) -> Iterator[str]:
    """Send an hour's traffic at full speed, and yield the tap's resident memory after each fifth.

    At this speed most reports are over the tap's rate limit, so they are decoded and then dropped.
    """
    for second in range(SOAK_SECONDS):
        if second % SESSION_SECONDS == 0:
            ask("initialize", capabilities={}, clientInfo={"name": f"bench-{second}"})
            ask("tools/list")
        ask("resources/read", uri=VIEW)
        for call in range(CALLS_A_SECOND):
            ask("tools/call", name="show", arguments={"second": second, "call": call})
        for age in range(REPORTS_A_SECOND):
            ask("resources/read", uri=report_uri(page=f"p{second}", uri=VIEW, age=age))
        if (second + 1) % (SOAK_SECONDS // 5) == 0:
            yield f"{psutil.Process(pid).memory_info().rss / 1e6:.1f} MB"


class SoakHandler(BaseHTTPRequestHandler):
    """Answers as `SOAK_SERVER` does, in server-sent events. Each initialize opens a session."""

    protocol_version = "HTTP/1.1"
    wbufsize = -1  # one packet for each reply

    def log_message(self, *args: Any) -> None:
        pass

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = {"jsonrpc": "2.0", "id": request["id"], "result": SOAK_RESULT}
        body = f"data: {json.dumps(reply)}\n\n".encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(body)))
        if request["method"] == "initialize":
            self.send_header("Mcp-Session-Id", f"session-{request['id']}")
        self.end_headers()
        self.wfile.write(body)


class HttpClient:
    """A host's end of the HTTP tap at `url`."""

    def __init__(self, url: str) -> None:
        self._connection = HTTPConnection(urlsplit(url).netloc)
        self._headers: dict[str, str] = {}
        self._requests = 0

    def close(self) -> None:
        self._connection.close()

    def ask(self, method: str, **params: Any) -> None:
        self._requests += 1
        if method == "initialize":
            self._headers.clear()
        request = {"jsonrpc": "2.0", "id": self._requests, "method": method, "params": params}
        self._connection.request("POST", "/mcp", json.dumps(request).encode(), self._headers)
        response = self._connection.getresponse()
        if b'"result"' not in response.read():
            raise SystemExit(f"The tap answered {method} with HTTP {response.status}")
        if "Mcp-Session-Id" in response.headers:
            self._headers["Mcp-Session-Id"] = response.headers["Mcp-Session-Id"]


def memory_over_an_hour(work: Path) -> Iterator[list[str]]:
    tap = [PROGRAM, "tap", "--out", str(work / "soak")]
    with Connection([*tap, "--"], work, SOAK_SERVER) as connection:
        yield ["stdio", *soak(connection.ask, connection.pid)]
    with ThreadingHTTPServer(("127.0.0.1", 0), SoakHandler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        command = [*tap, f"http://127.0.0.1:{server.server_port}/mcp", "--port", "0"]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, env=ENVIRONMENT
        ) as process:
            assert process.stdout
            try:
                with closing(HttpClient(process.stdout.readline().strip())) as client:
                    yield ["HTTP", *soak(client.ask, process.pid)]
            finally:
                process.terminate()
                server.shutdown()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--soak", action="store_true", help="measure only the memory")
    only_soak = parser.parse_args().soak
    with TemporaryDirectory() as temporary:
        work = Path(temporary)
        if not only_soak:
            print_table(["Proxy", "Added to the start", "Added to a call"], beside_peers(work))
            print_table(["Report to screen", "Log line to screen"], [to_the_screen(work)])
        fifths = [f"After {SOAK_SECONDS // 300 * fifth} min" for fifth in range(1, 6)]
        print_table(["Memory", *fifths], memory_over_an_hour(work))


if __name__ == "__main__":
    main()
