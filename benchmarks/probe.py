"""Time `renderjournal probe` beside a bare SDK script, as whole processes: `python -m benchmarks.probe`.

It needs npm and a browser. `python -m benchmarks.probe TOOL COMMAND...` times another server instead.
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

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


def compare(tool: str, server: list[str], browser: str | None, screenshot: str) -> str:
    render = ["--screenshot", screenshot] if browser else []
    commands = [
        [*PROBE, "--tool", tool, *render, "--", *server],
        *([*BARE, connections, browser or "-", screenshot, tool, *server] for connections in "21"),
    ]
    # Taking turns spreads the machine's drift over all three. The first round warms the caches.
    rounds = [[seconds(command) for command in commands] for _ in range(ROUNDS + 1)][1:]
    ours, same, single = map(statistics.median, zip(*rounds, strict=True))
    cells = [tool, "--render" if browser else "", f"{ours:.2f} s"]
    cells += [f"{peer:.2f} s | {ours / peer:.2f}" for peer in (same, single)]
    return f"| {' | '.join(cells)} |"


def main(arguments: Sequence[str] = ()) -> None:
    if not (browser := find_browser()):
        raise SystemExit("This needs Chrome, Edge or Chromium.")
    with tempfile.TemporaryDirectory() as folder:
        servers = {arguments[0]: list(arguments[1:])} if arguments else official_servers(Path(folder))
        print(f"Medians of {ROUNDS} runs. The probe connects twice, once without advertising MCP Apps.\n")
        print("| Tool | | Probe | Bare, same calls | Ratio | Bare, one connection | Ratio |")
        print("|---|---|---|---|---|---|---|")
        for tool, server in servers.items():
            for each in (None, browser):
                print(compare(tool, server, each, str(Path(folder, "widget.png"))), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
