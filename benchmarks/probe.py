"""Time `renderjournal probe` beside a bare SDK script, as whole processes: `python -m benchmarks.probe`.

It needs npm and a browser. `python -m benchmarks.probe TOOL COMMAND...` times another server instead.
"""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks.timing import print_table
from renderjournal.probe.render.locate import find_browser

ROUNDS = 9
SERVERS = {"server-basic-vanillajs": "get-time", "server-budget-allocator": "get-budget-data"}
BARE = [sys.executable, str(Path(__file__).with_name("probe_bare.py"))]
PROBE = [sys.executable, "-m", "renderjournal.cli", "probe", "--connector-url", "https://example.com/mcp"]


def official_servers(folder: Path) -> dict[str, list[str]]:
    """From each example server's tool to its command."""
    packages = [f"@modelcontextprotocol/{name}@2.0.3" for name in SERVERS]
    options = ["--prefix", str(folder), "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"]
    subprocess.run(
        [shutil.which("npm") or "npm", "install", *options, *packages], check=True, capture_output=True
    )
    installed = folder / "node_modules/@modelcontextprotocol"
    return {
        tool: ["node", str(installed / name / "dist/index.js"), "--stdio"] for name, tool in SERVERS.items()
    }


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    elapsed = time.perf_counter() - start
    # The probe exits 1 on a finding, but it must have got as far as the call.
    if done.returncode and "✓ call" not in done.stdout:
        raise SystemExit(done.stdout + done.stderr)
    return elapsed


def medians(commands: list[list[str]], count: int = ROUNDS) -> list[float]:
    # Taking turns spreads the machine's drift over all of them. The first round warms the caches.
    rounds = [[seconds(command) for command in commands] for _ in range(count + 1)][1:]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def beside_bare(tool: str, server: list[str], browser: str | None, screenshot: str) -> list[str]:
    render = ["--screenshot", screenshot] if browser else []
    bare = [[*BARE, connections, browser or "-", screenshot, tool, *server] for connections in "21"]
    ours, *peers = medians([[*PROBE, "--tool", tool, *render, "--", *server], *bare])
    cells = [cell for peer in peers for cell in (f"{peer:.2f} s", f"{ours / peer:.2f}")]
    return [tool, "--render" if browser else "", f"{ours:.2f} s", *cells]


def many_checks(tool: str, server: list[str], folder: Path) -> list[str]:
    commands = []
    for count in (1, 10):
        journal = folder / f"journal-{count}"
        journal.mkdir(exist_ok=True)
        (journal / "config.yaml").write_text(json.dumps({"checks": [{"tool": tool}] * count}))
        screenshot = str(journal / "widget.png")
        commands.append(
            [*PROBE, "--all", "--journal", str(journal), "--screenshot", screenshot, "--", *server]
        )
    one, ten = medians(commands)
    return [tool, f"{one:.2f} s", f"{ten:.2f} s", f"{ten / one:.2f}"]


def main(arguments: Sequence[str] = ()) -> None:
    browser = find_browser()
    if not browser:
        raise SystemExit("This needs Chrome, Edge or Chromium.")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        servers = {arguments[0]: list(arguments[1:])} if arguments else official_servers(folder)
        print(f"Medians of {ROUNDS} runs. The probe connects twice, once without advertising MCP Apps.")
        print_table(
            ["Tool", "", "Probe", "Bare, same calls", "Ratio", "Bare, one connection", "Ratio"],
            (
                beside_bare(tool, server, each, str(folder / "widget.png"))
                for tool, server in servers.items()
                for each in (None, browser)
            ),
        )
        print_table(
            ["Tool", "One check", "Ten checks", "Ratio"],
            (many_checks(tool, server, folder) for tool, server in servers.items()),
        )


if __name__ == "__main__":
    main(sys.argv[1:])
